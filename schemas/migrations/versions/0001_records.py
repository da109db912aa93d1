"""Sources, threads, comments, vehicles and reviews; imported files; what is to stay forgotten."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NUMBER = sa.BigInteger().with_variant(sa.Integer, "sqlite")
TIME = sa.DateTime(timezone=True).with_variant(sa.Text, "sqlite")


def _number() -> sa.Column:
    return sa.Column("number", NUMBER, primary_key=True, autoincrement=False)


def _owner(name: str) -> sa.Column:
    return sa.Column(name, NUMBER, sa.ForeignKey(f"{name}s.number", ondelete="CASCADE"), nullable=False)


def _texts(*names: str, **options: bool) -> list[sa.Column]:
    return [sa.Column(name, sa.Text, **options) for name in names]  # type: ignore[arg-type]


def _flag(name: str) -> sa.Column:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def upgrade() -> None:
    op.create_table("properties", *_texts("name", primary_key=True), *_texts("value", nullable=False))
    op.create_table(
        "sources",
        _number(),
        *_texts("site", nullable=False),
        sa.UniqueConstraint("site", name="sources_site"),
    )
    op.create_table(
        "threads",
        _number(),
        _owner("source"),
        *_texts("id", nullable=False),
        *_texts("title", "url", "section", "rating_system"),
        sa.Column("stated_total", sa.BigInteger),
        sa.Column("complete", sa.Boolean),
        _flag("forgotten"),
        sa.UniqueConstraint("id", "source", name="threads_id"),
    )
    op.create_table(
        "comments",
        _number(),
        _owner("thread"),
        *_texts("id", nullable=False),
        *_texts("parent_id", "author"),
        sa.Column("created", TIME),
        *_texts("title", "text"),
        sa.Column("score", sa.Double),
        *_texts("url", "moderation", "markup"),
        _flag("cut"),
        _flag("forgotten"),
        sa.UniqueConstraint("thread", "id", name="comments_id"),
    )
    opening = sa.text("parent_id IS NULL")
    op.create_index(
        "comments_opening", "comments", ["thread"], sqlite_where=opening, postgresql_where=opening
    )
    op.create_table("vehicles", _number(), *_texts("make", "model"), sa.Column("year", sa.Integer))
    op.create_table(
        "reviews",
        _number(),
        _owner("source"),
        *_texts("key", nullable=False),
        *_texts("id"),
        sa.Column("vehicle", NUMBER, sa.ForeignKey("vehicles.number")),
        sa.Column("date", TIME),
        sa.Column("rating", sa.Double),
        *_texts("title", "author", "url"),
        *_texts("text", nullable=False),
        *_texts("details"),
        sa.UniqueConstraint("key", "source", name="reviews_key"),
    )
    op.create_table(
        "files",
        *_texts("path", "named_site", primary_key=True),
        *_texts("site"),
        *_texts("digest", "held", "former", nullable=False),
    )
    op.create_table("forgotten", *_texts("kind", "digest", primary_key=True))
