"""The two kernels of exact inference: expectations and decoding. Callers have checked every index."""

import numpy as np

from crf import buffers, passes, rows, scoring, simd
from crf.buffers import (
    CURVATURE,
    FORBIDDEN,
    GRADIENT,
    IMPOSSIBLE,
    MARGINALS,
    Gradient,
    Potentials,
    Scratch,
    Shard,
    Tables,
)
from crf.compiling import kernel
from crf.passes import climb, context, descend, first_table
from crf.scoring import apply_features, score_nodes, write_edge_table

# float32 sums of transition counts move to float64 after this many nodes.
_FLUSH_EVERY = 512

_inner = kernel(allocates=False, inner=True)
_entry = kernel(allocates=False, includes=(buffers, simd, rows, scoring, passes))


@_inner
def _pin(scores: np.ndarray, labels: np.ndarray) -> None:
    for v in range(len(labels)):
        if labels[v] >= 0:
            kept = scores[v, labels[v]]
            rows.fill(scores[v], FORBIDDEN)
            scores[v, labels[v]] = kept


@_inner
def _flush(gradient: Gradient, tables: Tables) -> None:
    rows.multiply(gradient.pending, tables.exp)
    for t in range(len(tables.exp)):
        for a in range(tables.exp.shape[1]):
            for b in range(tables.exp.shape[2]):
                gradient.pairs[t, a, b] += gradient.pending[t, a, b]
    rows.fill(gradient.pending, 0.0)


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

    MARGINALS are those given the labels. CURVATURE is about the Hessian's diagonal, were all values 1.
    Wrong labels of a node count exp(margins[its label]) times. Labels of a parent that are less likely
    than `negligible` send nothing down. An item whose labels are impossible gets a loss that is not finite.
    """
    unflushed = 0
    for item in items:
        first = shard.bounds[item]
        size = shard.bounds[item + 1] - first
        known, residuals, weight = labels[first : first + size], scratch.residuals[:size], item_weights[item]
        score_nodes(shard, first, size, potentials, scratch)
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
            log_z = climb(shard, first, size, potentials, scratch, np.bool_(False), gold)
            loss += -log_z if pinned else log_z
            if not abs(log_z) < -IMPOSSIBLE:
                loss = np.inf
                break
            if mode == GRADIENT:
                signed = -weight if pinned else weight
                descend(shard, first, size, potentials, scratch, gradient, mode, signed, gold, negligible)
            elif mode == MARGINALS or (mode == CURVATURE and not pinned):
                descend(shard, first, size, potentials, scratch, gradient, mode, weight, gold[:0], negligible)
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
        apply_features(shard.nodes, first, residuals, gradient.nodes, mode, scratch)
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
        score_nodes(shard, first, size, potentials, scratch)
        _pin(scratch.scores, pinned[first : first + size])
        best[item] = climb(shard, first, size, potentials, scratch, np.bool_(True), pinned[:0])
        for step in range(size if best[item] > IMPOSSIBLE else 0):
            v = shard.order[first + step]
            parent, k = parents[v], context(parents, chosen, v, contexts)
            rows.shift(choices, scratch.up[v, k], 0.0)
            if parent >= 0:
                if has_edges:
                    write_edge_table(shard.edges, first + v, potentials, scratch)
                a = chosen[parent] if contexts == 1 else context(parents, chosen, parent, contexts)
                t = first_table(parents, parent, contexts, has_edges) + k
                rows.add_scaled(choices, tables.log[t, a], 1.0)
            top = rows.highest(choices)
            if chosen[v] < 0:
                rows.find_at_least(scratch.positions, choices, top)
                chosen[v] = min(scratch.positions[0], tables.log.shape[1] - 1)
            for b in range(regrets.shape[1] if len(regrets) else 0):
                regrets[step, b] = top - choices[b]
