"""The compiled loops behind window features: shifting, a hash table of integers, and summing rows."""

import numpy as np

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
    size = 4
    while size < 3 * len(keys):
        size *= 2
    table = np.full((size, 2), _EMPTY, np.int64)
    for place in range(len(keys)):
        slot = _slot(table, keys[place])
        table[slot, 0] = keys[place]
        table[slot, 1] = first + place
    return table


@kernel
def find(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The number of each key, or -1."""
    numbers = np.empty(len(keys), np.int32)
    for place in range(len(keys)):
        numbers[place] = table[_slot(table, keys[place]), 1]
    return numbers


@kernel(allocates=False)
def add_rows(sums: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> None:
    """sums[i] += weights[rows[k, i]] for every k; a row of -1 adds nothing."""
    for item in range(len(sums)):
        total = sums[item]
        for k in range(len(rows)):
            if rows[k, item] >= 0:
                row = weights[rows[k, item]]
                for label in range(len(total)):
                    total[label] += row[label]
