"""Training on one corpus and testing on another."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pipeline.threads.counts import summarise
from pipeline.threads.features.table import FeatureTable
from pipeline.threads.labels import Labels
from pipeline.threads.measures import Verdicts, count_by_thread
from pipeline.threads.model.fitting import TooFewLabelsError, fit_ranker
from pipeline.threads.settings import RankerSettings

Corpora = Mapping[str, tuple[FeatureTable, Labels]]


def transfer_rows(corpora: Corpora, settings: RankerSettings) -> Iterator[dict[str, Any]]:
    """Each model is fitted on one corpus's training threads, and scored on every corpus's test threads."""
    tests = {name: _part(*corpus, held_out=True) for name, corpus in corpora.items()}
    for source, corpus in corpora.items():
        try:
            ranker = fit_ranker(
                *_part(*corpus, held_out=False), replace(settings, author_history=False)
            ).ranker
        except TooFewLabelsError:
            continue
        for target, (table, labels) in tests.items():
            scores = summarise(count_by_thread(table, labels.good, Verdicts(*ranker.rank(table)[:3])))
            row = {"trained_on": source, "tested_on": target, "threads": len(table.threads)}
            yield row | {"f1": scores["f1"], "auc": scores["auc"]}


def _part(table: FeatureTable, labels: Labels, held_out: bool) -> tuple[FeatureTable, Labels]:
    wanted = np.array([thread.held_out == held_out for thread in table.threads], bool)
    return table.take(wanted), labels.rows(wanted[table.thread])
