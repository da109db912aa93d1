"""Many rows at a time, as the driver's own tuples: SQLAlchemy's work on each row would double an import."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from math import nan
from typing import Any, TypeVar

import orjson
from sqlalchemy import Connection, Table

from schemas.tables import in_utc

Item = TypeVar("Item")
Row = tuple[Any, ...]
_ROWS_A_STATEMENT = 100


def in_groups(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


class Bulk:
    """Statements take ? for each value, on either database."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._is_sqlite = connection.dialect.name == "sqlite"
        self._cursor: Any = connection.connection.cursor()

    def _spelt(self, statement: str) -> str:
        return statement if self._is_sqlite else statement.replace("?", "%s")

    def run(self, statement: str, *values: Any) -> int:
        """Returns how many rows it changed."""
        return self._cursor.execute(self._spelt(statement), values).rowcount

    def rows(self, query: str, *values: Any) -> list[Row]:
        return self._cursor.execute(self._spelt(query), values).fetchall()

    def value(self, query: str, *values: Any) -> Any:
        return next((row[0] for row in self.rows(query, *values)), None)

    def matching(self, table: str, columns: str, keys: Sequence[str], wanted: Sequence[Row]) -> Iterator[Row]:
        """The rows whose `keys` equal one of the wanted tuples, each found through the index."""
        marks = f"({', '.join('?' * len(keys))})"
        equal = " AND ".join(f"{key} = column{place}" for place, key in enumerate(keys, 1))
        for group in in_groups(wanted):
            listed = f"(VALUES {', '.join([marks] * len(group))}) AS wanted"
            query = f"SELECT {columns} FROM {listed} CROSS JOIN {table} WHERE {equal}"
            yield from self.rows(query, *chain.from_iterable(group))

    def insert(self, table: Table, columns: Mapping[str, Sequence[Any]]) -> None:
        given = {  # without the columns that hold only their default
            name: values
            for name, values in columns.items()
            if any(values) or values.count(False if table.c[name].server_default else None) < len(values)
        }
        if not given:
            return
        target = f"{table.name} ({', '.join(given)})"
        if self._is_sqlite:
            # SQLite stores NaN as NULL, and sqlite3 binds it several times as fast as None.
            filled = [
                values if all(values) else [nan if v is None else v for v in values]
                for values in given.values()
            ]
            self._insert_in_groups(target, filled)
            return
        with self._cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in zip(*given.values(), strict=True):
                copy.write_row(row)

    def _insert_in_groups(self, target: str, columns: list[Sequence[Any]]) -> None:
        """Many rows to a statement. OR FAIL spares each a journal: an error undoes the whole write anyway."""
        values = chain.from_iterable(zip(*columns, strict=True))
        marks = f"({', '.join('?' * len(columns))})"
        for rows, statements in ((_ROWS_A_STATEMENT, len(columns[0]) // _ROWS_A_STATEMENT), (1, None)):
            groups = islice(zip(*[values] * (rows * len(columns)), strict=True), statements)
            self._cursor.executemany(
                f"INSERT OR FAIL INTO {target} VALUES {', '.join([marks] * rows)}", groups
            )

    def update(self, table: str, names: Iterable[str], rows: Sequence[Row]) -> None:
        """Each row holds the new values, and then its number."""
        if rows:
            changes = ", ".join(f"{name} = ?" for name in names)
            self._cursor.executemany(self._spelt(f"UPDATE {table} SET {changes} WHERE number = ?"), rows)

    def times(self, times: Sequence[datetime | None]) -> Sequence[Any]:
        """As `UtcTime` stores them."""
        times = [time if time is None or time.tzinfo is UTC else in_utc(time) for time in times]
        return orjson.loads(orjson.dumps(times, option=orjson.OPT_UTC_Z)) if self._is_sqlite else times

    def get_property(self, name: str) -> str | None:
        return self.value("SELECT value FROM properties WHERE name = ?", name)

    def set_property(self, name: str, value: str) -> None:
        self.run(
            "INSERT INTO properties VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            name,
            value,
        )

    def last_number(self, table: str) -> int:
        """The highest number that the table has ever held."""
        highest = self.value(f"SELECT max(number) FROM {table}")
        return max(highest or 0, int(self.get_property(f"last of {table}") or 0))

    def take_numbers(self, table: str, count: int) -> range:
        if not count:
            return range(0)
        last = self.last_number(table)
        self.set_property(f"last of {table}", str(last + count))
        return range(last + 1, last + count + 1)
