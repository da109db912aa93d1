import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

from pipeline.plan.graph import Plan
from pipeline.running import Runner
from pipeline.stages import STAGES
from pipeline.workspace import Workspace
from tests.invented import write_reviews, write_threads
from tests.workspaces import build_times, built_since, configure, outcome, rows_of


def edit_database(root, statement):
    with contextlib.closing(sqlite3.connect(root / "chaintree.db")) as connection, connection:
        assert connection.execute(statement).rowcount


def not_fresh(chaintree):
    return [row for row in rows_of(chaintree("status", "--format", "jsonl")) if row["state"] != "fresh"]


def test_a_run_prints_the_report_and_a_second_rebuilds_nothing(chaintree, workspace, tmp_path):
    files = write_reviews(tmp_path / "reviews.csv", 30), write_threads(tmp_path / "threads.jsonl", 60)
    result = chaintree("run", *files)
    assert result.stdout == f"{workspace.reports / 'index.html'}\n", result.output
    page = (workspace.reports / "index.html").read_text(encoding="utf-8").lower()
    assert all(words in page for words in ("transmission", "chain crf", "tree crf", "question t0x"))
    rows = rows_of(chaintree("status", "--format", "jsonl"))
    assert list(dict.fromkeys(row["stage"] for row in rows)) == list(STAGES)
    assert all(row["state"] == "fresh" and (Path(row["path"]) / "manifest.json").exists() for row in rows)

    before = build_times(workspace.root)
    assert chaintree("run", *files).stdout == result.stdout
    assert build_times(workspace.root) == before


@pytest.mark.parametrize(("write", "name"), [(write_reviews, "one.csv"), (write_threads, "one.jsonl")])
def test_one_record_is_enough_for_a_report(chaintree, workspace, tmp_path, write, name):
    result = chaintree("run", write(tmp_path / name, 1))
    assert result.exit_code == 0, result.output
    assert (workspace.reports / "index.html").exists()


@pytest.mark.parametrize("command", [["run"], ["rerun", "xml"], ["evaluate"], ["export", "opinions"]])
def test_an_empty_database_is_named(chaintree, workspace, command):
    result = chaintree(*command)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "is empty" in result.stderr


def test_a_missing_file_is_named_and_nothing_is_stored(chaintree, built, tmp_path):
    result = chaintree("run", write_reviews(tmp_path / "more.csv", 5, seed=1), "absent.csv")
    assert result.exit_code == 1
    assert "absent.csv" in result.stderr
    assert not not_fresh(chaintree)


@pytest.mark.parametrize(
    ("options", "stages"), [(["predict"], {"predict", "evaluate", "report"}), (["xml", "--only"], {"xml"})]
)
def test_rerun_rebuilds_those_stages_alone(chaintree, built, options, stages):
    expected = {step.name for step in Plan(Workspace(built)).steps if step.stage in stages}
    before = build_times(built)
    assert len(chaintree("rerun", *options, "--dry-run").stdout.splitlines()) == len(expected)
    assert build_times(built) == before
    assert chaintree("rerun", *options).exit_code == 0
    assert built_since(built, before) == expected
    assert not not_fresh(chaintree)


def test_a_little_new_data_redoes_the_last_shards_and_keeps_the_model(chaintree, built, tmp_path):
    before = build_times(built)
    more = write_reviews(tmp_path / "more.csv", 2, seed=1), write_threads(tmp_path / "more.jsonl", 2, seed=1)
    assert chaintree("run", *more).exit_code == 0
    whole = {name for name in built_since(built, before) if not name.endswith("-0002")}
    assert whole == {"review-duplicates", "review-scores", "thread-scores", "report"}
    assert "26 posts (4.0%)" in chaintree("status").stderr
    assert "26 posts (4.0%)" in (built / "reports/index.html").read_text(encoding="utf-8")

    assert chaintree("run", write_threads(tmp_path / "many.jsonl", 8, seed=2)).exit_code == 0
    assert "thread-train" in built_since(built, before)
    assert "posts (" not in chaintree("status").stderr


