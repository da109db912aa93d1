"""The two passes over an item: one recursion for chains and trees, sums and maxima, first and second order.

The arrays are described in `buffers.py`.
"""

import math

import numpy as np

from crf import rows
from crf.buffers import (
    FORBIDDEN,
    GRADIENT,
    IMPOSSIBLE,
    Gradient,
    Potentials,
    Scratch,
    Shard,
)
from crf.compiling import kernel
from crf.scoring import credit_edge, write_edge_table

# Terms that underflowed may matter to a sum this small, so it is done again in logarithms.
_UNRELIABLE = 1e-11

_inner = kernel(allocates=False, inner=True)


@_inner
def first_table(parents: np.ndarray, parent: int, contexts: int, has_edges: bool) -> int:
    """The table of the edge below `parent`, for context 0."""
    if contexts == 1:
        return 1 if has_edges else 0
    return contexts if parents[parent] >= 0 else 0


@_inner
def context(parents: np.ndarray, labels: np.ndarray, v: int, contexts: int) -> int:
    """The row of `up` that holds for a node, given the labels above it."""
    return labels[parents[v]] if contexts > 1 and parents[v] >= 0 else 0


@_inner
def _softmax(out: np.ndarray, transitions: np.ndarray, up: np.ndarray) -> float:
    """out = softmax(transitions + up); returns the log of the normaliser."""
    rows.shift(out, up, 0.0)
    rows.add_scaled(out, transitions, 1.0)
    top = rows.highest(out)
    rows.exponentiate(out, out, top)
    mass = rows.total(out)
    rows.scale(out, 1.0 / mass)
    return top + math.log(mass)


@_inner
def climb(
    shard: Shard,
    first: int,
    size: int,
    potentials: Potentials,
    scratch: Scratch,
    maximise: bool,
    gold: np.ndarray,
) -> float:
    """From the leaves up. Returns log Z, or the best score, less the score of `gold` unless that is empty.

    First order:   up[v, a]    = score[v, a] + sum over children c of logsumexp_b(log[a, b] + up[c, b])
    Second order:  up[v, a, k] = score[v, k] + sum over children c of logsumexp_b(log[k][a, b] + up[c, k, b])
    The logsumexp is a product with `exp`, so it takes L exponentials rather than L * L.
    """
    tables, contexts, has_edges = potentials.tables, potentials.contexts, len(potentials.edges) > 0
    n_labels, width = tables.log.shape[1:]
    up, message, spare = scratch.up, scratch.rows[0], scratch.rows[1]
    offsets, factors, positions = scratch.offsets, scratch.factors, scratch.positions
    parents = shard.parents[first : first + size]
    result = 0.0
    for v in range(size):  # huge scores would swallow the transitions that are added to them
        top = rows.highest(scratch.scores[v])
        result += np.float64(top) - (scratch.scores[v, gold[v]] if len(gold) else 0.0)
        for k in range(contexts):
            rows.shift(up[v, k], scratch.scores[v], -top)
    if not result > IMPOSSIBLE:
        return -np.inf
    for step in range(size - 1, -1, -1):
        v = shard.order[first + step]
        parent = parents[v]
        top = rows.highest(up[v]) if parent >= 0 else rows.highest(up[v, 0])
        if not top > IMPOSSIBLE:
            return -np.inf
        result += top
        if parent < 0:
            if not maximise:
                rows.exponentiate(scratch.odds[v, 0], up[v, 0], top)
                result += math.log(rows.total(scratch.odds[v, 0]))
            continue
        if has_edges:
            write_edge_table(shard.edges, first + v, potentials, scratch)
        base = first_table(parents, parent, contexts, has_edges)
        if len(gold):
            a = gold[parent] if contexts == 1 else context(parents, gold, parent, contexts)
            result -= tables.log[base + context(parents, gold, v, contexts), a, gold[v]]
        for k in range(contexts):
            t, belief = base + k, up[v, k]
            own = top if contexts == 1 else rows.highest(belief)
            if maximise:
                # Only labels that beat the best one under some parent label are worth a row.
                rows.find_at_least(positions, belief, own)
                rows.shift(spare, belief, -own)
                rows.add_scaled(spare, tables.reach[t, positions[0]], 1.0)
                count = rows.find_at_least(positions, spare, 0.0)
                for j in range(count):
                    b = min(positions[j], n_labels - 1)
                    offsets[j], factors[j] = b * width, belief[b] - top
                rows.fill(message, FORBIDDEN)
                rows.max_rows(message, tables.log_by_child[t], offsets, factors, count)
            else:
                odds, sent = scratch.odds[v, k], scratch.sent[v, k]
                rows.exponentiate(odds, belief, own)
                rows.shift(sent, scratch.padding, 0.0)
                rows.add_rows(sent, tables.exp_by_child[t], scratch.strides, odds, n_labels)
                rows.shift(message, tables.top[t], own - top)
                rows.add_log(message, sent)
                if rows.lowest(sent) < _UNRELIABLE:
                    for a in range(n_labels):
                        if sent[a] < _UNRELIABLE:
                            message[a] = _softmax(spare, tables.log[t, a], belief) - top
            if contexts > 1:
                for a in range(n_labels):
                    up[parent, a, k] += message[a]
                continue
            rows.add_scaled(up[parent, 0], message, 1.0)
            if parent != v - 1:  # a sum over thousands of children must not drift away from 0
                drift = rows.highest(up[parent, 0])
                if not drift > IMPOSSIBLE:
                    return -np.inf
                rows.shift(up[parent, 0], up[parent, 0], -drift)
                result += drift
    return result


