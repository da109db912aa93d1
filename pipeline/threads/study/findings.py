"""The statistics of the study: the paired test, and complexity against gain."""

from typing import Any

import numpy as np
from scipy import stats

from pipeline.threads.counts import f1_by_thread
from pipeline.threads.features import kernels
from pipeline.threads.features.table import FeatureTable


def paired_test(first: np.ndarray, second: np.ndarray) -> dict[str, Any]:
    """One-tailed, that the first model's F1 is higher, over the threads that have a GOOD comment."""
    gains = f1_by_thread(first) - f1_by_thread(second)
    gains = gains[~np.isnan(gains)]
    row = {"threads": len(gains), "mean_gain": float(gains.mean()) if len(gains) else None}
    if len(gains) < 2 or not np.ptp(gains):
        return row | {"t": None, "p": None, "better_at_5%": "no"}
    test = stats.ttest_1samp(gains, 0, alternative="greater")
    return row | {
        "t": float(test.statistic),
        "p": float(test.pvalue),
        "better_at_5%": "yes" if test.pvalue < 0.05 else "no",
    }


def complexities(table: FeatureTable) -> np.ndarray:
    """Of each thread: its height, times the mean number of replies over the posts that have any."""
    depths = kernels.sum_downward(table.parent_rows, (table.parents >= 0).astype(np.int64))
    answered = np.bincount(table.thread, table.column("NumReplies") > 0)
    return np.maximum.reduceat(depths, table.bounds[:-1]) * (table.sizes - 1) / np.maximum(answered, 1)


def correlation(x: np.ndarray, y: np.ndarray) -> dict[str, float | None]:
    known = ~np.isnan(y)
    if known.sum() < 3 or not np.ptp(x[known]) or not np.ptp(y[known]):
        return {"spearman_by_thread": None, "p": None}
    result = stats.spearmanr(x[known], y[known])
    return {"spearman_by_thread": float(result.statistic), "p": float(result.pvalue)}
