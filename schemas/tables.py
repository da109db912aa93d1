"""The tables. A change here needs a migration; a test compares the two.

`number` is a row's order of arrival. It is never used twice, even after a deletion.
"""

from datetime import UTC, datetime
from typing import Any

import orjson
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
)

# In SQLite only a plain INTEGER key is the row's own address.
Number = BigInteger().with_variant(Integer, "sqlite")


def in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


class UtcTime(TypeDecorator[datetime]):
    """A time with its zone in PostgreSQL, and ISO 8601 text ending in Z in SQLite."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> Any:
        return Text() if dialect.name == "sqlite" else self.impl

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> Any:
        if value is None:
            return None
        if dialect.name == "sqlite":
            return orjson.dumps(in_utc(value), option=orjson.OPT_UTC_Z)[1:-1].decode()
        return in_utc(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> datetime | None:
        return read_time(value)


def read_time(value: str | datetime | None) -> datetime | None:
    if value is None:
        return None
    time = datetime.fromisoformat(value) if isinstance(value, str) else value
    return time if time.tzinfo is UTC else in_utc(time)


metadata = MetaData()

properties = Table(
    "properties",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

sources = Table(
    "sources",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("site", Text, nullable=False),
    UniqueConstraint("site", name="sources_site"),
)

threads = Table(
    "threads",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("source", Number, ForeignKey("sources.number", ondelete="CASCADE"), nullable=False),
    Column("id", Text, nullable=False),
    Column("title", Text),
    Column("url", Text),
    Column("section", Text),
    Column("rating_system", Text),
    Column("stated_total", BigInteger),
    Column("complete", Boolean),
    Column("forgotten", Boolean, nullable=False, server_default=false()),  # its opener's title is kept out
    UniqueConstraint("id", "source", name="threads_id"),
)

comments = Table(
    "comments",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("thread", Number, ForeignKey("threads.number", ondelete="CASCADE"), nullable=False),
    Column("id", Text, nullable=False),
    Column("parent_id", Text),
    Column("author", Text),
    Column("created", UtcTime),
    Column("title", Text),
    Column("text", Text),
    Column("score", Double),
    Column("url", Text),
    Column("moderation", Text),
    Column("markup", Text),
    Column("cut", Boolean, nullable=False, server_default=false()),
    Column("forgotten", Boolean, nullable=False, server_default=false()),  # only its place is kept
    UniqueConstraint("thread", "id", name="comments_id"),
    Index(
        "comments_opening",
        "thread",
        sqlite_where=text("parent_id IS NULL"),
        postgresql_where=text("parent_id IS NULL"),
    ),
)

vehicles = Table(
    "vehicles",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("make", Text),
    Column("model", Text),
    Column("year", Integer),
)

reviews = Table(
    "reviews",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("source", Number, ForeignKey("sources.number", ondelete="CASCADE"), nullable=False),
    Column("key", Text, nullable=False),
    Column("id", Text),
    Column("vehicle", Number, ForeignKey("vehicles.number")),
    Column("date", UtcTime),
    Column("rating", Double),
    Column("title", Text),
    Column("author", Text),
    Column("url", Text),
    Column("text", Text, nullable=False),
    Column("details", Text),  # a JSON object
    UniqueConstraint("key", "source", name="reviews_key"),
)

files = Table(
    "files",
    metadata,
    Column("path", Text, primary_key=True),
    Column("named_site", Text, primary_key=True),  # from --site, or ""
    Column("site", Text),  # where its rows went, unless they name their own
    Column("digest", Text, nullable=False),
    # JSON: for each table, ranges of the numbers that the file holds, and of those it once held.
    Column("held", Text, nullable=False),
    Column("former", Text, nullable=False),
)

forgotten = Table(
    "forgotten",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
)
