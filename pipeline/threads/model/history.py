"""How an author's comments were rated in other threads.

Sums are kept by fold of threads, and a thread that was counted looks up every fold but its own. So its votes
never reach its features, and cannot be worked out from a total with only them missing.
"""

from typing import NamedTuple

import numpy as np

from pipeline.threads.features.table import WHOLE_THREAD, Feature, FeatureTable, hash_names

FEATURES = [
    Feature("author_rated", "history", "its author's record in other threads", False),
    Feature("author_good", "history", "its author's record in other threads", False),
    Feature("author_lead", "history", "its author's record in other threads", False),
    Feature("repliers_lead", "history", "who answered it", False),
    Feature("parent_author_lead", "history", "place", False),
    Feature("opener_lead", "history", WHOLE_THREAD, False),
]
_FOLDS = 7
_PRIOR = 8.0  # comments of no lead that each record starts with


class History(NamedTuple):
    authors: np.ndarray  # sorted hashes of name and site
    sums: np.ndarray  # authors x folds x (rated comments, GOOD ones, lead over their threads' means)
    threads: np.ndarray  # keys of the threads that were counted
    sites: np.ndarray  # hashes of their sites

    @classmethod
    def fit(cls, table: FeatureTable, grades: np.ndarray) -> "History":
        """`grades` run from 0 to 1, are a half or more for GOOD, and are NaN for what must not be counted."""
        rated = np.flatnonzero(~np.isnan(grades))
        thread, grades = table.thread[rated], grades[rated]
        leads = grades - np.bincount(thread, grades)[thread] / np.bincount(thread)[thread]
        named, sites = table.authors[rated] != 0, _sites(table)[thread]
        authors, author = np.unique((table.authors[rated] ^ sites)[named], return_inverse=True)
        cells = author * _FOLDS + table.keys[thread[named]] % _FOLDS
        columns = (np.ones(len(cells)), grades[named] >= 0.5, leads[named])
        sums = np.column_stack([np.bincount(cells, column, len(authors) * _FOLDS) for column in columns])
        by_fold = sums.astype(np.float32).reshape(-1, _FOLDS, 3)
        return cls(authors, by_fold, np.unique(table.keys[thread]), np.unique(sites))

    def columns(self, table: FeatureTable) -> np.ndarray:
        """The columns that FEATURES names."""
        # A file's site is its name, so a ranker of one site takes any thread it is given to be from there.
        wanted = table.authors ^ (self.sites if len(self.sites) == 1 else _sites(table)[table.thread])
        places = np.searchsorted(self.authors, wanted)
        known = np.flatnonzero((np.append(self.authors, 0)[places] == wanted) & (table.authors != 0))
        own_fold = np.where(np.isin(table.keys, self.threads), table.keys % _FOLDS, -1)[table.thread[known]]
        record = np.zeros((len(table), 3), np.float32)
        for fold in range(_FOLDS):
            record[known] += self.sums[places[known], fold] * (own_fold != fold)[:, None]
        rated, good, lead = record.T
        lead = lead / (rated + _PRIOR)
        return np.column_stack(
            [
                np.floor(np.log2(1 + rated)),  # coarse, or the count would give away author and fold
                (good + 0.3 * _PRIOR) / (rated + _PRIOR),
                lead,
                np.bincount(table.parent_rows + 1, lead, len(table) + 1)[1:],
                lead[table.parent_rows] * (table.parents >= 0),
                lead[table.bounds[table.thread]],
            ]
        )


def _sites(table: FeatureTable) -> np.ndarray:
    return hash_names([f"site {thread.site}" for thread in table.threads])
