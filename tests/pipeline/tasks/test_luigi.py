import shutil
import sqlite3
import subprocess
from pathlib import Path

import luigi
import pytest

from pipeline.demo.site import serve
from pipeline.tagging.tagger import Tagger
from pipeline.tasks import Clean, Crawl, Report, TrainTagger
from tests.workspaces import LUIGI, build_times, built_since, configure, outcome


def call(*arguments):
    return subprocess.run([*LUIGI, *map(str, arguments)], capture_output=True, text=True)


def test_report_is_built_from_any_folder_by_two_workers(built, calm_run, tmp_path, monkeypatch):
    for made in ("artifacts", "reports"):
        shutil.rmtree(built / made)
    monkeypatch.setenv("CHAINTREE_WORKSPACE", str(built))
    monkeypatch.chdir(tmp_path.parent)
    result = call("Report", "--workers", 2)
    assert (result.returncode, result.stdout) == (0, f"{built / 'reports' / 'index.html'}\n"), result.stderr
    assert outcome(built) == outcome(calm_run)


def test_an_artifact_deleted_above_a_complete_one_is_rebuilt(built):
    shutil.rmtree(next(built.glob("artifacts/clean/thread-clean-0001-*")))
    before = build_times(built)
    assert call("Report", "--local-scheduler").returncode == 0
    assert built_since(built, before) == {"thread-clean-0001"}


def test_a_stage_stops_at_itself(built):
    configure(built, "[clean]\nswap = engine => motor\n")
    before = build_times(built)
    assert call("Xml").returncode == 0
    kinds = {name.split("-")[1] for name in built_since(built, before)}
    assert kinds == {"clean", "duplicates", "xml"}


def test_an_empty_database_exits_non_zero(workspace):
    result = call("Report")
    assert result.returncode
    assert "is empty" in result.stderr
    assert "Traceback" not in result.stderr + call("TrainTagger", "--corpus", "absent").stderr


def test_a_failed_task_exits_non_zero(built):
    (built / "broken.crf").write_bytes(b"not a model")
    configure(built, "[tagger]\nmodel = broken.crf\n")
    result = call("Report")
    assert result.returncode == 30
    assert "broken.crf" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_second_build_in_one_process_sees_new_rows(built):
    task = Clean(workspace=str(built))
    assert task.complete()
    connection = sqlite3.connect(built / "chaintree.db")
    with connection:
        connection.execute("UPDATE reviews SET text = 'Awful brakes.' WHERE number = 1")
    connection.close()
    before = build_times(built)
    assert luigi.build([task], local_scheduler=True)
    assert built_since(built, before) == {"review-clean-0000", "review-duplicates"}
    assert not Report(workspace=str(built)).complete()


def test_the_tagger_is_trained_by_a_task(workspace, tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("Nice JJ\nride NN\n\nGreat JJ\nseats NNS\n\n" * 5, encoding="utf-8")
    task = TrainTagger(corpus=corpus)
    assert luigi.build([task], local_scheduler=True)
    assert set(Tagger.load(Path(task.output().path)).labels) == {"JJ", "NN", "NNS"}


@pytest.mark.parametrize(("path", "succeeds"), [("", True), ("absent", False)])
def test_the_crawl_is_a_task(workspace, path, succeeds):
    with serve() as urls:
        task = Crawl(url=urls[0] + path)
        summary = luigi.build([task], local_scheduler=True, detailed_summary=True)
    assert (summary.status == luigi.LuigiStatusCode.SUCCESS) == succeeds
    with workspace.store() as store:
        assert any(store.totals().values()) == succeeds
