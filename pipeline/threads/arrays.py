"""Small operations on flat arrays that are cut into rows."""

import numpy as np


def sum_rows(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Each row is added up by itself, so its sum does not depend on the rows before it."""
    totals = np.zeros(len(bounds) - 1)
    filled = bounds[1:] > bounds[:-1]
    totals[filled] = np.add.reduceat(values, bounds[:-1][filled])
    return totals


def ranks_within(groups: np.ndarray, keys: np.ndarray | None = None) -> np.ndarray:
    """How many of its group come before each element: by `keys`, then by position."""
    order = np.argsort(groups, kind="stable") if keys is None else np.lexsort((keys, groups))
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def sum_nearby(groups: np.ndarray, values: np.ndarray, before: int, after: int) -> np.ndarray:
    """Of whole numbers, over so many others of its group before and after each element."""
    order, place = np.argsort(groups, kind="stable"), np.arange(len(groups))
    ordered, totals = groups[order], np.append(0, np.cumsum(values[order], dtype=np.int64))
    first = np.maximum(place - before, np.searchsorted(ordered, ordered))
    end = np.minimum(place + after + 1, np.searchsorted(ordered, ordered, side="right"))
    sums = np.empty(len(groups), np.int64)
    sums[order] = totals[end] - totals[first]
    return sums - values


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def logit(probabilities: np.ndarray) -> np.ndarray:
    clipped = np.clip(probabilities.astype(np.float64), 1e-7, 1 - 1e-7)
    return np.log(clipped / (1 - clipped))
