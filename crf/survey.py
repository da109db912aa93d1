"""Reads the training data once, to decide which weights the model gets."""

import math
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from crf.compiling import kernel
from crf.constraints import barred
from crf.encoding import Vocabularies
from crf.errors import InputError
from crf.features import Features
from crf.forest import Forest
from crf.options import Options
from crf.parameters import Pairs, Structure, check_size
from crf.vocabulary import Vocabulary


class Usage(NamedTuple):
    """For each attribute."""

    occurrences: np.ndarray
    mean_squares: np.ndarray  # of its values

    @property
    def units(self) -> np.ndarray:
        """The squared scale of its values. Small ones need no correction: the penalty rules there."""
        return np.maximum(self.mean_squares, 1)


class Survey(NamedTuple):
    structure: Structure
    trainable: np.ndarray  # for each weight; links and triples that are not stay 0
    nodes: Usage
    edges: Usage


@kernel(allocates=False)
def _mark(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    attributes: np.ndarray,
    targets: np.ndarray,
    seen: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Sets the bit of each (attribute, target) that occurs, and sums occurrences and squared values."""
    for v in range(len(targets)):
        target = targets[v]
        byte, bit = max(target, 0) >> 3, np.uint8(target >= 0) << (target & 7)
        for i in range(indptr[v], indptr[v + 1]):
            attribute = np.uint32(attributes[np.uint32(indices[i])])
            seen[attribute, byte] |= bit
            sums[attribute, 0] += 1
            sums[attribute, 1] += values[i] * values[i] if len(values) else 1


def _pairs_of(names: Vocabulary, seen: np.ndarray) -> Pairs:
    filled = np.flatnonzero(seen != 0)
    bits = np.flatnonzero(np.unpackbits(seen.ravel()[filled], bitorder="little").view(np.bool_))
    attributes, byte = np.divmod(filled.astype(np.uint32), np.uint32(seen.shape[1]))
    counts = np.bincount(attributes[bits >> 3], minlength=len(seen))
    starts = np.append(0, np.cumsum(counts)).astype(np.int32 if len(bits) < 2**31 else np.int64)
    return Pairs(names, starts, (byte[bits >> 3] * 8 + (bits & 7)).astype(np.int16))


def _number_columns(
    blocks: Sequence[Features], names: Vocabulary, known: int
) -> tuple[list[np.ndarray], int]:
    """Each block's attributes, and how many there are in all. `known` is how many an earlier model had."""
    if any(block.vocabulary not in (None, names) for block in blocks):
        raise InputError(
            "a Forest from `encode` is for prediction, as it lacks unknown features; fit on the items"
        )
    named = {block.names is not None or block.vocabulary is not None for block in blocks if block.n_columns}
    widths = {block.n_columns for block in blocks if block.n_columns} | ({known} if known else set())
    if len(named | ({len(names) > 0} if known else set())) > 1 or (named == {False} and len(widths) > 1):
        raise InputError(
            "all shards, and a warm start's model, must name their columns, or have the same ones"
        )
    numbers = [
        np.arange(block.n_columns, dtype=np.int32) if block.names is None else names.add(block.names)
        for block in blocks
    ]
    return numbers, len(names) or max(widths, default=0)


def _frequent(
    pairs: Pairs, data: list[tuple[Features, np.ndarray, np.ndarray]], width: int, least: float
) -> Any:
    keys = pairs.keys(width)
    counts = np.zeros(len(keys))
    for block, attributes, targets in data:
        each = np.repeat(targets, np.diff(block.sparse.indptr))
        found = (attributes[block.sparse.indices].astype(np.int64) * width + each)[each >= 0]
        found.sort()
        counts += np.searchsorted(found, keys, side="right") - np.searchsorted(found, keys)
    return counts >= least


def _survey_attributes(
    blocks: Sequence[Features],
    targets: Sequence[np.ndarray],
    n_targets: int,
    names: Vocabulary,
    earlier: tuple[int, np.ndarray, np.ndarray],
    options: Options,
) -> tuple[Pairs, Usage]:
    """The pairs that occur, that an earlier model had, or that belong to a dense column."""
    numbers, count = _number_columns(blocks, names, earlier[0])
    data = list(zip(blocks, numbers, targets, strict=True))
    seen, sums = np.zeros((count, -(-n_targets // 8)), np.uint8), np.zeros((count, 2), np.float64)
    for block, attributes, wanted in data:
        _mark(block.sparse.indptr, block.sparse.indices, block.sparse.data, attributes, wanted, seen, sums)

    def set_bits(attributes: np.ndarray, chosen: np.ndarray) -> None:
        np.bitwise_or.at(seen, (attributes, chosen >> 3), (1 << (chosen & 7)).astype(np.uint8))

    if options.min_freq > 1:
        pairs = _pairs_of(names, seen)
        pairs = pairs.select(_frequent(pairs, data, n_targets, options.min_freq))
        seen[:] = 0
        set_bits(pairs.attributes(), pairs.targets)
    every_target = np.packbits(np.ones(n_targets, np.bool_), bitorder="little")
    if options.all_possible_states:
        seen[seen.any(axis=1)] = every_target
    for block, attributes, _ in data:
        dense = attributes[block.sparse.n_columns :]
        seen[dense] = every_target
        sums[dense, 0] += len(block.dense)
        sums[dense, 1] += np.einsum("ij,ij->j", block.dense, block.dense)
    set_bits(*earlier[1:])
    mean_squares = sums[:, 1] / np.maximum(sums[:, 0], 1)
    return _pairs_of(names, seen), Usage(sums[:, 0].astype(np.float32), mean_squares.astype(np.float32))


def _runs(forest: Forest, labels: np.ndarray, n_labels: int, length: int) -> np.ndarray:
    """For each node, the labels from its (grand)parent down to it as one number; -1 if one is missing."""
    parents, runs = forest.flat_parents(), labels
    for _ in range(length - 1):
        above = np.where(parents < 0, -1, runs[parents])
        runs = np.where((above < 0) | (labels < 0), -1, above * n_labels + labels).astype(np.int32)
    return runs


def survey(
    forests: Sequence[Forest],
    gold: Sequence[np.ndarray],
    labels: list[Any],
    vocabularies: Vocabularies,
    options: Options,
    earlier: Structure | None,
) -> Survey:
    n = len(labels)
    has_edges = any(forest.edges.n_columns for forest in forests) or bool(
        earlier and earlier.edges.n_attributes
    )
    check_size(n, options.order, has_edges)
    links = [_runs(forest, known, n, 2) for forest, known in zip(forests, gold, strict=True)]
    old_states = old_edges = (0, np.zeros(0, np.int32), np.zeros(0, np.int32))
    if earlier is not None:
        old_states = earlier.states.n_attributes, earlier.states.attributes(), earlier.states.targets
        old_edges = earlier.edges.n_attributes, earlier.edges.attributes(), _renumbered(earlier, n)
    states, node_usage = _survey_attributes(
        [forest.nodes for forest in forests], gold, n, vocabularies.nodes, old_states, options
    )
    edges, edge_usage = _survey_attributes(
        [forest.edges for forest in forests], links, n * n, vocabularies.edges, old_edges, options
    )
    structure = Structure(labels, states, edges, barred(options.constraints, labels), options.order)

    def frequent(runs: Iterable[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
        counts = sum(np.bincount(run + 1, minlength=math.prod(shape) + 1)[1:] for run in runs)
        return np.reshape(counts, shape) >= max(options.min_freq, 1)

    trainable = np.ones(structure.size, np.bool_)
    *_, free_links, free_triples = structure.split(trainable)
    free_links[:n] = options.all_possible_transitions or frequent(links, (n, n))
    free_links[n:] = options.start_stop
    free_links &= ~structure.barred
    if options.order == 2:
        free_triples[:] = frequent(map(_runs, forests, gold, repeat(n), repeat(3)), (n, n, n))
    return Survey(structure, trainable, node_usage, edge_usage)


def _renumbered(earlier: Structure, n_labels: int) -> np.ndarray:
    """An earlier model's edge targets, now that there may be more labels."""
    parents, children = np.divmod(earlier.edges.targets, len(earlier.labels))
    return parents * n_labels + children


def carry_over(earlier: Structure, weights: np.ndarray, found: Survey) -> np.ndarray:
    """An earlier model's weights as a vector of the new structure, which extends the earlier one."""
    structure, vector = found.structure, np.zeros(found.structure.size, np.float32)
    n, m = len(structure.labels), len(earlier.labels)
    states, edges, links, triples = structure.split(vector)
    old_states, old_edges, old_links, old_triples = earlier.split(weights)
    states[np.searchsorted(structure.states.keys(n), earlier.states.keys(n))] = old_states
    edge_keys = earlier.edges.attributes() * n * n + _renumbered(earlier, n)
    edges[np.searchsorted(structure.edges.keys(n * n), edge_keys)] = old_edges
    links[:m, :m], links[n:, :m] = old_links[:m], old_links[m:]
    if len(triples) and len(old_triples):
        triples[:m, :m, :m] = old_triples
    return vector
