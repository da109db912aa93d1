"""Crashes, full disks, lost connections and rivals. Each leaves a database that the next run can finish."""

import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from schemas.database import Database, StorageError, masked
from schemas.migrating import upgrade
from schemas.records import Batch, Review
from schemas.store import Store
from tests.postgres import PASSWORD
from tests.schemas.samples import contents, forum

# Runs an import, and dies without warning at the nth call of a function.
KILLED = """
import os, signal, sys
from alembic.operations import Operations
from pipeline.gathering.importing import import_paths
from pipeline.workspace import Workspace
from schemas.bulk import Bulk

root, url, path, name, calls = sys.argv[1:]
owner = Operations if name == "invoke" else Bulk
original, left = getattr(owner, name), iter(range(int(calls)))
def fatal(*args):
    result = original(*args)
    if next(left, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
    return result
setattr(owner, name, fatal)
import_paths(Workspace(root, url), [path])
"""


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("text\n" + "".join(f"Review {number} {'x' * 200}\n" for number in range(9000)), "utf-8")
    return path


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_migration_or_import_leaves_nothing(url, chaintree, workspace, table):
    database = Database(url)
    with database.writing() as connection:
        upgrade(connection, "0001")
    database.engine.dispose()
    for name, calls in [("invoke", 1), ("insert", 2)]:
        killed = subprocess.run([sys.executable, "-c", KILLED, workspace.root, url, table, name, str(calls)])
        assert killed.returncode == -9
    assert "9,000 new reviews" in chaintree("import", table, "--database", url).stderr
    with Store(url) as store:
        assert [number for number, _, _ in store.reviews()] == list(range(1, 9001))


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    with Store(f"sqlite:///{tmp_path / 'test.db'}") as store:
        store.write([forum()])
        before = contents(store)
        large = Batch("s", reviews=[Review(f"{number} {'x' * 1000}") for number in range(2000)])
        with (
            pytest.raises(StorageError, match=r"disk is full\. Free some disk space"),
            store.writing() as writer,
            writer.connection.begin_nested(),
        ):
            writer.connection.exec_driver_sql("PRAGMA max_page_count = 50")
            writer.add(large)
        assert contents(store) == before


def test_a_dropped_connection_is_named_and_the_store_recovers(postgres):
    with Store(postgres.emptied_database()) as store:

        def interrupted():
            yield forum()
            postgres.run(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE usename = 'tester' AND datname = 'postgres' AND pid <> pg_backend_pid()"
            )
            yield forum("other")

        with pytest.raises(StorageError, match="Check that the server is running"):
            store.write(interrupted())
        assert contents(store) == ([], [])
        assert store.write([forum()]).comments.new == 2


def test_writers_that_start_together_take_turns(url):
    def write(_):
        with Store(url) as store:
            batches = ([Batch("s", reviews=[Review(f"{step} {n}") for n in range(50)])] for step in range(10))
            return sum(store.write(batch).reviews.new for batch in batches)

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(write, range(3))) == 500
    with Store(url) as store:
        assert [number for number, _, _ in store.reviews()] == list(range(1, 501))


def test_a_reader_keeps_its_view_and_holds_no_writer_up(store):
    store.write([Batch("s", reviews=[Review(str(number)) for number in range(1500)])])
    reviews = store.reviews()
    next(reviews)
    store.write([forum()])
    assert len(list(reviews)) == 1499


def test_a_file_that_is_no_database_is_left_as_it_is(tmp_path):
    path = tmp_path / "notes.db"
    path.write_bytes(b"my notes " * 500)
    with pytest.raises(StorageError, match="not a database"):
        Store(f"sqlite:///{path}")
    assert path.read_bytes() == b"my notes " * 500


def test_no_error_shows_a_password(postgres, tmp_path):
    for url in [
        postgres.url("postgres", "hunter2"),
        postgres.url("absent"),
        f"postgres://tester@/postgres?host={postgres.folder}&password=hunter2",
        f"postgresql://tester:hunter2@/postgres?host={tmp_path}",
        f"postgresql://tester:a@hunter2@/postgres?host={tmp_path}",
        f"postgresql://tester:hunter2/postgres?host={tmp_path}",
        "mysql://tester:hunter2@/postgres",
        "host=x password=hunter2",
    ]:
        with pytest.raises(StorageError) as caught:
            Store(url)
        shown = "".join(traceback.format_exception(caught.value))
        assert "hunter2" not in shown
        assert PASSWORD not in shown
    assert masked("postgres://ann:pw@db:5433/cars?password=pw") == "postgresql://ann@db:5433/cars"
