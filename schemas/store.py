"""The database, as the rest of the program sees it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Self

from sqlalchemy import Connection

from schemas import forgetting, reading
from schemas.bulk import Bulk
from schemas.counts import Counts
from schemas.database import Database
from schemas.migrating import migrate
from schemas.reading import Digest
from schemas.records import Batch, Discussion, StoredReview
from schemas.writing import Writer

_PERSONAL_TABLES = ["sources", "threads", "comments", "reviews", "files", "crawl_pages", "crawl_runs"]


class Store:
    """Creates or migrates the database on opening. `first` and `last` are row numbers, both included."""

    def __init__(self, url: str, pseudonyms: bool = False) -> None:
        self.database = Database(url)
        self.engine = self.database.engine
        try:
            migrate(self.database)
            if pseudonyms:
                self._adopt_pseudonyms()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    def reading(self) -> AbstractContextManager[Connection]:
        return self.database.reading()

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """One transaction, which the caller's own statements may share through `writer.connection`."""
        with self.database.writing() as connection:
            writer = Writer(connection)
            yield writer
            writer.finish()

    def write(self, batches: Iterable[Batch]) -> Counts:
        """Stores all of the batches, or none."""
        with self.writing() as writer:
            for batch in batches:
                writer.add(batch)
        return writer.counts

    def reviews(self, first: int | None = None, last: int | None = None) -> Iterator[StoredReview]:
        with self._bulk() as bulk:
            yield from reading.reviews(bulk, first, last)

    def discussions(self, first: int | None = None, last: int | None = None) -> Iterator[Discussion]:
        with self._bulk() as bulk:
            yield from reading.discussions(bulk, first, last)

    def discussion(self, site: str, thread_id: str) -> Discussion | None:
        query = """SELECT threads.number FROM threads JOIN sources ON sources.number = source
            WHERE site = ? AND id = ?"""
        with self._bulk() as bulk:
            number = bulk.value(query, site, thread_id)
            return None if number is None else next(reading.discussions(bulk, number, number))

    def review_digests(self, first: int | None = None, last: int | None = None) -> Iterator[Digest]:
        with self._bulk() as bulk:
            yield from reading.review_digests(bulk, first, last)

    def thread_digests(self, first: int | None = None, last: int | None = None) -> Iterator[Digest]:
        with self._bulk() as bulk:
            yield from reading.thread_digests(bulk, first, last)

    def totals(self) -> dict[str, int]:
        """Comments are counted without the opening posts."""
        with self._bulk() as bulk:
            totals = {
                name: bulk.value(f"SELECT count(*) FROM {name}")
                for name in ("reviews", "threads", "comments")
            }
            totals["comments"] -= bulk.value("SELECT count(*) FROM comments WHERE parent_id IS NULL")
        return totals

    def last_numbers(self) -> dict[str, int]:
        with self._bulk() as bulk:
            return {
                name: bulk.value(f"SELECT max(number) FROM {name}") or 0 for name in ("reviews", "threads")
            }

    def sites(self) -> list[str]:
        query = """SELECT site FROM sources
            WHERE number IN (SELECT source FROM threads UNION SELECT source FROM reviews) ORDER BY number"""
        with self._bulk() as bulk:
            return [site for (site,) in bulk.rows(query)]

    def forget(
        self,
        *,
        author: str | None = None,
        thread: str | None = None,
        source: str | None = None,
        site: str | None = None,
    ) -> dict[str, int]:
        """Removes them, and keeps them out of later writes. `site` narrows `author` and `thread`."""
        removed = Counter[str]()
        with self.database.writing() as connection:
            if author:
                removed += forgetting.forget_author(connection, author, site)
            if thread:
                removed += forgetting.forget_thread(connection, thread, site)
            if source:
                removed += forgetting.forget_source(connection, source)
            forgetting.require_match(connection, removed, author, thread, source, site)
        self.database.compact(_PERSONAL_TABLES)
        return {name: removed[name] for name in ("reviews", "threads", "comments")}

    def _adopt_pseudonyms(self) -> None:
        with self._bulk() as bulk:
            if bulk.get_property("pseudonyms") == "names wiped":
                return
        with self.database.writing() as connection:
            forgetting.adopt_pseudonyms(connection)
        self.database.compact(_PERSONAL_TABLES)
        with self.database.writing() as connection:
            Bulk(connection).set_property("pseudonyms", "names wiped")

    @contextmanager
    def _bulk(self) -> Iterator[Bulk]:
        with self.database.reading() as connection:
            yield Bulk(connection)
