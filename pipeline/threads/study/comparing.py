"""Fits the study's models fold by fold, and counts how each does on every thread."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from pipeline.studies.statistics import folds
from pipeline.threads.counts import COUNTS
from pipeline.threads.features.table import FeatureTable
from pipeline.threads.labels import Labels
from pipeline.threads.measures import Verdicts, baselines, count_by_thread
from pipeline.threads.model.fitting import fit_ranker
from pipeline.threads.model.nodes import Shape
from pipeline.threads.settings import RankerSettings

Counts = dict[str, np.ndarray]  # by model, a row for each thread
TREE, CHAIN, DEFAULT = "Tree CRF", "Chain CRF on paths", "Boosted tree CRF"
WITHOUT = "without "
_PUBLISHED_SHAPES: dict[Shape, str] = {"no edges": "CRF with no edges", "chain": CHAIN, "tree": TREE}
_BOOSTED_SHAPES: dict[Shape, str] = {"no edges": "Boosted, with no edges", "tree": DEFAULT}


def as_published(table: FeatureTable, settings: RankerSettings) -> tuple[FeatureTable, RankerSettings]:
    features = [feature for feature in table.features if feature.published]
    return table.with_features(features), replace(
        settings, node_scores="linear", decision="viterbi", use="own"
    )


def cross_validate(
    table: FeatureTable, labels: Labels, settings: RankerSettings, n_folds: int, advance: Callable[[], None]
) -> Counts:
    """The baselines, the published models, the tree without each group, and any boosted model."""
    counts: Counts = {}
    published, linear = as_published(table, settings)
    for training, _ in folds(len(table.threads), n_folds):
        fit = np.isin(np.arange(len(table.threads)), training)
        tested, truth = table.take(~fit), labels.good[~fit[table.thread]]
        known = labels.good[fit[table.thread]]
        majority = np.full(len(tested), (known == 1).sum() > (known == 0).sum())
        verdicts = {"Majority class": Verdicts(np.zeros(len(tested)), majority), **baselines(tested)}
        verdicts |= _try(published, labels, linear, fit, _PUBLISHED_SHAPES)
        if settings.node_scores == "boosted":
            verdicts |= _try(table, labels, settings, fit, _BOOSTED_SHAPES)
        for group, rest, changed in _without_each_group(published, linear):
            verdicts |= _try(rest, labels, changed, fit, {"tree": WITHOUT + group})
        for name, said in verdicts.items():
            rows = counts.setdefault(name, np.empty((len(table.threads), len(COUNTS))))
            rows[~fit] = count_by_thread(tested, truth, said)
        advance()
    return counts


def ablate_boosted(table: FeatureTable, labels: Labels, settings: RankerSettings, n_folds: int) -> Counts:
    """On the first three folds together, as one split: there are many groups, and each fit is slow."""
    left_out = np.concatenate(
        [tested for _, tested in folds(len(table.threads), n_folds)][: max(1, n_folds * 3 // 10)]
    )
    fit = ~np.isin(np.arange(len(table.threads)), left_out)
    verdicts = _try(table, labels, settings, fit, {"tree": DEFAULT})
    for group, rest, changed in _without_each_group(table, settings):
        verdicts |= _try(rest, labels, changed, fit, {"tree": WITHOUT + group})
    tested, truth = table.take(~fit), labels.good[~fit[table.thread]]
    return {name: count_by_thread(tested, truth, said) for name, said in verdicts.items()}


def _without_each_group(
    table: FeatureTable, settings: RankerSettings
) -> Iterator[tuple[str, FeatureTable, RankerSettings]]:
    boosted = settings.node_scores == "boosted"
    yield "wording" if boosted else "unigrams", table, replace(settings, words=False)
    if boosted:
        yield "author history", table, replace(settings, author_history=False)
    for group in dict.fromkeys(feature.group for feature in table.features):
        blanked = np.where(
            [feature.group == group for feature in table.features], np.float32(0), table.values
        )
        yield group, replace(table, values=blanked), settings


def _try(
    table: FeatureTable, labels: Labels, settings: RankerSettings, fit: np.ndarray, shapes: dict[Shape, str]
) -> dict[str, Verdicts]:
    fitted = fit_ranker(table.take(fit), labels.rows(fit[table.thread]), settings, shapes=list(shapes))
    tested = table.take(~fit)
    nodes = fitted.ranker.scorer.read(tested).nodes
    return {
        name: Verdicts(*fitted.decoders[shape].decode(tested, nodes)[:2]) for shape, name in shapes.items()
    }
