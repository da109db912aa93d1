"""What writing reviews and writing threads share.

Records are merged here and not in SQL, so that both databases follow one rule and count alike.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Table

from schemas import ranges, tables
from schemas.bulk import Bulk
from schemas.counts import Counts, Tally
from schemas.limits import ID_CHARACTERS, LimitError
from schemas.merging import Record, storable
from schemas.privacy import Privacy

Columns = dict[str, Sequence[Any]]
_NOT_TEXT = {"stated_total", "complete", "created", "score", "cut", "year", "date", "rating", "details"}


def transposed(kind: type[Record], records: Iterable[Record]) -> Columns:
    columns = list(zip(*records, strict=True)) or [()] * len(kind._fields)
    return dict(zip(kind._fields, columns, strict=True))


class Upserts:
    def __init__(self, connection: Connection) -> None:
        self.bulk = Bulk(connection)
        self.privacy = Privacy(self.bulk)
        self.counts = Counts()
        self.last_before = {name: self.bulk.last_number(name) for name in ("threads", "comments", "reviews")}
        self.held: dict[str, ranges.Ranges] = {name: [] for name in self.last_before}  # all rows given
        # Rows that give way whole, so that a cell that was cleared is cleared.
        self.replaceable: dict[str, ranges.Ranges] = {}

    def may_replace(self, table: str, number: int) -> bool:
        return ranges.holds(self.replaceable.get(table, []), number)

    def source(self, site: str) -> int:
        number = self.bulk.value("SELECT number FROM sources WHERE site = ?", site)
        return number or self.insert(tables.sources, {"site": [site]})[0]

    def storable(self, kind: type[Record], records: Iterable[Record]) -> Columns:
        """The records' fields, a column each, fit to be stored."""
        columns = transposed(kind, records)
        for name in columns.keys() - _NOT_TEXT:
            columns[name] = storable(columns[name])
        if max(map(len, filter(None, columns["id"])), default=0) > ID_CHARACTERS:
            raise LimitError(f"An id is longer than the limit of {ID_CHARACTERS} characters. Shorten it.")
        if self.privacy.uses_pseudonyms and "author" in columns:
            columns["author"] = [author and self.privacy.pseudonym(author) for author in columns["author"]]
        return columns

    def merge(
        self,
        table: Table,
        given: Iterable[tuple[Hashable, Record]],
        stored: Mapping[Any, tuple[int, Record]],
        rule: Callable[[Record, Record], Record],
        tally_of: Callable[[Record], Tally],
        replacing: Callable[[Record, Record], Record] | None = None,
    ) -> tuple[dict[Any, Record], dict[int, Record]]:
        """The new records by their keys, and the changed ones by their numbers. Counts all but the new.

        `replacing` is the rule for the rows that are replaceable.
        """
        new: dict[Any, Record] = {}
        changed: dict[int, Record] = {}
        for key, record in given:
            if key in stored:
                number, old = stored[key]
                old = changed.get(number, old)
                if record == old:
                    merged = old
                elif replacing and self.may_replace(table.name, number):
                    merged = replacing(old, record)
                else:
                    merged = rule(old, record)
                if merged != old:
                    changed[number] = merged
                ranges.add(self.held[table.name], number, number)
                is_earlier = number <= self.last_before[table.name]
            elif key in new:
                old, is_earlier = new[key], False
                new[key] = merged = rule(old, record)
            else:
                new[key] = record
                continue
            tally = tally_of(merged)
            if merged != old:
                tally.updated += 1
            elif is_earlier:
                tally.unchanged += 1
            else:
                tally.repeated += 1
        return new, changed

    def insert(self, table: Table, columns: Columns) -> range:
        numbers = self.bulk.take_numbers(table.name, len(next(iter(columns.values()))))
        if numbers:
            self.bulk.insert(table, {"number": list(numbers), **columns})
            if table.name in self.held:
                ranges.add(self.held[table.name], numbers[0], numbers[-1])
        return numbers

    def update(self, table: Table, numbers: Iterable[int], columns: Columns) -> None:
        self.bulk.update(table.name, columns, list(zip(*columns.values(), numbers, strict=True)))
