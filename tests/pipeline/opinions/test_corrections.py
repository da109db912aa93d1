import pytest

from pipeline.opinions.corrections import read_corrections
from pipeline.opinions.examples import Triplet
from schemas.errors import ChaintreeError

HEADER = "Checked;Sentence;Aspect;Opinion;Polarity\n"


def read(tmp_path, rows):
    path = tmp_path / "sheet.csv"
    path.write_text(HEADER + rows, encoding="utf-8")
    return read_corrections(path)


def test_only_checked_sentences_count_once_any_is(tmp_path):
    examples, unchecked = read(
        tmp_path,
        "x;Good lid, good tray;tray;GOOD;+\n;;lid;Good;Positive\n;Bad cord;cord;Bad;neg\nx;It came;;;\n",
    )
    assert unchecked == 1
    assert examples[0].triplets == [
        Triplet((15, 19), (10, 14), "positive"),
        Triplet((5, 8), (0, 4), "positive"),
    ]
    assert examples[1] == ("It came", [])


def test_all_count_when_none_is_checked_and_apostrophes_may_differ(tmp_path):
    examples, unchecked = read(tmp_path, ";It doesn’t work;;doesn't work;-1\n")
    assert (examples[0].triplets, unchecked) == ([Triplet(None, (3, 15), "negative")], 0)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x;Good lid;top;Good;+\n", "line 2: 'top' is not in the sentence"),
        ("x;Good lid;lid;Good;great\n", "line 2: the polarity 'great'"),
        ("x;;lid;Good;+\n", "line 2: the column `sentence` is empty"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, rows, message):
    with pytest.raises(ChaintreeError, match=message):
        read(tmp_path, rows)
