"""Rows of cells, from a delimited file or a sheet, made into named columns."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crawlers.files.cells import as_text
from schemas import limits
from schemas.records import Rejected

HEADER_WITHIN = 50  # rows
CHUNK_ROWS = 1000  # few enough to stay in the processor's cache while each column is gone through
CHUNK_CHARACTERS = 4_000_000

_TOTAL = re.compile(
    r"\s*(?:(?:grand |sub)?totals?(?: reviews| rows)?|sum|average(?: rating|:)):?[-\d.,\s%]*", re.I
)
_RULE = re.compile(r"[-=:+ ]{6,}")  # under the header of a table that was printed
_SURVEY_HEADER = "Open-Ended Response"  # in the second header row that SurveyMonkey writes
SCALE_IN_NAME = re.compile(r"(?:out[ _]of|/|(?<![^\W_])[01][ _]?(?:-|–|to))[ _]?(\d{1,3})\b", re.I)

Row = tuple[int, Sequence[Any]]  # with its line number


@dataclass
class Chunk:
    """A stretch of a table. A column holds strings, or the numbers and times of JSON and workbooks."""

    lines: Sequence[int]
    columns: dict[str, Sequence[Any]]
    rejected: list[Rejected] = field(default_factory=list)
    decimal_mark: str | None = None  # where the format shows it

    def cells(self, row: int) -> dict[str, str]:
        return {name: as_text(values[row]) for name, values in self.columns.items()}

    def without(self, rows: Collection[int]) -> "Chunk":
        kept = [row for row in range(len(self.lines)) if row not in rows]
        columns: dict[str, Sequence[Any]] = {
            name: [values[row] for row in kept] for name, values in self.columns.items()
        }
        return Chunk([self.lines[row] for row in kept], columns, self.rejected, self.decimal_mark)


def bare_name(name: Any) -> str:
    """'Review Date (UTC)' and 'reviewDate' are 'reviewdate', and 'Rating 1-10' is 'rating'."""
    name = re.sub(r"(?<=.)#\s*$", "number", SCALE_IN_NAME.sub("", as_text(name)[:200]))
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", name).casefold()


def find_header(rows: Sequence[Row], expected: Collection[str]) -> tuple[int, int]:
    """Which row is the header, and how many of the expected bare names it has."""
    filled = [[cell for cell in cells[: limits.COLUMNS] if as_text(cell).strip()] for _, cells in rows]
    known = [len({bare_name(cell) for cell in cells}.intersection(expected)) for cells in filled]
    for place, cells in enumerate(filled):
        if cells and as_text(cells[0]).startswith("#") and len(cells) == 1:
            known[place] = 0
    if any(known):
        best = [place for place, count in enumerate(known) if count == max(known)]
        # A title such as "Reviews" is narrower than the header under it, or has an empty row under it.
        place = max(best, key=lambda place: len(filled[place]))
        following = next((later for later in range(place + 1, len(rows)) if filled[later]), place)
        if following in best and following > place + 1 and len(filled[place]) == 1:
            place = following
        return place, known[place]
    widths = [len(cells) for cells in filled]
    usual = max(set(widths) - {0}, key=lambda width: (widths.count(width), width), default=0)
    return next((place for place, width in enumerate(widths) if width >= usual), 0), 0


def column_names(header: Sequence[Any], path: Path) -> list[str]:
    check_width(len(header), path)
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = as_text(cell).replace("\ufeff", "").strip() or f"column {place}"
        names[f"{name} {place}" if name in names else name] = None
    return list(names)


def check_width(columns: int, path: Path) -> None:
    if columns > limits.COLUMNS:
        raise limits.LimitError(
            f"{path} has more than the limit of {limits.COLUMNS:,} columns. Keep only those that are needed."
        )


def chunked(header: Sequence[Any], rows: Iterable[Row | Rejected], path: Path) -> Iterator[Chunk]:
    """Leaves out empty rows, repeats of the header, # remarks and totals. Yields one chunk at least."""
    names = column_names(header, path)
    width, first_name = len(names), header[0]
    lines: list[int] = []
    kept: list[Sequence[Any]] = []
    rejected: list[Rejected] = []
    characters = 0

    def chunk() -> Chunk:
        columns = list(zip(*kept, strict=True)) or [()] * width
        return Chunk(lines, dict(zip(names, columns, strict=True)), rejected)

    for row in rows:
        if len(lines) + len(rejected) >= CHUNK_ROWS or characters > CHUNK_CHARACTERS:
            yield chunk()
            lines, kept, rejected, characters = [], [], [], 0
        if isinstance(row, Rejected):
            rejected.append(row)
            continue
        line, cells = row
        try:
            joined = "".join(cells)
        except TypeError:
            joined = "".join(map(as_text, cells))
        # In a table of one column, "" is a row whose value is empty.
        if not joined.strip() and not (width == 1 and cells == [""]):
            continue
        if width > 1 and _is_header(cells, header, first_name):
            continue
        if not lines and _SURVEY_HEADER in cells:
            continue
        if joined == "```":  # the end of a pasted block
            continue
        if width > 1 and len(joined) < 500 and (_TOTAL.fullmatch(joined) or _RULE.fullmatch(joined)):
            continue
        if len(cells) < width:
            if joined.startswith("#") and len(cells) == 1:
                continue
            cells = [*cells, *[""] * (width - len(cells))]
        elif len(cells) > width:
            if any(as_text(cell).strip() for cell in cells[width:]):
                reason = (
                    f"it has {len(cells)} cells for {width} columns; put quotes round text with a separator"
                )
                found = dict(zip(names, map(as_text, cells), strict=False))
                rejected.append(
                    Rejected(line, reason, found | {"further cells": as_text(list(cells[width:]))})
                )
                continue
            cells = cells[:width]
        characters += len(joined)
        lines.append(line)
        kept.append(cells)
    yield chunk()


def _is_header(cells: Sequence[Any], header: Sequence[Any], first_name: Any) -> bool:
    """Files that were joined end to end repeat it, perhaps after a byte order mark."""
    return (
        cells[-1] == header[-1]
        and cells[1:] == header[1:]
        and as_text(cells[0]).strip('\ufeff"') == first_name
    )
