"""The published summary of a sentence: its nouns and adjectives."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pipeline.text.tokens import Tokens, bounds_of


def is_noun_or_adjective(label: str) -> bool:
    """In Penn or Universal tags."""
    return label.startswith(("NN", "JJ")) or label in ("NOUN", "PROPN", "ADJ")


def summarise_sentences(tokens: Tokens, labels: Sequence[str], tags: np.ndarray) -> list[list[str]]:
    kept = np.array(list(map(is_noun_or_adjective, labels)))[tags]
    words = np.array(tokens.types, dtype=object)[tokens.ids[kept]].tolist()
    return [words[start:end] for start, end in pairwise(bounds_of(kept)[tokens.sentence_bounds].tolist())]
