import pytest

from pipeline.reviews.vehicles import normalise_vehicle


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (
            ("Ford", "F-150"),
            [("ford", "f150"), ("FORD ", "F 150"), (None, "Ford F-150"), ("Ford", "ford_f-150")],
        ),
        (
            ("Chevrolet", "Silverado 1500"),
            [("Chevy", "silverado_1500"), ("chevrolet", "Chevy SILVERADO 1500")],
        ),
        (("Honda", "CR-V"), [("honda", "crv"), ("Honda", "Cr V")]),
        (("Toyota", "RAV4 Hybrid"), [("toyota", "rav 4 hybrid"), ("Toyota", "Rav-4 HYBRID")]),
        (("Mercedes-Benz", "E-Class"), [("mercedes", "e class"), (None, "Mercedes Benz E-Class")]),
        (("Mercedes-Benz", "E350"), [("Benz", "e-350")]),
        (("Lexus", "RX 400h"), [("lexus", "rx400h"), ("Lexus", "RX_400H")]),
        (("Mazda", "Mazda3"), [("mazda", "3"), ("Mazda", "mazda 3"), ("Mazda", "MAZDA3")]),
        (("Mazda", "CX-9"), [("mazda", "cx9")]),
        (("BMW", "3 Series"), [("bmw", "3-series"), ("Bmw", "3series")]),
        (("Dodge", "Ram 1500"), [("dodge", "ram 1500")]),
        (("Volkswagen", "GTI"), [("VW", "gti")]),
        (("Citroën", "C4"), [("citroen", "c 4")]),
        (("Acme Motors", "Road Runner"), [("ACME  motors", "road_runner")]),
        (("Honda", "Accord"), [("honda", "Accord EX-L V6"), (None, "Honda Accord LX")]),
        (("Lincoln", "LS"), [("lincoln", "ls")]),
        (("Lincoln", "Mark LT"), [("lincoln", "mark lt")]),
        (("Toyota", None), [(None, "toyota")]),
        ((None, None), [(None, None), (" ", "-")]),
    ],
)
def test_spellings_of_one_car_agree(expected, spellings):
    assert {normalise_vehicle(*spelling) for spelling in [*spellings, expected]} == {expected}
