"""How predicted tags compare with true ones."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from sklearn import metrics

from crf.metrics import span_scores
from pipeline.tagging.corpus import UNLABELLED

Tags = Sequence[Sequence[str]]
_MEASURES = ("precision", "recall", "f1")


def marks_spans(labels: Sequence[str]) -> bool:
    """Whether these are labels such as B-PER, I-PER and O."""
    return all(label == "O" or label[:2] in ("B-", "I-", "E-", "S-") for label in labels)


class Comparison:
    """Tokens without a true tag are not scored. Averages are over the tags that are true or predicted."""

    def __init__(self, true: Tags, predicted: Tags) -> None:
        self._nested = true, predicted
        flat = np.array([list(chain.from_iterable(tags)) for tags in self._nested])
        flat = flat[:, flat[0] != UNLABELLED]
        labels, numbers = np.unique(flat, return_inverse=True)
        self.labels: list[str] = labels.tolist()
        self._true, self._predicted = numbers.reshape(2, -1)

    @property
    def tokens(self) -> int:
        return len(self._true)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self._true == self._predicted))

    def average(self, kind: str) -> dict[str, float]:
        """`kind` is "micro", "macro" or "weighted"."""
        return dict(zip(_MEASURES, map(float, self._scores(kind)[:3]), strict=True))

    def averages(self) -> list[dict[str, Any]]:
        rows = [
            {"over": f"tokens, {kind}", **self.average(kind), "support": self.tokens}
            for kind in ("micro", "macro", "weighted")
        ]
        if spans := self.spans():
            rows.append({"over": "spans, exact", **spans})
        return rows

    def spans(self) -> dict[str, float]:
        """Scores of whole spans; none unless the labels mark spans."""
        if not marks_spans(self.labels):
            return {}
        true, predicted = (
            [
                [tag if truth != UNLABELLED else "O" for truth, tag in zip(*pair, strict=True)]
                for pair in zip(self._nested[0], tags, strict=True)
            ]
            for tags in self._nested
        )
        return span_scores(true, predicted)[None]._asdict()

    def per_tag(self) -> list[dict[str, Any]]:
        columns = (self.labels, *(column.tolist() for column in self._scores(None)))
        rows = [
            dict(zip(("tag", *_MEASURES, "support"), row, strict=True)) for row in zip(*columns, strict=True)
        ]
        return sorted(rows, key=lambda row: -row["support"])

    def confusion(self) -> np.ndarray:
        """[true, predicted], in the order of `labels`."""
        size = len(self.labels)
        return np.bincount(self._true * size + self._predicted, minlength=size * size).reshape(size, size)

    def _scores(self, average: str | None) -> Any:
        return metrics.precision_recall_fscore_support(
            self._true, self._predicted, average=average, zero_division=0
        )
