"""A structure with its weights, and what it can say about a forest. Arrays in, arrays out."""

import heapq
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from crf import inference, scoring
from crf.buffers import (
    IMPOSSIBLE,
    LOSS,
    MARGINALS,
    SEGMENT,
    Potentials,
    Scratch,
    aligned_zeros,
    make_gradient,
    make_scratch,
    read_only,
)
from crf.errors import InputError
from crf.forest import Forest
from crf.objective import NEGLIGIBLE, nanoseconds
from crf.parameters import Pairs, Structure, Workbench
from crf.rows import padded
from crf.vocabulary import Vocabulary

_EMPTY = np.zeros((0, 0), np.float32)
_WORTH_A_THREAD = 2_000_000  # nanoseconds
_FEW_NODES = 128


def _refuse_impossible(possible: np.ndarray) -> None:
    if np.count_nonzero(possible) < len(possible):
        raise InputError(
            f"item {possible.argmin()} has no labelling that fits the constraints and pinned labels"
        )


def _scratch(forest: Forest, potentials: Potentials, items: np.ndarray) -> Scratch:
    return make_scratch(potentials, int(forest.sizes[items].max(initial=0)), forest.most_dense)


class Model:
    """Its weights never change, so threads may share it. In `pinned` and `labels`, -1 is any label."""

    def __init__(self, structure: Structure, weights: np.ndarray) -> None:
        self.structure, self.weights = structure, weights
        self.n_labels = len(structure.labels)
        self._spare_scratch: list[Scratch] = []  # making one takes longer than labelling a sentence

    def __reduce__(self) -> tuple[Any, ...]:
        from crf.model_file import from_bytes, to_bytes

        return from_bytes, (to_bytes(self),)

    @cached_property
    def _bench(self) -> Workbench:
        bench = Workbench(self.structure)
        bench.set_weights(self.weights)
        bench.prepare_decoding()
        return bench

    def _share_out(
        self, forest: Forest, threads: int, work: Callable[[np.ndarray, Potentials, Scratch], None]
    ) -> None:
        def run(items: np.ndarray) -> None:
            potentials = self._bench.for_one_thread()
            if forest.n_nodes > _FEW_NODES or forest.most_dense > SEGMENT:
                work(items, potentials, _scratch(forest, potentials, items))
                return
            try:
                scratch = self._spare_scratch.pop()
            except IndexError:
                scratch = make_scratch(potentials, _FEW_NODES, SEGMENT)
            work(items, potentials, scratch)
            self._spare_scratch.append(scratch)

        items = np.arange(len(forest))
        if threads > 1 and len(forest) > 1:
            cost = nanoseconds(forest, self._bench.potentials)
            if (threads := min(threads, int(cost[-1]) // _WORTH_A_THREAD)) > 1:
                parts = np.split(
                    items, np.searchsorted(cost[:-1], cost[-1] * np.arange(1, threads) / threads)
                )
                with ThreadPoolExecutor(threads) as pool:
                    list(pool.map(run, parts))
                return
        run(items)

    def decode(self, forest: Forest, pinned: np.ndarray, threads: int) -> np.ndarray:
        shard, pinned = self._bench.shard(forest), read_only(pinned, np.int32)
        best, labels = np.zeros(len(forest)), np.full(forest.n_nodes, -1, np.int32)

        def work(items: np.ndarray, potentials: Potentials, scratch: Scratch) -> None:
            inference.decode(shard, items, pinned, potentials, scratch, best, labels, _EMPTY)

        self._share_out(forest, threads, work)
        _refuse_impossible(best > IMPOSSIBLE)
        return labels

    def _expect(
        self, forest: Forest, labels: np.ndarray, threads: int, mode: int, out: np.ndarray
    ) -> np.ndarray:
        shard, labels, losses = self._bench.shard(forest), read_only(labels, np.int32), np.zeros(len(forest))
        weights, margins = np.ones(len(forest)), np.zeros(self.n_labels, np.float32)
        # Nothing is added to a gradient here, so threads may share one that has no room for features.
        unused = make_gradient(self._bench.potentials._replace(nodes=_EMPTY, edges=_EMPTY))

        def work(items: np.ndarray, potentials: Potentials, scratch: Scratch) -> None:
            inference.expect(
                shard,
                items,
                labels,
                weights,
                margins,
                potentials,
                scratch,
                unused,
                mode,
                NEGLIGIBLE**2,
                losses,
                out,
            )

        self._share_out(forest, threads, work)
        return losses

    def marginals(self, forest: Forest, pinned: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
        """Each node's marginals, and each item's log Z."""
        marginals = np.empty((forest.n_nodes, self.n_labels), np.float32)
        log_z = -self._expect(forest, pinned, threads, MARGINALS, marginals)
        _refuse_impossible(np.isfinite(log_z))
        return np.minimum(marginals, 1, out=marginals), log_z

    def log_probabilities(self, forest: Forest, labels: np.ndarray, threads: int) -> np.ndarray:
        return np.minimum(-self._expect(forest, labels, threads, LOSS, _EMPTY), 0)

    def node_scores(self, forest: Forest) -> np.ndarray:
        potentials, shard = self._bench.potentials, self._bench.shard(forest)
        scores = aligned_zeros(forest.n_nodes, padded(self.n_labels))
        scratch = make_scratch(potentials, 0, forest.most_dense)
        scoring.score_features(shard.nodes, potentials.nodes, scratch, scores)
        return scores[:, : self.n_labels] + (0 if forest.scores is None else forest.scores)

    def best_labellings(
        self, forest: Forest, count: int, pinned: np.ndarray, threads: int
    ) -> list[list[tuple[np.ndarray, float]]]:
        """Lawler's method: a labelling follows a better one down to some node, departs from it there, and
        makes the best choices from then on. What a departure gives up is known, so the next best is too.
        """
        labels = self.decode(forest, pinned, threads)
        log_best = self.log_probabilities(forest, labels, threads)
        if (pinned >= 0).any():
            log_best -= self.log_probabilities(forest, pinned, threads)
        shard, pinned, potentials = (
            self._bench.shard(forest),
            read_only(pinned, np.int32),
            self._bench.for_one_thread(),
        )
        items, scores = np.arange(len(forest)), np.zeros(len(forest))
        scratch = _scratch(forest, potentials, items)

        def rank(item: int, chosen: np.ndarray, order: np.ndarray) -> list[tuple[np.ndarray, float]]:
            found: list[tuple[np.ndarray, float]] = []
            regrets = np.zeros((len(order), self.n_labels), np.float32)
            waiting = [(0.0, -1, -1, -1)]  # score given up, labelling followed, step of departure, label
            while waiting and len(found) < count:
                regret, followed, step, label = heapq.heappop(waiting)
                if found:
                    chosen[:] = found[followed][0]
                    chosen[order[step]], chosen[order[step + 1 :]] = label, -1
                inference.decode(
                    shard, items[item : item + 1], pinned, potentials, scratch, scores, labels, regrets
                )
                found.append((chosen.copy(), math.exp(min(log_best[item] - regret, 0))))
                regrets[np.arange(len(order)), chosen[order]] = np.inf
                later, wanted = regrets[step + 1 :].ravel(), count - len(found)
                for index in (
                    np.argpartition(later, wanted)[:wanted] if wanted < len(later) else range(len(later))
                ):
                    if later[index] < -IMPOSSIBLE:
                        ahead, label = divmod(int(index), self.n_labels)
                        heapq.heappush(
                            waiting, (regret + float(later[index]), len(found) - 1, step + 1 + ahead, label)
                        )
            return found

        return list(map(rank, range(len(forest)), forest.split(labels), forest.split(forest.order)))

    def pruned(self, threshold: float) -> "Model":
        """Without state and edge weights of at most this size, or named attributes that have no others."""
        old = self.structure
        states, edges, links, triples = old.split(self.weights)
        kept_states, kept_edges = np.abs(states) > threshold, np.abs(edges) > threshold
        structure = Structure(
            old.labels,
            _thinned(old.states, kept_states),
            _thinned(old.edges, kept_edges),
            old.barred,
            old.order,
        )
        return Model(
            structure, np.concatenate([states[kept_states], edges[kept_edges], links, triples], axis=None)
        )


def _thinned(pairs: Pairs, kept: np.ndarray) -> Pairs:
    names, starts, targets = pairs.select(kept)
    if not len(names):
        return Pairs(names, starts, targets)
    used = np.diff(starts) > 0
    return Pairs(Vocabulary(names.names.select(used)), np.append(0, starts[1:][used]), targets)
