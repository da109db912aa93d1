"""Copying one database into another, whole."""

from collections.abc import Callable
from itertools import zip_longest

from sqlalchemy import Connection, Table

from schemas import crawl_state, reading
from schemas.bulk import Bulk
from schemas.database import StorageError
from schemas.store import Store
from schemas.tables import UtcTime

_TABLES = crawl_state.metadata.sorted_tables  # parents before children


def copy_database(source: Store, target: Store, advance: Callable[[int], None] = lambda rows: None) -> None:
    """Rows keep their numbers, so artifacts stay fresh. The copy is checked before it is committed."""
    with source.reading() as original, target.database.writing() as connection:
        copy = Bulk(connection)
        if any(copy.rows(f"SELECT 1 FROM {table.name} LIMIT 1") for table in _TABLES):
            raise StorageError(f"The database {target.database.name} is not empty. Name an empty one.")
        for table in _TABLES:
            _copy_table(table, original, copy, advance)
        connection.exec_driver_sql(
            "ANALYZE" if target.database.is_sqlite else "ANALYZE threads, comments, reviews"
        )
        for digests in (reading.review_digests, reading.thread_digests):
            for before, after in zip_longest(digests(Bulk(original), None, None), digests(copy, None, None)):
                if before != after:
                    raise StorageError(
                        f"Nothing was copied: review or thread number {(before or after)[0]} reads "
                        "differently in the copy. If it was edited with SQL, check the types of its values."
                    )


def _copy_table(table: Table, original: Connection, copy: Bulk, advance: Callable[[int], None]) -> None:
    query = table.select().order_by(*table.primary_key).execution_options(yield_per=2000)
    for rows in original.execute(query).partitions():
        columns = {
            column.name: copy.times(values) if isinstance(column.type, UtcTime) else values
            for column, values in zip(table.columns, zip(*rows, strict=True), strict=True)
        }
        copy.insert(table, columns)
        advance(len(rows))
