"""What each step of the opinion model is taught: its views of labelled text, and the right answers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.opinions.examples import POLARITIES, Example, Span
from pipeline.opinions.model import LEAST_OPINION, odds_scores
from pipeline.opinions.pairs import PAIR_TEMPLATES, pair_views, possible_pairs
from pipeline.opinions.passage import Passage
from pipeline.opinions.polarity import IMPLICIT_TEMPLATES, POLARITY_TEMPLATES, polarity_views
from pipeline.opinions.scorer import Templates, Views
from pipeline.opinions.spans import (
    PLACES,
    SPAN_TEMPLATES,
    TAG_TEMPLATES,
    TAGS,
    Marginals,
    Spans,
    likely_spans,
    span_views,
    tag_views,
)
from pipeline.opinions.tone import Tone


class Gold(NamedTuple):
    """The labelled triplets, in tokens. An unsaid aspect is an empty span at its opinion's start."""

    opinions: Spans
    aspects: Spans
    polarities: np.ndarray
    implicit: np.ndarray  # -1 where unknown

    @classmethod
    def of(cls, examples: Sequence[Example], passage: Passage) -> "Gold":
        tokens, bounds = passage.tokens, passage.tokens.token_bounds

        def locate(text: int, span: Span) -> tuple[int, int]:
            own = slice(bounds[text], bounds[text + 1])
            first = own.start + np.searchsorted(tokens.ends[own], span[0], "right")
            return int(first), int(own.start + np.searchsorted(tokens.starts[own], span[1]))

        rows = []
        for text, example in enumerate(examples):
            for triplet in example.triplets:
                start, end = locate(text, triplet.opinion)
                if start < end:
                    aspect = locate(text, triplet.aspect) if triplet.aspect else (start, start)
                    implicit = -1 if triplet.implicit is None else triplet.implicit
                    end = min(end, passage.last[start])
                    rows.append((start, end, *aspect, POLARITIES.index(triplet.polarity), implicit))
        table = np.unique(np.array(rows, np.int64).reshape(-1, 6), axis=0).T
        sure = np.ones(table.shape[1])
        return cls(Spans(table[0], table[1], sure), Spans(table[2], table[3], sure), table[4], table[5])


class Lesson(NamedTuple):
    templates: Templates
    views: Views
    answers: np.ndarray  # -1 where unknown
    labels: Sequence[str]
    anchors: np.ndarray  # a token of each row, which tells its text
    scores: np.ndarray | None = None  # what is known before this step


def tag_lesson(passage: Passage, gold: Gold) -> Lesson:
    """Where spans overlap, the first and shortest is taught."""
    answers = np.zeros(passage.size, np.int32)
    for entity, spans in (("Opinion", gold.opinions), ("Aspect", gold.aspects)):
        begin, middle, end, single = (TAGS.index(f"{entity}-{place}") for place in PLACES)
        for first, after in sorted(set(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True))):
            if first < after <= passage.last[first] and not answers[first:after].any():
                size = after - first
                answers[first:after] = [single] if size == 1 else [begin, *[middle] * (size - 2), end]
    return Lesson(TAG_TEMPLATES, tag_views(passage), answers, TAGS, np.arange(passage.size))


def classifier_lessons(
    passage: Passage, gold: Gold, marginals: Marginals, tone: Tone
) -> Mapping[str, Lesson]:
    """`marginals` should come from a chain that has not seen this text, as they will in use."""
    spans = likely_spans(marginals.opinion, passage, LEAST_OPINION)
    is_opinion = np.isin(spans.keys(), gold.opinions.keys()).astype(np.int32)

    _, firsts, owners = np.unique(gold.opinions.keys(), return_index=True, return_inverse=True)
    opinions = gold.opinions.take(firsts)
    pairs = possible_pairs(passage, opinions, marginals)
    right = set(zip(owners.tolist(), gold.aspects.keys().tolist(), strict=True))
    offered = zip(pairs.opinion.tolist(), pairs.aspect.keys().tolist(), strict=True)
    is_pair = np.array([pair in right for pair in offered], np.int32)

    views, starts, no_yes = (
        polarity_views(passage, gold.opinions, gold.aspects, tone),
        gold.opinions.starts,
        "ny",
    )
    return {
        "span": Lesson(
            SPAN_TEMPLATES,
            span_views(passage, spans, marginals),
            is_opinion,
            no_yes,
            spans.starts,
            odds_scores(spans.chances),
        ),
        "pair": Lesson(
            PAIR_TEMPLATES,
            pair_views(passage, opinions, pairs, marginals),
            is_pair,
            no_yes,
            opinions.starts[pairs.opinion],
        ),
        "polarity": Lesson(POLARITY_TEMPLATES, views, gold.polarities, POLARITIES, starts),
        "implicit": Lesson(IMPLICIT_TEMPLATES, views, gold.implicit, no_yes, starts),
    }
