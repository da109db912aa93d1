"""Review tables as people save them. All samples are invented."""

import bz2
import csv
import gzip
import json
import lzma
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
import xlsxwriter
from backports import zstd

from crawlers.files.options import FileError, ReadOptions
from crawlers.files.review_rows import split_vehicle
from crawlers.reading import read_path, read_reviews
from schemas.records import Review

CLEAN = """make,year,date,rating,text
Honda,2009,2020-03-14,4.5,"Très roomy, ""really""."
Ford,2020,2021-01-02,1,Died
"""
REVIEWS = [
    Review(
        'Très roomy, "really".', make="Honda", year=2009, date=datetime(2020, 3, 14, tzinfo=UTC), rating=4.5
    ),
    Review("Died", make="Ford", year=2020, date=datetime(2021, 1, 2, tzinfo=UTC), rating=1),
]
CELLS = list(csv.reader(CLEAN.splitlines()))
OBJECTS = [
    '{"make": "Honda", "year": 2009, "date": 1584144000, "rating": 4.5, "text": "Très roomy, \\"really\\"."}',
    '{"text": "Died", "make": "Ford", "year": "2020", "date": 1609545600000, "rating": "1", "title": NaN}',
]


@pytest.fixture
def read(tmp_path):
    def reviews(content, **options):
        path = tmp_path / "reviews"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        batches = list(read_path(path, ReadOptions(**options)))
        reviews.rejected = [row for batch in batches for row in batch.rejected]
        return [review for batch in batches for review in batch.reviews]

    return reviews


def column(name, values):
    return f"text\t{name}\n" + "".join(f"x\t{value}\n" for value in values)


VARIANTS = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    **{module.__name__: module.compress(CLEAN.encode()) for module in (gzip, bz2, lzma, zstd)},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title and empty rows": "Reviews\nExported, at last\n\n" + CLEAN.replace("\n", "\n,,,,\n \n"),
    "joined files": CLEAN.replace("Ford", "\ufeffmake,year,date,rating,text\n# more\nFord"),
    "european": "sep=;\nBrand;Model Year;Review Date;Stars;REVIEW\n"
    'Honda;2009;14.03.2020;4,5;"Très roomy, ""really""."\n'
    "Ford;2020.0;02.01.2021;1;Died;;\n",
    "unquoted tabs": 'make\tyear\tdate\trating\ttext\nHonda\t2009\t3/14/20\t9/10\tTrès roomy, "really".\n'
    "Ford\t2020\t1/2/21\t1 star\tDied",
    "pasted, with a total": f"```csv\n{CLEAN}Total,,,5.5,\n```\n",
    "pasted json": f"```json\n[{','.join(OBJECTS)}]\n```\n",
    "spaces": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "backslashes": CLEAN.replace('""really""', '\\"really\\"'),
    "json lines": "\r\n\r\n".join(OBJECTS),
    "json": f"[{','.join(OBJECTS)}]",
    "printed": "| make | year | date | rating | text |\n|---|---|---|---|---|\n"
    '|Honda|2009|14. März 2020|4,5 Sterne|Très roomy, "really".|\n|Ford|2020|2 janv. 2021|1 - Poor|Died|\n',
    "with an average": f"{CLEAN}All makes average,,,2.75,\n",
    "json by row": f'{{"0": {OBJECTS[0]}, "1": {OBJECTS[1]}}}',
    "json by column": json.dumps({name: dict(enumerate(cells)) for name, *cells in zip(*CELLS, strict=True)}),
    "json of cells": json.dumps({"columns": CELLS[0], "index": [0, 1], "data": CELLS[1:]}),
    "json by car": json.dumps(
        [
            {"make": row[0], "year": row[1], "reviews": [dict(zip(CELLS[0][2:], row[2:], strict=True))]}
            for row in CELLS[1:]
        ]
    ),
    "wrapped json": f'{{"count": 2, "data": {{"reviews": [{",".join(OBJECTS)}]}}}}',
}


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_reads_as_the_clean_file(read, name):
    assert read(VARIANTS[name]) == REVIEWS
    assert read.rejected == []


