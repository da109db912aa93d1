"""The compiled loops behind window features: shifting, a hash table of integers, and summing rows."""

from typing import NamedTuple

import numpy as np

from crf import rows as vectors
from crf import simd
from crf.compiling import kernel
from pipeline.text import hashing, prefetching
from pipeline.text.prefetching import FLOATS_A_LINE, prefetch
from pipeline.text.tokens import bounds_of

_EMPTY = -1
_KEYS_AHEAD, _ROWS_AHEAD = 24, 6  # how early their memory is asked for
_DIRECT = 2**17  # up to so many possible keys, a table has a place for each


@kernel
def shift(ids: np.ndarray, bounds: np.ndarray, offset: int, outside: int) -> np.ndarray:
    """For each token, the id `offset` places on, or `outside` past the edge of its sentence."""
    shifted = np.empty_like(ids)
    sources, targets = ids[max(offset, 0) :], shifted[max(-offset, 0) :]
    for token in range(min(len(sources), len(targets))):
        targets[token] = sources[token]
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for step in range(min(abs(offset), end - start)):
            shifted[end - 1 - step if offset > 0 else start + step] = outside
    return shifted


def build_table(keys: np.ndarray, first: int, n_possible: int = 2**63) -> np.ndarray:
    """For `find`. Numbers the keys from `first`; any key lies from 0 to `n_possible`."""
    if n_possible > _DIRECT:
        return _build_hashed(keys, first)
    table = np.full(n_possible, _EMPTY, np.int32)
    table[keys] = np.arange(first, first + len(keys))
    return table


def find(numbers: np.ndarray, table: np.ndarray, keys: np.ndarray) -> None:
    """Writes the number of each key, or -1."""
    if table.ndim == 1:
        table.take(keys, out=numbers, mode="clip")
    else:
        _find_hashed(numbers, table, keys)


@kernel(allocates=False, inner=True)
def _home(table: np.ndarray, key: int) -> int:
    return int(np.int64(hashing.mix(hashing.START, key)) & (len(table) - 1))


@kernel(allocates=False, inner=True)
def _slot(table: np.ndarray, key: int) -> int:
    """Where the key is, or would go: multiplicative hashing, then linear probing."""
    slot = _home(table, key)
    # Neither the key nor empty, as one test: which of those it is, the processor cannot guess.
    while min(np.uint64(table[slot, 0] ^ key), np.uint64(table[slot, 0] ^ _EMPTY)) > 0:
        slot = (slot + 1) & (len(table) - 1)
    return int(slot)


@kernel(includes=(hashing,))
def _build_hashed(keys: np.ndarray, first: int) -> np.ndarray:
    """Rows of (key, number)."""
    size = 4  # a small table can afford to be nearly empty, which spares probing
    while size < 3 * len(keys) or size < min(16 * len(keys), 4096):
        size *= 2
    table = np.full((size, 2), _EMPTY, np.int64)
    for place in range(len(keys)):
        slot = _slot(table, keys[place])
        table[slot, 0] = keys[place]
        table[slot, 1] = first + place
    return table


@kernel(allocates=False, includes=(hashing, simd, prefetching))
def _find_hashed(numbers: np.ndarray, table: np.ndarray, keys: np.ndarray) -> None:
    for place in range(len(keys)):
        prefetch(table, 2 * _home(table, keys[min(place + _KEYS_AHEAD, len(keys) - 1)]))
        numbers[place] = table[_slot(table, keys[place]), 1]


@kernel(allocates=False)
def append_digit(keys: np.ndarray, radix: int, codes: np.ndarray, types: np.ndarray) -> None:
    """keys = keys * radix + codes[types], in place."""
    for token in range(len(keys)):
        keys[token] = keys[token] * radix + codes[np.uint32(types[token])]


class SparseRows(NamedTuple):
    """A matrix without its zeros, for weights that would not fit the processor's cache with them."""

    starts: np.ndarray  # row r is starts[r]:starts[r + 1] of the next two
    columns: np.ndarray
    values: np.ndarray
    shape: tuple[int, ...]

    @classmethod
    def of(cls, matrix: np.ndarray) -> "SparseRows":
        places = np.flatnonzero(matrix != 0)
        rows, columns = np.divmod(places, matrix.shape[1])
        starts = bounds_of(np.bincount(rows, minlength=len(matrix))).astype(np.uint32)
        return cls(starts, columns.astype(np.uint16), matrix.take(places).astype(np.float32), matrix.shape)


def add_rows(sums: np.ndarray, rows: np.ndarray, weights: np.ndarray | SparseRows) -> None:
    """sums[i] += weights[rows[k][i]] for every k; a row of -1 adds nothing. Both are contiguous float32."""
    if isinstance(weights, SparseRows):
        _add_sparse_rows(sums, rows, weights.starts, weights.columns, weights.values)
    elif len(weights) and sums.shape[1] < vectors.LANES:
        _add_short_rows(sums, rows, weights)
    else:
        _add_rows(sums, rows, weights.ravel(), np.empty(len(rows), np.int64), np.ones(len(rows), np.float32))


@kernel(allocates=False)
def _add_sparse_rows(
    sums: np.ndarray, rows: np.ndarray, starts: np.ndarray, columns: np.ndarray, values: np.ndarray
) -> None:
    for k in range(len(rows)):  # rows of one template are alike in length, which the processor learns
        for item in range(len(sums)):
            row = rows[k, item]
            if row >= 0:
                for place in range(starts[row], starts[row + 1]):
                    sums[item, columns[place]] += values[place]


@kernel(allocates=False)
def _add_short_rows(sums: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> None:
    for k in range(len(rows)):
        for label in range(sums.shape[1]):
            for item in range(len(sums)):
                row = rows[k, item]
                sums[item, label] += weights[max(row, 0), label] * np.float32(row >= 0)  # with no branch


@kernel(allocates=False, includes=(simd, vectors, prefetching))
def _add_rows(
    sums: np.ndarray, rows: np.ndarray, weights: np.ndarray, offsets: np.ndarray, ones: np.ndarray
) -> None:
    width = sums.shape[1]
    in_vectors = width - width % vectors.LANES
    for item in range(len(sums)):
        count, soon = 0, min(item + _ROWS_AHEAD, len(sums) - 1)
        for k in range(len(rows)):
            for label in range(0, width, FLOATS_A_LINE):
                prefetch(weights, rows[k, soon] * width + label)
            offsets[count] = rows[k, item] * width
            count += rows[k, item] >= 0
        vectors.add_rows(sums[item, :in_vectors], weights, offsets, ones, count)
        for label in range(in_vectors, width):
            total = sums[item, label]
            for k in range(count):
                total += weights[offsets[k] + label]
            sums[item, label] = total


@kernel(includes=(simd, vectors))
def close_calls(scores: np.ndarray, lead: float) -> np.ndarray:
    """The rows whose best score leads the next by no more than this."""
    found, count = np.empty(len(scores), np.int64), 0
    width = scores.shape[1]
    in_vectors = width - width % vectors.LANES
    positions = np.empty(width + vectors.LANES, np.int32)
    for row in range(len(scores)):
        best = vectors.highest(scores[row, :in_vectors])
        for label in range(in_vectors, width):
            best = max(best, scores[row, label])
        least = best - np.float32(lead)
        close = vectors.find_at_least(positions, scores[row, :in_vectors], least)
        for label in range(in_vectors, width):
            close += scores[row, label] >= least
        found[count] = row
        count += close > 1
    return found[:count]
