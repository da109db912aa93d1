"""Any table of named columns: delimited text, a workbook, JSON or JSON Lines."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal

from crawlers.files.delimited import read_delimited
from crawlers.files.grid import Chunk, bare_name
from crawlers.files.json_rows import (
    Objects,
    as_chunks,
    document_objects,
    is_json_lines,
    line_objects,
    without_remarks,
)
from crawlers.files.options import FileError
from crawlers.files.text import decoded
from crawlers.files.unpacking import plain_name, read_start
from crawlers.files.workbooks import SIGNATURES, read_workbook

Format = Literal["workbook", "json lines", "json", "markup", "delimited"]
_DELIMITED_SUFFIXES = (".csv", ".tsv")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".mhtml", ".mht")


def format_of(path: Path, encoding: str | None = None) -> Format:
    """By content first, since files are often misnamed."""
    if read_start(path).startswith(SIGNATURES):
        return "workbook"
    suffix = plain_name(path).suffix.lower()
    if suffix in _PAGE_SUFFIXES:
        return "markup"
    start = ""
    for piece in decoded(path, encoding):
        start += piece
        if len(start) > 2**20 or "\n" in start.strip():
            break
    start = without_remarks(start)
    if is_json_lines(start, path):
        return "json lines"
    if start.startswith(("{", "[")) and (suffix not in _DELIMITED_SUFFIXES or start[1:].lstrip()[:1] in '{"'):
        return "json"
    return "markup" if start.startswith("<") else "delimited"


class Table:
    """Can be read more than once. `expected` names help to find the header, and keep their spelling."""

    def __init__(self, path: Path, expected: Iterable[str], encoding: str | None, sheet: str | None) -> None:
        self.path, self.expected, self.encoding = path, list(expected), encoding
        self.format = format_of(path, encoding)
        self._expected = {bare_name(name): name for name in self.expected}
        self._sheet = sheet

    def chunks(self) -> Iterator[Chunk]:
        """With the file's own spelling of the names."""
        if self.format == "workbook":
            return read_workbook(self.path, self._expected.keys(), self._sheet)
        if self.format in ("json lines", "json"):
            return as_chunks(self.objects(), self.path)
        return read_delimited(self.path, self._expected.keys(), self.encoding)

    def objects(self) -> Iterator[Objects]:
        """The rows of a JSON file, as they are."""
        read = line_objects if self.format == "json lines" else document_objects
        return read(self.path, self.encoding)

    @cached_property
    def columns(self) -> list[str]:
        return self._respelt(next(self.chunks(), Chunk([], {})))

    def numbered(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row with its line number. A row that cannot be read is an error."""
        for chunk in self.chunks():
            for line, reason, _ in chunk.rejected:
                raise FileError(f"{self.path}, line {line} cannot be read: {reason}.")
            names = self._respelt(chunk)
            for row, line in enumerate(chunk.lines):
                yield line, dict(zip(names, chunk.cells(row).values(), strict=True))

    def __iter__(self) -> Iterator[dict[str, str]]:
        return (row for _, row in self.numbered())

    def _respelt(self, chunk: Chunk) -> list[str]:
        unused = {bare: name for bare, name in self._expected.items() if name not in chunk.columns}
        return [unused.pop(bare_name(name), name) for name in chunk.columns]


def read_table(
    path: Path | str, expected: Iterable[str] = (), encoding: str | None = None, sheet: str | None = None
) -> Table:
    return Table(Path(path), expected, encoding, sheet)
