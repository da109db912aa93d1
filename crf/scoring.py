"""Kernels between features and scores: forwards with the weights, and back into their gradient."""

import numpy as np

from crf import buffers, rows, simd
from crf.buffers import (
    CURVATURE,
    FORBIDDEN,
    GRADIENT,
    LAST,
    LOSS,
    SEGMENT,
    Block,
    Gradient,
    Potentials,
    Scratch,
    Shard,
    Tables,
)
from crf.compiling import kernel

_inner = kernel(allocates=False, inner=True)
_entry = kernel(allocates=False, includes=(buffers, simd, rows))


@_inner
def apply_features(
    block: Block, first: int, matrix: np.ndarray, weights: np.ndarray, mode: int, scratch: Scratch
) -> None:
    """matrix += X @ weights, for the rows of X from `first`; in GRADIENT mode, weights += X.T @ matrix."""
    indptr, indices, values, dense, slots, targets = block
    offsets, ones, n_dense = scratch.offsets, scratch.ones, dense.shape[1]
    for v in range(len(matrix)):
        row, end = matrix[v], indptr[first + v + 1]
        for begin in range(indptr[first + v], end, SEGMENT):
            count = min(end - begin, SEGMENT)
            factors = values[begin:] if len(values) and mode != CURVATURE else ones
            listed = rows.look_up(offsets, slots, indices[begin:], count)
            if mode < GRADIENT:
                rows.add_rows(row, weights, offsets, factors, count)
            else:
                rows.spread_row(row, weights, offsets, factors, count)
            while listed:  # unsigned indices spare Numba's test for negative ones
                j = rows.lowest_bit(listed)
                listed &= listed - np.uint64(1)
                place, target = np.uint32(-slots[np.uint32(indices[np.uint64(begin) + j])]), 0
                while target < LAST:
                    target = targets[place]
                    if mode < GRADIENT:
                        row[target & (LAST - 1)] += factors[j] * weights[place]
                    else:
                        weights[place] += factors[j] * row[target & (LAST - 1)]
                    place += np.uint32(1)
        if n_dense:
            factors = dense[first + v] if mode != CURVATURE else ones
            if mode < GRADIENT:
                rows.add_rows(row, weights, slots[-n_dense:], factors, n_dense)
            else:
                rows.spread_row(row, weights, slots[-n_dense:], factors, n_dense)


@_entry
def score_features(block: Block, weights: np.ndarray, scratch: Scratch, scores: np.ndarray) -> None:
    apply_features(block, np.int64(0), scores, weights, np.int64(LOSS), scratch)


@_inner
def score_nodes(shard: Shard, first: int, size: int, potentials: Potentials, scratch: Scratch) -> None:
    scores, is_leaf = scratch.scores[:size], scratch.is_leaf
    rows.fill(scores, 0.0)
    apply_features(shard.nodes, first, scores, potentials.nodes, np.int64(LOSS), scratch)
    for v in range(size):
        is_leaf[v] = True
    for v in range(size):
        if shard.parents[first + v] >= 0:
            is_leaf[shard.parents[first + v]] = False
    for v in range(size):
        if len(shard.scores):
            for b in range(shard.scores.shape[1]):
                scores[v, b] += shard.scores[first + v, b]
        rows.add_scaled(scores[v], scratch.padding, FORBIDDEN)
        if shard.parents[first + v] < 0:
            rows.add_scaled(scores[v], potentials.ends[0], 1.0)
        if is_leaf[v]:
            rows.add_scaled(scores[v], potentials.ends[1], 1.0)


@_entry
def complete_tables(tables: Tables, begin: int, end: int) -> None:
    """Derives the other forms of some tables from `log`."""
    n_labels = tables.log.shape[1]
    for t in range(begin, end):
        for a in range(n_labels):
            tables.top[t, a] = rows.highest(tables.log[t, a])
            rows.exponentiate(tables.exp[t, a], tables.log[t, a], tables.top[t, a])
            for b in range(n_labels):
                tables.log_by_child[t, b, a] = tables.log[t, a, b]
                tables.exp_by_child[t, b, a] = tables.exp[t, a, b]


@_inner
def write_edge_table(edges: Block, node: int, potentials: Potentials, scratch: Scratch) -> None:
    rows.shift(scratch.edge, potentials.tables.log[0], 0.0)
    apply_features(edges, node, scratch.edge, potentials.edges, np.int64(LOSS), scratch)
    rows.shift(potentials.tables.log[1], scratch.edge, 0.0)
    complete_tables(potentials.tables, np.int64(1), np.int64(2))


@_inner
def credit_edge(
    edges: Block, node: int, tables: Tables, scratch: Scratch, gradient: Gradient, mode: int
) -> None:
    """Hands what table 1 has gathered to the edge's features and to the plain transitions."""
    n_labels, width = tables.log.shape[1:]
    for a in range(n_labels):
        for b in range(width):
            count = gradient.pairs[1, a, b] + gradient.pending[1, a, b] * tables.exp[1, a, b]
            scratch.edge[0, a * width + b] = count
            gradient.pairs[0, a, b] += count
            gradient.pairs[1, a, b] = gradient.pending[1, a, b] = 0
    apply_features(edges, node, scratch.edge, gradient.edges, mode, scratch)