def test_workbooks(read, tmp_path):
    def workbook(**sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "d/m/yy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for line, row in enumerate(rows, 2):
                    sheet.write_row(line, 1, row)
        return (tmp_path / "book.xlsx").read_bytes()

    header = ["Make", "Year", "Date", "Rating", "Text"]
    first, second = ([r.make, r.year, r.date.date(), r.rating, r.text] for r in REVIEWS)
    assert (
        read(workbook(Notes=[["Read me"]], Empty=[], A=[["Title"], header, first], B=[header, second]))
        == REVIEWS
    )
    mixed = workbook(A=[header, first], B=[["text", "rating"], ["Other", 2]])
    with pytest.raises(FileError, match=r"A, B.*--sheet"):
        read(mixed)
    assert read(mixed, sheet="b") == [Review("Other", rating=2)]


def test_a_merged_cell_counts_in_each_of_its_rows(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("B3", "make")
        sheet.write_column("C3", ["text", "a", "b", "c"])
        sheet.merge_range("B4:B5", "Honda")
    assert [review.make for review in read((tmp_path / "book.xlsx").read_bytes())] == ["Honda", "Honda", None]


def test_an_old_excel_workbook_whole_and_damaged(read):
    """It has a title, an empty first column, and a make merged over both rows."""
    content = gzip.decompress(Path(__file__).with_name("reviews.xls.gz").read_bytes())
    assert read(content) == [
        Review("Très roomy", make="Honda", year=2009, date=datetime(2020, 3, day, tzinfo=UTC), rating=4.5)
        for day in (3, 4)
    ]
    for damaged in (content[:1000], content.replace(b"\x42\x00\x02\x00", b"\x42\x00\x00\x00")):
        with pytest.raises(FileError, match="as a workbook"):
            read(damaged)


def test_an_open_document_workbook(read, tmp_path):
    def cell(value):
        kind = "date" if "-" in value else "float" if value[0].isdigit() else "string"
        typed = {"date": f'office:date-value="{value}"', "float": f'office:value="{value}"', "string": ""}[
            kind
        ]
        start = f'<table:table-cell office:value-type="{kind}" {typed}>'
        return f"{start}<text:p>{value}</text:p></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in CELLS)
    # As LibreOffice pads a sheet.
    rows += '<table:table-row table:number-rows-repeated="1048000">'
    rows += '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<content><table:table table:name="A">{rows}</table:table></content>')
    assert read((tmp_path / "book.ods").read_bytes()) == REVIEWS


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            "Roomy, and quiet.\r\nIt died at 1,000 miles.\r\n",
            ["Roomy, and quiet.", "It died at 1,000 miles."],
        ),
        ("Roomy and\nvery quiet.\n\nIt died.\n", ["Roomy and\nvery quiet.", "It died."]),
        ("Reviews\n\ntext\nIt died.\nSo roomy.\n", ["It died.", "So roomy."]),
    ],
    ids=["lines", "paragraphs", "a column under a title"],
)
def test_plain_text(tmp_path, content, texts):
    (tmp_path / "a.txt").write_bytes(content.encode())
    assert [review.text for review in read_reviews(tmp_path / "a.txt")] == texts


def test_tagged_words_are_no_plain_text(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"The DT B-NP\ncar NN I-NP\n\n" * 9)
    with pytest.raises(FileError, match="unknown layout"):
        list(read_reviews(tmp_path / "a.txt"))


def test_pros_and_cons_stand_in_for_a_text_but_never_change_one(read):
    assert read("Pros,Cons\nCheap,Loud\nn/a,Slow\n") == [
        Review("Pros: Cheap\n\nCons: Loud"),
        Review("Cons: Slow"),
    ]
    assert read("Text,Pros\nFine,Cheap\n") == [Review("Fine", details={"pros": "Cheap"})]
    assert read("Text,Pros\nFine,Cheap\n", columns={"pros": "Pros"}) == [Review("Fine\n\nPros: Cheap")]


def test_columns_that_are_not_what_their_names_say(read):
    (found,) = read("Review,Comments,Year,Month\n1,Fine,2024,3\n")
    assert (found.text, found.year) == ("Fine", None)
    assert read("Model,Text\n2019 Kia Rio,Fine\n")[0][2:5] == ("Kia", "Rio", 2019)
    answered = '[{"text": "Fine", "rating": 4, "replies": [{"text": "Thank you"}]}]'
    assert [review.text for review in read(answered)] == ["Fine"]


def test_a_field_that_may_have_an_unknown_name_is_pointed_out(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"car,date,Note,Best part,text\nKia Rio,2020-01-01,4,The seats,Fine\n")
    assert (
        next(read_path(tmp_path / "a.csv")).note
        == "has no column for rating; --column rating=NAME can name one of: Note"
    )


def test_a_single_column_keeps_its_commas(read):
    assert [review.text for review in read('text\nGood, cheap; fast\n"Quoted, too"\n')] == [
        "Good, cheap; fast",
        "Quoted, too",
    ]


