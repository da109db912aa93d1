"""The estimators' view of their weights, with sklearn-crfsuite's attribute names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crf.errors import InputError
from crf.model import Model
from crf.options import check_count
from crf.parameters import Pairs
from crf.vocabulary import Names


def _names(pairs: Pairs) -> list[str]:
    return pairs.names.names.strings() or [str(column) for column in range(pairs.n_attributes)]


def _matrix(pairs: Pairs, weights: np.ndarray, n_targets: int) -> np.ndarray:
    matrix = np.zeros((pairs.n_attributes, n_targets), np.float32)
    matrix[pairs.attributes(), pairs.targets] = weights
    return matrix


class Inspection:
    """Arrays are copies, with labels in the order of `classes_`. Dicts leave out weights that are 0."""

    _model: Model | None = None

    @property
    def _fitted(self) -> Model:
        if self._model is None:
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not fitted; call fit, or use crf.load")
        return self._model

    def _part(self, index: int) -> np.ndarray:
        return self._fitted.structure.split(self._fitted.weights)[index].copy()

    @property
    def classes_(self) -> list[Any]:
        return list(self._fitted.structure.labels)

    @property
    def attributes_(self) -> list[str]:
        return _names(self._fitted.structure.states)

    @property
    def edge_attributes_(self) -> list[str]:
        return _names(self._fitted.structure.edges)

    @property
    def num_attributes_(self) -> int:
        return self._fitted.structure.states.n_attributes

    @property
    def n_weights_(self) -> int:
        return int(np.count_nonzero(self._fitted.weights))

    @property
    def transitions_(self) -> np.ndarray:
        """[parent's label, child's label]"""
        return self._part(2)[:-2]

    @property
    def start_(self) -> np.ndarray:
        return self._part(2)[-2]

    @property
    def stop_(self) -> np.ndarray:
        return self._part(2)[-1]

    @property
    def triples_(self) -> np.ndarray:
        """[grandparent's label, parent's, child's]; empty in a first-order model."""
        return self._part(3)

    @property
    def transition_features_(self) -> dict[tuple[Any, Any], float]:
        labels, weights = self.classes_, self.transitions_
        return {(labels[a], labels[b]): float(weights[a, b]) for a, b in np.argwhere(weights)}

    @property
    def state_features_(self) -> dict[tuple[str, Any], float]:
        pairs, labels, names = self._fitted.structure.states, self.classes_, self.attributes_
        entries = zip(
            pairs.attributes().tolist(), pairs.targets.tolist(), self._part(0).tolist(), strict=True
        )
        return {(names[attribute], labels[label]): weight for attribute, label, weight in entries if weight}

    def state_weights(self) -> np.ndarray:
        """[attribute, label]"""
        return _matrix(self._fitted.structure.states, self._part(0), self._fitted.n_labels)

    def edge_weights(self) -> np.ndarray:
        """[edge attribute, parent's label, child's label]"""
        n = self._fitted.n_labels
        return _matrix(self._fitted.structure.edges, self._part(1), n * n).reshape(-1, n, n)

    def attribute_ids(self, names: Sequence[str]) -> np.ndarray:
        """The place of each name in `attributes_`, or -1."""
        return self._fitted.structure.states.names.find(Names.of(names))

    def strongest(self, n: int = 20, label: Any = None) -> list[tuple[str, Any, float]]:
        """The n state weights furthest from 0, as (attribute, label, weight), for one label or for all."""
        check_count("n", n)
        pairs, labels, weights = self._fitted.structure.states, self.classes_, self._part(0)
        if label is not None:
            if label not in labels:
                raise InputError(f"label {label!r} is not one of {labels!r:.400}")
            weights[pairs.targets != labels.index(label)] = 0
        places = np.argsort(-np.abs(weights), kind="stable")[: min(n, int(np.count_nonzero(weights)))]
        name = pairs.names.names.name if len(pairs.names) else str
        attributes = pairs.attributes()
        return [(name(attributes[i]), labels[pairs.targets[i]], float(weights[i])) for i in places]
