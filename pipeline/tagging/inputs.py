"""The text of whatever file is given to `chaintree tag`, as batches of tokens."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from crawlers.files.text import read_lines
from pipeline.tagging.corpus import read_sentences, words_of
from pipeline.text.tokens import Tokens, tokenise

_BATCH = 1_000_000  # characters
_SENTENCES_AT_ONCE = 10_000
_TABLE_SUFFIXES = {".csv", ".xlsx", ".xls", ".ods", ".json", ".jsonl"}
_CONLL_SUFFIXES = {".conll", ".conllu", ".iob", ".iob2", ".bio"}
_COMMON_TAG = re.compile(r"NN[SP]?|VB[DGNPZ]?|JJ|DT|NOUN|VERB|ADJ|ADP|DET|PRON|PUNCT|O|[BI]-[A-Z]{2,}")


def read_tokens(
    path: Path, labels: Iterable[str], layout: str | None = None, encoding: str | None = None
) -> Iterator[Tokens]:
    """`layout` is "text", "lines", "conll" or "table".

    Without it, the file's name decides, or whether its first lines hold `labels` or other common tags.
    """
    layout = layout or _layout_of(path, labels, encoding)
    if layout == "conll":
        words = words_of(read_sentences(path, encoding))
        for first in range(0, len(words), _SENTENCES_AT_ONCE):
            yield Tokens.from_sentences(words[first : first + _SENTENCES_AT_ONCE])
    elif layout == "table":
        from crawlers.files.options import ReadOptions
        from crawlers.reading import read_reviews
        from pipeline.reviews.reading import read_reviews as tokenise_reviews
        from pipeline.text.settings import CleanSettings

        for texts in _batches(review.text for review in read_reviews(path, ReadOptions(encoding=encoding))):
            yield tokenise_reviews(texts, CleanSettings())
    elif layout == "lines":
        yield from map(tokenise, _batches(read_lines(path, encoding)))
    else:
        yield from map(tokenise, _batches(_paragraphs(read_lines(path, encoding))))


def _layout_of(path: Path, labels: Iterable[str], encoding: str | None) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _TABLE_SUFFIXES:
        return "table"
    if suffix in _CONLL_SUFFIXES:
        return "conll"
    lines = islice(read_lines(path, encoding), 200)
    rows = [line.split() for line in lines if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
    if rows and len(rows[0]) >= 10 and rows[0][0] in ("1", "1-2") and "_" in rows[0]:
        return "conll"
    # Short lines of prose may be equally long too, but tags do not follow their first word.
    if len(rows) > 1 and all(len(row) == len(rows[0]) for row in rows):
        tags = {label for label in labels if label[0].isalpha()}
        tagged = sum(any(cell in tags or _COMMON_TAG.fullmatch(cell) for cell in row[1:]) for row in rows)
        if 3 * tagged > len(rows):
            return "conll"
    return "table" if suffix == ".tsv" else "text"


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    """Text up to an empty line; a very long stretch ends at a line that ends a sentence."""
    held: list[str] = []
    size = 0
    for line in lines:
        held.append(line)
        size += len(line)
        if not line.strip() or (size > _BATCH and line.rstrip()[-1] in ".!?") or size > 2 * _BATCH:
            yield "\n".join(held)
            held, size = [], 0
    yield "\n".join(held)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size > _BATCH:
            yield batch
            batch, size = [], 0
    yield batch