@_inner
def descend(
    shard: Shard,
    first: int,
    size: int,
    potentials: Potentials,
    scratch: Scratch,
    gradient: Gradient,
    mode: int,
    weight: float,
    gold: np.ndarray,
    negligible: float,
) -> None:
    """From the roots down. Adds weight * (expected counts - those of `gold`) to residuals and transitions.

    p(a, b) = p(parent has a) * exp[a, b] * odds[v, b] / sent[v, a], and p(v has b) is its sum over a.
    """
    tables, contexts, has_edges = potentials.tables, potentials.contexts, len(potentials.edges) > 0
    n_labels, width = tables.log.shape[1:]
    marginals, column, spare = scratch.marginals, scratch.rows[0], scratch.rows[1]
    offsets, factors, positions = scratch.offsets, scratch.factors, scratch.positions
    parents = shard.parents[first : first + size]
    for step in range(size):
        v = shard.order[first + step]
        parent = parents[v]
        rows.fill(marginals[v], 0.0)
        if parent < 0:
            rows.shift(marginals[v, 0], scratch.odds[v, 0], 0.0)
        else:
            if has_edges:
                write_edge_table(shard.edges, first + v, potentials, scratch)
            base = first_table(parents, parent, contexts, has_edges)
            for k in range(contexts):
                t, above, sent, here = base + k, marginals[parent, 0], scratch.sent[v, k], marginals[v, k]
                if contexts > 1:
                    above = column
                    rows.fill(above, 0.0)
                    for a in range(n_labels):
                        above[a] = marginals[parent, a, k]
                count = rows.find_at_least(positions, above, negligible)
                rows.divide(spare, above, sent, _UNRELIABLE)
                for j in range(count):
                    offsets[j], factors[j] = positions[j] * width, spare[np.uint32(positions[j])]
                rows.add_rows(here, tables.exp[t], offsets, factors, count)
                rows.multiply(here, scratch.odds[v, k])
                if mode >= GRADIENT:
                    rows.fill(spare, 0.0)
                    rows.add_scaled(spare, scratch.odds[v, k], weight)
                    rows.spread_row(spare, gradient.pending[t], offsets, factors, count)
                for j in range(count if rows.lowest(sent) < _UNRELIABLE else 0):
                    a = positions[j]
                    if sent[a] < _UNRELIABLE:
                        _softmax(spare, tables.log[t, a], scratch.up[v, k])
                        rows.add_scaled(here, spare, above[a])
                        for b in range(n_labels if mode >= GRADIENT else 0):
                            gradient.pairs[t, a, b] += weight * above[a] * spare[b]
            if len(gold):
                a = gold[parent] if contexts == 1 else context(parents, gold, parent, contexts)
                gradient.pairs[base + context(parents, gold, v, contexts), a, gold[v]] -= weight
            if has_edges and mode >= GRADIENT:
                credit_edge(shard.edges, first + v, tables, scratch, gradient, mode)
        rows.scale(marginals[v], 1.0 / rows.total(marginals[v]))
        for k in range(contexts):
            rows.add_scaled(scratch.residuals[v], marginals[v, k], weight)
        if len(gold):
            scratch.residuals[v, gold[v]] -= weight
