"""A real PostgreSQL server for the tests. It listens only on a socket in its own temporary folder."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "s3cret-pa55"


def binaries():
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    found = shutil.which("initdb") or (folders and shutil.which("initdb", path=folders[-1]))
    return Path(found).resolve().parent if found else None


class Server:
    def __init__(self, folder):
        self.folder = folder

    def url(self, database, password=PASSWORD):
        return f"postgresql://tester:{password}@/{database}?host={self.folder}"

    def run(self, statement):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def emptied_database(self):
        self.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return self.url("postgres")


@contextmanager
def running_server():
    # Not under pytest's folder: a socket's path is short, and the server's user may not enter there.
    with tempfile.TemporaryDirectory(prefix="pg") as name:
        folder, data = Path(name), Path(name, "data")
        (folder / "password").write_text(PASSWORD, encoding="utf-8")
        user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
        if user:
            shutil.chown(folder, user)
            shutil.chown(folder / "password", user)

        def call(program, *arguments):
            command = [binaries() / program, "-D", data, *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        call(
            "initdb",
            "-U",
            "tester",
            "--pwfile=password",
            "-A",
            "md5",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        )
        settings = (
            f"-c listen_addresses= -c unix_socket_directories={folder} -c fsync=off -c timezone=Asia/Tokyo"
        )
        call("pg_ctl", "start", "--wait", "-l", folder / "log", "-o", settings)
        try:
            yield Server(folder)
        finally:
            call("pg_ctl", "stop", "--wait", "-m", "immediate")


@pytest.fixture(scope="session")
def postgres():
    if not binaries():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "PostgreSQL's server programs are not installed"
        )
    with running_server() as server:
        yield server
