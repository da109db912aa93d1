import pytest

from pipeline.gathering.gather import is_url


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("https://forum.example/t/1.json", True),
        (f"https://forum.example/{'long' * 100}", True),
        ("WWW.forum.example", True),
        ("www.forum.example/t/1.html", True),
        ("www.jsonl", False),
        ("www.forum.example.html", False),
        ("www.forum.example.csv.gz", False),
        ("reviews.csv", False),
    ],
)
def test_an_address_is_told_from_a_missing_file(source, expected):
    assert is_url(source) == expected
