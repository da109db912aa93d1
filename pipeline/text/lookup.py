"""The compiled loops behind window features: shifting, a hash table of integers, and summing rows."""

import numpy as np

from crf import rows as vectors
from crf import simd
from crf.compiling import kernel

_EMPTY = -1


@kernel
def shift(ids: np.ndarray, bounds: np.ndarray, offset: int, outside: int) -> np.ndarray:
    """For each token, the id `offset` places on, or `outside` past the edge of its sentence."""
    shifted = np.empty_like(ids)
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for token in range(start, end):
            shifted[token] = ids[token + offset] if start <= token + offset < end else outside
    return shifted


@kernel(allocates=False)
def _slot(table: np.ndarray, key: int) -> int:
    """Where the key is, or would go: multiplicative hashing, then linear probing."""
    mask = len(table) - 1
    slot = ((key * 0x2545F4914F6CDD1D) >> 32) & mask
    while table[slot, 0] != key and table[slot, 0] != _EMPTY:
        slot = (slot + 1) & mask
    return slot


@kernel
def build_table(keys: np.ndarray, first: int) -> np.ndarray:
    """Rows of (key, number), where the keys are numbered from `first`."""
    size = 4  # a small table can afford to be nearly empty, which spares probing
    while size < 3 * len(keys) or size < min(16 * len(keys), 4096):
        size *= 2
    table = np.full((size, 2), _EMPTY, np.int64)
    for place in range(len(keys)):
        slot = _slot(table, keys[place])
        table[slot, 0] = keys[place]
        table[slot, 1] = first + place
    return table


@kernel(allocates=False)
def find(numbers: np.ndarray, table: np.ndarray, keys: np.ndarray) -> None:
    """Writes the number of each key, or -1."""
    for place in range(len(keys)):
        numbers[place] = table[_slot(table, keys[place]), 1]


@kernel(allocates=False)
def append_digit(keys: np.ndarray, radix: int, codes: np.ndarray, types: np.ndarray) -> None:
    """keys = keys * radix + codes[types], in place."""
    for token in range(len(keys)):
        keys[token] = keys[token] * radix + codes[np.uint32(types[token])]


def add_rows(sums: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> None:
    """sums[i] += weights[rows[k][i]] for every k; a row of -1 adds nothing. Both are contiguous float32."""
    _add_rows(sums, rows, weights.ravel(), np.empty(len(rows), np.int64), np.ones(len(rows), np.float32))


@kernel(allocates=False, includes=(simd, vectors))
def _add_rows(
    sums: np.ndarray, rows: np.ndarray, weights: np.ndarray, offsets: np.ndarray, ones: np.ndarray
) -> None:
    width = sums.shape[1]
    in_vectors = width - width % vectors.LANES
    for item in range(len(sums)):
        count = 0
        for k in range(len(rows)):
            offsets[count] = rows[k, item] * width
            count += rows[k, item] >= 0
        vectors.add_rows(sums[item, :in_vectors], weights, offsets, ones, count)
        for label in range(in_vectors, width):
            total = sums[item, label]
            for k in range(count):
                total += weights[offsets[k] + label]
            sums[item, label] = total
