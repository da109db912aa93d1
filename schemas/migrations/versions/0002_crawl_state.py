"""Traces of crawled pages, and the record of crawl runs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

NUMBER = sa.BigInteger().with_variant(sa.Integer, "sqlite")
TIME = sa.DateTime(timezone=True).with_variant(sa.Text, "sqlite")


def upgrade() -> None:
    op.create_table(
        "crawl_pages",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("thread_id", sa.Text),
        sa.Column("trace", sa.Text, nullable=False),
    )
    op.create_table(
        "crawl_runs",
        sa.Column("number", NUMBER, primary_key=True, autoincrement=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("started", TIME, nullable=False),
        sa.Column("finished", TIME),
        sa.Column("outcome", sa.Text),
        sa.Column("detail", sa.Text),
        sa.Column("retry_at", TIME),
        *(sa.Column(name, sa.BigInteger) for name in ("pages", "downloaded", "new", "changed", "incomplete")),
    )
    op.create_index("crawl_runs_source", "crawl_runs", ["source"])
