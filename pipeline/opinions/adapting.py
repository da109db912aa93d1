"""Teaching a trained model a user's corrections, without the corpora that it was built from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from pipeline.opinions.examples import Example
from pipeline.opinions.lessons import Gold, Lesson, classifier_lessons, tag_lesson
from pipeline.opinions.model import OpinionModel
from pipeline.opinions.reading import read_passage
from pipeline.opinions.scorer import Scorer, against_first, softmax
from pipeline.opinions.tone import Tone
from pipeline.opinions.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy import sparse

_PENALTIES = {"tags": 1.0, "span": 20.0, "pair": 4.0, "polarity": 1.0, "implicit": 2.0}
_ROUNDS = 50


def adapt_model(model: OpinionModel, examples: Sequence[Example], vocabulary: Vocabulary) -> OpinionModel:
    """Each step gains weights that add to its own. A penalty keeps them small, so little is forgotten."""
    passage = read_passage([example.text for example in examples], vocabulary, model.words)
    gold, tone = Gold.of(examples, passage), Tone.of(passage, model.scorers["tone"])
    scorers = dict(model.scorers)
    lessons = {
        "tags": tag_lesson(passage, gold),
        **classifier_lessons(passage, gold, model.marginals(passage), tone),
    }
    for step, lesson in lessons.items():
        if (lesson.answers >= 0).any():
            probabilities = partial(model.tag_probabilities, passage) if step == "tags" else softmax
            scores = scorers[step].scores(lesson.views) + (0 if lesson.scores is None else lesson.scores)
            learn = partial(_descend, lesson, scores, probabilities, _PENALTIES[step])
            scorers[step] = Scorer(
                scorers[step].blocks + Scorer.fit(lesson.templates, lesson.views, learn).blocks
            )
    return replace(model, scorers=scorers)


def _descend(
    lesson: Lesson,
    scores: np.ndarray,
    probabilities: Callable[[np.ndarray], np.ndarray],
    penalty: float,
    matrix: "sparse.csr_array",
) -> np.ndarray:
    """AdaGrad on the penalised log-likelihood. Unlike a new fit, it leaves the chain's transitions alone."""
    known = (lesson.answers >= 0)[:, None]
    answers = np.eye(len(lesson.labels), dtype=np.float32)[lesson.answers]
    weights = np.zeros((matrix.shape[1], len(lesson.labels)), np.float32)
    squares = np.full_like(weights, 0.1)
    for _ in range(_ROUNDS):
        gradient = (
            matrix.T @ ((probabilities(scores + matrix @ weights) - answers) * known) + 2 * penalty * weights
        )
        squares += gradient**2
        weights -= 0.08 * gradient / np.sqrt(squares)
    return against_first(weights)
