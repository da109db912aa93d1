"""The opinion model: a chain CRF proposes spans, and four classifiers judge, pair and sign them."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import crf
from pipeline.opinions.headings import Listed, listed_terms
from pipeline.opinions.pairs import choose_pairs, pair_views, possible_pairs
from pipeline.opinions.passage import Passage, Words
from pipeline.opinions.polarity import polarity_views
from pipeline.opinions.scorer import Scorer, softmax, sums
from pipeline.opinions.settings import SHIPPED_MODEL
from pipeline.opinions.spans import (
    Marginals,
    Spans,
    likely_spans,
    logit,
    presence,
    span_views,
    tag_views,
    without_overlap,
)
from pipeline.opinions.tone import Tone
from pipeline.text.lexicon import Lexicon
from schemas.errors import ChaintreeError

FORMAT = 1
STEPS = ("tone", "tags", "span", "pair", "polarity", "implicit")
_ARRAYS = ("level_weights", "level_cuts", "verdict_weights")
LEAST_OPINION = 0.04
_WORTH_PAIRING = 0.25
_CUE_EVIDENCE = 0.3


class Found(NamedTuple):
    """A row for each pair of an opinion and its aspect. An unsaid aspect is an empty span."""

    opinions: Spans
    aspects: Spans
    polarities: np.ndarray  # rows x POLARITIES
    implicit: np.ndarray
    exact: np.ndarray  # the probability that both spans and the polarity are just right
    present: np.ndarray  # the probability that there is an opinion here at all

    @property
    def probabilities(self) -> np.ndarray:
        """That there is an opinion of its likeliest polarity here."""
        return self.present * self.polarities.max(axis=1)

    def take(self, which: np.ndarray) -> "Found":
        return Found(self.opinions.take(which), self.aspects.take(which), *(part[which] for part in self[2:]))

    def with_listed(self, listed: Listed) -> "Found":
        """In place of whatever was found in those lists."""
        own, sure = self.take(~listed.explained[self.opinions.starts]), listed.terms.chances
        polarities = np.eye(own.polarities.shape[1], dtype=np.float32)[listed.sides]
        rest = zip(own[2:], (polarities, np.zeros(len(sure), bool), sure, sure), strict=True)
        joined = Found(
            Spans(*map(np.append, own.opinions, listed.headings)),
            Spans(*map(np.append, own.aspects, listed.terms)),
            *map(np.concatenate, rest),
        )
        return joined.take(np.argsort(joined.opinions.starts, kind="stable"))


@dataclass(frozen=True)
class OpinionModel:
    """One crf file holds it all: the transitions as its own weights, the rest as arrays and metadata."""

    chain: crf.ChainCRF
    scorers: dict[str, Scorer]
    words: Words
    level_weights: np.ndarray
    level_cuts: np.ndarray
    verdict_weights: np.ndarray

    def marginals(self, passage: Passage) -> Marginals:
        scores = self.scorers["tags"].scores(tag_views(passage))
        return Marginals.of(self.tag_probabilities(passage, scores))

    def tag_probabilities(self, passage: Passage, scores: np.ndarray) -> np.ndarray:
        if not passage.size:
            return scores
        return self.chain.predict_marginals(crf.Forest(None, passage.tokens.sizes, scores=scores))

    def find(self, passage: Passage, tone: Tone) -> Found:
        marginals = self.marginals(passage)
        spans = likely_spans(marginals.opinion, passage, LEAST_OPINION)
        scores = self.scorers["span"].scores(span_views(passage, spans, marginals)) + odds_scores(
            spans.chances
        )
        spans = spans._replace(chances=softmax(scores)[:, 1])
        spans = spans.take(spans.chances > LEAST_OPINION)
        spans = spans.take(without_overlap(spans, passage.size))
        present = presence(spans, marginals)
        # A word that the vocabulary lists as a cue is evidence too, even one added since training.
        cued = sums(passage.attributes["cue"].ids, spans.starts, spans.ends) > 0
        present += _CUE_EVIDENCE * cued * (1 - present)
        present = np.maximum(present, spans.chances)
        worthy = present > _WORTH_PAIRING
        spans, present = spans.take(worthy), present[worthy]

        pairs = possible_pairs(passage, spans, marginals)
        chances = softmax(self.scorers["pair"].scores(pair_views(passage, spans, pairs, marginals)))[:, 1]
        chosen = choose_pairs(pairs, chances)
        owners = pairs.opinion[chosen]
        opinions, aspects = spans.take(owners), pairs.aspect.take(chosen)

        views = polarity_views(passage, opinions, aspects, tone)
        scores = self.scorers["polarity"].scores(views)
        # The labelled text is mostly of other products, so training trusts a car review's tone too little.
        # It must not overrule plain words: an angry owner may still call the dealer friendly.
        plain = sums(passage.sign != 0, opinions.starts, opinions.ends) > 0
        scores[:, 1] -= np.where(plain, 0.5, 2.5) * tone.texts.clip(-1, 1)[passage.text[opinions.starts]]
        polarities = softmax(scores)
        implicit = self.scorers["implicit"].scores(views).argmax(axis=1) == 1
        exact = opinions.chances * chances[chosen] * polarities.max(axis=1)
        found = Found(opinions, aspects, polarities, implicit, exact, present[owners])
        return found.with_listed(listed) if (listed := listed_terms(passage)) else found

    def save(self, path: Path) -> None:
        self.chain.metadata = {"opinion_format": FORMAT, "signs": self.words.signs}
        self.chain.arrays = {name: getattr(self, name) for name in _ARRAYS}
        self.chain.arrays |= self.words.lexicon.to_arrays(vectors=False)
        for step in STEPS:
            self.chain.arrays |= self.scorers[step].to_arrays(step)
        self.chain.save(path)

    @staticmethod
    def load(path: Path | None = None) -> "OpinionModel":
        path = path or SHIPPED_MODEL
        try:
            return _load(path, path.read_bytes())
        except OSError as error:
            raise ChaintreeError(f"The opinion model {path} cannot be read: {error.strerror}.") from error
        except (ValueError, LookupError) as error:
            raise ChaintreeError(
                f"{path} is not an opinion model ({error}). `chaintree train opinions` makes one."
            ) from error


def odds_scores(chances: np.ndarray) -> np.ndarray:
    """Scores for no and yes that give these chances."""
    return np.column_stack([np.zeros(len(chances)), logit(chances)]).astype(np.float32)


@lru_cache(maxsize=2)
def _load(path: Path, content: bytes) -> OpinionModel:
    """`content` is there to key the cache."""
    chain = crf.load(path)
    if "opinion_format" not in chain.metadata or not isinstance(chain, crf.ChainCRF):
        raise ValueError("it is another kind of model")
    if chain.metadata["opinion_format"] > FORMAT:
        raise ChaintreeError(f"{path} was made by a later release of chaintree. Upgrade to use it.")
    scorers = {step: Scorer.from_arrays(chain.arrays, step) for step in STEPS}
    arrays = chain.arrays
    words = Words(Lexicon.from_arrays(arrays), chain.metadata["signs"])
    return OpinionModel(chain, scorers, words, *(arrays[name] for name in _ARRAYS))