def test_status_says_why(chaintree, built):
    configure(built, "[clean]\ngearbox = tranny => transmission\n")
    reasons = {row["kind"]: row["reason"] for row in not_fresh(chaintree)}
    assert reasons["review-clean"].startswith("[clean] ")
    assert reasons["review-xml"] == "review-clean-0002 changed"

    configure(built)
    edit_database(built, "UPDATE reviews SET text = 'Awful brakes.' WHERE number = 21")
    first, *_ = not_fresh(chaintree)
    assert (first["kind"], first["shard"], first["reason"]) == ("review-clean", 1, "its rows changed")


def test_results_are_never_stale(chaintree, built):
    edit_database(built, "UPDATE reviews SET text = 'Awful brakes.' WHERE number = 1")
    assert rows_of(chaintree("export", "opinions", "--format", "jsonl"))[0]["text"] == "Awful brakes."


def flip_a_byte_unseen(path):
    times, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


@pytest.mark.parametrize(
    ("harm", "state"),
    [
        (shutil.rmtree, "missing"),
        (lambda folder: (folder / "reviews.xml").unlink(), "stale"),
        (lambda folder: flip_a_byte_unseen(folder / "reviews.xml"), "stale"),
        (lambda folder: flip_a_byte_unseen(folder / "manifest.json"), "stale"),
        (lambda folder: (folder / "manifest.json").write_bytes(b"[]"), "stale"),
    ],
)
def test_a_harmed_artifact_alone_is_rebuilt(chaintree, built, calm_run, harm, state):
    chaintree("run")
    harm(next(built.glob("artifacts/xml/review-xml-0001-*")))
    before = build_times(built)
    assert [row["state"] for row in not_fresh(chaintree)] == [state]
    assert chaintree("run").exit_code == 0
    assert built_since(built, before) == {"review-xml-0001"}
    assert outcome(built) == outcome(calm_run)


def test_a_deleted_report_is_put_back_and_a_file_of_the_user_stays(chaintree, built, calm_run):
    (built / "reports/index.html").unlink()
    (built / "reports/notes.html").write_bytes(b"mine")
    assert [row["kind"] for row in not_fresh(chaintree)] == ["report"]
    chaintree("run")
    assert outcome(built) == outcome(calm_run)
    assert (built / "reports/notes.html").exists()


def test_repeated_runs_keep_two_versions_and_gc_one(chaintree, built):
    for round in range(4):
        edit_database(built, f"UPDATE reviews SET text = 'Fine car {round}.' WHERE number = 1")
        chaintree("run")
    assert len(list(built.glob("artifacts/clean/review-clean-0000-*"))) == 2
    assert chaintree("gc").exit_code == 0
    assert len(build_times(built)) == len(Plan(Workspace(built)).steps)
    assert not not_fresh(chaintree)


def test_rows_written_during_a_run_are_not_filed_under_the_old_fingerprint(built):
    edit_database(built, "UPDATE reviews SET text = 'First edit.' WHERE number = 1")
    plans = []

    def choose_then_edit(plan):
        if not plans:
            edit_database(built, "UPDATE reviews SET text = 'Second edit.' WHERE number = 1")
        plans.append(plan)
        return plan.through("clean")

    Runner(Workspace(built)).bring_up_to_date(choose_then_edit)
    overtaken, current = (plan.only("review-clean").folder for plan in plans)
    assert not overtaken.exists()
    assert b"Second edit." in (current / "reviews.jsonl").read_bytes()


def test_results_do_not_depend_on_the_shards(chaintree, built):
    def results():
        return [rows_of(chaintree("export", what, "--format", "jsonl")) for what in ("opinions", "ranking")]

    sharded = results()
    (built / "luigi.cfg").unlink()
    chaintree("run", "--retrain")
    assert results() == sharded


def test_a_corrected_row_counts_in_place_of_the_old_one(chaintree, tmp_path):
    file = tmp_path / "sheet.csv"
    text = "The seats are awful on any long trip and the dealer could do nothing at all about them"
    for make in ("Hnda", "Honda"):
        file.write_text(f"make,text\n{make},{text}\n", encoding="utf-8")
        chaintree("run", file)
    assert [row["make"] for row in rows_of(chaintree("export", "opinions", "--format", "jsonl"))] == ["Honda"]
    assert "Dropped 1 earlier row" in chaintree("run", file, "--replace").stderr
