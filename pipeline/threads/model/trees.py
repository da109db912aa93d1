"""Boosted trees as plain arrays, so that ranking needs no boosting library."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from crf.compiling import kernel

UNKNOWN = np.float32(-1e9)
_BLOCK = 128  # rows that walk a tree side by side, so that their loads overlap


def without_nan(rows: np.ndarray) -> np.ndarray:
    """In place, what is unknown goes below every real value, where one split can set it apart."""
    return np.fmax(rows, UNKNOWN, out=rows)


class Trees(NamedTuple):
    """Tree t has nodes bounds[t]:bounds[t + 1], the root first and each node after its parent."""

    bounds: np.ndarray
    columns: np.ndarray
    thresholds: np.ndarray  # a row goes to the second child if its value is larger
    children: np.ndarray  # nodes x 2, counted from the root; a leaf is its own child
    values: np.ndarray  # of a leaf, its score; of another node, the mean score of the rows that reach it

    @classmethod
    def join(cls, parts: Sequence["Trees"]) -> "Trees":
        sizes = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
        return cls(
            np.cumsum(sizes), *(np.concatenate(arrays) for arrays in list(zip(*parts, strict=True))[1:])
        )

    @classmethod
    def constant(cls, value: float) -> "Trees":
        leaf = np.zeros(1, np.uint16), np.zeros(1, np.float32), np.zeros((1, 2), np.uint16)
        return cls(np.array([0, 1]), *leaf, np.array([value], np.float32))

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], prefix: str, n_columns: int) -> "Trees":
        """Checks that a walk stays within the arrays, which the compiled loop takes on trust."""
        stored = (arrays[f"{prefix}/{name}"] for name in cls._fields)
        trees = cls(*(array.astype(like.dtype) for array, like in zip(stored, cls.constant(0), strict=True)))
        sizes, size = np.diff(trees.bounds), len(trees.values)
        if not (
            [array.shape for array in trees[1:]] == [(size,), (size,), (size, 2), (size,)]
            and (trees.bounds[0], trees.bounds[-1]) == (0, size)
            and (sizes > 0).all()
            and (trees.columns < n_columns).all()
            and (trees.children < np.repeat(sizes, sizes)[:, None]).all()
        ):
            raise ValueError("its trees point outside themselves")
        return trees

    def scaled(self, factor: float) -> "Trees":
        return self._replace(values=self.values * np.float32(factor))

    def explain(self, rows: np.ndarray, subjects: np.ndarray, n_subjects: int) -> np.ndarray:
        """Each row's score, split among subjects, with the part that all rows share in a last column.

        A split's subject, `subjects[column]`, is credited with the change in mean score along the row's path.
        """
        shares = np.zeros((len(rows), n_subjects + 1), np.float32)
        _walk(*self, rows, subjects.astype(np.uint16), shares)
        return shares

    def score(self, rows: np.ndarray) -> np.ndarray:
        return self.explain(rows, np.zeros(rows.shape[1]), 0)[:, 0]


@kernel
def _walk(
    bounds: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    subjects: np.ndarray,
    shares: np.ndarray,
) -> None:
    width = shares.shape[1]
    on_path = np.zeros((len(values), width), np.float32)
    depths = np.zeros(len(values), np.int64)
    heights = np.zeros(len(bounds), np.int64)
    below = np.zeros(2 * len(values), np.uint32)
    for tree in range(len(bounds) - 1):
        root = bounds[tree]
        on_path[root, -1] = values[root]
        for node in range(root, bounds[tree + 1]):
            for side in range(2):
                child = below[2 * node + side] = root + children[node, side]
                if child > node:
                    depths[child] = depths[node] + 1
                    heights[tree] = max(heights[tree], depths[child])
                    for subject in range(width):
                        on_path[child, subject] = on_path[node, subject]
                    on_path[child, subjects[columns[node]]] += values[child] - values[node]

    nodes = np.zeros(_BLOCK, np.uint32)
    for first in range(0, len(rows), _BLOCK):
        block, block_shares = rows[first : first + _BLOCK], shares[first : first + _BLOCK]
        for tree in range(len(bounds) - 1):
            for row in range(len(block)):
                nodes[row] = bounds[tree]
            for _ in range(heights[tree]):
                for row in range(len(block)):
                    at = nodes[row]
                    nodes[row] = below[np.uint32(at + at + (block[row, columns[at]] > thresholds[at]))]
            for row in range(len(block)):
                at = nodes[row]
                for subject in range(width):
                    block_shares[row, subject] += on_path[at, subject]
