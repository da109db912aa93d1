"""Merit: the log-odds of GOOD, less what a comment's time and place alone would earn."""

from typing import NamedTuple

import numpy as np

from pipeline.threads.features.table import WHOLE_THREAD, FeatureTable
from pipeline.threads.model.trees import Trees, without_nan

_OWN_STANDING = ("TPOS1", "depth", "time_share", "parent_age")


class Usual(NamedTuple):
    """The log-odds to expect from a comment's standing."""

    features: list[str]
    trees: Trees

    def merit(self, table: FeatureTable, logits: np.ndarray) -> np.ndarray:
        """Sites differ in what being early is worth, so a trend that remains within a thread goes too."""
        surplus = logits - self.trees.score(standing_rows(table, self.features))
        places = np.arange(len(table)) - table.bounds[table.thread]
        lateness = np.where(places > 0, places / table.sizes[table.thread] - 0.5, 0)
        spread = np.bincount(table.thread, lateness**2) + 0.2  # a few comments show no trend
        return surplus - lateness * (np.bincount(table.thread, lateness * surplus) / spread)[table.thread]


def standing_features(table: FeatureTable) -> list[str]:
    return [
        name for name, _, subject, _ in table.features if name in _OWN_STANDING or subject == WHOLE_THREAD
    ]


def standing_rows(table: FeatureTable, names: list[str]) -> np.ndarray:
    rows = np.column_stack([table.column(name) for name in names])
    if "time_share" in names:  # only for want of a date: it would set apart comments of the same minute
        rows[~np.isnan(table.column("TPOS1")), names.index("time_share")] = np.nan
    return without_nan(rows)
