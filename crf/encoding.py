"""Turns what users pass as X and y into forests and label numbers, reading each only once."""

import contextlib
from array import array
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from crf.errors import InputError
from crf.features import Features, Sparse, first_unusable, unusable
from crf.forest import Forest, Tree
from crf.parameters import MAX_LABELS
from crf.spelling import NodeError, Speller
from crf.vocabulary import Vocabulary

Label = str | int | float | bool

# Few enough that a batch's dicts are still in the processor's cache, and a generator's are soon freed.
_BATCH_NODES = 1024


class Vocabularies(NamedTuple):
    nodes: Vocabulary
    edges: Vocabulary


class _Rows:
    """Collects the feature rows of one item after another."""

    def __init__(self, vocabulary: Vocabulary, grow: bool) -> None:
        self._vocabulary, self._grow = vocabulary, grow
        self._speller = Speller()
        self._waiting: list[Any] = []
        self._matrices: list[Any] = []
        self._bounds = [0]
        # These grow in place, where a list of arrays would need twice the room to be joined.
        self._indptr, self._indices, self._values = array("q", [0]), array("i"), array("f")

    def add(self, nodes: Any) -> int:
        item = len(self._bounds) - 1
        if getattr(nodes, "ndim", None) == 2 and hasattr(nodes, "dtype") and nodes.dtype.kind in "fiub":
            self._matrices.append(nodes)
            size = nodes.shape[0]
        elif type(nodes) is list or (
            isinstance(nodes, Iterable) and not isinstance(nodes, str | bytes | Mapping)
        ):
            before = len(self._waiting)
            self._waiting.extend(nodes)
            size = len(self._waiting) - before
        else:
            raise InputError(
                f"item {item} is {nodes!r:.60}, but X must be a list of items, each a list with a dict of "
                "features for each node; for one item, pass [item]"
            )
        self._bounds.append(self._bounds[-1] + size)
        if len(self._waiting) >= _BATCH_NODES:
            self._encode_waiting()
        return size

    def skip(self, size: int) -> None:
        self._encode_waiting()
        self._indptr.extend([self._indptr[-1]] * size)
        self._bounds.append(self._bounds[-1] + size)

    def _describe(self, waiting: int) -> str:
        node = len(self._indptr) - 1 + waiting
        item = int(np.searchsorted(self._bounds, node, side="right")) - 1
        return f"item {item}, node {node - self._bounds[item]}"

    def _encode_waiting(self) -> None:
        for start in range(0, len(self._waiting), 2 * _BATCH_NODES):
            try:
                names, values, ends = self._speller.spell(self._waiting[start : start + 2 * _BATCH_NODES])
            except NodeError as error:
                raise InputError(f"{self._describe(error.index)}: {error}") from None
            weighted = np.count_nonzero(values != 1) > 0
            if weighted and (at := first_unusable(values)) is not None:
                place = self._describe(int(np.searchsorted(ends, at, side="right")))
                raise unusable(place, f"feature {names.name(at)!r}", values[at])
            # Without `grow`, a first column takes the unknown names.
            ids = self._vocabulary.add(names) if self._grow else self._vocabulary.find(names) + 1
            if weighted or self._values:
                self._values.frombytes(np.ones(len(self._indices) - len(self._values), np.float32).tobytes())
                self._values.frombytes(values.tobytes())
            self._indptr.frombytes((ends + len(self._indices)).tobytes())
            self._indices.frombytes(ids.tobytes())
        self._waiting.clear()

    def finish(self) -> Any:
        self._encode_waiting()
        if self._matrices:
            return self._stack()
        first = 0 if self._grow else 1
        sparse = Sparse._trusted(self._indptr, self._indices, self._values, len(self._vocabulary) + first)
        return Features.of_sparse(sparse, self._vocabulary)

    def _stack(self) -> Any:
        widths = sorted({matrix.shape[1] for matrix in self._matrices})
        if len(self._indptr) > 1 or len(widths) > 1:
            raise InputError(f"if one item is a matrix, all must be, and as wide; found widths {widths}")
        if not any(hasattr(matrix, "tocsr") for matrix in self._matrices):
            return np.concatenate(self._matrices)
        from scipy import sparse

        return sparse.vstack([sparse.csr_array(matrix) for matrix in self._matrices])


def _parents_of(tree: Tree, index: int, size: int) -> np.ndarray:
    with contextlib.suppress(ValueError):  # ragged
        links = np.asarray(tree.parents)
        if links.shape == (size,) and (not size or links.dtype.kind in "iu"):
            return links
    raise InputError(f"item {index} has {size} nodes, and needs as many integers as parents; a root has -1")


