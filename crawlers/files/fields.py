"""The fields of a table's rows, read a column at a time, with a reason for each row that fails."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from crawlers.files import cells
from crawlers.files.dates import DateColumn, DateOrderError
from crawlers.files.grid import Chunk
from crawlers.files.layouts import Layout
from crawlers.files.options import ReadOptions
from crawlers.files.tables import Table
from crawlers.files.unpacking import plain_name
from schemas import limits
from schemas.records import Batch, Rejected

Value = TypeVar("Value")

_LOOKS = {  # what a field's values are like, roughly
    "make": r"[^\W\d]\S{1,15}(?: \S{1,15})?",
    "model": r"\w\S{0,15}(?: \S{1,15}){0,2}",
    "rating": r"(?:\d\d?(?:[.,]\d+)?|100|[★⭐*]+)(?:[^\d./-].{0,15}|/\d+)?",
    "score": r"[-+−]?\d[\d.,]{0,6}k?",
    "id": r"\S{0,40}\d\S{0,40}",
    **dict.fromkeys(("date", "created"), r"(?=.{6}).{0,25}(?:\d{4}|\d[./-]\d\d?[./-]\d).{0,30}"),
}


class Source:
    """One table, and what is decided for its columns as a whole."""

    def __init__(self, table: Table, layout: Layout, options: ReadOptions, lenient: bool = False) -> None:
        self.table, self.layout, self.options = table, layout, options
        self.lenient = lenient  # a value that cannot be read is missing, and no row is rejected
        field = "created" if layout.holds_comments else "date"
        self.dates = DateColumn(str(table.path), options.date_order, lambda: self.whole_column(field))

    def whole_column(self, field: str) -> Iterator[Any]:
        for chunk in self.table.chunks():
            yield from Fields(self, chunk).raw(field)


class Fields:
    def __init__(self, source: Source, chunk: Chunk) -> None:
        self.source, self.chunk = source, chunk
        self.columns = source.layout.match(chunk.columns)
        self.faults: dict[int, str] = {}
        self._nothing = [None] * len(chunk.lines)

    def raw(self, field: str) -> Sequence[Any]:
        return self.chunk.columns[self.columns[field]] if field in self.columns else self._nothing

    def labels(self, field: str) -> Sequence[Any]:
        return self.within_limit(cells.labels(self.raw(field))) if field in self.columns else self._nothing

    def texts(self, field: str = "text") -> Sequence[str]:
        return self.within_limit(
            [text if type(text) is str else cells.as_text(text) for text in self.raw(field)]
        )

    def within_limit(self, texts: Sequence[Any]) -> Sequence[Any]:
        if max(map(len, filter(None, texts)), default=0) > limits.FIELD_CHARACTERS:
            row = next(row for row, text in enumerate(texts) if len(text or "") > limits.FIELD_CHARACTERS)
            raise limits.LimitError(
                f"{self.source.table.path}, line {self.chunk.lines[row]}: a field is longer than "
                f"the limit of {limits.FIELD_CHARACTERS:,} characters. Shorten it."
            )
        return texts

    def ids(self, field: str) -> Sequence[Any]:
        values = self.raw(field)
        if field not in self.columns or cells.are_plain_ids(values):
            return values
        return self.read(field, cells.read_id)

    def numbers(self, field: str) -> Sequence[Any]:
        mark = cells.decimal_mark(self.raw(field)) or self.chunk.decimal_mark
        return self.read(field, lambda value: cells.read_number(value, mark))

    def dates(self, field: str) -> Sequence[datetime | None]:
        column = self.source.dates
        try:
            return column.read_standard(self.raw(field)) or self.read(field, column.read)
        except DateOrderError:
            if self.source.lenient:
                return self._nothing
            raise

    def read(self, field: str, reader: Callable[[Any], Value]) -> Sequence[Any]:
        """Each distinct value is read once. One that fails gives None, and its row a fault."""
        if field not in self.columns:
            return self._nothing
        values = self.raw(field)
        try:
            distinct = dict.fromkeys(values)
        except TypeError:  # a list, in JSON
            distinct = dict.fromkeys(values := [cells.as_text(value) for value in values])
        reasons = {}
        for value in distinct:
            try:
                distinct[value] = reader(value)
            except ValueError as error:
                reasons[value] = f"{self.columns[field]} {cells.as_text(value)[:60]!r} {error}"
        for row, value in enumerate(values) if reasons else ():
            if value in reasons:
                self.faults.setdefault(row, reasons[value])
        return list(map(distinct.__getitem__, values))

    def unread(self, wanted: list[str]) -> str | None:
        """Says so where one of these fields may be in a column whose name is not known."""
        missing = [field for field in wanted if field not in {*self.columns, *self.source.options.columns}]
        samples = {
            name: [cells.as_text(value).strip() for value in values[:50] if not cells.is_missing(value)]
            for name, values in self.chunk.columns.items()
            if missing and name not in self.columns.values()
        }
        for field in missing:
            looks = partial(re.fullmatch, _LOOKS[field])
            if fitting := [name[:60] for name, found in samples.items() if found and all(map(looks, found))]:
                listed = ", ".join(fitting[:8]) + ", ..." * (len(fitting) > 8)
                return f"has no column for {field}; --column {field}=NAME can name one of: {listed}"
        return None

    def batches(self) -> Iterator[tuple[Batch, Sequence[int]]]:
        """An empty batch for each run of rows from one site, with those rows. The first has the rejected."""
        chunk, named = self.chunk, self.source.options.site
        rows: Sequence[int] = range(len(chunk.lines))
        rejected = chunk.rejected
        if self.faults and not self.source.lenient:
            rows = [row for row in rows if row not in self.faults]
            faulty = [Rejected(chunk.lines[row], why, chunk.cells(row)) for row, why in self.faults.items()]
            rejected = sorted(rejected + faulty, key=lambda row: row.line)
        runs: list[tuple[str | None, Sequence[int]]] = [(named, rows)]
        if rows and not named and "site" in self.columns:
            runs = [(site, list(run)) for site, run in groupby(rows, self.labels("site").__getitem__)]
        for site, run in runs:
            name = site or plain_name(self.source.table.path).stem
            yield Batch(name, rejected=rejected, site_guessed=not site), run
            rejected = []
