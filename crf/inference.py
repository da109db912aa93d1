"""Exact inference on a forest: one recursion for chains and trees, sums and maxima, first and second order.

The arrays are described in `buffers.py`, and callers have checked every index. The kernels share a file
because Numba's cache misses edits to a callee elsewhere.
"""

import math

import numpy as np

from crf import rows
from crf.buffers import FORBIDDEN, IMPOSSIBLE, Block, Gradient, Potentials, Scratch, Shard, Tables
from crf.compiling import kernel

# What `expect` is asked for.
LOSS, MARGINALS, GRADIENT, CURVATURE = range(4)

# Terms that underflowed may matter to a sum this small, so it is done again in logarithms.
_UNRELIABLE = 1e-11
# float32 sums of transition counts move to float64 after this many nodes.
_FLUSH_EVERY = 512

_entry = kernel(allocates=False)
_inner = kernel(allocates=False, inner=True)


@_inner
def _apply_features(
    block: Block, first: int, matrix: np.ndarray, weights: np.ndarray, mode: int, scratch: Scratch
) -> None:
    """matrix += X @ weights, for the rows of X from `first`; in GRADIENT mode, weights += X.T @ matrix."""
    indptr, indices, values, dense, slots, targets = block
    offsets, factors, waiting = scratch.offsets, scratch.factors, scratch.positions
    n_dense = dense.shape[1]
    first_dense = len(slots) - n_dense
    # Unsigned indices spare Numba's test for negative ones.
    for v in range(len(matrix)):
        row = matrix[v]
        begin, end = indptr[first + v], indptr[first + v + 1]
        n_whole = n_waiting = 0
        for i in range(begin, end):  # sorts the features into two lists without a branch
            column = np.uint32(indices[np.uint64(i)])
            whole = slots[column, 1] < 0
            offsets[np.uint64(n_whole)] = slots[column, 0]
            factors[np.uint64(n_whole)] = values[np.uint64(i)] if len(values) else np.float32(1)
            waiting[np.uint64(n_waiting)] = i - begin
            n_whole += whole
            n_waiting += not whole
        for j in range(n_dense):
            offsets[np.uint64(n_whole)] = slots[np.uint64(first_dense + j), 0]
            factors[np.uint64(n_whole)] = dense[np.uint64(first + v), j]
            n_whole += 1
        if mode == CURVATURE:
            for j in range(n_whole):
                factors[j] *= factors[j]
        if mode < GRADIENT:
            rows.add_rows(row, weights, offsets, factors, n_whole)
        else:
            rows.spread_row(row, weights, offsets, factors, n_whole)
        for j in range(n_waiting):
            at = np.uint64(begin + waiting[j])
            column = np.uint32(indices[at])
            value = values[at] if len(values) else np.float32(1)
            value = value * value if mode == CURVATURE else value
            place = np.uint64(slots[column, 0])
            stop = place + np.uint64(slots[column, 1])
            while place < stop:
                if mode < GRADIENT:
                    row[targets[place]] += value * weights[place]
                else:
                    weights[place] += value * row[targets[place]]
                place += np.uint64(1)


@_inner
def _score_nodes(shard: Shard, first: int, size: int, potentials: Potentials, scratch: Scratch) -> None:
    scores, is_leaf = scratch.scores[:size], scratch.is_leaf
    rows.fill(scores, 0.0)
    _apply_features(shard.nodes, first, scores, potentials.nodes, np.int64(LOSS), scratch)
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


@_inner
def _pin(scores: np.ndarray, labels: np.ndarray) -> None:
    for v in range(len(labels)):
        if labels[v] >= 0:
            kept = scores[v, labels[v]]
            rows.fill(scores[v], FORBIDDEN)
            scores[v, labels[v]] = kept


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
def _write_edge_table(edges: Block, node: int, potentials: Potentials, scratch: Scratch) -> None:
    rows.shift(scratch.edge, potentials.tables.log[0], 0.0)
    _apply_features(edges, node, scratch.edge, potentials.edges, np.int64(LOSS), scratch)
    rows.shift(potentials.tables.log[1], scratch.edge, 0.0)
    complete_tables(potentials.tables, np.int64(1), np.int64(2))


@_inner
def _first_table(parents: np.ndarray, parent: int, contexts: int, has_edges: bool) -> int:
    """The table of the edge below `parent`, for context 0."""
    if contexts == 1:
        return np.int64(has_edges)  # type: ignore[return-value]
    return contexts if parents[parent] >= 0 else 0


