"""Separate workers around a real luigid on loopback, sharing PostgreSQL and one workspace."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pipeline.artifacts.folders import readable_name
from pipeline.plan.rows import survey
from pipeline.plan.settings import RunSettings
from pipeline.workspace import Workspace
from tests.postgres import PASSWORD, postgres  # noqa: F401
from tests.workspaces import CHAINTREE, LUIGI, build_times, configure, outcome, sample_files

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@pytest.fixture
def luigid(tmp_path):
    folder = tmp_path / "luigid"
    folder.mkdir()
    settings = "[scheduler]\nworker_disconnect_delay = 4\nretry_delay = 0\nprune_on_get_work = true\n"
    (folder / "luigi.cfg").write_text(settings, encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listens():
        with socket.socket() as client:
            return not client.connect_ex(("127.0.0.1", port))

    command = [Path(sys.executable).with_name("luigid"), "--address", "127.0.0.1", "--port", str(port)]
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen([*command, "--state-path", "state"], cwd=folder, stdout=log, stderr=log)
    try:
        wait_for(listens)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.send_signal(signal.SIGTERM)  # it then saves all that it knows
        server.wait()
    assert (folder / "state").exists()
    assert not holding_the_password(folder)


def holding_the_password(folder):
    return [path for path in folder.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]


@pytest.fixture
def database(postgres, workspace, chaintree, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("CHAINTREE_DATABASE", postgres.emptied_database())
    configure(workspace.root)
    assert chaintree("import", *sample_files(tmp_path)).exit_code == 0


def test_the_others_finish_the_work_of_a_killed_worker(luigid, database, workspace, calm_run):
    command = [CHAINTREE, "run", "--scheduler", luigid]
    # Holding an artifact's lock keeps the first worker inside that task until it is killed.
    with workspace.lock("thread-xml-0001"):
        doomed = subprocess.Popen(command, **PIPES)
        assert "Waiting for" in doomed.stdout.readline()
        others = [subprocess.Popen(command, **PIPES) for _ in range(2)]
        os.kill(doomed.pid, signal.SIGKILL)
        doomed.communicate()
        assert "thread-xml-0001" not in {readable_name(Path(name)) for name in build_times(workspace.root)}
    logs = [worker.communicate(timeout=300)[0] for worker in others]
    assert [worker.returncode for worker in others] == [0, 0], logs
    assert outcome(workspace.root) == outcome(calm_run, f"sqlite:///{calm_run / 'chaintree.db'}")
    assert PASSWORD not in "".join(logs)
    assert not holding_the_password(workspace.root)


def test_luigi_itself_uses_luigid_and_logs_no_password(luigid, database, workspace, postgres):  # noqa: F811
    command = [*LUIGI, "Clean", "--scheduler-url", luigid, "--log-level", "DEBUG"]
    result = subprocess.run(command, **PIPES)
    assert result.returncode == 0, result.stdout
    assert len(build_times(workspace.root)) == 7
    refused = subprocess.run(
        command, env=os.environ | {"CHAINTREE_DATABASE": postgres.url("absent")}, **PIPES
    )
    assert refused.returncode
    assert PASSWORD not in result.stdout + refused.stdout


def test_an_edit_in_postgresql_is_noticed_and_an_idle_server_is_not_read_again(database):
    workspace = Workspace()

    def digests():
        return [shard.digest for shard in survey(workspace, workspace.settings(RunSettings)).reviews]

    before, cache = digests(), workspace.cache / "rows.json"
    with workspace.store() as store, store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE reviews SET text = 'Edited.' WHERE number = 25")
        assert digests() == before
    assert [old == new for old, new in zip(before, digests(), strict=True)] == [True, False, True]

    def is_remembered():  # the server's own upkeep may commit at any time
        written = cache.stat().st_ino, cache.stat().st_mtime_ns
        digests()
        return written == (cache.stat().st_ino, cache.stat().st_mtime_ns)

    assert is_remembered() or is_remembered()
