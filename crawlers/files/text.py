"""A file's text, whatever its packing, encoding and line ends."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from crawlers.files.options import FileError, UnknownLayoutError
from crawlers.files.unpacking import read_blocks
from schemas import limits
from schemas.limits import LimitError, megabytes

# Given more to choose from, the library takes short Western files for Central European ones.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_WHOLE_CHARACTERS = re.compile(rb"(?s)(?:..)*?[\0-\x7f]{2}")  # in any of them


def read_text(path: Path | str, encoding: str | None = None) -> str:
    return "".join(decoded(Path(path), encoding, limits.DOCUMENT_BYTES))


def read_lines(path: Path | str, encoding: str | None = None) -> Iterator[str]:
    """Without their ends. Only CR and LF end a line."""
    path = Path(path)
    for piece in whole_lines(decoded(path, encoding), path):
        if "\r" in piece:
            piece = piece.replace("\r\n", "\n").replace("\r", "\n")
        yield from piece.removesuffix("\n").split("\n")


def decoded(path: Path, encoding: str | None, limit: int = limits.FILE_BYTES) -> Iterator[str]:
    """The text in pieces, without a byte order mark."""
    blocks = read_blocks(path, limit)
    # ASCII says nothing of the encoding, so the first block with anything else in it decides.
    for block in blocks:
        if encoding or not block.isascii() or b"\0" in block:
            break
        yield block.decode("ascii")
    else:
        return
    following = next(blocks, b"")
    encoding = encoding or _encoding_of(path, block, following)
    try:
        b"a".decode(encoding, "ignore")  # refuses codecs such as zlib, which give no text
        decoder = codecs.getincrementaldecoder(encoding)()
        yield decoder.decode(block).lstrip("\ufeff")
        for block in chain([following], blocks):
            yield decoder.decode(block)
        yield decoder.decode(b"", final=True)
    except LookupError:
        raise FileError(f"There is no encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    except UnicodeError as error:
        raise FileError(
            f"{path} is not all in the encoding {encoding} ({error}). "
            "Save it as UTF-8, or name its encoding with --encoding."
        ) from None


def _encoding_of(path: Path, block: bytes, following: bytes) -> str:
    from charset_normalizer import from_bytes

    ending = _WHOLE_CHARACTERS.match(following)
    sample = block + (ending[0] if ending else following)
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    if not matches:
        failure = UnknownLayoutError if b"\0" in sample else FileError
        raise failure(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Name its --encoding.")
    found = {name for match in matches for name in match.could_be_from_charset}
    return min(found & set(_ENCODINGS), key=_ENCODINGS.index, default="utf_8")


def whole_lines(pieces: Iterable[str], path: Path, cr_ends_lines: bool = True) -> Iterator[str]:
    """The same text, in pieces that end where a line ends."""
    rest = io.StringIO(newline="")
    for piece in pieces:
        # A CR at the very end may be half of a CRLF.
        end = max(piece.rfind("\n"), piece.rfind("\r", 0, -1) if cr_ends_lines else -1) + 1
        if end:
            yield rest.getvalue() + piece[:end]
            rest = io.StringIO(newline="")
        rest.write(piece[end:])
        if rest.tell() > limits.LINE_BYTES:
            raise LimitError(
                f"{path} has a line longer than the limit of {megabytes(limits.LINE_BYTES)}. "
                "Check that it is a text file with a row on each line."
            )
    if rest.tell():
        yield rest.getvalue()
