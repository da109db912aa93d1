"""Digests of values and of files."""

import contextlib
import hashlib
import os
import time
from pathlib import Path
from typing import Any

import orjson

from pipeline.artifacts.atomic import replacing
from pipeline.jsonl import read_json

# File times move in ticks, so a second write within one tick leaves the same stamp.
CLOCK_TICK_SECONDS = 0.02


def digest_of(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS)).hexdigest()[:16]


def file_digest(path: Path | str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: Path | str) -> list[int]:
    """Changes whenever the file does, even if its modification time is put back."""
    status = os.stat(path)
    return [status.st_size, status.st_ino % 2**63, status.st_mtime_ns, status.st_ctime_ns]


def read_record(path: Path) -> dict[str, Any]:
    """A JSON object that we wrote; one that is lost or damaged reads as empty."""
    try:
        record = read_json(path)
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def write_record(path: Path, record: dict[str, Any]) -> None:
    with replacing(path) as draft:
        draft.write_bytes(orjson.dumps(record))


class FileDigests:
    """Reads a file again only when its stamp has changed, which keeps an idle run quick."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._known = read_record(cache)
        self._used: dict[str, Any] = {}

    def __call__(self, path: Path | str) -> str:
        key, now = str(path), stamp(path)
        entry = self._used.get(key) or self._known.get(key)
        if not entry or entry[:-1] != now:
            settled = time.time() - max(now[-2:]) / 1e9 > CLOCK_TICK_SECONDS
            entry = [*now, file_digest(path)]
            if not settled:
                return entry[-1]
        self._used[key] = entry
        return entry[-1]

    def first_mismatch(self, folder: Path, expected: dict[str, str]) -> str | None:
        """The name of a file that is gone or altered."""
        for name, digest in expected.items():
            try:
                if self(f"{folder}{os.sep}{name}") != digest:
                    return name
            except OSError:
                return name
        return None

    def save(self) -> None:
        if any(self._known.get(key) != entry for key, entry in self._used.items()):
            with contextlib.suppress(OSError):  # only a cache, and the workspace may be read-only
                write_record(self._cache, self._used)