def test_bare_carriage_returns_and_late_accents_survive_block_boundaries(read):
    texts = [f"{number} one\rtwo\rthree\rfour" for number in range(12_000)] + ["déjà"]
    content = "rating,text\r\n" + "".join(f"5,{text}\r\n" for text in texts)
    assert [review.text for review in read(content.encode("cp1252"))] == texts


def test_columns_and_encoding_can_be_named(read):
    content = "Отзыв,date\nХорошо,soon\n".encode("koi8-r")
    found = read(content, encoding="koi8-r", columns={"text": "отзыв", "date": ""})
    assert found == [Review("Хорошо", details={"date": "soon"})]
    with pytest.raises(FileError, match=r"no column 'words'.*make, year"):
        read(CLEAN, columns={"text": "words"})
    with pytest.raises(FileError, match="no encoding 'zlib'"):
        read(CLEAN, encoding="zlib")


def test_rating_spellings(read):
    spellings = ["4", "4,0", "4/5", "8 / 10", "4 stars", "4.0 out of 5 stars", "★★★★☆", "80%", "Four stars"]
    assert [review.rating for review in read(column("rating", [*spellings, "n/a"]))] == [4] * 9 + [None]


def test_ratings_out_of_ten_are_never_taken_for_five(read):
    with pytest.raises(FileError, match="--rating-scale"):
        read(column("rating", [4, 8, 9]))
    assert [review.rating for review in read(column("rating", [4, 8]), rating_scale=10)] == [2, 4]
    for name in ("Rating (out of 10)", "Score 1-10", "rating_out_of_10"):
        assert [review.rating for review in read(column(name, [4, 8]))] == [2, 4]
    with pytest.raises(FileError, match="--rating-scale 1,"):
        read(column("rating", [0.8, 1]))


def test_date_spellings(read):
    days = [
        "2014-10-21",
        "20141021",
        "41933",
        "Oct 21st, 2014",
        "21-Oct-14",
        "2014/10/21",
        "Tuesday, 21 October 2014",
        "21 de octubre de 2014",
        "10 21, 2014",
        "Reviewed in the United States on October 21, 2014",
    ]
    assert {review.date for review in read(column("date", days))} == {datetime(2014, 10, 21, tzinfo=UTC)}
    times = [
        " on 10/20/14 17:15 PM (PDT)",
        "2014-10-21T02:15+02:00",
        "10/21/2014 12:15 AM",
        "Oct 21 2014 02:15 GMT+0200",
    ]
    assert {review.date for review in read(column("date", times))} == {
        datetime(2014, 10, 21, 0, 15, tzinfo=UTC)
    }


def test_every_time_of_day_in_both_clocks(read):
    times = [datetime(2020, 3, 14, hour, minute, 36, tzinfo=UTC) for hour in range(24) for minute in (5, 16)]
    for spelling in ("%b %d, %Y %I:%M:%S %p", "%d/%m/%Y %H:%M:%S", "%m/%d/%y %H:%M:%S %p"):
        assert [
            review.date for review in read(column("date", [f"{time:{spelling}}" for time in times]))
        ] == times


def test_day_and_month_are_decided_for_the_whole_column(read):
    assert read(column("date", ["01/02/2024"] * 5000 + ["13/02/2024"]))[0].date.month == 2
    assert read(column("date", ["01/02/2024", "02/13/2024"]))[0].date.month == 1
    assert read(column("date", ["01/02/2024"]), date_order="dmy")[0].date.month == 2
    for values in (["01/02/2024", "2024-02-13"], ["13/02/2024", "02/13/2024"]):
        with pytest.raises(FileError, match="--date-order"):
            read(column("date", values))


