"""A review's verdict on each topic: a logistic model of how much is said on it, and in what company."""

from typing import NamedTuple

import numpy as np

from pipeline.opinions.model import Found
from pipeline.opinions.passage import Passage
from pipeline.opinions.tone import LONG

_FAULTS = "reliability"
_LEAST = 0.15  # the probability of the best opinion behind a verdict
_SURE, _UNOPPOSED = 0.9, 0.35  # an opinion this sure, with so little against it, is a verdict in any review
_ENOUGH = np.array([0.32, 0.25])  # for each side; F1 is highest at a threshold of about half its own value


class Claims(NamedTuple):
    """A row for each review and topic, on the side that has more behind it."""

    text: np.ndarray
    topic: np.ndarray  # a place in `Vocabulary.topics`
    side: np.ndarray  # 0 praises and 1 complains
    quote: np.ndarray  # the place of its best opinion
    sure: np.ndarray
    features: np.ndarray

    def upheld(self, weights: np.ndarray) -> np.ndarray:
        chances = 1 / (1 + np.exp(-(self.features * weights).sum(axis=1)))
        return self.sure | (chances > _ENOUGH[self.side])


def find_claims(passage: Passage, found: Found, terms: np.ndarray) -> Claims:
    """`terms` has, for each opinion, the term whose topic it takes, or -1."""
    topics, lengths = passage.vocabulary.topics, np.diff(passage.tokens.token_bounds)
    places = np.array([*(topics.index(t.topic) if t.topic else -1 for t in passage.vocabulary.terms), -1])
    width = len(topics) + 1  # the first is for what has no topic

    def cells_of(starts: np.ndarray, terms: np.ndarray) -> np.ndarray:
        return passage.text[starts] * width + places[terms] + 1

    cells, size = cells_of(found.opinions.starts, terms), len(lengths) * width
    masses = np.array([np.bincount(cells, found.present * found.polarities[:, s], size) for s in (0, 1)])
    mentions = np.bincount(cells_of(passage.names.starts, passage.names.terms), minlength=size)

    sides, chances = (masses[1] > masses[0]).astype(int), found.probabilities
    agreeing = (found.polarities.argmax(axis=1) == sides[cells]) & (cells % width > 0) & (chances > _LEAST)
    order = np.flatnonzero(agreeing)[np.argsort(-chances[agreeing], kind="stable")]
    claimed, firsts = np.unique(cells[order], return_index=True)
    quote, side, (text, topic) = order[firsts], sides[claimed], np.divmod(claimed, width)

    # In the story of a fault, the shaking and the gearbox are symptoms more often than complaints.
    faults = topics.index(_FAULTS) + 1 if _FAULTS in topics else 0
    symptom = masses[1, text * width + faults] * side * (topic != faults) * bool(faults)
    against = masses[1 - side, claimed]
    features = [
        np.ones(len(claimed)),
        side,
        chances[quote],
        np.log(masses[side, claimed] + 0.2),
        np.log1p(against),
        np.log1p(mentions[claimed]),
        np.log1p(symptom),
        np.log(np.minimum(lengths[text], LONG) / 80 + 0.3),
    ]
    sure = (chances[quote] > _SURE) & (against < _UNOPPOSED)
    return Claims(text, topic - 1, side, quote, sure, np.column_stack(features))
