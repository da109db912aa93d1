"""From a passage to the rows that users get: a level, a verdict on each topic, and the opinions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pipeline.opinions.examples import POLARITIES
from pipeline.opinions.level import level_features, levels
from pipeline.opinions.model import Found, OpinionModel
from pipeline.opinions.passage import Passage
from pipeline.opinions.tone import Tone
from pipeline.opinions.topics import UNLISTED, Subjects, find_subjects
from pipeline.opinions.verdicts import find_claims

Row = dict[str, Any]

EXACT = 0.25
LIKELY = 0.6


def opinion_rows(model: OpinionModel, passage: Passage, texts: Sequence[str]) -> list[Row]:
    tone = Tone.of(passage, model.scorers["tone"])
    found = model.find(passage, tone)
    review_levels = levels(level_features(passage, found, tone), model.level_weights, model.level_cuts)
    subjects = find_subjects(passage, found)
    claims = find_claims(passage, found, subjects.topical)
    upheld = claims.upheld(model.verdict_weights)
    # An opinion on a known topic is worth having even where its exact ends are in doubt.
    kept = (found.exact > EXACT) | ((subjects.topical >= 0) & (found.probabilities > LIKELY))
    kept[claims.quote[upheld]] = True
    found, subjects = found.take(kept), Subjects(subjects.term[kept], subjects.topical[kept])

    readable = np.diff(passage.tokens.text_bounds) > 0
    rows: list[Row] = [
        {"text": text, "level": level if read else None, "topics": {}, "opinions": []}
        for text, level, read in zip(texts, review_levels.tolist(), readable.tolist(), strict=True)
    ]
    for text, opinion in _opinions(passage, found, subjects, texts):
        rows[text]["opinions"].append(opinion)
    for text, topic, side in zip(*(column[upheld].tolist() for column in claims[:3]), strict=True):
        rows[text]["topics"][passage.vocabulary.topics[topic]] = -1 if side else 1
    return rows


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
        found.probabilities.astype(float).round(2).tolist(),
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
