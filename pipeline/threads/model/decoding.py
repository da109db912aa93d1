"""A CRF over a thread, with what turns its marginals into probabilities and verdicts."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from crf import TreeCRF
from pipeline.threads.arrays import logit, sigmoid
from pipeline.threads.features.table import FeatureTable
from pipeline.threads.labels import GOOD_CLASSES
from pipeline.threads.model.nodes import Nodes, Shape, lay_out

BINARY = ["OTHER", "GOOD"]
_LOWEST_FOR_A_THREAD = 0.25
_LINE_PENALTY = 2.0


class Decoded(NamedTuple):
    probability: np.ndarray
    good: np.ndarray
    classes: np.ndarray  # posts x the CRF's labels


@dataclass(frozen=True)
class Decoder:
    crf: TreeCRF
    shape: Shape
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and intercept on the log-odds
    threshold: float | None = None  # None asks Viterbi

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
        layout = lay_out(table, shape, nodes.has_edge)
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
        layout = lay_out(table, self.shape, nodes.has_edge)
        chance, good = np.zeros(len(table)), np.zeros(len(table), bool)
        classes = np.zeros((len(table), len(self.crf.classes_)), np.float32)
        if len(layout.rows):
            forest = nodes.forest(*layout)
            classes[layout.rows] = marginals = self.crf.predict_marginals(forest)
            np.maximum.at(chance, layout.rows, marginals[:, self.is_good].sum(axis=1, dtype=np.float64))
            if self.threshold is None:
                good[layout.rows[self.is_good[self.crf.predict(forest)]]] = True
        probability = sigmoid(self.calibration[0] * logit(chance) + self.calibration[1])
        if self.threshold is not None:
            good = probability >= np.minimum(self.threshold, _thread_thresholds(table, probability))
        return Decoded(probability, good, classes)

    def calibrated(
        self, table: FeatureTable, nodes: Nodes, targets: np.ndarray, by_threshold: bool
    ) -> "Decoder":
        """From threads that the node scores were not fitted on. Targets run from 0 to 1; -1 is none."""
        rated = targets >= 0
        logits = logit(self.decode(table, nodes).probability[rated])
        threshold = _best_threshold(logits, targets[rated]) if by_threshold else None
        return replace(self, calibration=fit_line(logits, targets[rated]), threshold=threshold)


def fit_line(logits: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    """Logistic regression on the log-odds, drawn toward leaving them as they are: slope and intercept."""
    design = np.column_stack([logits, np.ones(len(logits))])
    change = np.zeros(2)
    # The curvature is at most a quarter, and steps that assume so never overshoot.
    inverse = np.linalg.inv(np.einsum("ni,nj->ij", design, design) / 4 + _LINE_PENALTY * np.eye(2))
    for _ in range(60):
        errors = sigmoid((1 + change[0]) * logits + change[1]) - targets
        change -= inverse @ (np.einsum("ni,n->i", design, errors) + _LINE_PENALTY * change)
    return max(1 + float(change[0]), 0.01), float(change[1])


def _best_threshold(logits: np.ndarray, labels: np.ndarray) -> float:
    """Half the best F1: where calibrated probabilities reach it, and steadier than where these did."""
    hits = np.cumsum(labels[np.argsort(-logits, kind="stable")])
    return float((hits / (np.arange(len(hits)) + 1 + hits[-1])).max()) or 0.5


def _thread_thresholds(table: FeatureTable, probability: np.ndarray) -> np.ndarray:
    """The same rule for each thread, on the F1 it can expect. It is lower on a site where votes are rarer."""
    chances = probability * (table.parents >= 0)
    # Whole numbers add up exactly, whatever threads come before.
    ordered = np.round(chances[np.lexsort((-chances, table.thread))] * 2**20).astype(np.int64)
    hits = np.cumsum(ordered)
    hits = (hits - (hits - ordered)[table.bounds[table.thread]]) / 2**20
    called = np.arange(len(table)) - table.bounds[table.thread] + 1
    halves = hits / (called + hits[table.bounds[table.thread + 1] - 1])
    return np.maximum(np.maximum.reduceat(halves, table.bounds[:-1]), _LOWEST_FOR_A_THREAD)[table.thread]
