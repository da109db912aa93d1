"""Hashing inside kernels. It is all unsigned: the compiler may assume that signed numbers never overflow."""

import numpy as np

from crf.compiling import kernel

START = np.uint64(0xCBF29CE484222325)
_ODD, _HALF = np.uint64(0x2545F4914F6CDD1D), np.uint64(32)


@kernel(allocates=False, inner=True)
def mix(hashed: np.uint64, value: int) -> np.uint64:
    """The hash of a sequence with one more value. Any of its bits may be used."""
    product = (hashed ^ np.uint64(value)) * _ODD
    return product ^ (product >> _HALF)
