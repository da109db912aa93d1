"""Feature matrices, checked once so that kernels can trust them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from crf.buffers import read_only
from crf.errors import InputError
from crf.vocabulary import Names, Vocabulary

# Well below a Unix time, whose differences float32 cannot hold.
MAX_VALUE = 1e8
_FEW_ROWS = 128


def integers(values: Any, what: str) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"{what} must be a flat array of integers, not {array.dtype} of shape {array.shape}")
    return array if array.size else array.astype(np.int64)


def numbers(values: Any, dimensions: int, what: str) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != dimensions or array.dtype.kind not in "fiub":
        raise InputError(
            f"{what} must be a {dimensions}-D array of numbers, not {array.dtype} of shape {array.shape}"
        )
    with np.errstate(over="ignore"):
        return read_only(array, np.float32)


def first_unusable(values: np.ndarray) -> int | None:
    """The flat index of the first value that is NaN or too large."""
    if not values.size or (values.min() >= -MAX_VALUE and values.max() <= MAX_VALUE):
        return None
    return int(np.argmin(np.abs(values.ravel()) <= MAX_VALUE))


def unusable(place: str, name: str, value: float) -> InputError:
    advice = "leave it out or give a finite number"
    if np.isfinite(value):
        advice = f"values must be within ±{MAX_VALUE:.0e}, so rescale it (for a timestamp, use an age)"
    return InputError(f"{place}: {name} is {value:g}; {advice}")


class Sparse:
    """A matrix in compressed sparse row form, without SciPy. Without `data`, every entry is 1.

    int32 indices and float32 data are used where they lie, so they may be memory maps.
    """

    def __init__(self, indptr: Any, indices: Any, data: Any = None, n_columns: int | None = None) -> None:
        indices = integers(indices, "indices")
        self.indptr = read_only(integers(indptr, "indptr"), np.int64)
        self.data = numbers([] if data is None else data, 1, "data")
        lowest, highest = (int(indices.min()), int(indices.max())) if len(indices) else (0, -1)
        self.n_columns = highest + 1 if n_columns is None else int(n_columns)
        if lowest < 0 or not highest < self.n_columns < 2**31:
            raise InputError(
                f"indices run from {lowest} to {highest}, but there are {self.n_columns} columns"
            )
        if data is not None and len(self.data) != len(indices):
            raise InputError(f"there are {len(indices)} indices but {len(self.data)} values")
        pointers = self.indptr
        if (
            not len(pointers)
            or pointers[0]
            or pointers[-1] != len(indices)
            or (pointers[1:] < pointers[:-1]).any()
        ):
            raise InputError(f"indptr must rise from 0 to the number of indices, {len(indices)}")
        self.indices = read_only(indices, np.int32)

    @classmethod
    def _trusted(cls, indptr: Any, indices: Any, data: Any, n_columns: int) -> "Sparse":
        """For arrays that crf made itself. Checking them would take longer than labelling a sentence."""
        sparse = cls.__new__(cls)
        sparse.indptr, sparse.indices = read_only(indptr, np.int64), read_only(indices, np.int32)
        sparse.data, sparse.n_columns = read_only(data, np.float32), n_columns
        return sparse

    @classmethod
    def from_ids(cls, ids: Any, n_columns: int | None = None) -> "Sparse":
        """From a matrix with a row of column numbers for each node, where -1 stands for none."""
        ids = np.asarray(ids)
        if ids.ndim != 2:
            raise InputError(f"ids must have a row for each node, but has shape {ids.shape}")
        if not ids.size or ids.min() >= 0:
            return cls(np.arange(len(ids) + 1) * ids.shape[1], ids.ravel(), None, n_columns)
        present = ids >= 0
        return cls(np.append(0, np.cumsum(present.sum(axis=1))), ids[present], None, n_columns)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.indptr) - 1, self.n_columns


@dataclass(frozen=True)
class Features:
    """A row for each node: sparse columns, then dense ones."""

    sparse: Sparse
    dense: np.ndarray
    names: Names | None = None
    vocabulary: Vocabulary | None = None  # instead of names, where one has numbered the columns

    @classmethod
    def of_sparse(cls, sparse: Sparse, vocabulary: Vocabulary | None = None) -> "Features":
        return cls(
            sparse, read_only(np.empty((sparse.shape[0], 0), np.float32), np.float32), None, vocabulary
        )

    @property
    def n_columns(self) -> int:
        return self.sparse.n_columns + self.dense.shape[1]

    def as_sparse(self) -> "Features":
        sparse, (n_rows, width) = self.sparse, self.dense.shape
        ends = np.repeat(sparse.indptr[1:], width)
        indices = np.insert(sparse.indices, ends, np.tile(np.arange(width) + sparse.n_columns, n_rows))
        values = sparse.data if len(sparse.data) else np.ones(len(sparse.indices), np.float32)
        indptr = sparse.indptr + width * np.arange(n_rows + 1)
        joined = Sparse(indptr, indices, np.insert(values, ends, self.dense.ravel()), self.n_columns)
        return Features(joined, read_only(self.dense[:, :0], np.float32), self.names)

    def check_values(self, describe: Callable[[int], str]) -> None:
        if (at := first_unusable(self.sparse.data)) is not None:
            node = int(np.searchsorted(self.sparse.indptr, at, side="right")) - 1
            column, value = self.sparse.indices[at], self.sparse.data[at]
        elif (at := first_unusable(self.dense)) is not None:
            node, column = divmod(at, self.dense.shape[1])
            column, value = column + self.sparse.n_columns, self.dense.flat[at]
        else:
            return
        name = f"column {column}" if self.names is None else f"feature {self.names.name(column)!r}"
        raise unusable(describe(node), name, value)


def _empty_rows(count: int) -> Features:
    return Features.of_sparse(Sparse._trusted(np.zeros(count + 1, np.int64), (), (), 0))


_few_empty_rows = cache(_empty_rows)


def gather_features(blocks: Any, n_nodes: int, names: Sequence[str] | None, what: str) -> Features:
    """From None, one matrix, or a sparse matrix followed by dense ones."""
    if isinstance(blocks, Features):
        return blocks
    nothing = _few_empty_rows(n_nodes) if n_nodes < _FEW_ROWS else _empty_rows(n_nodes)
    if blocks is None and names is None:
        return nothing
    sparse = nothing.sparse
    blocks = [] if blocks is None else list(blocks) if isinstance(blocks, tuple | list) else [blocks]
    if blocks and isinstance(blocks[0], Sparse):
        sparse = blocks.pop(0)
    elif blocks and hasattr(blocks[0], "tocsr"):
        matrix = blocks.pop(0).tocsr()
        sparse = Sparse(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])
    dense = [numbers(block, 2, f"each block of {what}, after one that may be sparse,") for block in blocks]
    for n_rows in (sparse.shape[0], *map(len, dense)):
        if n_rows != n_nodes:
            raise InputError(f"{what} has {n_rows} rows, but the sizes add up to {n_nodes} nodes")
    joined = dense[0] if len(dense) == 1 else np.hstack([np.zeros((n_nodes, 0), np.float32), *dense])
    features = Features(sparse, read_only(joined, np.float32), None if names is None else Names.of(names))
    if names is not None and len(names) != features.n_columns:
        raise InputError(f"{what} has {features.n_columns} columns but {len(names)} names")
    return features