@_inner
def _context(parents: np.ndarray, labels: np.ndarray, v: int, contexts: int) -> int:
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
def _climb(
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
    for v in range(size):
        for k in range(contexts):
            rows.shift(up[v, k], scratch.scores[v], 0.0)
    result = 0.0
    for step in range(size - 1, -1, -1):
        v = shard.order[first + step]
        parent = parents[v]
        top = rows.highest(up[v]) if parent >= 0 else rows.highest(up[v, 0])
        if not top > IMPOSSIBLE:
            return -np.inf
        result += top
        if len(gold):
            result -= scratch.scores[v, gold[v]]
        if parent < 0:
            if not maximise:
                rows.exponentiate(scratch.odds[v, 0], up[v, 0], top)
                result += math.log(rows.total(scratch.odds[v, 0]))
            continue
        if has_edges:
            _write_edge_table(shard.edges, first + v, potentials, scratch)
        base = _first_table(parents, parent, contexts, has_edges)
        if len(gold):
            a = gold[parent] if contexts == 1 else _context(parents, gold, parent, contexts)
            result -= tables.log[base + _context(parents, gold, v, contexts), a, gold[v]]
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
def _flush(gradient: Gradient, tables: Tables) -> None:
    rows.multiply(gradient.pending, tables.exp)
    for t in range(len(tables.exp)):
        for a in range(tables.exp.shape[1]):
            for b in range(tables.exp.shape[2]):
                gradient.pairs[t, a, b] += gradient.pending[t, a, b]
    rows.fill(gradient.pending, 0.0)


@_inner
def _credit_edge(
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
    _apply_features(edges, node, scratch.edge, gradient.edges, mode, scratch)


@_inner
def _descend(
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
                _write_edge_table(shard.edges, first + v, potentials, scratch)
            base = _first_table(parents, parent, contexts, has_edges)
            for k in range(contexts):
                t, above, sent, here = base + k, marginals[parent, 0], scratch.sent[v, k], marginals[v, k]
                if contexts > 1:
                    above = column
                    rows.fill(above, 0.0)
                    for a in range(n_labels):
                        above[a] = marginals[parent, a, k]
                count = rows.find_at_least(positions, above, negligible)
                doubtful = False
                for j in range(count):
                    at = np.uint32(positions[j])
                    offsets[j] = at * width
                    factors[j] = above[at] / sent[at]
                    if sent[at] < _UNRELIABLE:
                        factors[j], doubtful = 0, True
                rows.add_rows(here, tables.exp[t], offsets, factors, count)
                rows.multiply(here, scratch.odds[v, k])
                if mode >= GRADIENT:
                    rows.fill(spare, 0.0)
                    rows.add_scaled(spare, scratch.odds[v, k], weight)
                    rows.spread_row(spare, gradient.pending[t], offsets, factors, count)
                for j in range(count if doubtful else 0):
                    a = positions[j]
                    if sent[a] < _UNRELIABLE:
                        _softmax(spare, tables.log[t, a], scratch.up[v, k])
                        rows.add_scaled(here, spare, above[a])
                        for b in range(n_labels if mode >= GRADIENT else 0):
                            gradient.pairs[t, a, b] += weight * above[a] * spare[b]
            if len(gold):
                a = gold[parent] if contexts == 1 else _context(parents, gold, parent, contexts)
                gradient.pairs[base + _context(parents, gold, v, contexts), a, gold[v]] -= weight
            if has_edges and mode >= GRADIENT:
                _credit_edge(shard.edges, first + v, tables, scratch, gradient, mode)
        rows.scale(marginals[v], 1.0 / rows.total(marginals[v]))
        for k in range(contexts):
            rows.add_scaled(scratch.residuals[v], marginals[v, k], weight)
        if len(gold):
            scratch.residuals[v, gold[v]] -= weight


@_entry
def expect(
    shard: Shard,
    items: np.ndarray,
    labels: np.ndarray,
    item_weights: np.ndarray,
    margins: np.ndarray,
    potentials: Potentials,
    scratch: Scratch,
    gradient: Gradient,
    mode: int,
    negligible: float,
    losses: np.ndarray,
    marginals: np.ndarray,
) -> None:
    """Writes each item's -log p(labels), where -1 is any label, and adds to what `mode` asks for.

    MARGINALS are those given the labels. CURVATURE approximates the Hessian's diagonal, in `gradient`.
    Wrong labels of a node count exp(margins[its label]) times. Labels of a parent that are less likely
    than `negligible` send nothing down. An item whose labels are impossible gets a loss that is not finite.
    """
    unflushed = 0
    for item in items:
        first = shard.bounds[item]
        size = shard.bounds[item + 1] - first
        known, residuals, weight = labels[first : first + size], scratch.residuals[:size], item_weights[item]
        _score_nodes(shard, first, size, potentials, scratch)
        complete = True
        for v in range(size):
            if known[v] >= 0:
                scratch.scores[v, known[v]] -= margins[known[v]]
            else:
                complete = False
        gold = known if complete and mode != MARGINALS else known[:0]
        rows.fill(residuals, 0.0)
        loss = 0.0
        # With labels missing, the loss is log Z less the log Z of the labellings that agree with the rest.
        for pinned in range(mode == MARGINALS, 1 if len(gold) else 2):
            if pinned:
                _pin(scratch.scores, known)
            log_z = _climb(shard, first, size, potentials, scratch, np.bool_(False), gold)
            loss += -log_z if pinned else log_z
            if not abs(log_z) < -IMPOSSIBLE:
                loss = np.inf
                break
            if mode == GRADIENT:
                signed = -weight if pinned else weight
                _descend(shard, first, size, potentials, scratch, gradient, mode, signed, gold, negligible)
            elif mode == MARGINALS or (mode == CURVATURE and not pinned):
                _descend(
                    shard, first, size, potentials, scratch, gradient, mode, weight, gold[:0], negligible
                )
        losses[item] = loss
        if mode == MARGINALS:
            for v in range(size):
                for b in range(marginals.shape[1]):
                    marginals[first + v, b] = residuals[v, b]
        if mode < GRADIENT:
            continue
        if mode == CURVATURE and weight > 0:
            rows.scale(residuals, 1.0 / weight)
            rows.variance(residuals)
            rows.scale(residuals, weight)
        _apply_features(shard.nodes, first, residuals, gradient.nodes, mode, scratch)
        for v in range(size):
            if shard.parents[first + v] < 0:
                rows.add_scaled(gradient.ends[0], residuals[v], 1.0)
            if scratch.is_leaf[v]:
                rows.add_scaled(gradient.ends[1], residuals[v], 1.0)
        unflushed += size
        if unflushed >= _FLUSH_EVERY * potentials.contexts:
            _flush(gradient, potentials.tables)
            unflushed = 0
    if unflushed:
        _flush(gradient, potentials.tables)


@_entry
def decode(
    shard: Shard,
    items: np.ndarray,
    pinned: np.ndarray,
    potentials: Potentials,
    scratch: Scratch,
    best: np.ndarray,
    labels: np.ndarray,
    regrets: np.ndarray,
) -> None:
    """Viterbi. Writes each item's best score, and chooses, from the top down, the labels that are still -1.

    `regrets`, unless empty, gets the score that each other choice at a node would give up, a row for each
    step down the item.
    """
    tables, contexts, has_edges = potentials.tables, potentials.contexts, len(potentials.edges) > 0
    choices = scratch.rows[0]
    for item in items:
        first = shard.bounds[item]
        size = shard.bounds[item + 1] - first
        parents, chosen = shard.parents[first : first + size], labels[first : first + size]
        _score_nodes(shard, first, size, potentials, scratch)
        _pin(scratch.scores, pinned[first : first + size])
        best[item] = _climb(shard, first, size, potentials, scratch, np.bool_(True), pinned[:0])
        for step in range(size if best[item] > IMPOSSIBLE else 0):
            v = shard.order[first + step]
            parent, k = parents[v], _context(parents, chosen, v, contexts)
            rows.shift(choices, scratch.up[v, k], 0.0)
            if parent >= 0:
                if has_edges:
                    _write_edge_table(shard.edges, first + v, potentials, scratch)
                a = chosen[parent] if contexts == 1 else _context(parents, chosen, parent, contexts)
                t = _first_table(parents, parent, contexts, has_edges) + k
                rows.add_scaled(choices, tables.log[t, a], 1.0)
            top = rows.highest(choices)
            if chosen[v] < 0:
                rows.find_at_least(scratch.positions, choices, top)
                chosen[v] = min(scratch.positions[0], tables.log.shape[1] - 1)
            for b in range(regrets.shape[1] if len(regrets) else 0):
                regrets[step, b] = top - choices[b]


@_entry
def score_features(block: Block, weights: np.ndarray, scratch: Scratch, scores: np.ndarray) -> None:
    _apply_features(block, np.int64(0), scores, weights, np.int64(LOSS), scratch)
