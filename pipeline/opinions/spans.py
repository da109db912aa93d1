"""The chain CRF's tags and features, and the likely spans that its marginals give."""

from typing import NamedTuple

import numpy as np

from crf.compiling import kernel
from pipeline.opinions.passage import Passage
from pipeline.opinions.scorer import View, Views, bag, binned, columns, sums

PLACES = "BMES"  # S is a span of one word, which the published tags write as a lone B
TAGS = ["O", *(f"{entity}-{place}" for entity in ("Aspect", "Opinion") for place in PLACES)]
LONGEST = 12
LOGIT_EDGES = np.arange(-4.0, 4.1, 0.5)

TAG_TEMPLATES = {
    "tokens": [
        *(f"lower[{offset}]" for offset in range(-2, 3)),
        *(f"cluster64[{offset}]" for offset in range(-2, 3)),
        *(f"cluster{count}[{offset}]" for count in (256, 1024) for offset in (-1, 0, 1)),
        *(f"sign[{offset}] leaning[{offset}]" for offset in range(-2, 3)),
        "suffix3[0]",
        "lower[-1] lower[0]",
        "lower[0] lower[1]",
        "lower[0] pos[1]",
        "pos[-1] lower[0]",
        "pos[-2] pos[-1] pos[0]",
        "tag[-1] tag[0] tag[1]",
        "pos[0] pos[1] pos[2]",
        "sign[0] mood[0] cue[0]",
        "name[0] tag[0]",
        "pos[0] polar_behind[0] polar_ahead[0]",
    ]
}
SPAN_TEMPLATES = {
    "span": [
        "chance[0]",
        "presence[0]",
        "size[0] polar[0]",
        "size[0] first_pos[0] last_pos[0]",
        "size[0] first[0]",
        "size[0] last[0]",
        "first[0] last[0]",
        "before[0] first_pos[0]",
        "last_pos[0] after[0]",
        "before[0] after[0]",
        "first[0] after[0]",
        "before_pos[0] first_pos[0] last_pos[0] after_pos[0]",
        "first_pos[0] second_pos[0] after_pos[0] size[0]",
        "first_cluster[0] after_pos[0]",
        "aspect_near[0] first_pos[0]",
        "to_clause_end[0] first_pos[0]",
        "sentence_number[0]",
        "text_length[0]",
        "mood[0] polar[0]",
    ],
    "inside": ["lower[0]", "pos[0] pos[1]"],
}


class Spans(NamedTuple):
    """Stretches of tokens, in order of their starts."""

    starts: np.ndarray
    ends: np.ndarray
    chances: np.ndarray

    def take(self, which: np.ndarray) -> "Spans":
        return Spans(self.starts[which], self.ends[which], self.chances[which])

    def keys(self) -> np.ndarray:
        return self.starts.astype(np.int64) << 32 | self.ends


class Marginals(NamedTuple):
    """For each token, the probability of each place in an aspect and in an opinion: tokens x 4."""

    aspect: np.ndarray
    opinion: np.ndarray
    in_opinion: np.ndarray  # at any place

    @classmethod
    def of(cls, probabilities: np.ndarray) -> "Marginals":
        """`probabilities` is tokens x TAGS."""
        by_tag = np.ascontiguousarray(probabilities.T)
        return cls(by_tag[1:5].T, by_tag[5:].T, by_tag[5:].sum(axis=0))


def tag_views(passage: Passage) -> Views:
    return {"tokens": View(passage.attributes | passage.surroundings, passage.tokens.sentence_bounds)}


def likely_spans(places: np.ndarray, passage: Passage, least: float) -> Spans:
    """The spans whose probability is over `least`, taking B and M to go on alike."""
    begins, middles, ends, singles = places.T
    live = np.flatnonzero(singles > least)
    found = [(live, live + 1, singles[live])]
    live = np.flatnonzero(begins > least)
    chances = begins[live]
    for size in range(2, LONGEST + 1):
        fitting = live + size <= passage.last[live]
        live, last = live[fitting], live[fitting] + size - 1
        chances = chances[fitting] / np.maximum(middles[last] + ends[last], 1e-9)
        stopping, chances = chances * ends[last], chances * middles[last]
        found.append((live[stopping > least], last[stopping > least] + 1, stopping[stopping > least]))
        live, chances = live[chances > least], chances[chances > least]
    spans = Spans(*map(np.concatenate, zip(*found, strict=True)))
    return spans.take(np.argsort(spans.keys()))


def without_overlap(spans: Spans, size: int) -> np.ndarray:
    """The places of the spans that remain when each gives way to any likelier one that it overlaps."""
    best_first = np.argsort(spans.chances, kind="stable")[::-1].copy()
    return np.flatnonzero(_claim(best_first, spans.starts, spans.ends, size))


@kernel
def _claim(order: np.ndarray, starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Whether each span finds all of its tokens free when its turn comes."""
    kept, taken = np.full(len(order), True), np.full(size, False)
    for span in order:
        for token in range(starts[span], ends[span]):
            kept[span] &= not taken[token]
        for token in range(starts[span], ends[span]):
            taken[token] |= kept[span]
    return kept


def logit(chances: np.ndarray) -> np.ndarray:
    chances = np.clip(chances, 1e-4, 1 - 1e-4)
    return np.log(chances / (1 - chances))


def presence(spans: Spans, marginals: Marginals) -> np.ndarray:
    """The probability that each span's tokens lie in some opinion, whatever its exact ends."""
    return sums(marginals.in_opinion, spans.starts, spans.ends) / (spans.ends - spans.starts)


def span_views(passage: Passage, spans: Spans, marginals: Marginals) -> Views:
    """Each likely opinion as a whole, which a chain cannot see."""
    starts, ends, chances = spans
    tokens, at = passage.tokens, passage.at
    near = np.maximum(starts - 4, passage.first[starts]), np.minimum(ends + 3, passage.last[starts])
    text = passage.text[starts]
    return {
        "span": columns(
            chance=binned(logit(chances), LOGIT_EDGES),
            presence=binned(logit(presence(spans, marginals)), LOGIT_EDGES),
            size=binned(ends - starts, (2, 3, 4, 6)),
            polar=binned(sums(passage.sign != 0, starts, ends), (1, 2)),
            first=at("lower", starts),
            last=at("lower", ends - 1),
            before=at("lower", starts - 1, starts),
            after=at("lower", ends, starts),
            first_pos=at("pos", starts),
            second_pos=at("pos", starts + 1, starts),
            last_pos=at("pos", ends - 1),
            before_pos=at("pos", starts - 1, starts),
            after_pos=at("pos", ends, starts),
            first_cluster=at("cluster256", starts),
            mood=at("mood", starts),
            aspect_near=binned(sums(marginals.aspect[:, 2] + marginals.aspect[:, 3], *near), (0.1, 0.4, 0.8)),
            to_clause_end=binned(passage.until_clause[ends - 1], (2, 3, 5, 8, 1000)),
            sentence_number=binned(passage.sentence[starts] - tokens.text_bounds[text], (1, 2, 4)),
            text_length=binned(np.diff(tokens.token_bounds)[text], (25, 40, 70)),
        ),
        "inside": bag(starts, ends, lower=passage.attributes["lower"], pos=passage.attributes["pos"]),
    }
