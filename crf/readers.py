"""Readers for CoNLL columns and CRFsuite's text format. Each takes a path (gzipped or not) or lines."""

import gzip
import io
import math
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from charset_normalizer import from_bytes

from crf.errors import InputError

Source = str | os.PathLike[str] | Iterable[str]

MAX_LINE = 2**24  # characters
MAX_ITEM = 2**28  # characters between two empty lines

_SAMPLE = 2**20  # bytes from which the encoding is told
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # CoNLL-U's ranges and empty nodes
_FIRST_ID = re.compile(r"1(?:-\d+)?|0\.1")
_HEADING = re.compile(r"# ?(?:newdoc|newpar|sent_id|(?:doc_?)?id[ \t:=]+\S)")
_ATTRIBUTE = re.compile(r"((?:[^\\:]|\\.?)*+)(?::(.*))?", re.DOTALL)
_ESCAPE = re.compile(r"\\([\\:])")


class Sentence(NamedTuple):
    rows: list[list[str]]  # the columns of each token
    comments: dict[str, str]  # from lines such as "# sent_id = 7"

    def column(self, index: int) -> list[str]:
        """Counted from 0, or back from -1."""
        if self.rows and not -len(self.rows[0]) <= index < len(self.rows[0]):
            raise InputError(
                f"there is no column {index}: rows such as {self.rows[0]!r:.80} have {len(self.rows[0])}"
            )
        return [row[index] for row in self.rows]


def _encoding_of(start: bytes) -> str:
    sample = start.rpartition(b"\n")[0] if len(start) == _SAMPLE else start  # no character is cut in two
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    fitting = {name for match in matches for name in match.could_be_from_charset}
    return next((name for name in _ENCODINGS if name in fitting), "utf_8")


def _lines_of_file(path: Path, encoding: str | None) -> Iterator[str]:
    with path.open("rb") as raw:
        unpacked: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        stream = io.BufferedReader(unpacked, _SAMPLE)
        try:
            encoding = encoding or _encoding_of(stream.peek())
            with io.TextIOWrapper(stream, encoding) as text:
                yield from iter(lambda: text.readline(MAX_LINE + 1), "")
        except UnicodeError:
            raise InputError(
                f"{path} is not {encoding} text; save it as UTF-8, or pass its encoding"
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path} is a damaged gzip file ({error}); copy it again") from None


def _blocks(source: Source, encoding: str | None) -> Iterator[list[tuple[str, str]]]:
    """Runs of lines between empty ones, each with its place."""
    name, lines = "", source
    if isinstance(source, str | os.PathLike):
        name, lines = f"{source}, ", _lines_of_file(Path(source), encoding)
    block: list[tuple[str, str]] = []
    size = 0
    for number, line in enumerate(lines, start=1):  # type: ignore[arg-type]
        place, size = f"{name}line {number}", size + len(line)
        if len(line) > MAX_LINE or size > MAX_ITEM:
            raise InputError(f"{place}: a line may have {MAX_LINE} characters, and an item {MAX_ITEM}")
        if "\0" in line:
            raise InputError(f"{place} holds a NUL; the file is not text, or has another encoding")
        line = line.lstrip("\ufeff").rstrip("\r\n\t ")
        if line:
            block.append((place, line))
        elif block:
            yield block
            block, size = [], 0
    if block:
        yield block


def _cells(line: str) -> list[str]:
    """Tabs part the columns where there are any, and then a token may hold spaces."""
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t") if cell.strip(" ")]
    return [cell for cell in line.split(" ") if cell]


def _is_comment(line: str, width: int | None, is_conllu: bool, leads: bool) -> bool:
    """A token may be "#" too. Its row has as many columns as the others, and is no "# key = value"."""
    if not line.startswith("#"):
        return False
    if is_conllu or (leads and _HEADING.match(line)):
        return True
    if "\t" in line and not leads:
        return line.startswith("# ") and " = " in line
    return " = " in line or (len(_cells(line)) != width if width else len(_cells(line)) > 3)


def _starts_conllu(first_row: list[str]) -> bool:
    """Other files have ten columns too, but do not start with a token's number."""
    return len(first_row) == 10 and _FIRST_ID.fullmatch(first_row[0]) is not None


def read_conll(source: Source, encoding: str | None = None) -> Iterator[Sentence]:
    """Reads a token a line, in columns, with an empty line after each sentence.

    Passes over -DOCSTART- lines and, in CoNLL-U, over multiword ranges and empty nodes.
    """
    width, is_conllu = None, False
    for block in _blocks(source, encoding):
        block = [(place, line) for place, line in block if not line.startswith("-DOCSTART-")]
        if not width and (row := next((_cells(line) for _, line in block if line[0] != "#"), None)):
            width, is_conllu = len(row), _starts_conllu(row)
        sentence = Sentence([], {})
        for place, line in block:
            if _is_comment(line, width, is_conllu, leads=not sentence.rows):
                key, _, value = line[1:].partition("=")
                sentence.comments[key.strip()] = value.strip()
                continue
            cells = _cells(line)
            width = width or len(cells)
            if len(cells) != width:
                raise InputError(f"{place} has {len(cells)} columns where others have {width}: {line!r:.80}")
            if not (is_conllu and _NOT_A_WORD.fullmatch(cells[0])):
                sentence.rows.append(cells)
        if sentence.rows:
            yield sentence


def _attribute(field: str, place: str) -> tuple[str, float]:
    match = _ATTRIBUTE.fullmatch(field)
    assert match is not None  # the pattern fits any text
    try:
        value = 1.0 if match[2] is None else float(match[2])
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{place}: {field!r:.80} has no finite number after its colon; write \\: in a name")
    return _ESCAPE.sub(r"\1", match[1]), value


def read_crfsuite(
    source: Source, encoding: str | None = None
) -> Iterator[tuple[list[dict[str, float]], list[str]]]:
    """Reads lines of a label and its attributes, parted by tabs, into the (nodes, labels) of `fit`."""
    for block in _blocks(source, encoding):
        nodes, labels = [], []
        for place, line in block:
            label, *fields = (field.strip(" ") for field in line.split("\t"))
            if not label or (not fields and " " in label):
                raise InputError(f"{place} must be a label and its attributes, parted by tabs: {line!r:.80}")
            node: dict[str, float] = {}
            for field in filter(None, fields):
                name, value = _attribute(field, place) if ":" in field or "\\" in field else (field, 1.0)
                node[name] = node.get(name, 0.0) + value
            nodes.append(node)
            labels.append(label)
        yield nodes, labels
