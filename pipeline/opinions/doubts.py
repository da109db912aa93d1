"""Choosing the sentences whose correction would teach the model most."""

import heapq
from collections.abc import Iterable

import numpy as np

from pipeline.opinions.finder import OpinionFinder, batches
from pipeline.opinions.passage import Passage
from pipeline.opinions.scorer import sums
from pipeline.opinions.tone import Tone

_LENGTHS = range(3, 61)  # tokens; a longer run-on is more work to correct than it is worth


def least_certain(finder: OpinionFinder, texts: Iterable[str], count: int) -> list[str]:
    """Distinct sentences, the least certain first."""
    best: dict[str, float] = {}
    for batch in batches(texts):
        passage = finder.read(batch)
        tokens, doubts = passage.tokens, _doubts(finder, passage)
        for sentence in np.flatnonzero(np.isin(tokens.sizes, _LENGTHS)):
            first, after = tokens.sentence_bounds[sentence : sentence + 2]
            words = batch[passage.text[first]][tokens.starts[first] : tokens.ends[after - 1]]
            best.setdefault(" ".join(words.split()), doubts[sentence])
        best = dict(heapq.nlargest(count, best.items(), key=lambda item: item[1]))
    return list(best)


def _doubts(finder: OpinionFinder, passage: Passage) -> np.ndarray:
    """For each sentence, the tags and polarities expected to be wrong, damped so that length does not win."""
    model, bounds = finder.model, passage.tokens.sentence_bounds
    places = np.hstack(model.marginals(passage)[:2])
    wrong = 1 - np.maximum(places.max(axis=1), 1 - places.sum(axis=1))
    found = model.find(passage, Tone.of(passage, model.scorers["tone"]))
    np.add.at(wrong, found.opinions.starts, 2 * found.present * (1 - found.polarities.max(axis=1)))
    return sums(wrong, bounds[:-1], bounds[1:]) / np.sqrt(np.diff(bounds))
