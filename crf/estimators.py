"""ChainCRF and TreeCRF: scikit-learn estimators that do not import scikit-learn.

A list of items gives a list of results for each. A Forest gives flat arrays, with labels as numbers.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from crf import model_file
from crf.constraints import Constraints
from crf.encoding import LabelSet, Vocabularies, encode_items, forests_in
from crf.errors import InputError, ModelFileError
from crf.forest import Forest
from crf.inspection import Inspection
from crf.options import DEFAULTS, Options, check_amount, check_count, checked, count_threads

if TYPE_CHECKING:
    from crf.training import Progress


class Labellings(list[list[Any]]):
    """A list that NumPy can hold though its rows differ in length, as `cross_val_predict` needs."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(list(self), dtype or object)


class TreeCRF(Options, Inspection):
    """A conditional random field over trees, with one set of weights for every parent and child.

    An item is a `Tree`, or a plain list of nodes, which is a chain. A node is a dict of features or a list
    of strings. `metadata` (JSON) and `arrays` are the caller's own, and are saved with the model.
    """

    loss_history_: list[float]
    held_out_history_: list[float]
    stop_reason_: str

    def fit(
        self,
        X: Any,
        y: Any = None,
        X_dev: Any = None,
        y_dev: Any = None,
        sample_weight: Any = None,
        callback: "Callable[[Progress], Any] | None" = None,
    ) -> Self:
        """X is items, a Forest, or a list of Forests. Without y, it yields (item, labels) tuples."""
        from crf.fitting import fit  # a process that only predicts has no use for the optimiser

        earlier = self._model if self.warm_start else None
        self._model, outcome = fit(
            checked(self), earlier, (X, y), (X_dev, y_dev), sample_weight, callback, self._check_shape
        )
        self.loss_history_ = [step.loss for step in outcome.history]
        self.held_out_history_ = [
            step.held_out_loss for step in outcome.history if step.held_out_loss is not None
        ]
        self.stop_reason_ = outcome.stop_reason
        return self

    def _check_shape(self, forest: Forest) -> None:
        """Any forest will do."""

    def encode(self, X: Any) -> Forest:
        """Looks the features up once, for use in several calls to this model."""
        structure = self._fitted.structure
        if not isinstance(X, Forest):
            if forests_in(X):
                raise InputError("only fit takes a list of Forests; pass them one at a time")
            X = encode_items(X, Vocabularies(structure.states.names, structure.edges.names), grow=False)
        self._check_shape(X)
        return X

    def _read(self, X: Any, labels: Any, what: str = "pinned") -> tuple[Forest, np.ndarray]:
        forest = self.encode(X)
        if labels is None:
            return forest, np.full(forest.n_nodes, -1, np.int32)
        known = LabelSet(self.classes_, grow=False)
        return forest, (known.encode_flat if isinstance(X, Forest) else known.encode_nested)(
            labels, forest, what
        )

    def _named(self, numbers: np.ndarray) -> list[Any]:
        return list(map(self._fitted.structure.labels.__getitem__, numbers.tolist()))

    def predict(self, X: Any, pinned: Any = None) -> Any:
        """The best labelling of each item. `pinned` is shaped like y, with None where a label is free."""
        forest, pins = self._read(X, pinned)
        numbers = self._fitted.decode(forest, pins, count_threads(self.n_jobs))
        return numbers if isinstance(X, Forest) else Labellings(forest.split(self._named(numbers)))

    def predict_marginals(self, X: Any, pinned: Any = None) -> Any:
        """For each node, the probability of each label."""
        forest, pins = self._read(X, pinned)
        marginals, _ = self._fitted.marginals(forest, pins, count_threads(self.n_jobs))
        if isinstance(X, Forest):
            return marginals
        labels = self.classes_
        return forest.split([dict(zip(labels, row.tolist(), strict=True)) for row in marginals])

    def predict_nbest(self, X: Any, n: int, pinned: Any = None) -> list[list[tuple[Any, float]]]:
        """For each item, up to n of (labels, probability), best first."""
        check_count("n", n)
        forest, pins = self._read(X, pinned)
        ranked = self._fitted.best_labellings(forest, int(n), pins, count_threads(self.n_jobs))
        if isinstance(X, Forest):
            return ranked
        return [[(self._named(numbers), probability) for numbers, probability in best] for best in ranked]

    def predict_single(self, xseq: Any) -> list[Any]:
        return self.predict([xseq])[0]

    def predict_marginals_single(self, xseq: Any) -> list[dict[Any, float]]:
        return self.predict_marginals([xseq])[0]

    def log_probability(self, X: Any, y: Any) -> np.ndarray:
        """For each item, log p(y), summed over every label of its unlabelled nodes."""
        return self._fitted.log_probabilities(*self._read(X, y, "y"), count_threads(self.n_jobs))

    def probability(self, X: Any, y: Any) -> np.ndarray:
        return np.exp(self.log_probability(X, y))

    def log_partition(self, X: Any) -> np.ndarray:
        return self._fitted.marginals(*self._read(X, None), count_threads(self.n_jobs))[1]

    def node_scores(self, X: Any) -> Any:
        """What its own features say of each node's labels, before any transition."""
        forest = self.encode(X)
        scores = self._fitted.node_scores(forest)
        return scores if isinstance(X, Forest) else forest.split(scores)

    def score(self, X: Any, y: Any) -> float:
        """The share of labelled nodes that are predicted correctly."""
        forest, labels = self.encode(X), LabelSet(self.classes_, grow=True)
        gold = (labels.encode_flat if isinstance(X, Forest) else labels.encode_nested)(y, forest, "y")
        if not (gold >= 0).any():
            raise InputError("there is nothing to score: no node has a label")
        return float((self.predict(forest) == gold)[gold >= 0].mean())

    def prune(self, threshold: float = 0.0) -> Self:
        """Drops state and edge weights of at most this size, and named attributes that are left with none."""
        check_amount("threshold", threshold)
        self._model = self._fitted.pruned(threshold)
        return self

    @property
    def n_iter_(self) -> int:
        return len(self.loss_history_)

    def save(self, path: str | os.PathLike[str], half: bool = False) -> None:
        """`half` stores weights as float16, which keeps three digits."""
        model_file.write(path, self._to_bytes(half))

    @property
    def size_(self) -> int:
        """Of the saved file, in bytes."""
        return len(self._to_bytes(half=False))

    def _to_bytes(self, half: bool) -> bytes:
        model = self._fitted
        # How many threads trained a model is no part of it.
        settings = {
            name: value for name, value in self.get_params().items() if name not in ("n_jobs", "verbose")
        }
        if isinstance(self.constraints, Constraints):
            settings["constraints"] = {name: list(rule) for name, rule in asdict(self.constraints).items()}
        if isinstance(self.class_weight, Mapping):  # JSON's keys are strings, and labels need not be
            settings["class_weight"] = list(self.class_weight.items())
        if self.labels is not None:
            settings["labels"] = self.classes_
        description = {
            "kind": "chain" if isinstance(self, ChainCRF) else "tree",
            "settings": settings,
            "loss_history": self.loss_history_,
            "held_out_history": self.held_out_history_,
            "stop_reason": self.stop_reason_,
            "metadata": self.metadata,
        }
        return model_file.to_bytes(model, description, self.arrays, half)

    @cached_property
    def metadata(self) -> Any:
        return {}

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return {}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in DEFAULTS}

    def set_params(self, **settings: Any) -> Self:
        if unknown := settings.keys() - DEFAULTS.keys():
            raise InputError(f"there is no setting {min(unknown)!r}; use one of {', '.join(DEFAULTS)}")
        vars(self).update(settings)
        return self

    def __repr__(self) -> str:
        changed = (
            f"{key}={value!r}"
            for key, value in self.get_params().items()
            if repr(value) != repr(DEFAULTS[key])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(None, TargetTags(required=True), input_tags=InputTags(two_d_array=False))


class ChainCRF(TreeCRF):
    """A linear-chain conditional random field: a TreeCRF in which each node's parent is the node before."""

    def _check_shape(self, forest: Forest) -> None:
        if not forest.is_chains:
            node = int(
                (
                    forest.parents != np.arange(forest.n_nodes) - forest.bounds[:-1].repeat(forest.sizes) - 1
                ).argmax()
            )
            raise InputError(
                f"{forest.describe(node)} does not follow the node before it; use TreeCRF for trees"
            )


def load(path: str | os.PathLike[str]) -> TreeCRF:
    """The ChainCRF or TreeCRF that was saved there. Nothing in the file is run."""
    model, description, arrays = model_file.read(path)
    try:
        settings = description["settings"]
        if isinstance(settings["constraints"], dict):
            rules = settings["constraints"]
            settings["constraints"] = Constraints(
                **rules | {"forbidden": list(map(tuple, rules["forbidden"]))}
            )
        if isinstance(settings["class_weight"], list):
            settings["class_weight"] = dict(settings["class_weight"])
        estimator = {"chain": ChainCRF, "tree": TreeCRF}[description["kind"]](**settings)
        estimator.loss_history_ = description["loss_history"]
        estimator.held_out_history_ = description["held_out_history"]
        estimator.stop_reason_, estimator.metadata = description["stop_reason"], description["metadata"]
    except (LookupError, TypeError, ValueError) as error:
        raise ModelFileError(f"{path} is not a valid model: its settings are unreadable ({error})") from None
    estimator._model, estimator.arrays = model, arrays
    return estimator
