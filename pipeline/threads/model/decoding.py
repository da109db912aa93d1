"""A CRF over a thread, with what turns its marginals into probabilities and verdicts."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from crf import Forest, TreeCRF
from pipeline.threads.arrays import logit, sigmoid
from pipeline.threads.features.table import FeatureTable
from pipeline.threads.labels import GOOD_CLASSES
from pipeline.threads.model.nodes import Nodes, Shape, lay_out

BINARY = ["OTHER", "GOOD"]
SMALL_THREAD = 20  # comments; smaller threads get fewer votes, and a threshold of their own
_FEWEST_FOR_THRESHOLD = 500


class Decoded(NamedTuple):
    probability: np.ndarray
    good: np.ndarray
    classes: np.ndarray  # posts x the CRF's labels


@dataclass(frozen=True)
class Decoder:
    crf: TreeCRF
    shape: Shape
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and intercept on the log-odds
    thresholds: tuple[float, float] | None = None  # for small and large threads; None asks Viterbi

    @classmethod
    def fit(
        cls,
        table: FeatureTable,
        nodes: Nodes,
        labels: np.ndarray,
        shape: Shape,
        c2: float,
        classes: list[str],
    ) -> "Decoder":
        layout = lay_out(table, shape)
        crf = TreeCRF(
            c2=c2,
            labels=classes,
            max_iterations=100,
            delta=1e-4,
            period=5,
            start_stop=shape != "no edges",
            all_possible_transitions=True,
            all_possible_states=True,
        )
        return cls(crf.fit(nodes.forest(*layout), labels[layout.rows]), shape)

    @property
    def is_good(self) -> np.ndarray:
        return np.isin(self.crf.classes_, ["GOOD", *GOOD_CLASSES])

    def decode(self, table: FeatureTable, nodes: Nodes) -> Decoded:
        """On paths, a comment is GOOD if any path says so, and has the highest chance that any gives it."""
        layout = lay_out(table, self.shape)
        chance, good = np.zeros(len(table)), np.zeros(len(table), bool)
        classes = np.zeros((len(table), len(self.crf.classes_)), np.float32)
        if len(layout.rows):
            forest = nodes.forest(*layout)
            classes[layout.rows] = marginals = self.crf.predict_marginals(forest)
            np.maximum.at(chance, layout.rows, marginals[:, self.is_good].sum(axis=1, dtype=np.float64))
            if self.thresholds is None:
                good[layout.rows[self.is_good[self.crf.predict(forest)]]] = True
        probability = sigmoid(self.calibration[0] * logit(chance) + self.calibration[1])
        if self.thresholds is not None:
            good = probability >= np.where(_is_small(table), *self.thresholds)
        return Decoded(probability, good, classes)

    def calibrated(
        self, table: FeatureTable, nodes: Nodes, labels: np.ndarray, by_threshold: bool
    ) -> "Decoder":
        """From threads that the node scores were not fitted on."""
        rated = labels >= 0
        logits = logit(self.decode(table, nodes).probability[rated])
        slope, intercept = _fit_line(logits, labels[rated])
        probability, small = sigmoid(slope * logits + intercept), _is_small(table)[rated]
        bands = [band if band.sum() >= _FEWEST_FOR_THRESHOLD else rated[rated] for band in (small, ~small)]
        low, high = (_threshold(probability[band], labels[rated][band]) for band in bands)
        return replace(self, calibration=(slope, intercept), thresholds=(low, high) if by_threshold else None)


def _is_small(table: FeatureTable) -> np.ndarray:
    return table.sizes[table.thread] <= SMALL_THREAD


def _fit_line(logits: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Logistic regression, which is a CRF of single nodes, drawn toward leaving the log-odds as they are."""
    ones, zeros = np.ones(len(logits), np.int64), np.zeros(len(logits))
    forest = Forest(np.column_stack([logits, ones]), ones, scores=np.column_stack([zeros, logits]))
    weights = TreeCRF(c2=2.0, labels=BINARY, all_possible_states=True).fit(forest, labels).state_weights()
    slope, intercept = (weights[:, 1] - weights[:, 0]).tolist()
    return max(1 + slope, 0.05), intercept


def _threshold(probability: np.ndarray, labels: np.ndarray) -> float:
    """For calibrated probabilities F1 peaks at half its own peak, which is steadier than where it peaked here."""
    hits = np.cumsum(labels[np.argsort(-probability, kind="stable")])
    return float((hits / (np.arange(len(hits)) + 1 + hits[-1])).max()) or 0.5
