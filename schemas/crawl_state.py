"""What crawls leave for later ones: a trace of each page, and a record of each run."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import BigInteger, Column, Connection, Index, Table, Text, bindparam, delete, func, select

from schemas.database import Database
from schemas.tables import Number, UtcTime, metadata, threads

RUNS_KEPT = 500  # of each source

crawl_pages = Table(
    "crawl_pages",
    metadata,
    Column("key", Text, primary_key=True),  # a digest of the request
    Column("site", Text, nullable=False),
    Column("thread_id", Text),
    Column("trace", Text, nullable=False),  # JSON: validators, links and ids, but no comment or name
)

crawl_runs = Table(
    "crawl_runs",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("source", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("started", UtcTime, nullable=False),
    Column("finished", UtcTime),
    Column("outcome", Text),  # NULL while it runs, and if it was killed
    Column("detail", Text),
    Column("retry_at", UtcTime),
    *(Column(name, BigInteger) for name in ("pages", "downloaded", "new", "changed", "incomplete")),
    Index("crawl_runs_source", "source"),
)

_TRACE = select(crawl_pages.c.trace).where(crawl_pages.c.key == bindparam("key"))


class Run(NamedTuple):
    url: str
    started: datetime
    outcome: str | None
    detail: str | None
    retry_at: datetime | None


def page_trace(database: Database, key: str) -> str | None:
    with database.explaining(), database.engine.connect() as connection:
        return connection.scalar(_TRACE, {"key": key})


def save_pages(database: Database, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        with database.writing() as connection:
            connection.execute(delete(crawl_pages).where(crawl_pages.c.key == bindparam("key")), rows)
            connection.execute(crawl_pages.insert(), rows)


def start_runs(database: Database, urls: Mapping[str, str]) -> dict[str, int]:
    """Records that these sources are being crawled, and returns each one's run."""
    runs = crawl_runs.c
    with database.writing() as connection:
        last = connection.scalar(select(func.max(runs.number))) or 0
        numbers = {source: number for number, source in enumerate(urls, last + 1)}
        for source, number in numbers.items():
            row = {"number": number, "source": source, "url": urls[source], "started": datetime.now(UTC)}
            connection.execute(crawl_runs.insert(), row)
            kept = select(runs.number).where(runs.source == source).order_by(runs.number.desc())
            oldest = kept.offset(RUNS_KEPT - 1).limit(1).scalar_subquery()
            connection.execute(delete(crawl_runs).where(runs.source == source, runs.number < oldest))
    return numbers


def finish_run(database: Database, number: int, fields: Mapping[str, Any]) -> None:
    with database.writing() as connection:
        change = crawl_runs.update().where(crawl_runs.c.number == number)
        connection.execute(change, {**fields, "finished": datetime.now(UTC)})


def last_runs(database: Database) -> dict[str, Run]:
    runs = crawl_runs.c
    newest = select(func.max(runs.number)).group_by(runs.source)
    query = select(runs.source, *(runs[name] for name in Run._fields)).where(runs.number.in_(newest))
    with database.reading() as connection:
        return {source: Run(*run) for source, *run in connection.execute(query.order_by(runs.source))}


def forget(connection: Connection, site: str, thread_urls: list[str] | None) -> None:
    """Removes the traces of a site, or of some of its threads, before those threads are deleted."""
    pages, runs = crawl_pages.c, crawl_runs.c
    if thread_urls is None:
        connection.execute(delete(crawl_pages).where(pages.site == site))
        host, _, folder = site.partition("/")
        for url in connection.scalars(select(runs.url).distinct()).all():
            parts = urlsplit(url)
            if f".{parts.hostname}".endswith(f".{host}") and parts.path[1:].startswith(folder):
                connection.execute(delete(crawl_runs).where(runs.url == url))
        return
    for url in thread_urls:
        its_id = select(threads.c.id).where(threads.c.url == url)
        mentions = pages.thread_id.in_(its_id) | pages.trace.contains(url, autoescape=True)
        connection.execute(delete(crawl_pages).where(pages.site == site, mentions))
        connection.execute(delete(crawl_runs).where(runs.url == url))
