"""The published node features: whether each word is present, and the bin that each number falls in."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from crf import Sparse, TreeCRF
from pipeline.text.tokens import bounds_of, ranges
from pipeline.threads.features.posts import is_word
from pipeline.threads.features.table import Feature, FeatureTable
from pipeline.threads.model.nodes import Nodes

_BINS = 10
_WORDS = "its wording"


class Reading(NamedTuple):
    nodes: Nodes
    subjects: list[str]  # of each column

    def explain(self, crf: TreeCRF, is_good: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Each subject's share of the log-odds of GOOD, and their sum."""
        matrix, weights = self.nodes.features, crf.state_weights()
        assert isinstance(matrix, Sparse)
        towards_good = np.append(weights[:, is_good].mean(axis=1) - weights[:, ~is_good].mean(axis=1), 0)
        subjects, subject = np.unique(self.subjects, return_inverse=True)
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        shares = np.bincount(
            rows * len(subjects) + subject[matrix.indices],
            towards_good[crf.attribute_ids(self.nodes.names)][matrix.indices],
            matrix.shape[0] * len(subjects),
        ).reshape(-1, len(subjects))
        return dict(zip(subjects.tolist(), shares.T, strict=True)), shares.sum(axis=1)


@dataclass
class LinearScorer:
    features: list[Feature]
    cuts: list[list[float]]  # for each feature; a value on a cut goes to the bin below it
    unigrams: bool = True

    @classmethod
    def fit(cls, table: FeatureTable, unigrams: bool = True) -> "LinearScorer":
        """Bins of about equal numbers of comments."""
        cuts = []
        for column in table.values[table.parents >= 0].T:
            known = column[~np.isnan(column)]
            quantiles = np.quantile(known, np.arange(1, _BINS) / _BINS, method="lower") if len(known) else []
            cuts.append(np.unique(quantiles).tolist())
        return cls(table.features, cuts, unigrams)

    def read(self, table: FeatureTable) -> Reading:
        names: list[str] = []
        subjects, bins = [], []
        for feature, cuts in zip(self.features, self.cuts, strict=True):
            values = table.column(feature.name)
            bins.append(len(names) + np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values)))
            names += [f"{feature.name}={place}" for place in (*range(len(cuts) + 1), "unknown")]
            subjects += [feature.subject] * (len(cuts) + 2)

        # In alphabetical order, so that a post's sum does not depend on the threads beside it.
        words = sorted(filter(is_word, table.vocabulary)) if self.unigrams else []
        places = {word: place for place, word in enumerate(words)}
        tokens = np.array([places.get(word, -1) for word in table.vocabulary], np.int64)[table.words]
        cells = np.sort((np.repeat(np.arange(len(table)) << 32, table.lengths) + tokens)[tokens >= 0])
        cells = cells[np.diff(cells, prepend=-1) > 0]
        present = np.bincount(cells >> 32, minlength=len(table))

        bounds = bounds_of(present + len(bins))
        indices = np.empty(bounds[-1], np.int32)
        for place, column in enumerate(bins):
            indices[bounds[:-1] + place] = column
        indices[ranges(bounds[:-1] + len(bins), present)] = len(names) + (cells & 0xFFFFFFFF)
        names += [f"word={word}" for word in words]
        matrix = Sparse(bounds, indices, n_columns=len(names))
        return Reading(Nodes(matrix, names), subjects + [_WORDS] * len(words))

    def store(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {"features": list(map(tuple, self.features)), "cuts": self.cuts, "unigrams": self.unigrams}, {}

    @classmethod
    def restore(cls, about: dict[str, Any], arrays: dict[str, np.ndarray]) -> "LinearScorer":
        return cls([Feature(*feature) for feature in about["features"]], about["cuts"], about["unigrams"])
