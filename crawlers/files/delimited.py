"""CSV and its kin."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from crawlers.files.grid import HEADER_WITHIN, Chunk, Row, chunked, find_header
from crawlers.files.options import FileError
from crawlers.files.text import decoded, whole_lines
from schemas import limits
from schemas.records import Rejected

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\ud801"  # a lone surrogate, which no decoded text holds
_INNER_CR = "\ud800"  # stands for a CR that ends no line, which csv would refuse
_BARE_CR = re.compile(r"\r(?!\r?\n)")
# How exports keep a cell from being taken for a formula. Reading takes one apostrophe off again.
FORMULA_START = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")


def read_delimited(path: Path, expected: Collection[str], encoding: str | None) -> Iterator[Chunk]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_CHARACTERS))
    lines = _lines(decoded(path, encoding), path)
    start = list(islice(lines, 4 * HEADER_WITHIN))
    dialect = _dialect(start, expected)
    rows = _rows(chain(start, lines), dialect, path)
    first = list(islice(rows, HEADER_WITHIN))
    readable = [(row[0], []) if isinstance(row, Rejected) else row for row in first]
    if not any("".join(cells).strip() for _, cells in readable):
        return
    place, _ = find_header(readable, expected)
    for chunk in chunked(readable[place][1], chain(first[place + 1 :], rows), path):
        chunk.decimal_mark = "." if dialect["delimiter"] == "," else None
        yield chunk


def _lines(pieces: Iterator[str], path: Path) -> Iterator[str]:
    """Where the first line ends in LF or CRLF, a CR on its own is part of a cell: scrapers leave such."""
    first = next(pieces, "")
    ending = re.search(r"\r*\n|\r", first)
    ends_in_cr = bool(ending and ending[0] == "\r")
    for piece in whole_lines(chain([first], pieces), path, ends_in_cr):
        if not ends_in_cr and piece.count("\r") > piece.count("\r\n"):
            piece = _BARE_CR.sub(_INNER_CR, piece)
        yield from io.StringIO(piece, newline="" if ends_in_cr else "\n")


def _dialect(start: list[str], expected: Collection[str]) -> dict[str, Any]:
    """The one under which the header has most known names, and most rows are as wide as it."""
    declared = re.fullmatch(r'"?sep=(.)"?\s*', start[0], re.I) if start else None
    if declared:
        start[0] = "\n"
    separators = [declared[1]] if declared else [*_SEPARATORS, _NO_SEPARATOR]
    dialects: list[dict[str, Any]] = []
    for separator in separators:
        plain = {"delimiter": separator, "strict": True}
        dialects += [plain, plain | {"skipinitialspace": True}]
        if any('\\"' in line for line in start):
            dialects.append(plain | {"escapechar": "\\"})
        if separator in ("\t", "|", _NO_SEPARATOR):
            dialects.append(plain | {"quoting": csv.QUOTE_NONE})
        if separator != _NO_SEPARATOR and any(f"'{separator}'" in line for line in start):
            dialects.append(plain | {"quotechar": "'"})
    return max(dialects, key=lambda dialect: _fit(start, dialect, expected))


def _fit(start: list[str], dialect: dict[str, Any], expected: Collection[str]) -> tuple[float, ...]:
    rows: list[Row] = []
    reader, faults = csv.reader(start, **dialect), 0
    while len(rows) + faults < 2 * HEADER_WITHIN:
        try:
            rows.append((reader.line_num, next(reader)))
        except StopIteration:
            break
        except csv.Error:
            # The sample may end inside a cell, but a small file may not.
            faults += reader.line_num < 4 * HEADER_WITHIN
    if not rows:
        return (-1,)
    place, known = find_header(rows[:HEADER_WITHIN], expected)
    header, body = rows[place][1], [cells for _, cells in rows[place + 1 :] if cells]
    fitting = sum(len(cells) == len(header) for cells in body) / (len(body) + faults) if body else not faults
    quote_left = sum(_is_quoted(cell) for cells in (header, *body) for cell in cells[:50])
    spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    only_column = len(header) == 1 and dialect["delimiter"] == _NO_SEPARATOR
    return known, len(header) > 1, only_column, round(fitting, 2), -quote_left, not spaced, len(header)


def _is_quoted(cell: str) -> bool:
    cell = cell.strip()
    return len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "\"'"


def _rows(lines: Iterable[str], dialect: dict[str, Any], path: Path) -> Iterator[Row | Rejected]:
    last_line = ""

    def remembered() -> Iterator[str]:
        nonlocal last_line
        for last_line in lines:  # noqa: UP028
            yield last_line

    reader = csv.reader(remembered(), **dialect)
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.LimitError(
                    f"{path}, line {line}: a cell is longer than the limit of {limits.FIELD_CHARACTERS:,} "
                    "characters. Look there for a quotation mark that is never closed."
                ) from None
            # Over several lines, there is no telling where the next row starts.
            if reader.line_num > line:
                raise FileError(
                    f"{path}, line {line}: a quotation mark is not closed where its cell ends. "
                    'Put quotes round the whole cell, and write a quote inside it as "".'
                ) from None
            text = last_line.replace(_INNER_CR, "\r").rstrip()
            yield Rejected(line, "its quotation marks do not pair up", {"whole line": text})
            continue
        if reader.line_num > line or _INNER_CR in last_line or "'" in last_line:
            cells = [_restored(cell) for cell in cells]
        yield line, cells


def _restored(cell: str) -> str:
    cell = cell.replace(_INNER_CR, "\r")
    return cell[1:] if cell[:1] == "'" and FORMULA_START.match(cell) else cell
