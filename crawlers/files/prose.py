"""A plain text file of reviews: one to a line, or to a paragraph where empty lines part them."""

import re
from itertools import groupby, islice
from pathlib import Path

from crawlers.files.grid import HEADER_WITHIN, bare_name
from crawlers.files.layouts import TEXT_NAMES
from crawlers.files.text import read_lines, read_text
from crawlers.files.unpacking import plain_name
from schemas import limits
from schemas.records import Batch, Review

_SEPARATOR = re.compile(r"[\t|]|[,;](?!\s|\d{3}\b)")


def is_prose(path: Path, encoding: str | None, at_least: int) -> bool:
    """Whether it is a .txt file of so many lines, mostly of words, with nothing like a table's header."""
    if plain_name(path).suffix.lower() != ".txt":
        return False
    lines = [line[:500] for line in islice(filter(str.strip, read_lines(path, encoding)), HEADER_WITHIN)]
    if any(bare_name(cell) in TEXT_NAMES for line in lines for cell in re.split("[\t|,;]", line)):
        return False
    if len(lines) > 9 and len({len(line.split()) for line in lines}) == 1:  # columns, parted by spaces
        return False
    wordy = sum(len(line.split()) > 1 and not _SEPARATOR.search(line) for line in lines)
    return len(lines) >= at_least and wordy > len(lines) * 2 / 3


def read_prose(path: Path, encoding: str | None) -> Batch:
    lines = [line.strip() for line in re.split(r"\r\n?|\n", read_text(path, encoding))]
    blocks = [list(block) for is_filled, block in groupby(lines, bool) if is_filled]
    # A stray empty line in a long list does not make two long reviews of it.
    has_paragraphs = len(blocks) > 1 and sum(map(len, blocks)) <= 8 * len(blocks)
    texts = list(map("\n".join, blocks) if has_paragraphs else filter(None, lines))
    if max(map(len, texts)) > limits.FIELD_CHARACTERS:
        raise limits.LimitError(
            f"{path} has a review longer than the limit of {limits.FIELD_CHARACTERS:,} characters. Split it."
        )
    note = f"was read as plain text, with a review to each {'paragraph' if has_paragraphs else 'line'}"
    return Batch(plain_name(path).stem, reviews=list(map(Review, texts)), site_guessed=True, note=note)
