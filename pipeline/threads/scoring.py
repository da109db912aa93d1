"""A ranker's scores on a table of threads, beside the baselines."""

from typing import Any

import numpy as np

from pipeline.threads.counts import summarise
from pipeline.threads.features.table import FeatureTable
from pipeline.threads.measures import Verdicts, baselines, count_by_thread
from pipeline.threads.model.ranker import Ranker


def score_rankers(
    rankers: dict[str, Ranker], table: FeatureTable, labels: np.ndarray
) -> list[dict[str, Any]]:
    verdicts = {name: Verdicts(*ranker.rank(table)[:3]) for name, ranker in rankers.items()} | baselines(
        table
    )
    sizes = {"threads": len(np.unique(table.thread[labels >= 0])), "comments": int((labels >= 0).sum())}
    return [
        {"model": name, **summarise(count_by_thread(table, labels, said)), **sizes}
        for name, said in verdicts.items()
    ]
