"""Scores from counts that are kept by thread, so that shards and folds add up."""

import numpy as np

COUNTS_FILE = "counts.json"
COUNTS = ("hits", "false_alarms", "misses", "auc", "pairs_right", "pairs")


def summarise(counts: np.ndarray) -> dict[str, float | None]:
    """None stands for a measure that these threads, or this model, do not define."""
    hits, false_alarms, misses, _, right, pairs = counts.sum(axis=0).tolist()
    aucs = counts[~np.isnan(counts[:, 3]), 3]
    decides = hits + false_alarms + misses > 0  # not so for NaN
    return {
        "precision": hits / max(hits + false_alarms, 1) if decides else None,
        "recall": hits / max(hits + misses, 1) if decides else None,
        "f1": 2 * hits / (2 * hits + false_alarms + misses) if decides else None,
        "auc": float(aucs.mean()) if len(aucs) else None,
        "pairs": right / pairs if pairs else None,
    }


def f1_by_thread(counts: np.ndarray) -> np.ndarray:
    """NaN for a thread with no GOOD comment."""
    hits, false_alarms, misses = counts[:, :3].T
    return 2 * hits / np.where(hits + misses > 0, 2 * hits + false_alarms + misses, np.nan)
