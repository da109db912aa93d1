"""The aspects that an opinion may be about, and the features by which the model chooses among them."""

from typing import NamedTuple

import numpy as np

from pipeline.opinions.passage import Passage, only_where
from pipeline.opinions.scorer import View, Views, bag, binned, columns, sums
from pipeline.opinions.spans import LOGIT_EDGES, Marginals, Spans, likely_spans, logit, without_overlap
from pipeline.text.tokens import ranges
from pipeline.text.windows import Attribute

_REACH = 16  # tokens between an opinion and its aspect
_LEAST_ASPECT = 0.04
_FURTHER_ASPECT = 0.45  # a second aspect of one opinion must be this likely
_MASSES = (0.1, 0.4, 0.8, 1.5, 2.5)

PAIR_TEMPLATES = {
    "pair": [
        "side[0] chance[0]",
        "side[0] gap[0]",
        "side[0] aspects_between[0] opinions_between[0]",
        "side[0] aspects_between[0] clauses_between[0]",
        "side[0] rival_behind[0] rival_ahead[0]",
        "side[0] standing[0] gap[0]",
        "side[0] claimed[0] clauses_between[0]",
        "side[0] gap[0] first_tag[0]",
        "side[0] gap[0] last_tag[0]",
        "side[0] first[0]",
        "side[0] last[0]",
        "side[0] last_cluster[0]",
        "side[0] before[0]",
        "side[0] after[0]",
        "side[0] before[0] earlier[0]",
        "side[0] before_pos[0] first_tag[0] after_pos[0]",
        "side[0] gap[0] gap_first[0]",
        "side[0] gap[0] gap_last[0]",
        "side[0] gap_first[0] gap_last[0]",
        "side[0] gap[0] gap_first_pos[0] gap_second_pos[0] gap_last_pos[0]",
        "side[0] aspect_before[0]",
        "side[0] aspect_after[0]",
        "side[0] aspect_before_pos[0] aspect_tag[0] aspect_after_pos[0]",
        "side[0] name[0] aspect_size[0]",
        "aspect[0]",
        "aspect_first[0] aspect_size[0]",
        "aspect[0] last[0]",
    ],
    "between": ["side[0] lower[0]", "side[0] pos[0] pos[1]"],
}


class Pairs(NamedTuple):
    """Each opinion with each aspect near it, and once with none: an empty span at its own start."""

    opinion: np.ndarray  # a place among the opinions, ascending
    aspect: Spans

    @property
    def said(self) -> np.ndarray:
        return self.aspect.ends > self.aspect.starts


def possible_pairs(passage: Passage, opinions: Spans, marginals: Marginals) -> Pairs:
    names = Spans(passage.names.starts, passage.names.ends, np.full(len(passage.names.starts), 0.01))
    aspects = Spans(*map(np.append, likely_spans(marginals.aspect, passage, _LEAST_ASPECT), names))
    aspects = aspects.take(np.unique(aspects.keys(), return_index=True)[1])

    starts, ends, _ = opinions
    low = np.searchsorted(aspects.starts, np.maximum(passage.first[starts], starts - _REACH))
    high = np.searchsorted(aspects.starts, np.minimum(passage.last[starts], ends + _REACH))
    owners, near = np.repeat(np.arange(len(starts)), high - low), aspects.take(ranges(low, high - low))
    apart = (near.ends <= starts[owners]) | (near.starts >= ends[owners])
    owners = np.append(np.arange(len(starts)), owners[apart])
    options = Spans(*map(np.append, (starts, starts, np.zeros(len(starts))), near.take(apart)))
    order = np.argsort(owners, kind="stable")
    return Pairs(owners[order], options.take(order))


