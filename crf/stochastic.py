"""A few passes of AdaGrad over small batches, which do the work of L-BFGS's first hundred iterations.

It runs on one thread, in a fixed order, straight on the arrays that the kernels read. Those hold frequent
attributes first, so a step is a sweep over a prefix: tier t, which is rare enough to wait, joins every
2**t batches. No step has to find out which attributes its batch had.
"""

import math
from typing import NamedTuple

import numpy as np

from crf import rows, simd
from crf.buffers import GRADIENT, aligned_zeros
from crf.compiling import kernel
from crf.objective import Objective
from crf.options import Options
from crf.parameters import Layout
from crf.survey import Survey, Usage

_FEWEST_NODES, _FEWEST_ITEMS = 4096, 32
_OCCURRENCES_A_STEP = 4
_FEWEST_STEPS = 16  # a pass, for the rarest attributes
_FROZEN = 1e30

# Damping makes the first steps those of plain SGD, so that they shrink only for weights with much gradient
# behind them. Plain steps stay in the span of the data, where the optimum lies, and what strays from that
# span L-BFGS is slow to remove.
_RATE, _DAMPING = 1.2, 5.0
_LAST_RATE = 0.2  # as a share of the first


class _Track(NamedTuple):
    """Weights, with what AdaGrad keeps for each. Tier t is bounds[t]:bounds[t + 1]."""

    weights: np.ndarray
    gradient: np.ndarray
    squares: np.ndarray
    units: np.ndarray
    bounds: np.ndarray


@kernel(allocates=False, includes=(simd, rows))
def _step(track: _Track, batch: int, rate: float, c1: float, c2: float) -> None:
    """Steps the tiers that are due; batch 0 steps all. c1 and c2 are one batch's share of the penalty."""
    for tier in range(len(track.bounds) - 1):
        wait, begin, end = 1 << tier, track.bounds[tier], track.bounds[tier + 1]
        if batch % wait == 0:
            weights, squares = track.weights[begin:end], track.squares[begin:end]
            rows.adagrad(
                weights, track.gradient[begin:], squares, track.units[begin:], rate, c1 * wait, c2 * wait
            )


def _feature_track(
    layout: Layout, usage: Usage, weights: np.ndarray, gradient: np.ndarray, n_batches: int
) -> _Track:
    squares, units = aligned_zeros(layout.size), aligned_zeros(layout.size)
    units[layout.places] = np.repeat(usage.units, np.diff(layout.pairs.starts))
    squares[:] = np.where(units > 0, _DAMPING * units * units, _FROZEN)
    waits = 2 ** np.arange(max(n_batches // _FEWEST_STEPS, 1).bit_length() - 1)
    occurrences = usage.occurrences[layout.whole]
    n_rows = np.searchsorted(-occurrences, -_OCCURRENCES_A_STEP * n_batches / (2 * waits))
    bounds = np.array([0, *(n_rows + 1) * layout.width, layout.size]).clip(max=layout.size)
    return _Track(weights, gradient, squares, units, bounds)


def _batches(objective: Objective, size: int, random: np.random.RandomState) -> list[tuple[int, np.ndarray]]:
    batches = []
    for shard, part in enumerate(objective.data):
        items = random.permutation(np.flatnonzero(part.item_weights))
        sizes = part.forest.sizes[items]
        cuts = np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // size)) + 1
        batches += [(shard, batch) for batch in np.split(items, cuts)]
    return [batches[index] for index in random.permutation(len(batches))]


def worthwhile(objective: Objective) -> bool:
    return (
        objective.n_nodes >= _FEWEST_NODES
        and sum(len(part.forest) for part in objective.data) >= _FEWEST_ITEMS
    )


def stochastic_start(objective: Objective, found: Survey, options: Options) -> np.ndarray:
    bench, desk, n_nodes = objective.bench, objective.desks.get(), objective.n_nodes
    epochs, batch_size = (6, 256) if n_nodes < 60_000 else (4, 512) if n_nodes < 600_000 else (2, 1024)
    random = np.random.RandomState(0)  # NumPy keeps this generator's numbers the same in every release
    batches = [batch for _ in range(epochs) for batch in _batches(objective, batch_size, random)]
    a_pass = len(batches) // epochs

    weights, gradient = aligned_zeros(bench.structure.size), aligned_zeros(bench.structure.size)
    bench.set_weights(weights)
    states, edges, *links = bench.structure.split(weights)
    first, link_gradients = len(states) + len(edges), bench.structure.split(gradient)[2:]
    squares, units = (aligned_zeros(len(weights) - first) for _ in range(2))
    squares[:], units[:] = np.where(found.trainable[first:], _DAMPING, _FROZEN), 1
    tracks = [
        _Track(weights[first:], gradient[first:], squares, units, np.array([0, len(units)])),
        _feature_track(bench.states, found.nodes, bench.potentials.nodes, desk.gradient.nodes, a_pass),
        _feature_track(bench.edges, found.edges, bench.potentials.edges, desk.gradient.edges, a_pass),
    ][: 3 if bench.edges.size else 2]

    # The features of a node all push the same way, so the more there are, the shorter the step.
    first_rate = _RATE * min(1, math.sqrt(25 * n_nodes / max(float(found.nodes.occurrences.sum()), 1)))
    for number, (shard, items) in enumerate(batches, start=1):
        objective.visit(desk, shard, items, GRADIENT)
        bench.collect_links(desk.gradient, *link_gradients)
        rate = first_rate * (1 - (1 - _LAST_RATE) * number / len(batches))
        for track in tracks:
            _step(track, len(batches) - number, rate, options.c1 / a_pass, options.c2 / a_pass)
        bench.set_links(*links)
    objective.desks.put(desk)
    states[:], edges[:] = (
        bench.potentials.nodes[bench.states.places],
        bench.potentials.edges[bench.edges.places],
    )
    return weights * found.trainable
