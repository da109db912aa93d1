"""The inputs that have a shape: one tree or chain of dicts, or many items already encoded as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crf.buffers import read_only
from crf.errors import InputError
from crf.features import first_unusable, gather_features, integers, numbers, unusable


@dataclass(frozen=True)
class Tree:
    """`parents[i]` is the index of node i's parent, or -1 for a root; None makes a chain.

    `edges[i]` holds the features of the edge from node i to its parent.
    """

    nodes: Any
    parents: Sequence[int] | None = None
    edges: Any = None

    def __len__(self) -> int:
        return self.nodes.shape[0] if hasattr(self.nodes, "shape") else len(self.nodes)


class Forest:
    """Many chains or trees, with a row of features for each node, item after item.

    features       a `Sparse` or SciPy matrix, a 2-D array, a tuple of a sparse matrix and arrays, or None
    sizes          the number of nodes in each item
    parents        for each node, its parent's index within the item, or -1; None makes chains
    edge_features  like `features`, for the edge from each node to its parent
    names          of the columns; named columns are matched to a model's by name, others by position
    scores         nodes by labels, computed elsewhere and added to the model's own
    """

    def __init__(
        self,
        features: Any,
        sizes: Any,
        parents: Any = None,
        edge_features: Any = None,
        names: Sequence[str] | None = None,
        edge_names: Sequence[str] | None = None,
        scores: Any = None,
    ) -> None:
        self.sizes = read_only(integers(sizes, "sizes"), np.int64)
        bounds = np.zeros(len(self.sizes) + 1, np.int64)
        np.add.accumulate(self.sizes, out=bounds[1:])
        self.bounds = read_only(bounds, np.int64)
        if np.count_nonzero(self.sizes >> 31):  # below 0, or past int32
            raise InputError(f"sizes run from {self.sizes.min()} to {self.sizes.max()}; each counts nodes")
        self.n_nodes = int(self.bounds[-1])
        self.nodes = gather_features(features, self.n_nodes, names, "features")
        self.edges = gather_features(edge_features, self.n_nodes, edge_names, "edge_features")
        self.nodes.check_values(self.describe)
        self.edges.check_values(self.describe)
        self.most_dense = max(self.nodes.dense.shape[1], self.edges.dense.shape[1])
        self.scores = None if scores is None else self._checked_scores(scores)
        starts = bounds[:-1].repeat(self.sizes)
        order = np.arange(self.n_nodes) - starts
        links = order - 1 if parents is None else self._checked_parents(parents)
        self.is_chains = parents is None or bool((links == order - 1).all())
        if not self.is_chains and (links >= order).any():
            order = order[np.lexsort((self._depths(links, starts), starts))]
        self.parents, self.order = read_only(links, np.int32), read_only(order, np.int32)

    def __len__(self) -> int:
        return len(self.sizes)

    def __repr__(self) -> str:
        return f"<Forest of {len(self)} items, {self.n_nodes} nodes and {self.nodes.n_columns} columns>"

    def describe(self, node: int) -> str:
        item = int(np.searchsorted(self.bounds, node, side="right")) - 1
        return f"item {item}, node {node - self.bounds[item]}"

    def split(self, flat: Any) -> list[Any]:
        """Cuts something that has an entry for each node into a piece for each item."""
        bounds = self.bounds.tolist()
        return list(map(flat.__getitem__, map(slice, bounds, bounds[1:])))

    def flat_parents(self) -> np.ndarray:
        """Parents as indices into the whole forest."""
        return np.where(self.parents < 0, -1, self.parents + np.repeat(self.bounds[:-1], self.sizes))

    def _checked_scores(self, scores: Any) -> np.ndarray:
        scores = numbers(scores, 2, "scores")
        if len(scores) != self.n_nodes:
            raise InputError(f"scores has {len(scores)} rows, but the sizes add up to {self.n_nodes} nodes")
        if (at := first_unusable(scores)) is not None:
            node, label = divmod(at, scores.shape[1])
            raise unusable(self.describe(node), f"the score of label {label}", scores.flat[at])
        return scores

    def _checked_parents(self, parents: Any) -> np.ndarray:
        parents = integers(parents, "parents")
        if len(parents) != self.n_nodes:
            raise InputError(f"there are {len(parents)} parents for {self.n_nodes} nodes")
        outside = (parents < -1) | (parents >= np.repeat(self.sizes, self.sizes))
        if outside.any():
            node = int(outside.argmax())
            raise InputError(
                f"{self.describe(node)}: parent {parents[node]} is neither -1 nor a node of the same item"
            )
        return parents.astype(np.int64)

    def _depths(self, parents: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Each round doubles how far up a node looks, so only a cycle keeps it from reaching a root."""
        depths = (parents >= 0).astype(np.int64)
        ancestors = np.where(parents < 0, np.arange(self.n_nodes), parents + starts)
        for _ in range(int(self.sizes.max()).bit_length()):
            depths += depths[ancestors]
            ancestors = ancestors[ancestors]
        cyclic = ancestors[parents[ancestors] >= 0]
        if len(cyclic):
            raise InputError(
                f"{self.describe(cyclic.min())} is its own ancestor; parents must not form a cycle"
            )
        return depths
