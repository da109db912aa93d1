"""JSON Lines, and JSON documents that hold a list of rows."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import orjson

from crawlers.files.grid import CHUNK_CHARACTERS, CHUNK_ROWS, Chunk, check_width
from crawlers.files.json_shapes import nests_replies, rows_in, unnested
from crawlers.files.options import FileError
from crawlers.files.text import decoded, read_text, whole_lines
from schemas import limits
from schemas.records import Rejected

_REMARKS = ("#", "//", "```")

Objects = tuple[list[int], list[dict[str, Any]], list[Rejected]]  # line numbers, objects, unreadable lines


def _loads(text: str, path: Path) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        try:
            if "depth" in error.msg or "recursion" in error.msg:
                raise RecursionError from None
            # Python's own writes NaN, and halves of characters, and reads them too.
            return json.loads(text, strict=False, parse_constant=lambda _: None)
        except RecursionError:
            raise limits.LimitError(
                f"{path} is nested deeper than the limit of {limits.NESTING:,} levels. "
                "Write a row for each record."
            ) from None


def without_remarks(text: str) -> str:
    """From the first line that is neither empty, a remark, nor the fence of a pasted block."""
    return text[re.match(r"(?:\s+|(?:#|//|```)[^\r\n]*)*+", text).end() :]  # type: ignore[union-attr]


def is_json_lines(start: str, path: Path) -> bool:
    """Whether the text opens with a whole object on a line, and is more than one JSON value."""
    first, _, rest = start.lstrip().replace("\r", "\n").partition("\n")
    if ".jsonl" in path.name.lower() or ".ndjson" in path.name.lower():
        return first.startswith("{") and first.strip() != "{"
    return first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{")


def line_objects(path: Path, encoding: str | None) -> Iterator[Objects]:
    """JSON Lines, a stretch at a time."""
    lines: list[int] = []
    objects: list[Any] = []
    rejected: list[Rejected] = []
    count = characters = 0
    for piece in whole_lines(decoded(path, encoding), path):
        if found := _all_at_once(piece):
            objects += found
            lines += range(count + 1, count + len(found) + 1)
            count += len(found)
        else:
            for text in piece.encode(errors="replace").splitlines():  # bytes split at CR and LF only
                count += 1
                _add_line(count, text.decode("utf-8-sig").strip(), (lines, objects, rejected), path)
        characters += len(piece)
        if len(lines) + len(rejected) >= CHUNK_ROWS or characters > CHUNK_CHARACTERS:
            yield lines, objects, rejected
            lines, objects, rejected, characters = [], [], [], 0
    yield lines, objects, rejected


def _all_at_once(piece: str) -> list[Any] | None:
    """The quick way, where every line is an object."""
    text = piece.encode(errors="replace").removesuffix(b"\n")
    try:
        found = orjson.loads(b"[%b]" % text.replace(b"\n", b","))
    except orjson.JSONDecodeError:
        return None
    return found if len(found) == text.count(b"\n") + 1 and set(map(type, found)) == {dict} else None


def _add_line(line: int, text: str, found: Objects, path: Path) -> None:
    if not text or text.startswith(_REMARKS):
        return
    lines, objects, rejected = found
    try:
        value = _loads(text.removesuffix(","), path)
        if not isinstance(value, dict):
            raise ValueError("not an object")
    except ValueError as error:
        rejected.append(Rejected(line, f"it is not a JSON object ({error})", {"whole line": text}))
    else:
        lines.append(line)
        objects.append(value)


def as_chunks(found: Iterable[Objects], path: Path) -> Iterator[Chunk]:
    for lines, objects, rejected in found:
        columns = _columns(objects, path)
        if not nests_replies(columns):
            yield Chunk(lines, columns, rejected)
            continue
        posts = unnested(objects)
        while stretch := list(islice(posts, CHUNK_ROWS)):
            places, rows = zip(*stretch, strict=True)
            yield Chunk([lines[place] for place in places], _columns(list(rows), path), rejected)
            rejected = []


def document_objects(path: Path, encoding: str | None) -> Iterator[Objects]:
    """Rows are numbered by their place in the list."""
    try:
        text = without_remarks(read_text(path, encoding)).rstrip().removesuffix("```")
        rows = rows_in(_loads(text, path), path)
    except ValueError as error:
        raise FileError(f"{path} is not valid JSON: {error}. Mend it there, or get a whole copy.") from None
    for start in range(0, len(rows), CHUNK_ROWS):
        numbered = list(enumerate(rows[start : start + CHUNK_ROWS], start + 1))
        kept = {place: row for place, row in numbered if isinstance(row, dict)}
        rejected = [
            Rejected(
                place,
                "it is not a JSON object",
                {"whole line": str(row)[:1000] if isinstance(row, str) else ""},
            )
            for place, row in numbered
            if place not in kept and row is not None
        ]
        yield list(kept), list(kept.values()), rejected


def _columns(objects: list[dict[str, Any]], path: Path) -> dict[str, Sequence[Any]]:
    """An object in a field gives a column for each of its own fields, such as author.name."""
    columns: dict[str, Sequence[Any]] = {}
    for name, values in _fields(objects, path):
        kinds = set(map(type, values))
        if dict in kinds:
            inner = [value if type(value) is dict else {} for value in values]
            columns |= {f"{name}.{part}": found for part, found in _fields(inner, path)}
            check_width(len(columns), path)
            if kinds <= {dict, type(None)}:
                continue
            values = [None if type(value) is dict else value for value in values]
        columns[name] = values
    return columns


def _fields(objects: list[dict[str, Any]], path: Path) -> Iterator[tuple[str, list[Any]]]:
    names = dict.fromkeys(chain.from_iterable(dict.fromkeys(map(tuple, objects))))
    check_width(len(names), path)
    return ((name, list(map(dict.get, objects, repeat(name)))) for name in names)
