"""Refusing a zipped workbook before it is opened.

The library holds a sheet as a full rectangle, so that one far cell could take all memory.
"""

import io
import re
import zipfile
from pathlib import Path
from typing import IO
from xml.parsers import expat

from schemas import limits

_FILLED_CELL = re.compile(
    rb"""<(?:\w{1,9}:)?c\s[^<>]{0,99}?\br=["']([A-Z]{1,9})(\d{1,12})["'][^<>/]{0,99}>"""
)


def check_size(content: bytes, path: Path) -> None:
    limit = min(limits.WORKBOOK_BYTES, limits.unpacked_limit(len(content)))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise limits.LimitError(
                f"{path} unpacks to more than the limit of {limits.megabytes(limit)}. Save it as CSV."
            )
        for member in archive.infolist():
            measure = _open_document_span if member.filename.lower() == "content.xml" else _excel_span
            with archive.open(member) as stream:  # which also finds a size that is not the true one
                height, width = measure(stream)
            if width * height > limits.WORKBOOK_CELLS:
                raise limits.LimitError(
                    f"{path} spans {height:,} rows and {width:,} columns, more than the limit of "
                    f"{limits.WORKBOOK_CELLS:,} cells. Delete stray cells far from the table, or save as CSV."
                )


def _excel_span(stream: IO[bytes]) -> tuple[int, int]:
    letters, height, rest = {b"A"}, 0, b""
    while block := stream.read(2**20):
        if cells := _FILLED_CELL.findall(rest + block):
            columns, rows = zip(*cells, strict=True)
            letters.update(columns)
            height = max(height, *map(int, rows))
        rest = block[-256:]
    widths = (sum((code - 64) * 26**power for power, code in enumerate(name[::-1])) for name in letters)
    return height, max(widths)


def _open_document_span(stream: IO[bytes]) -> tuple[int, int]:
    """Of all sheets, one under the other, since all are loaded at once. Empty cells at the end are free."""
    above = row = column = height = width = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal above, row, column, height, width
        if tag == "table:table":
            above, row = height, 0
        elif tag == "table:table-row":
            row, column = row + abs(int(attributes.get("table:number-rows-repeated", 1))), 0
        elif tag.endswith("table-cell"):
            column += abs(int(attributes.get("table:number-columns-repeated", 1)))
            if any("value" in name or "formula" in name for name in attributes):
                height, width = above + row, max(width, column)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    try:
        parser.ParseFile(stream)
    except expat.ExpatError as error:
        raise ValueError(error) from None
    return height, width
