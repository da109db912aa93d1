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
        result += np.float64(part)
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
        result += np.float64(part)
    return result


@_fused
def weighted_square(a: np.ndarray, weights: np.ndarray) -> float:
    result = 1e-300  # it is divided by
    for i in range(len(a)):
        result += np.float64(a[i] * weights[i]) * a[i]
    return result


@_fused
def scale_runs(out: np.ndarray, starts: np.ndarray, factors: np.ndarray) -> None:
    """out[starts[k]:starts[k + 1]] *= factors[k]"""
    for k in range(len(factors)):
        for i in range(starts[k], starts[k + 1]):
            out[i] *= factors[k]


@_fused
def penalise(weights: np.ndarray, gradient: np.ndarray, c1: float, c2: float) -> float:
    """Returns both penalties, and writes the gradient of the L2 one."""
    sizes, squares, twice = 0.0, 0.0, np.float32(2 * c2)
    for i in range(len(weights)):
        gradient[i] = twice * weights[i]
        sizes += abs(weights[i])
        squares += weights[i] * weights[i]
    return c1 * sizes + c2 * squares


@_fused
def least_subgradient(out: np.ndarray, weights: np.ndarray, gradient: np.ndarray, c1: np.float32) -> None:
    for i in range(len(out)):
        weight, cancelled = weights[i], min(max(-gradient[i], -c1), c1)
        out[i] = gradient[i] + (c1 if weight > 0 else -c1 if weight < 0 else cancelled)


@_fused
def keep_downhill(direction: np.ndarray, weights: np.ndarray, slope: np.ndarray) -> None:
    """A weight may leave 0 only to the side on which the loss falls."""
    for i in range(len(direction)):
        direction[i] *= np.float32((weights[i] != 0) | (direction[i] * slope[i] < 0))


@_fused
def move(
    out: np.ndarray, weights: np.ndarray, direction: np.ndarray, length: np.float32, stop_at_0: bool
) -> None:
    for i in range(len(out)):
        moved = weights[i] + length * direction[i]
        out[i] = np.float32(0) if stop_at_0 & (moved * weights[i] < 0) else moved


@_fused
def differences(step: np.ndarray, change: np.ndarray, weights: np.ndarray, gradient: np.ndarray) -> None:
    """Turns the old weights and gradient into their changes. A weight that stayed at 0 is left out."""
    for i in range(len(step)):
        change[i] = (gradient[i] - change[i]) * np.float32((weights[i] != 0) | (step[i] != 0))
        step[i] = weights[i] - step[i]
