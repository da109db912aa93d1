"""How well comments are picked and ordered."""

from typing import NamedTuple

import numpy as np

from crf.compiling import kernel
from pipeline.threads.counts import COUNTS
from pipeline.threads.features.table import FeatureTable


class Verdicts(NamedTuple):
    """What a model says of each post."""

    probability: np.ndarray  # or any score that orders the posts
    good: np.ndarray | None = None
    merit: np.ndarray | None = None


def count_by_thread(table: FeatureTable, labels: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    """A row of COUNTS for each thread. `labels` is 1 for GOOD, 0 for not, -1 for unrated."""
    counts = np.full((len(table.threads), len(COUNTS)), np.nan)
    if verdicts.good is not None:
        outcomes = (
            verdicts.good & (labels == 1),
            verdicts.good & (labels == 0),
            ~verdicts.good & (labels == 1),
        )
        for column, outcome in enumerate(outcomes):
            counts[:, column] = np.bincount(table.thread, outcome, len(counts))
    counts[:, 3] = auc_by_thread(table.thread, labels, verdicts.probability, len(counts))
    rated = np.flatnonzero((table.parents >= 0) & ~np.isnan(table.scores + table.column("TPOS1")))
    ages = table.column("TPOS1")[rated].astype(np.float64)
    order = np.lexsort((ages, table.parent_rows[rated]))
    rows = rated[order]
    merit = verdicts.probability if verdicts.merit is None else verdicts.merit
    right, pairs = _match_pairs(
        table.parent_rows[rows], ages[order], table.scores[rows], merit[rows].astype(float)
    )
    counts[:, 4] = np.bincount(table.thread[rows], right, len(counts))
    counts[:, 5] = np.bincount(table.thread[rows], pairs, len(counts))
    return counts


def auc_by_thread(thread: np.ndarray, labels: np.ndarray, scores: np.ndarray, n_threads: int) -> np.ndarray:
    """The Mann-Whitney form, with ties counting half. NaN for a thread that lacks a class."""
    rows = np.flatnonzero(labels >= 0)
    rows = rows[np.lexsort((scores[rows], thread[rows]))]
    thread, good, scores = thread[rows], labels[rows] == 1, scores[rows]
    tie = np.cumsum(np.append(True, (thread[1:] != thread[:-1]) | (scores[1:] != scores[:-1])))[: len(rows)]
    middle = (np.searchsorted(tie, tie) + np.searchsorted(tie, tie, side="right") + 1) / 2
    rank_sums = np.bincount(thread, (middle - np.searchsorted(thread, thread)) * good, n_threads)
    n_good, n_other = np.bincount(thread, good, n_threads), np.bincount(thread, ~good, n_threads)
    return (rank_sums - n_good * (n_good + 1) / 2) / np.where(n_good * n_other > 0, n_good * n_other, np.nan)


@kernel
def _match_pairs(
    parents: np.ndarray, ages: np.ndarray, scores: np.ndarray, merit: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Siblings within 10% of one age, where one has 5 votes or more and twice the other's."""
    right, pairs = np.zeros(len(parents)), np.zeros(len(parents))
    for first in range(len(parents)):
        for second in range(first + 1, len(parents)):
            if parents[second] != parents[first] or 10 * (ages[second] - ages[first]) > ages[first]:
                break
            high, low = (first, second) if scores[first] > scores[second] else (second, first)
            if scores[high] >= 5 and scores[high] >= 2 * scores[low]:
                pairs[first] += 1
                right[first] += 0.5 if merit[high] == merit[low] else merit[high] > merit[low]
    return right, pairs


def baselines(table: FeatureTable) -> dict[str, Verdicts]:
    return {
        "Everything GOOD": Verdicts(np.zeros(len(table)), np.ones(len(table), bool)),
        "Earliest first": Verdicts(-np.arange(len(table), dtype=np.float64)),
        "Longest first": Verdicts(table.column("WordLength")),
    }
