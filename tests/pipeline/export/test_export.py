import csv
import io
import zipfile
from pathlib import Path

import pytest

from pipeline.export.results import opinion_rows, ranking_rows
from pipeline.export.rows import write_rows
from schemas.records import Batch, Comment, Review
from tests.schemas.samples import forum

AWKWARD = [
    '=HYPERLINK("http://example.org")',
    "-1 for the seats",
    " @me",
    "'=quoted already",
    "\ttab",
    "line\rends\r\nof\nall kinds\u2028",
    "<r><t>rich</t></r>",
    "_x000D_ \x1b[2J & <b>",
    "00123",
    "😀" * 20_000,
]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
@pytest.mark.parametrize("what", ["reviews", "comments"])
def test_an_export_can_be_imported_again(chaintree, workspace, what, suffix):
    details = {"Ride Comfort": 4.5, "text": "x", "vehicle_title": "2009 Honda Fit", "favorite": "N/A"}
    reviews = [Review(text) for text in AWKWARD] + [Review("x", details=details)]
    comments = [
        Comment("u", f"-{n}x", "u", text=text, score=-1.125, cut=True) for n, text in enumerate(AWKWARD)
    ]
    with workspace.store() as store:
        store.write([forum(), Batch("awkward", [], comments, reviews), forum("mirror")])
    exported = chaintree("export", what, "--format", "jsonl").stdout_bytes

    assert chaintree("export", what, "-o", f"out.{suffix}").exit_code == 0
    chaintree("import", f"out.{suffix}", "--workspace", "fresh")
    assert chaintree("export", what, "--format", "jsonl", "--workspace", "fresh").stdout_bytes == exported
    message = chaintree("import", f"out.{suffix}").stderr
    assert ": 0 new" in message
    assert "updated" not in message


def test_no_cell_is_a_formula(tmp_path):
    rows = [{"=name": text, "score": -3} for text in AWKWARD[:5]]
    write_rows(rows, None, tmp_path / "a.csv")
    content = (tmp_path / "a.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf'=name,score\r\n")
    assert list(csv.reader(io.StringIO(content.decode())))[1:] == [[f"'{text}", "-3"] for text in AWKWARD[:5]]

    write_rows(rows, None, tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<t>=HYPERLINK" in sheet
    assert b"<f>" not in sheet


def test_a_failed_export_leaves_the_old_file(tmp_path):
    def failing():
        yield {"a": 2}
        raise KeyboardInterrupt

    write_rows([{"a": 1}], None, tmp_path / "a.jsonl")
    with pytest.raises(KeyboardInterrupt):
        write_rows(failing(), None, tmp_path / "a.jsonl")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b'{"a":1}\n']


def test_an_empty_database_is_named_and_not_created(chaintree, workspace):
    result = chaintree("export", "reviews", "-o", "out.csv")
    assert result.exit_code == 1
    assert "no reviews" in result.stderr
    assert not workspace.database_file.exists()
    assert not Path("out.csv").exists()


def test_one_source_and_the_view_for_people(chaintree, workspace):
    with workspace.store() as store:
        store.write([forum(), Batch("other", reviews=[Review("[red]Plain\x1b[2J")])])
    shown = chaintree("export", "reviews", "--site", "other").stdout
    assert "[red]Plain\ufffd[2J" in shown
    assert "Roomy" not in shown
    assert "sources are: forum, other" in chaintree("export", "reviews", "--site", "absent").stderr


def test_results_are_flattened_for_spreadsheets():
    opinion = {"opinion": [0, 5], "term": "cabin", "polarity": "positive"}
    review = {
        "number": 1,
        "text": "Roomy cabin.",
        "topics": {"space": 1},
        "opinions": [opinion, opinion | {"term": None}],
    }
    (row,) = opinion_rows([review], flat=True)
    assert (row["topic_space"], row["opinions"]) == (1, "cabin: Roomy (positive); Roomy (positive)")

    blank = dict.fromkeys(["good", "merit", "parent_id", "author", "created", "score", "text", "url"])
    posts = [
        blank | {"id": id, "probability": p, "reasons": ["a", "b"]}
        for id, p in [("t", None), ("x", 0.1), ("y", 0.9)]
    ]
    rows = ranking_rows([{"site": "s", "thread_id": "t", "comments": posts}], flat=True)
    assert [(row["id"], row["reasons"]) for row in rows] == [("y", "a; b"), ("x", "a; b")]
