"""Training the opinion model's spans, pairs and polarity from nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import crf
from pipeline.opinions.examples import Example
from pipeline.opinions.lessons import Gold, Lesson, classifier_lessons, tag_lesson
from pipeline.opinions.model import OpinionModel
from pipeline.opinions.passage import Passage
from pipeline.opinions.reading import read_passage
from pipeline.opinions.scorer import Scorer, against_first
from pipeline.opinions.spans import Marginals
from pipeline.opinions.tone import Tone
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.terminal import progress

if TYPE_CHECKING:
    from scipy import sparse

_FOLDS = 3
_PENALTIES = {"tags": 4.0, "span": 40.0, "pair": 4.0, "polarity": 4.0, "implicit": 2.0}
_ITERATIONS = 60
_SMALLEST_WEIGHT = 0.02


def train_model(
    base: OpinionModel,
    examples: Sequence[Example],
    vocabulary: Vocabulary,
    weights: np.ndarray | None = None,
) -> OpinionModel:
    """Only what stars have taught `base` is kept: its words' signs, tone and level."""
    passage = read_passage([example.text for example in examples], vocabulary, base.words)
    weights = np.ones(len(examples)) if weights is None else weights
    gold = Gold.of(examples, passage)
    chain, tags, marginals = _train_chain(passage, tag_lesson(passage, gold), weights)
    scorers = {"tone": base.scorers["tone"], "tags": tags}
    for step, lesson in classifier_lessons(
        passage, gold, marginals, Tone.of(passage, scorers["tone"])
    ).items():
        scorers[step] = _train_classifier(lesson, _PENALTIES[step], weights[passage.text[lesson.anchors]])
    return replace(base, chain=chain, scorers=scorers)


def _estimator(labels: Sequence[str], penalty: float) -> crf.ChainCRF:
    return crf.ChainCRF(
        c2=penalty,
        labels=list(labels),
        max_iterations=_ITERATIONS,
        all_possible_states=len(labels) <= 3,
        all_possible_transitions=True,
        delta=1e-3,
        period=4,
        n_jobs=1,
    )


def _train_chain(
    passage: Passage, lesson: Lesson, weights: np.ndarray
) -> tuple[crf.ChainCRF, Scorer, Marginals]:
    """Also gives each text's marginals under a chain that was trained without it."""
    sizes, firsts = passage.tokens.sizes, passage.tokens.sentence_bounds[:-1]
    folds, sentence_weights = passage.text % _FOLDS, weights[passage.text[firsts]]
    unseen = np.zeros((passage.size, len(lesson.labels)), np.float32)
    chain = _estimator(lesson.labels, _PENALTIES["tags"]).set_params(constraints="BME", start_stop=True)

    def learn(matrix: "sparse.csr_array") -> np.ndarray:
        def forest(tokens: np.ndarray) -> crf.Forest:
            return crf.Forest(matrix[tokens], sizes[tokens[firsts]])

        with progress("Training the opinion chain", _FOLDS + 1) as advance:
            for fold in range(_FOLDS + 1):  # the last leaves nothing out
                seen = folds != fold
                chain.fit(forest(seen), lesson.answers[seen], sample_weight=sentence_weights[seen[firsts]])
                if not seen.all():
                    unseen[~seen] = chain.predict_marginals(forest(~seen))
                advance()
        return against_first(chain.state_weights())

    scorer = Scorer.fit(lesson.templates, lesson.views, learn, min_count=2, smallest=_SMALLEST_WEIGHT)
    chain.prune(1e20)  # the scorer holds the state weights
    return chain, scorer, Marginals.of(unseen)


def _train_classifier(lesson: Lesson, penalty: float, weights: np.ndarray) -> Scorer:
    """Logistic regression is a CRF over chains of one node."""
    known = lesson.answers >= 0

    def learn(matrix: "sparse.csr_array") -> np.ndarray:
        if not known.any():
            return np.zeros((matrix.shape[1], len(lesson.labels) - 1), np.float32)
        scores = None if lesson.scores is None else lesson.scores[known]
        forest = crf.Forest(matrix[known], np.ones(known.sum(), np.int64), scores=scores)
        estimator = _estimator(lesson.labels, penalty)
        estimator.fit(forest, lesson.answers[known], sample_weight=weights[known])
        return against_first(estimator.state_weights())

    return Scorer.fit(lesson.templates, lesson.views, learn, smallest=_SMALLEST_WEIGHT / 2)
