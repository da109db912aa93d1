"""Which weights a model has, and how one flat vector of them becomes the arrays that kernels read.

The vector holds, in order: state weights, edge weights, links ([L + 2, L]: transitions, then start and stop
weights) and, in a second-order model, triples ([grandparent, parent, child]).
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from crf import scoring
from crf.buffers import FORBIDDEN, LAST, Block, Gradient, Potentials, Shard, Tables, aligned_zeros
from crf.compiling import kernel
from crf.errors import InputError
from crf.features import Features
from crf.forest import Forest
from crf.rows import LANES, padded
from crf.vocabulary import Vocabulary

MAX_LABELS = 2000
MAX_EDGE_LABELS = 150  # a pair of labels must stay below LAST
MAX_SECOND_ORDER_LABELS = 150

_NO_SCORES = np.zeros((0, 0), np.float32)
_NO_SCORES.flags.writeable = False


def check_size(n_labels: int, order: int, has_edges: bool) -> None:
    if order == 2 and has_edges:
        raise InputError("edge features cannot be used with order=2; drop one of them")
    limit = MAX_SECOND_ORDER_LABELS if order == 2 else MAX_EDGE_LABELS if has_edges else MAX_LABELS
    if n_labels > limit:
        raise InputError(f"there are {n_labels} labels or more, but this kind of model takes at most {limit}")


class Pairs(NamedTuple):
    """Attribute i has a weight for each of targets[starts[i]:starts[i + 1]], which ascend.

    A target is a label or, on an edge, parent's label * L + child's label.
    """

    names: Vocabulary  # empty if attributes are known by position
    starts: np.ndarray
    targets: np.ndarray

    @property
    def n_attributes(self) -> int:
        return len(self.starts) - 1

    def attributes(self) -> np.ndarray:
        return np.repeat(np.arange(self.n_attributes), np.diff(self.starts))

    def keys(self, n_targets: int) -> np.ndarray:
        return self.attributes() * n_targets + self.targets

    def select(self, kept: np.ndarray) -> "Pairs":
        return Pairs(self.names, np.append(0, np.cumsum(kept))[self.starts], self.targets[kept])

    def columns_of(self, features: Features) -> Any:
        """An index that picks each column's entry from an array of: one for unknown, then the attributes."""
        if features.vocabulary is not None:
            if self.n_attributes and not len(self.names):
                raise InputError("the model was trained on unnamed columns, so it cannot read feature dicts")
            unknown = features.n_columns - len(features.vocabulary)
            if features.vocabulary is self.names:
                return slice(1 - unknown, None)
            return np.append(np.zeros(unknown, np.int32), self.names.find(features.vocabulary.names) + 1)
        if not features.n_columns or not self.n_attributes:
            return np.zeros(features.n_columns, np.int32)
        if features.names is not None and len(self.names):
            return self.names.find(features.names) + 1
        if features.n_columns != self.n_attributes:
            raise InputError(
                f"the input has {features.n_columns} columns but the model has {self.n_attributes}; "
                "give the same columns, or names for them both in training and here"
            )
        return slice(1, None)


