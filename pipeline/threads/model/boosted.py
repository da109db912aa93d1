"""Node scores from boosted trees. Layers add up: each fold's, and those of a model that was adapted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from crf import TreeCRF
from pipeline.threads.arrays import sigmoid
from pipeline.threads.features.table import Feature, FeatureTable
from pipeline.threads.model import history, wording
from pipeline.threads.model.history import History
from pipeline.threads.model.nodes import Nodes
from pipeline.threads.model.trees import Trees, without_nan

_NODE_NAMES = ["bias", "good", "lead", "chance", "parent_chance", "reply_chances", "replies", "has_parent"]
_GOOD_IN_QUALITY = 0.5


class Layer(NamedTuple):
    features: list[Feature]  # of the table; the columns of wording and history follow them
    wording: np.ndarray
    history: History
    good: Trees  # the log-odds of GOOD
    lead: Trees  # the log-odds of outscoring a sibling written about the same time

    @property
    def columns(self) -> list[Feature]:
        return [*self.features, *wording.FEATURES, *history.FEATURES]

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
    good: np.ndarray  # posts x subjects, and a last column that belongs to none
    lead: np.ndarray

    def explain(self, crf: TreeCRF, is_good: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Each subject's share of the log-odds of GOOD, and the score that merit is made from."""
        weights = crf.state_weights()[crf.attribute_ids(["good", "lead"])]
        of_good, of_lead = weights[:, 1] - weights[:, 0]
        shares = (1 + of_good) * self.good + of_lead * self.lead
        quality = self.lead.sum(axis=1) + _GOOD_IN_QUALITY * self.good.sum(axis=1)
        return dict(zip(self.subjects, shares.T, strict=False)), quality


@dataclass
class BoostedScorer:
    layers: Sequence[Layer]

    @property
    def features(self) -> list[Feature]:
        return list(dict.fromkeys(feature for layer in self.layers for feature in layer.features))

    def read(self, table: FeatureTable) -> Reading:
        subjects = sorted({feature.subject for layer in self.layers for feature in layer.columns})
        good, lead = np.zeros((2, len(table), len(subjects) + 1), np.float32)
        for layer in self.layers:
            rows = layer.rows(table)
            subject = np.array([subjects.index(feature.subject) for feature in layer.columns])
            good += layer.good.explain(rows, subject, len(subjects))
            lead += layer.lead.explain(rows, subject, len(subjects))
        return read_scores(table, subjects, good, lead)

    def store(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        described, arrays = [], {}
        for number, layer in enumerate(self.layers):
            step = float(np.abs(layer.wording).max()) / 127 or 1.0
            described.append({"features": list(map(tuple, layer.features)), "wording_step": step})
            arrays[f"{number}/wording"] = np.round(layer.wording / step).astype(np.int8)
            for part in ("history", "good", "lead"):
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
                Trees.restore(arrays, f"{number}/good", width),
                Trees.restore(arrays, f"{number}/lead", width),
            )
            if layer.wording.ndim != 2 or len(layer.wording) < 2:
                raise ValueError("its wording has no weights")
            layers.append(layer)
        return cls(layers)


def read_scores(table: FeatureTable, subjects: list[str], good: np.ndarray, lead: np.ndarray) -> Reading:
    """The trees have already seen a comment's neighbours. Their chances are features, with which the CRF
    takes out again what its edges would count twice."""
    logits = good.sum(axis=1)
    chance, has_parent = sigmoid(logits), table.parents > 0
    parents, size = table.parent_rows + 1, len(table) + 1
    replies = np.bincount(parents, minlength=size)
    parent_chance = chance[parents - 1] * has_parent
    columns = [np.ones(len(table)), logits, lead.sum(axis=1), chance, parent_chance]
    columns += [np.bincount(parents, chance, size)[1:], replies[1:], has_parent]
    features = np.column_stack(columns).astype(np.float32)
    return Reading(Nodes(features, _NODE_NAMES, logits), subjects, good, lead)
