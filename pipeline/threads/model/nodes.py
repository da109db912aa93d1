"""What a CRF is given for each post, and the three shapes it can lay over a thread."""

from typing import Literal, NamedTuple

import numpy as np

from crf import Forest, Sparse
from pipeline.text.tokens import bounds_of, ranges
from pipeline.threads.features.table import FeatureTable

Shape = Literal["tree", "chain", "no edges"]
# Ancestors that a path repeats from earlier paths. Without a limit, a deep and bushy thread is quadratic.
MOST_REPEATED = 30


class Nodes(NamedTuple):
    """A row for each post of a table."""

    features: Sparse | np.ndarray
    names: list[str]
    logits: np.ndarray | None = None  # of GOOD, which the CRF's own weights then only correct
    has_edge: np.ndarray | None = None  # to its parent; without this, every reply to a comment has one

    def forest(self, rows: np.ndarray, sizes: np.ndarray, parents: np.ndarray | None) -> Forest:
        features = self.features
        if isinstance(features, Sparse):
            widths = np.diff(features.indptr)[rows]
            indices = features.indices[ranges(features.indptr[rows], widths)]
            features = Sparse(bounds_of(widths), indices, n_columns=features.n_columns)
        else:
            features = features[rows]
        scores = None if self.logits is None else np.column_stack([np.zeros(len(rows)), self.logits[rows]])
        return Forest(features, sizes, parents, names=self.names, scores=scores)


class Layout(NamedTuple):
    rows: np.ndarray  # the post at each node; on paths, a post comes once for each path through it
    sizes: np.ndarray
    parents: np.ndarray | None


def lay_out(table: FeatureTable, shape: Shape, has_edge: np.ndarray | None = None) -> Layout:
    """Opening posts are left out, so each top-level comment is a root."""
    rows = np.flatnonzero(table.parents >= 0)
    linked = (table.parents > 0 if has_edge is None else has_edge) & (shape != "no edges")
    if shape == "chain":
        return _paths(np.where(linked, table.parent_rows, -1), rows)
    return Layout(rows, table.sizes - 1, np.where(linked, table.parents - 1, -1)[rows])


def _paths(parents: np.ndarray, comments: np.ndarray) -> Layout:
    above: list[int] = parents.tolist()
    covered = [False] * len(above)
    rows: list[int] = []
    sizes = []
    for leaf in np.setdiff1d(comments, parents).tolist():
        path, node, repeated = [], leaf, 0
        while node >= 0 and repeated < MOST_REPEATED:
            path.append(node)
            repeated += covered[node]
            covered[node] = True
            node = above[node]
        rows += reversed(path)
        sizes.append(len(path))
    return Layout(np.array(rows, np.int64), np.array(sizes, np.int64), None)