@dataclass(frozen=True)
class Structure:
    labels: list[Any]
    states: Pairs
    edges: Pairs
    barred: np.ndarray  # shaped like the links
    order: int

    @property
    def size(self) -> int:
        n = len(self.labels)
        return len(self.states.targets) + len(self.edges.targets) + (n + 2) * n + (self.order - 1) * n**3

    def split(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Views of the four parts."""
        n, a = len(self.labels), len(self.states.targets)
        b = a + len(self.edges.targets)
        c = b + (n + 2) * n
        return vector[:a], vector[a:b], vector[b:c].reshape(n + 2, n), vector[c:].reshape(-1, n, n)


@kernel(allocates=False)
def _scatter(out: np.ndarray, places: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(places)):
        out[places[i]] = values[i]


@kernel(allocates=False)
def _collect(out: np.ndarray, places: np.ndarray, source: np.ndarray) -> None:
    for i in range(len(places)):
        out[i] += source[places[i]]
        source[places[i]] = 0


class Layout:
    """Where kernels find weights: a row of zeros, whole padded rows, then the other attributes' short lists.

    A whole row costs a few vector operations and no unpredictable branch, so it goes to any attribute that
    has enough weights to fill it thinly, and to any that occurs often. Rows stand in order of `occurrences`.
    """

    def __init__(self, pairs: Pairs, n_labels: int, on_edges: bool, occurrences: np.ndarray | None) -> None:
        self.pairs = pairs
        self.width = width = padded(n_labels) * (n_labels if on_edges else 1)
        counts = np.diff(pairs.starts)
        is_whole = counts >= max(2, width // LANES)
        if occurrences is not None:
            is_whole |= (occurrences >= width) & (counts > 0)
        self.whole = np.flatnonzero(is_whole)
        self.whole = self.whole[
            np.argsort(-(counts if occurrences is None else occurrences)[self.whole], kind="stable")
        ]
        listed = np.where(is_whole, 0, counts)
        first_listed = (1 + len(self.whole)) * width
        self.size = first_listed + int(listed.sum()) if len(pairs.targets) or not on_edges else 0
        if self.size >= 2**31:
            raise InputError("the model would have over 2**31 weights; use fewer attributes, or set min_freq")
        offsets = first_listed + np.cumsum(listed) - listed
        offsets[self.whole] = width * np.arange(1, len(self.whole) + 1)
        self.slots = np.append(0, np.where(is_whole, offsets, -offsets * (counts > 0))).astype(np.int32)
        lanes = pairs.targets
        if on_edges:
            lanes = lanes // n_labels * padded(n_labels) + lanes % n_labels
        ranks = np.arange(len(lanes), dtype=np.int32) - np.repeat(pairs.starts[:-1].astype(np.int32), counts)
        within = np.where(np.repeat(is_whole, counts), lanes, ranks)
        self.places = (np.repeat(np.abs(self.slots[1:]), counts) + within).view(np.uint32)
        self.targets = np.zeros(self.size, np.uint16)
        self.targets[self.places] = lanes
        self.targets[(offsets + listed - 1)[listed > 0]] += LAST

    def block(self, features: Features) -> Block:
        sparse, slots = features.sparse, self.slots[self.pairs.columns_of(features)]
        if (slots[sparse.n_columns :] < 0).any():  # a dense column needs a whole row, or no weights
            return self.block(features.as_sparse())
        return Block(sparse.indptr, sparse.indices, sparse.data, features.dense, slots, self.targets)


class Workbench:
    """A structure's weights, laid out for the kernels."""

    def __init__(self, structure: Structure, occurrences: tuple[Any, Any] = (None, None)) -> None:
        self.structure = structure
        n, width = len(structure.labels), padded(len(structure.labels))
        self.states = Layout(structure.states, n, False, occurrences[0])
        self.edges = Layout(structure.edges, n, True, occurrences[1])
        count = 2 * n if structure.order == 2 else 2 if self.edges.size else 1
        log, log_by_child, exp, exp_by_child, reach = aligned_zeros(5, count, n, width)
        log[:], log_by_child[:], reach[:] = FORBIDDEN, FORBIDDEN, -FORBIDDEN / 10
        tables = Tables(log, log_by_child, aligned_zeros(count, width), exp, exp_by_child, reach)
        self.potentials = Potentials(
            nodes=aligned_zeros(self.states.size),
            edges=aligned_zeros(self.edges.size),
            ends=aligned_zeros(2, width),
            tables=tables,
            contexts=n if structure.order == 2 else 1,
        )

    def set_weights(self, weights: np.ndarray) -> None:
        states, edges, links, triples = self.structure.split(weights)
        _scatter(self.potentials.nodes, self.states.places, states)
        _scatter(self.potentials.edges, self.edges.places, edges)
        self.set_links(links, triples)

    def set_links(self, links: np.ndarray, triples: np.ndarray) -> None:
        n, tables = links.shape[1], self.potentials.tables
        links = np.where(self.structure.barred, np.float32(FORBIDDEN), links)
        self.potentials.ends[:, :n] = links[n:]
        if len(triples):
            tables.log[:n, :, :n] = links[:n, None, :]
            tables.log[n:, :, :n] = links[:n, None, :] + triples.transpose(1, 0, 2)
        else:
            tables.log[0, :, :n] = links[:n]
        scoring.complete_tables(tables, 0, len(tables.log))

    def prepare_decoding(self) -> None:
        """Tables that are rewritten for each edge keep their unlimited reach."""
        tables = self.potentials.tables
        for log, reach in zip(tables.log[: 0 if self.edges.size else None], tables.reach, strict=False):
            for best in range(len(log)):
                reach[best] = (log - log[:, best, None]).max(axis=0)
            reach[:, len(log) :] = FORBIDDEN

    def for_one_thread(self) -> Potentials:
        if not self.edges.size:
            return self.potentials
        return self.potentials._replace(tables=Tables(*(table.copy() for table in self.potentials.tables)))

    def collect(self, gradient: Gradient, vector: np.ndarray) -> None:
        """Moves what a kernel has gathered into a vector: the adjoint of set_weights."""
        states, edges, links, triples = self.structure.split(vector)
        _collect(states, self.states.places, gradient.nodes)
        _collect(edges, self.edges.places, gradient.edges)
        self.collect_links(gradient, links, triples)

    def collect_links(self, gradient: Gradient, links: np.ndarray, triples: np.ndarray) -> None:
        n = links.shape[1]
        pairs = gradient.pairs[:, :, :n]
        links[n:] += gradient.ends[:, :n]
        if len(triples):
            links[:n] += (pairs[:n] + pairs[n:]).sum(axis=1)
            triples += pairs[n:].transpose(1, 0, 2)
        else:
            links[:n] += pairs[0]
        gradient.pairs[:] = gradient.ends[:] = 0

    def shard(self, forest: Forest) -> Shard:
        scores, n = _NO_SCORES if forest.scores is None else forest.scores, len(self.structure.labels)
        if forest.scores is not None and scores.shape[1] != n:
            raise InputError(f"scores has {scores.shape[1]} columns, but the model has {n} labels")
        nodes, edges = self.states.block(forest.nodes), self.edges.block(forest.edges)
        return Shard(forest.bounds, forest.parents, forest.order, nodes, edges, scores)
