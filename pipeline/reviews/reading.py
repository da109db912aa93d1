"""From the text of reviews to tokens whose offsets are in the text as given."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from pipeline.reviews.rules import REVIEW_RULES
from pipeline.text.language import is_english
from pipeline.text.offsets import restore_offsets
from pipeline.text.rules import Cleaner, Edits
from pipeline.text.settings import CleanSettings
from pipeline.text.tokens import Tokens, tokenise

_CONTENT = re.compile(r"[^\s!-/:-@\[-`{-~]")  # anything but spaces and ASCII punctuation


class Cleaned(NamedTuple):
    text: str
    edits: list[Edits]
    skipped: Literal["empty", "other_language"] | None  # why it gets no sentences


def clean_text(text: str, cleaner: Cleaner) -> Cleaned:
    cleaned, edits = cleaner.trace(text)
    if not _CONTENT.search(cleaned):
        return Cleaned("", [], "empty")
    if not is_english(cleaned):
        return Cleaned("", [], "other_language")
    return Cleaned(cleaned, edits, None)


def clean_texts(texts: Iterable[str], settings: CleanSettings) -> list[Cleaned]:
    cleaner = Cleaner(REVIEW_RULES, settings)
    return [clean_text(text, cleaner) for text in texts]


def tokenise_cleaned(reviews: Sequence[Cleaned]) -> Tokens:
    tokens = tokenise([review.text for review in reviews])
    bounds = tokens.token_bounds
    for place, review in enumerate(reviews):
        if review.edits:
            span = slice(bounds[place], bounds[place + 1])
            restore_offsets(tokens.starts[span], tokens.ends[span], review.edits)
    return tokens


def read_reviews(texts: Iterable[str], settings: CleanSettings) -> Tokens:
    """What the clean, xml and features stages give, without the files."""
    return tokenise_cleaned(clean_texts(texts, settings))
