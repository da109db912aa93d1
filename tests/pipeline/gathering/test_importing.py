import csv
from pathlib import Path

import pytest


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def state(workspace):
    return workspace.database_file.read_bytes(), workspace.database_file.stat().st_mtime_ns


def test_an_unchanged_file_is_not_read_and_the_database_not_touched(chaintree, workspace, monkeypatch):
    write("a.csv", "text\nRoomy.\n")
    assert "1 new review " in chaintree("import", "a.csv").stderr
    before = state(workspace)
    monkeypatch.delattr("pipeline.gathering.importing.read_file")
    assert "unchanged" in chaintree("import", "a.csv").stderr
    assert state(workspace) == before


def test_other_options_read_the_file_again(chaintree):
    write("a.csv", "text,date\nRoomy.,01/02/2024\n")
    chaintree("import", "a.csv", "--date-order", "mdy")
    assert "Dropped 1 " in chaintree("import", "a.csv", "--date-order", "dmy", "--replace").stderr
    assert '"2024-02-01' in chaintree("export", "reviews", "--format", "jsonl").stdout


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.csv", "no file absent.csv"), ("odd.csv", "unknown layout"), ("late.csv", "line 9002")],
)
def test_bad_input_names_the_cause_and_changes_nothing(chaintree, workspace, name, cause):
    write("a.csv", "text\nRoomy.\n")
    chaintree("import", "a.csv")
    before = state(workspace)
    write("good.csv", "text\nQuiet.\n")
    write("odd.csv", "a,b\n1,2\n")
    write("late.csv", "text\n" + "".join(f"{number}\n" for number in range(9000)) + '"open\nend\n')
    result = chaintree("import", "good.csv", name)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert state(workspace) == before


def test_a_bad_file_in_a_folder_fails_alone(chaintree, workspace):
    write("in/a.csv", "text\n" + "".join(f"{number}\n" for number in range(9000)) + '"open\nend\n')
    write("in/b.csv", "text\nRoomy.\n")
    write("in/notes.txt", "Shopping list")
    result = chaintree("import", "in")
    assert result.exit_code == 1
    assert "a.csv, line 9002" in result.stderr
    assert "passed over 1 file" in result.stderr
    with workspace.store() as store:
        assert [stored.review.text for stored in store.reviews()] == ["Roomy."]


def test_a_large_folder_is_summed_up(chaintree):
    for number in range(7):
        write(f"in/{number}.csv", f"text\nShared.\nReview {number}\n")
    assert chaintree("import", "in").stderr == "in: 7 files; 8 new reviews, 6 already stored.\n"


def test_rejected_rows_are_written_out_until_they_are_mended(chaintree, workspace):
    write("a.csv", "text,rating\nRoomy.,4\n=Odd,\x1b[2Jgreat\n")
    result = chaintree("import", "a.csv")
    assert "Rejected 1 row" in result.stderr
    assert "\x1b" not in result.stderr
    (path,) = (workspace.root / "rejected").iterdir()
    (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (row["rejected line"], row["text"]) == ("3", "'=Odd")
    assert "is not a rating" in row["rejected because"]
    write("a.csv", "text,rating\nRoomy.,4\n=Odd,5\n")
    assert "1 new review, 1 already stored" in chaintree("import", "a.csv").stderr
    assert not path.exists()


def test_the_real_reviews_are_42043(chaintree, shared):
    result = chaintree("import", shared / "data/reviews/opinrank-cars.csv.gz")
    assert "42,043 new reviews, 798 repeated" in result.stderr
