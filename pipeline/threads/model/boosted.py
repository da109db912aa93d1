"""Node scores from boosted trees and a network. Layers add up: each fold's, and an adapted model's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from crf import TreeCRF
from pipeline.threads.arrays import ranks_within, sigmoid
from pipeline.threads.features.table import Feature, FeatureTable
from pipeline.threads.model import history, wording
from pipeline.threads.model.history import History
from pipeline.threads.model.network import Network
from pipeline.threads.model.nodes import Nodes
from pipeline.threads.model.trees import Trees, without_nan

_NODE_NAMES = ["logit", *(f"{whose}^{power}" for power in range(3) for whose in ("own", "parent", "replies"))]
# From one comment to its replies; with more, small errors in each would add up to a large one.
_MOST_EDGES = 5


class Layer(NamedTuple):
    features: list[Feature]  # of the table; the columns of wording and history follow them
    wording: np.ndarray
    history: History
    trees: Trees  # with the network, the log-odds of GOOD
    network: Network

    @property
    def columns(self) -> list[Feature]:
        return [*self.features, *wording.FEATURES, *history.FEATURES]

    def scaled(self, factor: float) -> "Layer":
        return self._replace(trees=self.trees.scaled(factor), network=self.network.scaled(factor))

    def explain(self, table: FeatureTable, subjects: list[str]) -> np.ndarray:
        """Each post's log-odds by subject, and in a last column what belongs to none."""
        arguments = (
            self.rows(table),
            np.array([subjects.index(one.subject) for one in self.columns]),
            len(subjects),
        )
        return self.trees.explain(*arguments) + self.network.explain(*arguments)

    def rows(self, table: FeatureTable, said: np.ndarray | None = None) -> np.ndarray:
        """`said` stands in for the wording's scores, where it was fitted on these very posts."""
        said = wording.score_wording(table, self.wording) if said is None else said
        blocks = (
            table.columns(self.features),
            wording.wording_columns(table, said),
            self.history.columns(table),
        )
        return without_nan(np.hstack(blocks, dtype=np.float32))


class Reading(NamedTuple):
    nodes: Nodes
    subjects: list[str]
    shares: np.ndarray  # posts x subjects, and a last column that belongs to none

    def explain(self, crf: TreeCRF, is_good: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Each subject's share of the log-odds of GOOD, and their sum."""
        other, good = crf.state_weights()[crf.attribute_ids(["logit"])[0]]
        shares = (1 + good - other) * self.shares
        return dict(zip(self.subjects, shares.T, strict=False)), shares.sum(axis=1)


@dataclass
class BoostedScorer:
    layers: Sequence[Layer]

    @property
    def features(self) -> list[Feature]:
        return list(dict.fromkeys(feature for layer in self.layers for feature in layer.features))

    def read(self, table: FeatureTable) -> Reading:
        subjects = sorted({feature.subject for layer in self.layers for feature in layer.columns})
        shares = np.zeros((len(table), len(subjects) + 1), np.float32)
        for layer in self.layers:
            shares += layer.explain(table, subjects)
        return read_scores(table, subjects, shares)

    def store(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        described, arrays = [], {}
        for number, layer in enumerate(self.layers):
            step = float(np.abs(layer.wording).max()) / 127 or 1.0
            described.append({"features": list(map(tuple, layer.features)), "wording_step": step})
            arrays[f"{number}/wording"] = np.round(layer.wording / step).astype(np.int8)
            for part in ("history", "trees", "network"):
                arrays |= {
                    f"{number}/{part}/{name}": array for name, array in getattr(layer, part)._asdict().items()
                }
        return {"layers": described}, arrays

    @classmethod
    def restore(cls, about: dict[str, Any], arrays: dict[str, np.ndarray]) -> "BoostedScorer":
        layers = []
        for number, described in enumerate(about["layers"]):
            features = [Feature(*feature) for feature in described["features"]]
            width = len(features) + len(wording.FEATURES) + len(history.FEATURES)
            layer = Layer(
                features,
                arrays[f"{number}/wording"] * np.float32(described["wording_step"]),
                History(*(arrays[f"{number}/history/{name}"] for name in History._fields)),
                Trees.restore(arrays, f"{number}/trees", width),
                Network.restore(arrays, f"{number}/network", width),
            )
            if layer.wording.ndim != 2 or len(layer.wording) < 2:
                raise ValueError("its wording has no weights")
            layers.append(layer)
        return cls(layers)


def read_scores(table: FeatureTable, subjects: list[str], shares: np.ndarray) -> Reading:
    """The trees have already seen a comment's neighbours. Their chances are features, with which the CRF
    takes out again what its edges would count twice."""
    logits, parents = shares.sum(axis=1), table.parent_rows
    has_edge = (table.parents > 0) & (ranks_within(parents) < _MOST_EDGES)
    chance = sigmoid(logits)
    columns = [logits]
    for power in range(3):
        own = chance**power
        columns += [
            own,
            own[parents] * has_edge,
            np.bincount(parents + 1, own * has_edge, len(table) + 1)[1:],
        ]
    features = np.column_stack(columns).astype(np.float32)
    return Reading(Nodes(features, _NODE_NAMES, logits, has_edge), subjects, shares)
