"""The rows of a file that could not be read, written out with their reasons."""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import orjson

from crawlers.files.tables import read_table
from pipeline.export.rows import write_rows
from pipeline.terminal import counted
from schemas.merging import storable
from schemas.records import Rejected

_LINE, _REASON = "rejected line", "rejected because"


def remove_cells(folder: Path) -> None:
    """From what earlier imports wrote. In a row that could not be read, any cell may hold a name."""
    for path in folder.glob("*.csv"):
        table = read_table(path, (_LINE, _REASON))
        if table.columns[:2] == [_LINE, _REASON] and len(table.columns) > 2:
            write_rows([{_LINE: row[_LINE], _REASON: row[_REASON]} for row in table], "csv", path)


class Rejections:
    def __init__(self, folder: Path, origin: str, with_cells: bool) -> None:
        self._with_cells = with_cells
        stem = re.sub(r"[^\w-]", "_", Path(origin).name.partition(".")[0], flags=re.A)[:60]
        self._path = folder / f"{stem}-{hashlib.sha256(origin.encode()).hexdigest()[:8]}.csv"
        self._count = 0
        self._first: Rejected | None = None

    def __enter__(self) -> Self:
        self._waiting = tempfile.SpooledTemporaryFile(2**20)
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.close()

    def add(self, rows: list[Rejected]) -> None:
        for row in rows:
            self._first = self._first or row
            cells = {_LINE: row.line, _REASON: row.reason, **(row.cells if self._with_cells else {})}
            cells = dict(zip(storable(list(cells)), storable(list(cells.values())), strict=True))
            self._waiting.write(orjson.dumps(cells, option=orjson.OPT_APPEND_NEWLINE))
        self._count += len(rows)

    def save(self) -> None:
        if self._count:
            write_rows(self._rows(), "csv", self._path)
        else:
            self._path.unlink(missing_ok=True)

    def _rows(self) -> Iterator[dict[str, Any]]:
        self._waiting.seek(0)
        return map(orjson.loads, self._waiting)

    def summary(self) -> list[str]:
        if self._first:
            line, reason, _ = self._first
            return [f"Rejected {counted(self._count, 'row')}. Line {line}: {reason}. See {self._path}."]
        return [f"Its rejected rows are in {self._path}."] if self._path.exists() else []
