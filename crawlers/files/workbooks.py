"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from crawlers.files.cells import as_text
from crawlers.files.grid import HEADER_WITHIN, Chunk, bare_name, chunked, find_header
from crawlers.files.layouts import TEXT_NAMES
from crawlers.files.options import FileError, UnknownLayoutError
from crawlers.files.unpacking import read_bytes
from crawlers.files.workbook_size import check_size

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
CONTINUED = "{} (continued {})"  # where an export puts the rest of a text too long for one cell
_DAMAGE = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError, OverflowError)
_CONTINUED = re.compile(r"(.*) \(continued \d+\)")


def read_workbook(path: Path, expected: Collection[str], sheet: str | None) -> Iterator[Chunk]:
    """The sheet with the best header, and any others with the same columns.

    If a column `sheet` is expected, the sheet's name stands in for it.
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = read_bytes(path)
    try:
        if content.startswith(b"PK"):
            check_size(content, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [found for found in book.sheets_metadata if found.typ == SheetTypeEnum.WorkSheet]
        names = [
            found.name
            for found in sheets
            if (
                found.name.casefold() == sheet.casefold()
                if sheet
                else found.visible == SheetVisibleEnum.Visible
            )
        ]
        if not names:
            listed = ", ".join(found.name for found in sheets)
            raise FileError(f"{path} has no sheet {sheet or 'in view'}. Name one with --sheet: {listed}.")
        headers = {name: _header(_opened(book, name), expected) for name in names}
        for name in _chosen(headers, expected, path):
            _, place, header, _ = headers[name]
            rows = islice(enumerate(_opened(book, name), 1), place + 1, None)
            for chunk in map(_rejoined, chunked(header, rows, path)):
                if "sheet" in expected and "sheet" not in map(bare_name, header):
                    chunk.columns["sheet"] = [name] * len(chunk.lines)
                yield chunk
    except FileError:
        raise
    except BaseException as error:
        # On some damage the library panics, which raises a class that cannot be imported.
        if not isinstance(error, (CalamineError, *_DAMAGE)) and type(error).__name__ != "PanicException":
            raise
        raise UnknownLayoutError(
            f"{path} cannot be read as a workbook ({error}). "
            "Save it as .xlsx without a password; unpack a zip archive, and name the folder."
        ) from None


def _opened(book: Any, name: str) -> Iterator[list[Any]]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        return _rows(sheet, sheet.merged_cell_ranges or ())
    except MergedCellsNotSupported:  # in OpenDocument
        return _rows(book.get_sheet_by_name(name, load_merged_cells=False), ())


def _rows(sheet: Any, merged: Any) -> Iterator[list[Any]]:
    """A cell merged over several rows, such as a make beside its reviews, counts in each of them."""
    if not sheet.height:
        return
    ends = {start: end[0] for start, end in merged if start[0] < end[0] and start[1] == end[1]}
    carried: dict[int, tuple[Any, int]] = {}  # by column, the value and its last row
    for line, row in enumerate(sheet.iter_rows()):
        for column, value in enumerate(row) if ends and any(row) else ():
            if (place := (line, column + sheet.start[1])) in ends:
                carried[column] = value, ends[place]
            elif column in carried and line <= carried[column][1]:
                row[column] = carried[column][0]
        yield row


class _Header(NamedTuple):
    known: int  # how many of its names are
    place: int
    cells: list[Any]
    heads_sentences: bool


def _header(rows: Iterator[list[Any]], expected: Collection[str]) -> _Header:
    start = list(enumerate(islice(rows, HEADER_WITHIN)))
    if not start:
        return _Header(-1, 0, [], False)
    place, known = find_header(start, expected)
    below = [cells for _, cells in start[place + 1 :] if any(cells)]
    wordy = sum(any(as_text(cell).count(" ") >= 3 for cell in cells) for cells in below)
    return _Header(known, place, start[place][1], 2 * wordy > len(below))


def _chosen(headers: dict[str, _Header], expected: Collection[str], path: Path) -> list[str]:
    """Where some sheets have a column of texts, those without one are summaries and notes."""
    known = {name: set(map(bare_name, header.cells)) & set(expected) for name, header in headers.items()}
    with_texts = [name for name in headers if known[name] & TEXT_NAMES]
    best = max(with_texts or headers, key=lambda name: headers[name].known)
    chosen = [
        name
        for name, (_, _, cells, _) in headers.items()
        if cells and (cells == headers[best].cells or (name in with_texts and known[name] == known[best]))
    ]
    tables = [name for name in headers if name in with_texts or headers[name].heads_sentences]
    others = [
        name for name in (tables if with_texts else headers) if len(known[name]) > 1 and name not in chosen
    ]
    if others:
        listed = ", ".join(chosen + others)
        raise FileError(f"{path} has different tables on the sheets {listed}. Choose one with --sheet.")
    return chosen


def _rejoined(chunk: Chunk) -> Chunk:
    for name in list(chunk.columns):
        continued = _CONTINUED.fullmatch(name)
        if continued and continued[1] in chunk.columns:
            parts = zip(chunk.columns[continued[1]], chunk.columns.pop(name), strict=True)
            chunk.columns[continued[1]] = [as_text(start) + as_text(rest) for start, rest in parts]
    return chunk
