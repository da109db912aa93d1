"""The optimiser's work on long float32 vectors, fused so that each is read once.

Sums are float32 within a block and float64 across blocks. Unlike BLAS, they do not vary with a thread count.
"""

import numpy as np

from crf.compiling import kernel

_BLOCK = 1024
_fused = kernel(reorder=True, allocates=False)


@_fused
def dot(a: np.ndarray, b: np.ndarray) -> float:
    result = 0.0
    for start in range(0, len(a), _BLOCK):
        x, y, part = a[start : start + _BLOCK], b[start : start + _BLOCK], np.float32(0)
        for i in range(len(x)):
            part += x[i] * y[i]
        result += part
    return result


@_fused
def add_then_dot(out: np.ndarray, factor: float, addend: np.ndarray, other: np.ndarray) -> float:
    """out += factor * addend; returns out . other"""
    result, narrow = 0.0, np.float32(factor)
    for start in range(0, len(out), _BLOCK):
        end, part = start + _BLOCK, np.float32(0)
        x, y, z = out[start:end], addend[start:end], other[start:end]
        for i in range(len(x)):
            x[i] += narrow * y[i]
        for i in range(len(x)):
            part += x[i] * z[i]
        result += part
    return result
