"""From a site's ratings to GOOD or not."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pipeline.threads.features.table import MODERATION, FeatureTable, ThreadInfo
from pipeline.threads.settings import LabelSettings

GOOD_CLASSES = ("insightful", "interesting", "informative", "funny")


class Labels(NamedTuple):
    good: np.ndarray  # 1 or 0; -1 for an opening post or an unrated comment
    levels: (
        np.ndarray
    )  # the log of the score over the least GOOD one, so below 0 for the rest; NaN if unrated

    def rows(self, wanted: np.ndarray) -> "Labels":
        return Labels(self.good[wanted], self.levels[wanted])


def guess_systems(table: FeatureTable) -> dict[str, str]:
    """The rating system of each site that does not state one."""
    rows: dict[str, list[np.ndarray]] = defaultdict(list)
    for thread, start in zip(table.threads, table.bounds.tolist(), strict=False):
        if thread.rating_system is None:
            rows[thread.site].append(np.arange(start + 1, start + thread.size))
    guesses = {site: _guess_system(table, np.concatenate(parts)) for site, parts in rows.items()}
    return {site: system for site, system in guesses.items() if system}


def _guess_system(table: FeatureTable, rows: np.ndarray) -> str | None:
    """Likes start at 0 and never fall below it; votes start at the author's own 1."""
    scores = table.scores[rows][~np.isnan(table.scores[rows])]
    if np.count_nonzero(table.moderation[rows]) > len(rows) / 20 and scores.max(initial=0) <= 5:
        return "slashdot"
    if not len(scores):
        return None
    return "likes" if (scores == 0).mean() >= (0.2 if scores.min() >= 0 else 0.5) else "votes"


def make_labels(
    table: FeatureTable, settings: LabelSettings, systems: Mapping[str, str] | None = None
) -> Labels:
    """A thread's rule is the user's for its site, else the system it states, else a guess from scores."""
    systems = guess_systems(table) if systems is None else systems
    chosen = {site.lower(): rule.lower() for site, rule in settings.sites.items()}
    least_good = {"votes": settings.good_votes, "likes": settings.good_likes, "stars": settings.good_stars}
    least_good["slashdot"] = np.nan if settings.slashdot_rule == "class" else 1

    def least_of(thread: ThreadInfo, start: int) -> float:
        rule = chosen.get(thread.site.lower()) or thread.rating_system or systems.get(thread.site)
        rule = rule or _guess_system(table, np.arange(start + 1, start + thread.size)) or "votes"
        return least_good[rule] if rule in least_good else float(rule)

    least = np.array(list(map(least_of, table.threads, table.bounds.tolist())), np.float64)[table.thread]
    by_class = np.isnan(least)
    in_good_class = np.isin(table.moderation, [MODERATION.index(name) for name in GOOD_CLASSES])
    good = np.where(by_class, in_good_class, table.scores >= least)
    rated = (table.parents >= 0) & (~np.isnan(table.scores) | (by_class & (table.moderation > 0)))
    ratios = np.nan_to_num(table.scores) / np.where(least > 0, least, 3)
    levels = np.log(np.where(good, np.maximum(ratios, 1), np.clip(ratios, 0.14, 0.8)))
    return Labels(np.where(rated, good, -1).astype(np.int32), np.where(rated, levels, np.nan))
