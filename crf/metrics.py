"""Scores of nodes, whole items and spans. The `flat_` functions are scikit-learn's, over all nodes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from crf.constraints import split_tag
from crf.errors import InputError

Labellings = Iterable[Sequence[Any]]


def _rows(labellings: Labellings, what: str) -> list[list[Any]]:
    rows = list(labellings)
    for item, row in enumerate(rows):
        if isinstance(row, str) or not isinstance(row, Iterable):
            raise InputError(f"item {item}: {what} must hold a list of labels for it, not {row!r:.60}")
    return [list(row) for row in rows]


def _paired(y_true: Labellings, y_pred: Labellings) -> tuple[list[list[Any]], list[list[Any]]]:
    gold, predicted = _rows(y_true, "y_true"), _rows(y_pred, "y_pred")
    if len(gold) != len(predicted):
        raise InputError(f"y_true has {len(gold)} items but y_pred has {len(predicted)}")
    for item, (a, b) in enumerate(zip(gold, predicted, strict=True)):
        if len(a) != len(b):
            raise InputError(f"item {item} has {len(a)} labels in y_true but {len(b)} in y_pred")
    return gold, predicted


def _flat(name: str, third: str = "labels") -> Callable[..., Any]:
    def metric(y_true: Labellings, y_pred: Labellings, *rest: Any, **options: Any) -> Any:
        from sklearn import metrics

        gold, predicted = map(chain.from_iterable, _paired(y_true, y_pred))
        pairs = [(a, b) for a, b in zip(gold, predicted, strict=True) if a is not None]
        options |= dict(zip([third][: len(rest)], rest, strict=True))
        return getattr(metrics, name)([a for a, _ in pairs], [b for _, b in pairs], **options)

    metric.__name__ = metric.__qualname__ = f"flat_{name}"
    metric.__doc__ = f"sklearn.metrics.{name}, over the labelled nodes of all items."
    return metric


flat_accuracy_score = _flat("accuracy_score")
flat_precision_score = _flat("precision_score")
flat_recall_score = _flat("recall_score")
flat_f1_score = _flat("f1_score")
flat_fbeta_score = _flat("fbeta_score", third="beta")
flat_classification_report = _flat("classification_report")


def sequence_accuracy_score(y_true: Labellings, y_pred: Labellings) -> float:
    """The share of items in which every labelled node is right."""
    gold, predicted = _paired(y_true, y_pred)
    right = (
        all(a in (None, b) for a, b in zip(*item, strict=True)) for item in zip(gold, predicted, strict=True)
    )
    return sum(right) / max(len(gold), 1)


def spans(labels: Sequence[Any]) -> list[tuple[int, int, str]]:
    """(start, end excluded, kind), from BIO, BME or BIOES. As in conlleval, a stray I begins a span."""
    found: list[tuple[int, int, str]] = []
    open_kind = None
    for index, label in enumerate(labels):
        place, kind = split_tag(label)
        if place in ("I", "E") and kind == open_kind:
            found[-1] = (found[-1][0], index + 1, kind)
        elif place != "O":
            found.append((index, index + 1, kind))
        open_kind = kind if place in ("B", "I") else None
    return found


class SpanScores(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


def _scores(right: int, predicted: int, gold: int) -> SpanScores:
    return SpanScores(
        right / max(predicted, 1), right / max(gold, 1), 2 * right / max(predicted + gold, 1), gold
    )


def span_scores(y_true: Labellings, y_pred: Labellings) -> dict[str | None, SpanScores]:
    """Exact matches, for each kind of span and, under the key None, for all together.

    A span that holds or touches an unlabelled node cannot be judged, and is left out.
    """
    truth, guesses = _paired(y_true, y_pred)
    labels = set(chain.from_iterable(truth + guesses)) - {None, "O"}
    if labels and not spans(list(labels)):
        raise InputError(
            f"labels such as {min(map(str, labels))!r} mark no spans; write them as B-PER and I-PER"
        )
    gold, predicted = (
        {
            (item, start, end, kind)
            for item, row in enumerate(rows)
            for start, end, kind in spans(row)
            if None not in truth[item][max(start - 1, 0) : end + 1]
        }
        for rows in (truth, guesses)
    )
    groups = (gold & predicted, predicted, gold)
    counts = [Counter(span[-1] for span in group) for group in groups]
    scores: dict[str | None, SpanScores] = {None: _scores(*map(len, groups))}
    for kind in sorted(counts[1] + counts[2]):
        scores[kind] = _scores(*(count[kind] for count in counts))
    return scores


def span_f1_score(y_true: Labellings, y_pred: Labellings) -> float:
    return span_scores(y_true, y_pred)[None].f1
