"""From a passage to the rows that users get: a level, a verdict on each topic, and the opinions."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from pipeline.opinions.examples import POLARITIES
from pipeline.opinions.level import level_features, levels
from pipeline.opinions.model import Found, OpinionModel
from pipeline.opinions.passage import Passage
from pipeline.opinions.tone import Tone
from pipeline.opinions.topics import UNLISTED, Subjects, find_subjects

Row = dict[str, Any]

EXACT = 0.25
LIKELY = 0.3
# The summed probability that a verdict needs. A doubtful complaint is wrong more often than doubtful praise.
ENOUGH_PRAISE, ENOUGH_BLAME = 0.35, 0.45


def opinion_rows(model: OpinionModel, passage: Passage, texts: Sequence[str]) -> list[Row]:
    tone = Tone.of(passage, model.scorers["tone"])
    found = model.find(passage, tone)
    review_levels = levels(level_features(passage, found, tone), model.level_weights, model.level_cuts)
    subjects = find_subjects(passage, found)
    # An opinion on a known topic is worth having even where its exact ends are in doubt.
    kept = (found.exact > EXACT) | ((subjects.topical >= 0) & (_probabilities(found) > LIKELY))
    found, subjects = found.take(kept), Subjects(subjects.term[kept], subjects.topical[kept])

    readable = np.diff(passage.tokens.text_bounds) > 0
    rows: list[Row] = [
        {"text": text, "level": level if read else None, "topics": {}, "opinions": []}
        for text, level, read in zip(texts, review_levels.tolist(), readable.tolist(), strict=True)
    ]
    with _collector_paused():
        for text, opinion in _opinions(passage, found, subjects, texts):
            rows[text]["opinions"].append(opinion)
    for text, topic, verdict in _verdicts(passage, found, subjects):
        rows[text]["topics"][topic] = verdict
    return rows


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and looking for them takes longer than making the rows."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _opinions(
    passage: Passage, found: Found, subjects: Subjects, texts: Sequence[str]
) -> Iterator[tuple[int, Row]]:
    tokens, starts = passage.tokens, found.opinions.starts
    names, topics, kinds, _ = zip(*passage.vocabulary.terms, (None,) * 4, strict=True)

    def characters(firsts: np.ndarray, afters: np.ndarray) -> list[list[int]]:
        return np.column_stack([tokens.starts[firsts], tokens.ends[afters - 1]]).tolist()

    for text, said, aspect, opinion, sentence, polarity, term, topical, implicit, probability in zip(
        passage.text[starts].tolist(),
        (found.aspects.ends > found.aspects.starts).tolist(),
        characters(*found.aspects[:2]),
        characters(*found.opinions[:2]),
        characters(passage.first[starts], passage.last[starts]),
        found.polarities.argmax(axis=1).tolist(),
        subjects.term.tolist(),
        subjects.topical.tolist(),
        found.implicit.tolist(),
        _probabilities(found).astype(float).round(2).tolist(),
        strict=True,
    ):
        unlisted = term == UNLISTED
        yield (
            text,
            {
                "aspect": aspect if said else None,
                "opinion": opinion,
                "polarity": POLARITIES[polarity],
                "term": " ".join(texts[text][aspect[0] : aspect[1]].lower().split())
                if unlisted
                else names[term],
                "topic": topics[topical],
                "kind": "component" if unlisted else kinds[term],
                "implicit": implicit,
                "probability": probability,
                "sentence": sentence,
            },
        )


def _probabilities(found: Found) -> np.ndarray:
    """That there is an opinion of this polarity here."""
    return np.maximum(found.present, found.opinions.chances) * found.polarities.max(axis=1)


def _verdicts(passage: Passage, found: Found, subjects: Subjects) -> Iterable[tuple[int, str, int]]:
    """Praise and complaints on a topic are weighed by their probability."""
    topics = passage.vocabulary.topics
    places = [topics.index(term.topic) if term.topic else -1 for term in passage.vocabulary.terms]
    topic = np.array([*places, -1])[subjects.topical]
    sides, counted = found.polarities.argmax(axis=1), topic >= 0
    keys = passage.text[found.opinions.starts] * len(topics) + topic
    keys, groups = np.unique(keys[counted], return_inverse=True)
    praise, blame = (
        np.bincount(groups, (_probabilities(found) * (sides == side))[counted]) for side in (0, 1)
    )
    verdicts = np.where(praise > blame, praise > ENOUGH_PRAISE, -1 * (blame > ENOUGH_BLAME))
    return (
        (key // len(topics), topics[key % len(topics)], verdict)
        for key, verdict in zip(keys.tolist(), verdicts.tolist(), strict=True)
        if verdict
    )
