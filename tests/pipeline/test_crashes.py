import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pipeline.plan.code import ROOT
from pipeline.workspace import Workspace
from tests.invented import write_reviews
from tests.workspaces import CHAINTREE, build_times, outcome, sample_files

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def start(*command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([CHAINTREE, *map(str, command)], text=True, start_new_session=True, **pipes)


def test_a_killed_command_ends_as_a_calm_one_when_run_again(calm_run):
    result = subprocess.run(
        [sys.executable, "-m", "tests.crashing", "12"], cwd=ROOT, capture_output=True, text=True
    )
    assert result.stdout.startswith("12 kills"), result.stderr


def test_two_runs_at_once(workspace, calm_run, tmp_path):
    workspace.root.mkdir()
    (workspace.root / "luigi.cfg").write_bytes((calm_run / "luigi.cfg").read_bytes())
    files = sample_files(tmp_path)
    runs = [start("run", *files) for _ in range(2)]
    messages = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], messages
    assert sum("Built" in message for message in messages) == 1
    assert outcome(workspace.root) == outcome(calm_run)


def test_a_call_from_cron_does_not_queue_behind_a_run(built):
    with Workspace(built).lock():
        run = start("run", "--due")
        assert "Nothing was started" in run.communicate(timeout=60)[1]
    assert run.returncode == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_stops_a_run_without_a_traceback(chaintree, built, calm_run, workers):
    before = build_times(built)
    run = start("rerun", "clean", "--workers", workers)
    while run.poll() is None and not any(built.glob("artifacts/*/.*.draft")):
        time.sleep(0.001)
    os.killpg(run.pid, signal.SIGINT)
    messages = run.communicate(timeout=20)[1]
    assert (run.returncode, messages.strip()) == (1, "Aborted!")
    assert len(build_times(built)) < len(before)
    assert chaintree("run").exit_code == 0
    assert outcome(built) == outcome(calm_run)


@pytest.mark.parametrize("place", ["artifacts/clean", "artifacts/predict", "artifacts/report", "cache"])
def test_a_full_disk_is_named_and_the_last_report_stays(chaintree, built, tmp_path, monkeypatch, place):
    write_bytes = Path.write_bytes

    def write_half(path, content):
        if built / place not in path.parents:
            return write_bytes(path, content)
        write_bytes(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    more = write_reviews(tmp_path / "more.csv", 3, seed=1)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_half)
        result = chaintree("run", more)
    assert result.exit_code == 1
    assert "No space left on device" in result.stderr
    assert (built / "reports/index.html").read_text(encoding="utf-8").rstrip().endswith("</html>")
    assert not list(built.rglob("*.draft"))
    assert chaintree("run", more).exit_code == 0
    recovered = outcome(built)
    chaintree("rerun", "clean")
    assert outcome(built) == recovered
