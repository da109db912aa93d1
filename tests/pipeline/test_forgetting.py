import json

import pytest

from tests.invented import write_reviews
from tests.workspaces import rows_of

SECRET = "zyxwvu"


def traces(root):
    return [
        path for path in root.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes().lower()
    ]


@pytest.mark.parametrize("subject", [("--author", f"{SECRET}7"), ("--thread", "late"), ("--source", "extra")])
def test_nothing_is_left_and_nothing_comes_back(chaintree, built, tmp_path, subject):
    opening = {"thread_id": "late", "id": "late", "author": "editor", "text": "Any news?"}
    reply = opening | {
        "id": "late1",
        "parent_id": "late",
        "author": f"{SECRET}7",
        "text": f"I live in {SECRET}.",
    }
    file = tmp_path / "extra.jsonl"
    file.write_text(f"{json.dumps(opening)}\n{json.dumps(reply)}\n", encoding="utf-8")
    chaintree("import", file, "--site", "extra")
    chaintree("run", "--retrain")
    assert {path.relative_to(built).parts[0] for path in traces(built)} >= {"chaintree.db", "artifacts"}

    result = chaintree("forget", *subject)
    assert result.stdout == f"{built / 'reports' / 'index.html'}\n", result.output
    assert not traces(built)
    assert {row["state"] for row in rows_of(chaintree("status", "--format", "jsonl"))} == {"fresh"}
    assert len(list(built.glob("artifacts/train/thread-train-*"))) == 1

    file.write_text(file.read_text(encoding="utf-8") + "\n", encoding="utf-8")
    chaintree("import", file, "--site", "extra")
    chaintree("run")
    assert not traces(built)


def test_one_subject_must_be_named(chaintree):
    result = chaintree("forget")
    assert result.exit_code == 2
    assert "Give one of" in result.stderr


def test_a_name_that_matches_nothing_is_not_taken_for_success(chaintree, built):
    assert chaintree("forget", "--author", "POSTER07").exit_code == 1
    assert "the sources are: reviews, threads." in chaintree("forget", "--source", "extra").stderr
    file = write_reviews(built.parent / "extra.csv", 3, seed=5)
    assert "3 new reviews" in chaintree("import", file).stderr
    assert [chaintree("forget", "--source", "extra").exit_code for _ in range(2)] == [0, 0]


def test_turning_pseudonyms_on_leaves_no_name_after_the_next_run(chaintree, built, tmp_path):
    post = {"thread_id": "late", "id": "late", "author": SECRET, "text": "Any news?"}
    (tmp_path / "extra.jsonl").write_text(json.dumps(post), encoding="utf-8")
    chaintree("run", tmp_path / "extra.jsonl")
    chaintree("run")
    with (built / "luigi.cfg").open("a", encoding="utf-8") as settings:
        settings.write("\n[storage]\npseudonyms = true\n")
    assert traces(built)
    assert chaintree("run").exit_code == 0
    assert not traces(built)
