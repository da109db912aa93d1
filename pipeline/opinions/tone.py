"""How pleased a text sounds, from weights of words and word pairs that stars have taught."""

from typing import NamedTuple

import numpy as np

from pipeline.opinions.passage import Passage
from pipeline.opinions.scorer import Scorer, View, Views, sums

LONG = 300  # tokens, beyond which a review's length counts no further
TONE_TEMPLATES = {"tokens": ["lower[0]", "mood[0] lower[0]", "lower[0] lower[1]", "mood[0] sign[0]"]}


class Tone(NamedTuple):
    """Above 0 is more pleased than the usual review."""

    tokens: np.ndarray
    sentences: np.ndarray
    texts: np.ndarray

    @classmethod
    def of(cls, passage: Passage, scorer: Scorer) -> "Tone":
        scores = scorer.totals(tone_views(passage))[:, 0]
        sentences, texts = passage.tokens.sentence_bounds, passage.tokens.token_bounds
        by_text = sums(scores, texts[:-1], texts[1:]) * damping(np.diff(texts))
        return cls(scores, sums(scores, sentences[:-1], sentences[1:]), by_text)


def tone_views(passage: Passage) -> Views:
    return {"tokens": View(passage.attributes, passage.tokens.sentence_bounds)}


def damping(lengths: np.ndarray) -> np.ndarray:
    """A long review says more, but its writer is not that much more pleased."""
    return (np.minimum(lengths, LONG) + 5.0) ** -0.6 * shortening(lengths)


def shortening(lengths: np.ndarray) -> np.ndarray:
    """Scales a sum over a very long text to what its first LONG tokens would give, if typical."""
    return np.asarray(LONG / np.maximum(lengths, LONG))
