"""From the arguments of `fit` to a trained model."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from crf.encoding import LabelSet, Vocabularies, encode_items, forests_in
from crf.errors import InputError
from crf.forest import Forest
from crf.model import Model
from crf.objective import Labelled
from crf.options import Options
from crf.survey import carry_over, survey
from crf.training import Outcome, Progress, train
from crf.vocabulary import Vocabulary


def _shared(row: Any) -> Any:
    """A generator makes a new string for each node's label, and all are kept until it ends."""
    if type(row) is not list:
        return row
    return [sys.intern(label) if type(label) is str else label for label in row]


def _unzip(pairs: Iterable[Any], rows: deque[Any]) -> Iterator[Any]:
    for index, pair in enumerate(pairs):
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(
                f"there is no y, so X must hold (item, labels) tuples, but item {index} is not one"
            )
        rows.append(_shared(pair[1]))
        yield pair[0]


def _in_step(items: Iterable[Any], labels: Iterator[Any], rows: deque[Any]) -> Iterator[Any]:
    """Two generators that share a source would otherwise have to hold all of it."""
    for item in items:
        rows.extend(_shared(row) for _, row in zip(range(1), labels, strict=False))
        yield item
    rows.extend(labels)


def read_labelled(
    X: Any, y: Any, vocabularies: Vocabularies, grow: bool, labels: LabelSet
) -> tuple[list[Forest], list[np.ndarray]]:
    if (forests := forests_in(X)) is not None:
        rows = [y] if isinstance(X, Forest) else y
        if y is None or len(rows) != len(forests):
            raise InputError(f"y must hold an array of labels for each of the {len(forests)} forests")
        return forests, [
            labels.encode_flat(row, forest, "y") for row, forest in zip(rows, forests, strict=True)
        ]
    if isinstance(X, Iterable) and (y is None or isinstance(y, Iterator)):
        gathered: deque[Any] = deque()
        X, y = _unzip(X, gathered) if y is None else _in_step(X, y, gathered), gathered
    forest = encode_items(X, vocabularies, grow)
    return [forest], [labels.encode_nested(y, forest, "y")]


def _amounts(values: Any, what: str) -> np.ndarray:
    try:
        array = np.array(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{what} must hold numbers") from None
    if not (usable := (array >= 0) & (array <= 1e8)).all():
        raise InputError(
            f"{what} must be from 0 to 1e8, but entry {usable.argmin()} is {array.flat[usable.argmin()]}"
        )
    return array


def _with_weights(forests: list[Forest], gold: list[np.ndarray], sample_weight: Any) -> list[Labelled]:
    bounds = np.cumsum([len(forest) for forest in forests])
    weights = np.ones(bounds[-1]) if sample_weight is None else _amounts(sample_weight, "sample_weight")
    if weights.shape != (bounds[-1],):
        raise InputError(f"there are {bounds[-1]} items, but sample_weight has shape {weights.shape}")
    data = []
    for forest, labels, part in zip(forests, gold, np.split(weights, bounds[:-1]), strict=True):
        # An item without weight is left out altogether: it earns no attribute a weight.
        known = labels if part.all() else np.where(np.repeat(part, forest.sizes) > 0, labels, np.int32(-1))
        data.append(Labelled(forest, known, part))
    return data


def _read_held_out(X: Any, y: Any, vocabularies: Vocabularies, labels: list[Any]) -> list[Labelled]:
    try:
        forests, gold = read_labelled(X, y, vocabularies, False, LabelSet(labels, grow=True))
    except InputError as error:
        raise InputError(f"in X_dev and y_dev, {error}") from None
    gold = [np.where(row < len(labels), row, -1) for row in gold]  # a label new to training cannot be scored
    if not any((row >= 0).any() for row in gold):
        raise InputError("no node of the held-out data has a label that the training data has")
    return _with_weights(forests, gold, None)


def _margins(class_weight: Any, labels: list[Any], data: list[Labelled]) -> np.ndarray:
    if class_weight is None:
        return np.zeros(len(labels), np.float32)
    if isinstance(class_weight, Mapping):
        if unknown := [label for label in class_weight if label not in labels]:
            raise InputError(f"class_weight names {unknown[0]!r}, which is not one of {labels!r:.400}")
        weights = _amounts([class_weight.get(label, 1) for label in labels], "class_weight")
        if not weights.all():
            raise InputError("a class weight must be above 0; to ignore nodes, label them None")
    elif class_weight == "balanced":
        counts = np.sum(
            [np.bincount(part.labels + 1, minlength=len(labels) + 1)[1:] for part in data], axis=0
        )
        weights = counts.sum() / (len(labels) * np.maximum(counts, 1))
    else:
        raise InputError(
            f"class_weight is {class_weight!r:.60}; use a dict from label to weight, or 'balanced'"
        )
    return np.log(weights).astype(np.float32)


def fit(
    options: Options,
    earlier: Model | None,
    training: tuple[Any, Any],
    held_out: tuple[Any, Any],
    sample_weight: Any,
    callback: Callable[[Progress], Any] | None,
    check_shape: Callable[[Forest], None],
) -> tuple[Model, Outcome]:
    if held_out[0] is None and (options.early_stopping or held_out[1] is not None):
        raise InputError("the held-out items are missing: pass X_dev and y_dev to fit")
    old = None if earlier is None else earlier.structure
    vocabularies = Vocabularies(Vocabulary(), Vocabulary())
    names = [] if options.labels is None else list(options.labels)
    if old is not None:
        vocabularies = Vocabularies(Vocabulary(old.states.names.names), Vocabulary(old.edges.names.names))
        if names and names[: len(old.labels)] != old.labels:
            raise InputError(f"a warm start needs labels to begin with the model's own, {old.labels!r:.400}")
        names = names or old.labels
    labels = LabelSet(names, grow=options.labels is None)
    data = _with_weights(*read_labelled(*training, vocabularies, True, labels), sample_weight)
    if not any((part.labels >= 0).any() for part in data):
        raise InputError("there is nothing to learn from: no node of the training data has a label")
    for part in data:
        check_shape(part.forest)
    found = survey(
        [part.forest for part in data],
        [part.labels for part in data],
        labels.labels,
        vocabularies,
        options,
        old,
    )
    judged = [] if held_out[0] is None else _read_held_out(*held_out, vocabularies, labels.labels)
    start = None if earlier is None else carry_over(earlier.structure, earlier.weights, found)
    margins = _margins(options.class_weight, labels.labels, data)
    vocabularies.nodes.shrink()
    outcome = train(found, data, judged, margins, start, options, callback)
    return Model(found.structure, outcome.weights), outcome
