"""JSON kept in script files, the only data that a page opened from disk may load.

A payload is `document.currentScript.payload =`, a line break and JSON. Its name holds a hash of its bytes.
A table is a run of payloads, each a list with one row a line, so that a row is read without parsing the rest.
"""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import orjson

Row = dict[str, Any]
Chunks = list[tuple[str, int]]  # each payload of a table: its name, and how many rows it holds

DATA_FOLDER = "data"
PART_FILE = "part.json"
PREFIX = b"document.currentScript.payload =\n"
CHUNK_BYTES = 300_000


def write_hashed(folder: Path, name: str, content: bytes) -> str:
    """Write a file under `folder`'s data, and return its path from there as a page would give it."""
    stem, suffix = name.rsplit(".", 1)
    path = f"{DATA_FOLDER}/{stem}-{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"
    (folder / DATA_FOLDER).mkdir(exist_ok=True)
    (folder / path).write_bytes(content)
    return path


def write_payload(folder: Path, kind: str, value: object) -> str:
    return write_hashed(folder, f"{kind}.js", PREFIX + orjson.dumps(value))


def read_payload(path: Path) -> Any:
    return orjson.loads(path.read_bytes().removeprefix(PREFIX))


def write_table(folder: Path, kind: str, rows: Iterable[Row]) -> Chunks:
    return [
        (write_hashed(folder, f"{kind}.js", PREFIX + b"[\n" + b",\n".join(lines) + b"\n]"), len(lines))
        for lines in _runs_of_lines(rows)
    ]


def _runs_of_lines(rows: Iterable[Row]) -> Iterator[list[bytes]]:
    lines: list[bytes] = []
    size = 0
    for row in rows:
        lines.append(orjson.dumps(row))
        size += len(lines[-1])
        if size >= CHUNK_BYTES:
            yield lines
            lines, size = [], 0
    if lines:
        yield lines


class Part:
    """One shard's piece of the report. `contents` names its payloads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.contents: Row = orjson.loads((folder / PART_FILE).read_bytes())

    @staticmethod
    def describe(folder: Path, **contents: object) -> None:
        (folder / PART_FILE).write_bytes(orjson.dumps(contents))

    def read(self, name: str) -> Any:
        return read_payload(self.folder / name)


class Table:
    """The rows of several parts, numbered from 0 across them all."""

    def __init__(self, parts: Iterable[Part]) -> None:
        chunks = [(part.folder / name, size) for part in parts for name, size in part.contents["chunks"]]
        self._paths = [path for path, _ in chunks]
        self._starts = [0, *accumulate(size for _, size in chunks)]

    def take(self, positions: Sequence[int]) -> Iterator[Row]:
        """The rows in the order asked for. Each file is read once, whatever that order."""
        found: dict[int, bytes] = {}
        for chunk, group in groupby(sorted(positions), lambda at: bisect_right(self._starts, at) - 1):
            lines = self._paths[chunk].read_bytes().split(b"\n")[2:]
            found |= {position: lines[position - self._starts[chunk]] for position in group}
        return (orjson.loads(found[position].removesuffix(b",")) for position in positions)