def encode_items(items: Any, vocabularies: Vocabularies, grow: bool) -> Forest:
    """Columns are numbered by the vocabularies, which take in new names if `grow`."""
    if hasattr(items, "tocsr") or isinstance(items, Tree | Mapping) or not isinstance(items, Iterable):
        raise InputError(
            f"X is a {type(items).__name__}; pass a list of items, or for one matrix Forest(matrix, sizes)"
        )
    nodes = _Rows(vocabularies.nodes, grow)
    edges: _Rows | None = None
    sizes: list[int] = []
    parents: dict[int, np.ndarray] = {}
    for index, item in enumerate(items):
        is_tree = isinstance(item, Tree)
        size = nodes.add(item.nodes if is_tree else item)
        if is_tree and item.parents is not None:
            parents[index] = _parents_of(item, index, size)
        if is_tree and item.edges is not None:
            if edges is None:
                edges = _Rows(vocabularies.edges, grow)
                for earlier in sizes:
                    edges.skip(earlier)
            if (n_edges := edges.add(item.edges)) != size:
                raise InputError(f"item {index} has {size} nodes but {n_edges} edges; give a root {{}}")
        elif edges:
            edges.skip(size)
        sizes.append(size)
    flat = None
    if parents:
        pieces = [parents.get(index, np.arange(-1, size - 1)) for index, size in enumerate(sizes)]
        flat = np.concatenate(pieces, dtype=np.int64, casting="unsafe")
    return Forest(nodes.finish(), sizes, flat, edges.finish() if edges else None)


class LabelSet:
    """Numbers labels: those given, or if `grow` all that come, in order of first appearance."""

    def __init__(self, labels: Iterable[Any], grow: bool) -> None:
        self.labels: list[Label] = []
        self._grow = grow
        self._numbers: dict[Any, int] = {None: -1}
        for label in labels:
            if label in self._numbers:
                raise InputError(f"labels must be distinct and not None, but {label!r} is not")
            self._add(label)

    def _add(self, label: Any) -> None:
        plain = label.item() if isinstance(label, np.generic) else label
        if not isinstance(plain, Label) or (isinstance(plain, float) and not np.isfinite(plain)):
            raise InputError(f"label {label!r:.60} is not a string or a finite number; None means unlabelled")
        self._numbers[plain] = len(self.labels)
        self.labels.append(plain)

    def number(self, label: Any, place: str) -> int:
        try:
            if label not in self._numbers:
                if not self._grow:
                    raise InputError(f"label {label!r:.60} is not one of {self.labels!r:.400}")
                self._add(label)
        except (TypeError, InputError) as error:
            raise InputError(f"{place}: {error}") from None
        return self._numbers[label]

    def _encode(self, flat: list[Any], forest: Forest) -> np.ndarray:
        try:
            for label in dict.fromkeys(flat):
                if label not in self._numbers:
                    self.number(label, forest.describe(flat.index(label)))
        except TypeError:
            for node, label in enumerate(flat):
                self.number(label, forest.describe(node))
        return np.fromiter(map(self._numbers.__getitem__, flat), np.int32, len(flat))

    def encode_nested(self, rows: Any, forest: Forest, what: str) -> np.ndarray:
        """From a list of labels for each item, or a dict from node to label."""
        if not isinstance(rows, Iterable):
            raise InputError(f"{what} must hold a list of labels for each item, but is {rows!r:.60}")
        rows = list(rows)
        if len(rows) != len(forest):
            raise InputError(f"X has {len(forest)} items but {what} has {len(rows)}")
        for item, (row, size) in enumerate(zip(rows, forest.sizes.tolist(), strict=True)):
            if type(row) is list:
                pass
            elif isinstance(row, Mapping):
                if outside := [node for node in row if node not in range(size)]:
                    raise InputError(f"item {item} has {size} nodes, but {what} names node {outside[0]!r}")
                rows[item] = [row.get(node) for node in range(size)]
            elif isinstance(row, str | bytes) or not isinstance(row, Iterable):
                raise InputError(f"item {item}: {what} must hold a list of labels for it, not {row!r:.60}")
            else:
                rows[item] = list(row)
            if len(rows[item]) != size:
                raise InputError(f"item {item} has {size} nodes but {len(rows[item])} labels in {what}")
        return self._encode(list(chain.from_iterable(rows)), forest)

    def encode_flat(self, flat: Any, forest: Forest, what: str) -> np.ndarray:
        """From an entry for each node of a Forest. Integers are label numbers, and -1 means unlabelled."""
        if isinstance(flat, list) and flat and isinstance(flat[0], list):
            return self.encode_nested(flat, forest, what)
        flat = np.asarray(flat)
        if flat.shape != (forest.n_nodes,):
            raise InputError(f"the forest has {forest.n_nodes} nodes, but {what} has shape {flat.shape}")
        if flat.dtype.kind not in "iub":
            return self._encode(flat.tolist(), forest)
        if (
            self._grow
            and flat.max(initial=0) < MAX_LABELS
            and all(label == number for number, label in enumerate(self.labels))
        ):
            for label in range(
                len(self.labels), int(flat.max(initial=-1 if flat.dtype.kind == "i" else 0)) + 1
            ):
                self._add(label)
        outside = (flat < -1) | (flat >= len(self.labels))
        if outside.any():
            node = int(outside.argmax())
            raise InputError(
                f"{forest.describe(node)}: label number {flat[node]} is not from -1 to {len(self.labels) - 1}"
            )
        return flat.astype(np.int32, copy=False)


def forests_in(inputs: Any) -> list[Forest] | None:
    """The shards, if the input is ready-encoded."""
    if isinstance(inputs, Forest):
        return [inputs]
    if isinstance(inputs, list | tuple) and inputs and all(isinstance(shard, Forest) for shard in inputs):
        return list(inputs)
    return None