def pair_views(passage: Passage, opinions: Spans, pairs: Pairs, marginals: Marginals) -> Views:
    starts, ends, _ = opinions.take(pairs.opinion)
    aspect, said, at = pairs.aspect, pairs.said, passage.at
    follows = aspect.starts >= ends
    side = Attribute(["unsaid", "precedes", "follows"], (said.astype(np.int32) + follows))
    gap = np.where(follows, ends, aspect.ends), np.where(follows, aspect.starts, starts)
    size = gap[1] - gap[0]

    appeal = aspect.chances / np.sqrt(1 + size)
    best = np.full(len(opinions.starts), 1e-3)
    np.maximum.at(best, pairs.opinion, appeal)
    in_opinion = np.append(marginals.in_opinion, 0)
    # The side of the aspect that faces away from this opinion may have an opinion of its own.
    beyond = [np.where(follows, aspect.ends + step, aspect.starts - 1 - step) for step in range(3)]
    beyond = [np.where((p >= passage.first[starts]) & (p < passage.last[starts]), p, -1) for p in beyond]

    def rival(among: np.ndarray) -> Attribute:
        """How likely and how near the best aspect on one side of the opinion is."""
        strongest = np.zeros(len(opinions.starts))
        np.maximum.at(strongest, pairs.opinion[among], appeal[among])
        return binned(strongest[pairs.opinion], (0.02, 0.08, 0.2, 0.4, 0.7))

    between = bag(gap[0], gap[1], lower=passage.attributes["lower"], pos=passage.attributes["pos"])
    sides = Attribute(side.values, np.repeat(side.ids, size))
    return {
        "pair": columns(
            side=side,
            chance=binned(logit(aspect.chances), LOGIT_EDGES),
            gap=binned(size, (1, 2, 3, 4, 6, 9, 14)),
            aspects_between=binned(sums(marginals.aspect[:, 2] + marginals.aspect[:, 3], *gap), _MASSES),
            opinions_between=binned(sums(marginals.opinion[:, 2] + marginals.opinion[:, 3], *gap), _MASSES),
            clauses_between=binned(sums(passage.clause_end, *gap), (1, 2)),
            rival_behind=rival(said & ~follows),
            rival_ahead=rival(follows),
            standing=binned(appeal / best[pairs.opinion], (0.1, 0.25, 0.5, 0.75, 0.999)),
            claimed=binned(
                np.maximum(in_opinion[beyond[0]], (in_opinion[beyond[1]] + in_opinion[beyond[2]]) / 3),
                (0.1, 0.3, 0.6),
            ),
            first=at("lower", starts),
            last=at("lower", ends - 1),
            last_cluster=at("cluster256", ends - 1),
            first_tag=at("tag", starts),
            last_tag=at("tag", ends - 1),
            before=at("lower", starts - 1, starts),
            earlier=at("lower", starts - 2, starts),
            after=at("lower", ends, starts),
            before_pos=at("pos", starts - 1, starts),
            after_pos=at("pos", ends, starts),
            gap_first=only_where(size > 0, at("lower", gap[0], starts)),
            gap_last=only_where(size > 0, at("lower", gap[1] - 1, starts)),
            gap_first_pos=only_where(size > 0, at("pos", gap[0], starts)),
            gap_second_pos=at("pos", np.minimum(gap[0] + 1, gap[1] - 1), starts),
            gap_last_pos=at("pos", gap[1] - 1, starts),
            aspect=only_where(said, at("lower", aspect.ends - 1)),
            aspect_first=only_where(said, at("lower", aspect.starts)),
            aspect_tag=only_where(said, at("tag", aspect.ends - 1)),
            aspect_size=binned(aspect.ends - aspect.starts, (1, 2, 3)),
            aspect_before=only_where(said, at("lower", aspect.starts - 1, starts)),
            aspect_after=only_where(said, at("lower", aspect.ends, starts)),
            aspect_before_pos=at("pos", aspect.starts - 1, starts),
            aspect_after_pos=at("pos", aspect.ends, starts),
            name=only_where(said, at("name", aspect.ends - 1)),
        ),
        "between": View({**between.attributes, "side": sides}, between.bounds, pooled=True),
    }


def choose_pairs(pairs: Pairs, chances: np.ndarray) -> np.ndarray:
    """The places of each opinion's best pair, and of its other likely aspects that overlap no better one."""
    highest = np.zeros(np.count_nonzero(~pairs.said), chances.dtype)
    np.maximum.at(highest, pairs.opinion, chances)
    best = np.flatnonzero(chances == highest[pairs.opinion])
    best = best[np.diff(pairs.opinion[best], prepend=-1) > 0]
    likely = pairs.said & pairs.said[best][pairs.opinion] & (chances > _FURTHER_ASPECT)
    several = np.flatnonzero(likely & (np.bincount(pairs.opinion, likely) > 1)[pairs.opinion])
    # Each opinion's aspects move to a stretch of their own, where they compete only with each other.
    starts, ends, _ = pairs.aspect.take(several)
    shift = pairs.opinion[several] * (int(ends.max(initial=0)) + 1)
    edges = np.unique(np.append(starts + shift, ends + shift), return_inverse=True)[1]
    moved = Spans(edges[: len(starts)], edges[len(starts) :], chances[several])
    chosen = np.zeros(len(chances), bool)
    chosen[best] = chosen[several[without_overlap(moved, len(edges))]] = True
    return np.flatnonzero(chosen)