def test_bad_rows_are_rejected_with_their_lines_and_reasons(read):
    rows = 'ok,4,\nbad,great,\nslip,55,\nsoon,4,31/31/2020\n,,2020-01-01\none, two,4,2020-01-01\n"a" b,4,\n'
    assert [review.text for review in read("text,rating,date\n" + rows)] == ["ok"]
    reasons = ["not a rating", "more than 5", "not a date", "no text", "4 cells for 3", "quotation marks"]
    assert [row.line for row in read.rejected] == [3, 4, 5, 6, 7, 8]
    assert all(reason in row.reason for reason, row in zip(reasons, read.rejected, strict=True))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"text\n", "no rows"),
        (b"a,b\n1,2\n", "unknown layout.*a, b.*--column text="),
        (b'text,rating\n"open,4\nnext,5\n', "line 2: a quotation mark"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "cut short"),
        (b'[{"text": "a"}, {"te', "not valid JSON"),
        (b"PK\x03\x04 not really", "workbook"),
        (b"text,date\na,soon\n", "No row.*'soon' is not a date"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(read, content, cause):
    with pytest.raises(FileError, match=cause):
        read(content)


def test_an_id_that_many_reviews_share_is_not_their_id(read):
    found = read("id,text\n" + "".join(f"{number % 2},Review {number}\n" for number in range(8)))
    assert found[1] == Review("Review 1", details={"id": 1})


def test_a_second_row_with_an_id_is_an_edit_only_if_it_is_alike(read):
    found = read("id,text\n1,The seats are good\n1,The seats are good. Edit: no\n1,Quite another\n")
    assert [review.id for review in found] == ["1", "1", None]


def test_every_row_can_be_had_in_order(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("text,date,rating\nsame,01/02/2024,\n,01/02/2024,\nsame,01/02/2024,great\n", "utf-8")
    assert list(read_reviews(path)) == [Review("same"), Review(""), Review("same")]
    path.write_text('text\na\n""\n\nb\n', "utf-8")
    assert [review.text for review in read_reviews(path)] == ["a", "", "b"]


def test_vehicle_titles():
    assert split_vehicle("2004 Lexus IS 300 Sedan E-Shift 4dr Sedan (3.0L 6cyl 5A)") == (
        "Lexus",
        "IS 300",
        2004,
    )
    assert split_vehicle("2012 Land Rover Range Rover Sport SUV HSE") == (
        "Land Rover",
        "Range Rover Sport",
        2012,
    )
    assert split_vehicle("2007_acura_mdx") == ("acura", "mdx", 2007)
    assert split_vehicle("Honda Civic 2019") == ("Honda", "Civic", 2019)
    assert split_vehicle("2020 Peugeot 2008") == ("Peugeot", "2008", 2020)
    assert split_vehicle("") == (None, None, None)


def test_the_scraped_lexus_reviews(shared):
    batches = list(read_path(shared / "data/reviews/edmunds-lexus.csv.gz"))
    reviews = [review for batch in batches for review in batch.reviews]
    assert len(reviews) == 6153
    assert not any(batch.rejected for batch in batches)
    assert all(r.make == "Lexus" and r.model and r.year and r.rating and r.date for r in reviews)
    assert reviews[0][2:6] == ("Lexus", "IS 300", 2004, datetime(2014, 10, 21, 0, 15, tzinfo=UTC))


def test_reviews_that_only_open_alike_are_not_edits(read):
    found = read("id,text\n1,I bought this car and love it\n1,I bought this truck and hate it\n")
    assert [review.id for review in found] == ["1", None]


def test_a_short_year_may_come_first(read):
    with pytest.raises(FileError, match="ymd"):
        read(column("date", ["24-03-15", "24-04-02"]))
    assert read(column("date", ["24-03-15"]), date_order="ymd")[0].date == datetime(2024, 3, 15, tzinfo=UTC)
    for values in (["24/03/15"], ["24-03-15", "13-01-99"]):
        assert read(column("date", values))[0].date == datetime(2015, 3, 24, tzinfo=UTC)


def test_a_column_of_cars_may_name_no_makes(read):
    found = read(column("car", ["2019 Camry", "Grand Cherokee", "Model 3"]))
    assert [it[2:5] for it in found] == [
        (None, "Camry", 2019),
        (None, "Grand Cherokee", None),
        (None, "Model 3", None),
    ]


def test_a_surveys_second_header_and_unsure_answers(read):
    assert read("Year,Comments\nResponse,Open-Ended Response\nNot sure,Good\n") == [Review("Good")]


def sheets(path, **tables):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in tables.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
    return path


def test_a_sheet_of_sentences_under_another_name_is_not_passed_over(tmp_path):
    old, new = (
        [["Make", "Model", name], ["Kia", "Rio", "The seats are great."]] for name in ("Review", "Remarks")
    )
    with pytest.raises(FileError, match="Old, New"):
        list(read_reviews(sheets(tmp_path / "a.xlsx", Old=old, New=new)))


def test_a_sheet_for_each_car(tmp_path):
    path = sheets(tmp_path / "a.xlsx", Camry=[["Review"], ["Good"]], Accord=[["Review"], ["Bad"]])
    named = ReadOptions(columns={"model": "sheet"})
    assert [review.model for review in read_reviews(path, named)] == ["Camry", "Accord"]
