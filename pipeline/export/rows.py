"""Rows as JSON Lines, CSV or an Excel workbook."""

import csv
import io
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import orjson

from crawlers.files.cells import as_text
from crawlers.files.delimited import FORMULA_START
from pipeline.terminal import inert
from schemas.errors import ChaintreeError

Rows = Iterable[Mapping[str, Any]]

_JSON = orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
_UNESCAPED_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LONG_LINE = 10_000  # a shorter row has no text that would overflow a workbook's cell


def write_rows(rows: Rows, output_format: str | None, output: Path | None) -> int:
    """To standard output if there is no `output`. A file appears only when whole. Returns the row count."""
    suffix = output.suffix.lower().lstrip(".") if output else ""
    output_format = output_format or (suffix if suffix in ("csv", "xlsx") else "jsonl")
    with _opened(output) as file:
        if output_format == "jsonl":
            return _write_json_lines(rows, file)
        with _Spool(rows) as spool:
            if output_format == "csv":
                _write_csv(spool, file, marked=output is not None)
            else:
                from pipeline.export.workbook import write_workbook

                write_workbook(spool, spool.widths, spool.count, file)
            return spool.count


@contextmanager
def _opened(output: Path | None) -> Iterator[IO[bytes]]:
    if output is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    # Something like /dev/stdout is written to, not replaced.
    in_place = output.exists() and not output.is_file()
    target = output if in_place else output.resolve()
    partial = target if in_place else target.with_name(f".{target.name[:100]}.{os.getpid()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
            if not in_place:
                partial.replace(target)
        finally:
            if not in_place:
                partial.unlink(missing_ok=True)
    except OSError as error:
        raise ChaintreeError(
            f"Cannot write {output}: {error.strerror}. Close it if it is open, or name another file with -o."
        ) from None


def _write_json_lines(rows: Rows, file: IO[bytes]) -> int:
    count, is_terminal = 0, file.isatty()
    for row in rows:
        line = orjson.dumps(row, option=_JSON)
        if is_terminal:
            line = _UNESCAPED_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line.decode()).encode()
        file.write(line)
        count += 1
    return count


class _Spool:
    """A header must name the columns of all rows, so the rows wait on disk until the last has been seen."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self.count = 0
        self.widths: dict[str, int] = {}  # each column's longest text

    def __enter__(self) -> "_Spool":
        self._file = tempfile.TemporaryFile()
        try:
            for row in self._rows:
                self._add(row)
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def _add(self, row: Mapping[str, Any]) -> None:
        line = orjson.dumps(row, option=_JSON)
        self._file.write(line)
        if self.count < 100 or len(line) > _LONG_LINE or not row.keys() <= self.widths.keys():
            for name, value in orjson.loads(line).items():
                self.widths[name] = max(self.widths.get(name, 0), len(as_text(value)))
        self.count += 1

    def __iter__(self) -> Iterator[list[Any]]:
        self._file.seek(0)
        return (list(map(orjson.loads(line).get, self.widths)) for line in self._file)


def _csv_cell(value: Any) -> str:
    if type(value) is not str:
        return as_text(value)
    return f"'{value}" if FORMULA_START.match(value) else value


def _write_csv(spool: _Spool, file: IO[bytes], marked: bool) -> None:
    """Excel needs the byte order mark to know UTF-8; a program at the end of a pipe trips over it."""
    text = io.TextIOWrapper(file, "utf-8", newline="")
    try:
        text.write("\ufeff" if marked else "")
        writer = csv.writer(text)
        shown = (lambda value: inert(_csv_cell(value))) if file.isatty() else _csv_cell
        if spool.widths:
            writer.writerow(map(shown, spool.widths))
        writer.writerows(map(shown, row) for row in spool)
    finally:
        text.detach()
