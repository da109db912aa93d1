"""Rows as an Excel workbook. Text is always written as text, and so is never a formula."""

import re
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import islice
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from crawlers.files.cells import as_text
from crawlers.files.workbooks import CONTINUED

_SHEET_ROWS = 1_048_575  # under the header
_CELL_CHARACTERS = 16_000  # Excel takes 32,767, and counts an emoji as two
_TIME_COLUMNS = ("date", "created")
_EXCEL_TIME = re.compile(r"(19[1-9]|2\d\d)\d-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{3}0*)?(Z|\+00:00))?")


def write_workbook(rows: Iterable[list[Any]], widths: dict[str, int], count: int, file: IO[bytes]) -> None:
    """`widths` has each column's longest text. What a cell or a sheet cannot hold goes on in the next."""
    parts = {name: max(1, -(-width // _CELL_CHARACTERS)) for name, width in widths.items()}
    header = [
        (CONTINUED.format(name, part) if part else name, widths[name])
        for name in parts
        for part in range(parts[name])
    ]
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True, "remove_timezone": True}
        book = Workbook(file, options | {"default_date_format": "yyyy-mm-dd hh:mm"})
        book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})  # same rows, same bytes
        bold, remaining = book.add_format({"bold": True}), iter(rows)
        for start in range(0, max(count, 1), _SHEET_ROWS):
            sheet, height = book.add_worksheet(), min(_SHEET_ROWS, count - start)
            for column, (name, width) in enumerate(header):
                sheet.set_column(column, column, min(max(width, len(name) + 3) + 1, 70))
                _write_text(sheet, 0, column, name, bold)
            if header:
                sheet.freeze_panes(1, 0)
                sheet.autofilter(0, 0, height, len(header) - 1)
            for line, row in enumerate(islice(remaining, height), 1):
                _write_row(sheet, line, row, parts)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError


def _write_row(sheet: Any, line: int, row: list[Any], parts: dict[str, int]) -> None:
    column = 0
    for value, (name, count) in zip(row, parts.items(), strict=True):
        if type(value) is bool:
            sheet.write_boolean(line, column, value)
        elif type(value) in (int, float):
            sheet.write_number(line, column, value)
        elif name in _TIME_COLUMNS and _EXCEL_TIME.fullmatch(as_text(value)):
            sheet.write_datetime(line, column, datetime.fromisoformat(value))
        elif text := as_text(value):
            for part, start in enumerate(range(0, len(text), _CELL_CHARACTERS)):
                _write_text(sheet, line, column + part, text[start : start + _CELL_CHARACTERS])
        column += count


def _write_text(sheet: Any, line: int, column: int, text: str, style: Any = None) -> None:
    # XlsxWriter takes <r>...</r> for its own rich text, and would write it unescaped.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(line, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(line, column, text, style)
