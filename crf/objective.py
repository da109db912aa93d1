"""The negative log-likelihood of labelled forests and its gradient, the same from any number of threads.

The data is cut into chunks whose number depends on the data alone, and their sums are added in order.
"""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from itertools import pairwise
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from crf import inference
from crf.buffers import (
    GRADIENT,
    LOSS,
    Gradient,
    Potentials,
    Scratch,
    Shard,
    make_gradient,
    make_scratch,
    read_only,
)
from crf.errors import InputError
from crf.forest import Forest
from crf.parameters import Workbench

# A label this unlikely changes a float32 marginal by less than its last digit.
NEGLIGIBLE = 1e-7
_MOST_CHUNKS = 64
_NO_MARGINALS = np.zeros((0, 0), np.float32)


class Labelled(NamedTuple):
    forest: Forest
    labels: np.ndarray
    item_weights: np.ndarray


class Desk(NamedTuple):
    """What one thread needs to itself."""

    potentials: Potentials
    scratch: Scratch
    gradient: Gradient


def nanoseconds(forest: Forest, potentials: Potentials) -> np.ndarray:
    """Roughly what a pass costs up to each item, and up to the end."""
    table = potentials.tables.log[0].size * (4 if len(potentials.edges) else potentials.contexts)
    per_node = 60 + table // 16 + 3 * (forest.nodes.dense.shape[1] + forest.edges.dense.shape[1])
    return forest.bounds * per_node + 10 * forest.nodes.sparse.indptr[forest.bounds]


class Objective:
    def __init__(
        self, bench: Workbench, data: Sequence[Labelled], margins: np.ndarray, pool: Executor, threads: int
    ) -> None:
        self.bench, self.data, self._margins, self._pool = bench, data, margins, pool
        self.shards: list[Shard] = [bench.shard(part.forest) for part in data]
        self._labels = [read_only(part.labels, np.int32) for part in data]
        self.losses = [np.zeros(len(part.forest)) for part in data]
        self.n_nodes = sum(part.forest.n_nodes for part in data)
        self.weighted_nodes = sum(float((part.item_weights * part.forest.sizes).sum()) for part in data)
        self.negligible = NEGLIGIBLE
        self._chunks = self._cut()
        self._threads = min(threads, len(self._chunks))
        most_nodes = max(int(part.forest.sizes.max(initial=0)) for part in data)
        most_dense = max(part.forest.most_dense for part in data)
        self.desks: SimpleQueue[Desk] = SimpleQueue()
        for _ in range(self._threads):
            scratch = make_scratch(bench.potentials, most_nodes, most_dense)
            self.desks.put(Desk(bench.potentials, scratch, make_gradient(bench.potentials)))

    def _cut(self) -> list[list[tuple[int, np.ndarray]]]:
        """A power of two of equal chunks, few enough that adding up their gradients costs little."""
        costs = [nanoseconds(part.forest, self.bench.potentials) for part in self.data]
        offsets = np.cumsum([0] + [cost[-1] for cost in costs])
        affordable = int(offsets[-1]) // (24 * self.bench.structure.size + 2_000_000)
        count = min(1 << max(affordable, 2 if offsets[-1] > 2_000_000 else 1).bit_length() - 1, _MOST_CHUNKS)
        chunks: list[list[tuple[int, np.ndarray]]] = [[] for _ in range(count)]
        for shard, cost in enumerate(costs):
            cuts = np.searchsorted(cost[:-1] + offsets[shard], np.linspace(0, offsets[-1] + 1, count + 1))
            for chunk, (begin, end) in zip(chunks, pairwise(cuts), strict=True):
                if begin < end:
                    chunk.append((shard, begin + np.flatnonzero(self.data[shard].item_weights[begin:end])))
        return chunks

    def visit(self, desk: Desk, shard: int, items: np.ndarray, mode: int) -> None:
        inference.expect(
            self.shards[shard],
            items,
            self._labels[shard],
            self.data[shard].item_weights,
            self._margins,
            *desk,
            mode,
            self.negligible,
            self.losses[shard],
            _NO_MARGINALS,
        )

    def _add_chunk(
        self, chunk: int, mode: int, out: np.ndarray | None, previous: Future[None] | None
    ) -> None:
        desk = self.desks.get()
        try:
            current = desk._replace(potentials=self.bench.for_one_thread())
            for shard, items in self._chunks[chunk]:
                self.visit(current, shard, items, mode)
            if previous is not None:
                previous.result()
            if out is not None:
                self.bench.collect(desk.gradient, out)
        finally:
            self.desks.put(desk)

    def evaluate(self, weights: np.ndarray, out: np.ndarray | None = None, mode: int = GRADIENT) -> float:
        """Returns the loss, and adds its gradient or curvature to `out`."""
        self.bench.set_weights(weights)
        mode, last = LOSS if out is None else mode, None
        for chunk in range(len(self._chunks)):
            if self._threads == 1:
                self._add_chunk(chunk, mode, out, None)
            else:
                last = self._pool.submit(self._add_chunk, chunk, mode, out, last)
        if last is not None:
            last.result()
        return self.total_loss()

    def total_loss(self) -> float:
        weighted = (losses * part.item_weights for losses, part in zip(self.losses, self.data, strict=True))
        return float(sum(losses.sum() for losses in weighted))

    def check_possible(self, what: str) -> None:
        """Reads the losses of the last evaluation."""
        for shard, losses in enumerate(self.losses):
            if not (possible := np.isfinite(losses)).all():
                place = f"shard {shard}, " if len(self.losses) > 1 else ""
                raise InputError(
                    f"{place}item {possible.argmin()} of {what} has labels that the constraints forbid; "
                    "correct them, or relax the constraints"
                )
