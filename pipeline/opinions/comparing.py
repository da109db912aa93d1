"""Before and after: what retraining gains on sentences that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pipeline.opinions.examples import Example
from pipeline.opinions.finder import OpinionFinder
from pipeline.opinions.measures import triplet_scores
from pipeline.opinions.model import OpinionModel
from pipeline.opinions.rows import Row
from pipeline.terminal import track

FOLDS = 5


def before_and_after(
    finder: OpinionFinder, examples: Sequence[Example], train: Callable[[list[Example]], OpinionModel]
) -> list[Row]:
    """Each example is scored by a model that was trained on the other folds."""
    texts = [example.text for example in examples]
    rows: list[Row] = [{}] * len(examples)
    for fold in track(range(FOLDS), "Cross-validating"):
        model = train([example for place, example in enumerate(examples) if place % FOLDS != fold])
        rows[fold::FOLDS] = replace(finder, model=model).rows(texts[fold::FOLDS])
    before, after = triplet_scores(list(finder.rows(texts)), examples), triplet_scores(rows, examples)
    return [
        {"measure": f"F1 of {name}", "before": before[name].f1, "after": after[name].f1} for name in before
    ]
