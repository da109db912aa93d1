"""Repeated cross-validation, and what its results say about the mean."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import stats

from schemas.errors import ChaintreeError


def folds(
    size: int, count: int = 10, repeats: int = 1, seed: int = 0
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sorted (training, validation) indices: `count` folds of `size` items, reshuffled `repeats` times."""
    if size < count:
        raise ChaintreeError(
            f"{size} items cannot fill {count} folds. Give more data, or ask for fewer folds."
        )
    generator = np.random.RandomState(seed)
    for _ in range(repeats):
        fold_of = generator.permutation(size) % count
        for fold in range(count):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


def summarise(values: Sequence[float] | np.ndarray) -> dict[str, float]:
    """The mean, the standard deviation, and the 95% t interval of the mean."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return {"mean": mean, "sd": 0.0, "low": mean, "high": mean}
    deviation = float(np.std(values, ddof=1))
    margin = float(stats.t.ppf(0.975, len(values) - 1)) * deviation / len(values) ** 0.5
    return {"mean": mean, "sd": deviation, "low": mean - margin, "high": mean + margin}
