"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from crawlers.files.cells import as_text
from crawlers.files.grid import HEADER_WITHIN, Chunk, chunked, find_header
from crawlers.files.options import FileError, UnknownLayoutError
from crawlers.files.unpacking import read_bytes
from schemas import limits

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
CONTINUED = "{} (continued {})"  # where an export puts the rest of a text too long for one cell
_CONTINUED = re.compile(r"(.*) \(continued \d+\)")
_FILLED_CELL = re.compile(
    rb"""<(?:\w{1,9}:)?c\s[^<>]{0,99}?\br=["']([A-Z]{1,9})(\d{1,12})["'][^<>/]{0,99}>"""
)


def read_workbook(path: Path, expected: Collection[str], sheet: str | None) -> Iterator[Chunk]:
    """The sheet with the best header, and any others with the same header."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = read_bytes(path)
    try:
        if content.startswith(b"PK"):
            _check_size(content, path)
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
        headers = {
            name: _header(book.get_sheet_by_name(name, load_merged_cells=True), expected) for name in names
        }
        for name in _chosen(headers, path):
            _, place, header = headers[name]
            rows = islice(
                enumerate(_rows(book.get_sheet_by_name(name, load_merged_cells=True)), 1), place + 1, None
            )
            yield from map(_rejoined, chunked(header, rows, path))
    except FileError:
        raise
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        NotImplementedError,
        RuntimeError,
        EOFError,
        OSError,
        ValueError,
        OverflowError,
    ) as error:
        raise UnknownLayoutError(
            f"{path} cannot be read as a workbook ({error}). "
            "Save it as .xlsx without a password; unpack a zip archive, and name the folder."
        ) from None


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """A cell merged over several rows, such as a make beside its reviews, counts in each of them."""
    if not sheet.height:
        return
    ends = {
        start: end[0]
        for start, end in sheet.merged_cell_ranges or ()
        if start[0] < end[0] and start[1] == end[1]
    }
    carried: dict[int, tuple[Any, int]] = {}  # by column, the value and its last row
    for line, row in enumerate(sheet.iter_rows()):
        for column, value in enumerate(row) if ends and any(row) else ():
            if (place := (line, column + sheet.start[1])) in ends:
                carried[column] = value, ends[place]
            elif column in carried and line <= carried[column][1]:
                row[column] = carried[column][0]
        yield row


def _header(sheet: Any, expected: Collection[str]) -> tuple[int, int, list[Any]]:
    """How many known names it has, its place, and its cells."""
    start = list(enumerate(islice(_rows(sheet), HEADER_WITHIN)))
    if not start:
        return -1, 0, []
    place, known = find_header(start, expected)
    return known, place, start[place][1]


def _chosen(headers: dict[str, tuple[int, int, list[Any]]], path: Path) -> list[str]:
    _, _, best = max(headers.values(), key=lambda found: found[0])
    chosen = [name for name, (_, _, header) in headers.items() if header and header == best]
    others = [name for name, (known, _, _) in headers.items() if known > 1 and name not in chosen]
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


def _check_size(content: bytes, path: Path) -> None:
    """The library holds a sheet as a full rectangle, so that one far cell could take all memory."""
    limit = min(limits.WORKBOOK_BYTES, limits.unpacked_limit(len(content)))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise limits.LimitError(
                f"{path} unpacks to more than the limit of {limits.megabytes(limit)}. Save it as CSV."
            )
        for member in archive.infolist():
            letters, height, rest = {b"A"}, 0, b""
            with archive.open(member) as stream:  # which also finds a size that is not the true one
                while block := stream.read(2**20):
                    if cells := _FILLED_CELL.findall(rest + block):
                        columns, rows = zip(*cells, strict=True)
                        letters.update(columns)
                        height = max(height, *map(int, rows))
                    rest = block[-256:]
            width = max(
                sum((code - 64) * 26**power for power, code in enumerate(name[::-1])) for name in letters
            )
            if width * height > limits.WORKBOOK_CELLS:
                raise limits.LimitError(
                    f"A sheet of {path} spans {height:,} rows and {width:,} columns, more than the limit of "
                    f"{limits.WORKBOOK_CELLS:,} cells. Delete stray cells far from the table, or save as CSV."
                )
