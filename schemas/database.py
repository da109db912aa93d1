"""Connections and transactions on SQLite and PostgreSQL, and their failures in plain words."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sqlalchemy import URL, Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from schemas.errors import ChaintreeError

WAIT_SECONDS = 3600  # for another writer, which may be importing a large file
_WRITERS_LOCK = int.from_bytes(b"chaintre")
# A plan made while a table was small would be kept as it grows, and scan all of it for each row.
_BY_INDEX = "; ".join(
    f"SET LOCAL {name} = off" for name in ("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "jit")
)
_FORMS = "Use sqlite:///FILE or postgresql://USER@HOST/NAME, with any @ or / in a password as %40 or %2F."
_ADVICE = {
    "disk is full|no space left|disk i/o|could not extend": "Free some disk space, and run this again.",
    "malformed|not a database": "Restore it from a backup, or name another with --database.",
    "readonly|unable to open|permission denied": "Check that you may write there.",
    "locked|lock timeout": "Run this again when the other program has finished writing.",
    "password|authentication|does not exist": "Check the user, the password and the database's name.",
    "connect|closed": "Check that the server is running, and run this again.",
}


class StorageError(ChaintreeError):
    pass


def parse_url(url: str) -> URL:
    """No message quotes the URL: one that cannot be parsed cannot be masked."""
    try:
        parsed = make_url(url.strip())
    except (ArgumentError, ValueError):
        raise StorageError(f"The database URL cannot be read. {_FORMS}") from None
    backend = parsed.drivername.partition("+")[0].lower()
    # With a bare @ in a password, its end would pass for the host or the name, and show in errors.
    if backend in ("postgres", "postgresql") and "@" not in f"{parsed.host}{parsed.database}":
        return parsed.set(drivername="postgresql+psycopg")
    if backend == "sqlite" and parsed.database and not (parsed.host or parsed.username):
        return parsed.set(drivername="sqlite")
    raise StorageError(f"The database URL is not one that chaintree can use. {_FORMS}")


def masked(url: str) -> str:
    """The database's name for people: no password, and no query, where one may also stand."""
    parsed = parse_url(url)
    if parsed.drivername == "sqlite":
        return str(parsed.database)
    user = f"{quote(parsed.username)}@" if parsed.username else ""
    port = f":{parsed.port}" if parsed.port else ""
    return f"postgresql://{user}{parsed.host or ''}{port}/{parsed.database or ''}"


class Database:
    def __init__(self, url: str) -> None:
        parsed = parse_url(url)
        self.name = masked(url)
        self.is_sqlite = parsed.drivername == "sqlite"
        self._secrets = [
            str(secret)
            for secret in (parsed.password, *(value for key, value in parsed.query.items() if "pass" in key))
            if secret
        ]
        if self.is_sqlite:
            with suppress(OSError):  # SQLite reports it
                Path(self.name).parent.mkdir(parents=True, exist_ok=True)
            # Short waits in a loop, because Ctrl-C cannot end one of SQLite's own.
            options: dict[str, Any] = {"timeout": 1, "isolation_level": None}
        else:
            options = {"client_encoding": "utf8", "connect_timeout": parsed.query.get("connect_timeout", 10)}
        try:
            self.engine = create_engine(
                parsed, connect_args=options, hide_parameters=True, pool_pre_ping=not self.is_sqlite
            )
        except ImportError:
            raise StorageError("PostgreSQL needs its driver: pip install 'psycopg[binary]'.") from None
        event.listen(self.engine, "connect", _prepare_sqlite if self.is_sqlite else _prepare_postgresql)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Every query sees the database as it was at the first."""
        with self.explaining(), self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
                _patiently(lambda: connection.exec_driver_sql("PRAGMA schema_version").all())
            else:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. Writers take turns, so that rows are numbered in the order they are committed."""
        with self.explaining(), self.engine.begin() as connection:
            if self.is_sqlite:
                _patiently(lambda: connection.exec_driver_sql("BEGIN IMMEDIATE"))
            else:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")
                connection.exec_driver_sql(_BY_INDEX)
            yield connection

    def server_state(self) -> list[str]:
        """The same for as long as nothing is committed on the PostgreSQL server, by any program."""
        query = """SELECT pg_postmaster_start_time(), current_database(), current_schemas(false),
            pg_current_snapshot()"""
        with self.reading() as connection:
            return [str(value) for value in connection.exec_driver_sql(query).one()]

    def compact(self, tables: list[str]) -> None:
        """Writes the data afresh, so that nothing deleted stays in free pages, statistics or SQLite's log."""
        with self.explaining(), self.engine.connect() as connection:
            if not self.is_sqlite:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(tables)}")
                return
            _patiently(lambda: connection.exec_driver_sql("VACUUM"))
            for _ in range(60):
                if not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    return
        raise StorageError(
            f"The rows are deleted, but another program is reading {self.name}, so their bytes are still in "
            "its log. Close that program, and run this again."
        )

    @contextmanager
    def explaining(self) -> Iterator[None]:
        driver_error = self.engine.dialect.loaded_dbapi.Error
        try:
            yield
        except (DBAPIError, driver_error) as error:
            first: BaseException = error  # the rollback after a failure may fail too, and says less
            while isinstance(first.__context__, DBAPIError | driver_error):
                first = first.__context__
            cause = str(getattr(first, "orig", first)).strip().partition("\n")[0].rstrip(".")
            advice = next((text for sign, text in _ADVICE.items() if re.search(sign, cause, re.I)), "")
            for secret in self._secrets:
                cause = cause.replace(secret, "***")
            raise StorageError(f"The database {self.name} failed: {cause}. {advice}".strip()) from None


def _patiently(attempt: Callable[[], object]) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            attempt()
            return
        except (DBAPIError, sqlite3.OperationalError) as error:
            if "database is locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA page_size = 16384")  # heeded by a new file only
    _patiently(lambda: connection.execute("PRAGMA journal_mode = WAL"))
    for pragma in ("foreign_keys = ON", "synchronous = NORMAL", "cache_size = -16000"):
        connection.execute(f"PRAGMA {pragma}")


def _prepare_postgresql(connection: Any, _: object) -> None:
    connection.execute("SET TIME ZONE 'UTC'")
    connection.execute(f"SET lock_timeout = '{WAIT_SECONDS}s'")
    connection.commit()
