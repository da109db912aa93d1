"""Fits a ranker: node scores on some threads; the CRF, calibration and threshold on the others."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from pipeline.threads.arrays import logit, sigmoid
from pipeline.threads.features.table import MODERATION, FeatureTable
from pipeline.threads.labels import GOOD_CLASSES, Labels
from pipeline.threads.model import boosted, boosting, wording
from pipeline.threads.model.boosted import BoostedScorer, Layer
from pipeline.threads.model.decoding import BINARY, Decoder
from pipeline.threads.model.history import History
from pipeline.threads.model.linear import LinearScorer
from pipeline.threads.model.nodes import Shape
from pipeline.threads.model.ranker import Ranker, Reading, Scorer, standing_rows
from pipeline.threads.model.trees import Trees, without_nan
from pipeline.threads.settings import RankerSettings
from schemas.errors import ChaintreeError

FEWEST_THREADS, FEWEST_OF_A_CLASS = 2, 5
SMALL_CORPUS = 40_000  # rated comments; up to here every fold takes its turn at validation
_FOLDS, _VALIDATION_SHARE = 4, 10
_STANDING = ("TPOS1", "depth", "time_share", "parent_age", "thread_size", "thread_median_age", "thread_words")
_STANDING_IF_PUBLISHED = ("TPOS1", "TPOS2", "PPAU")


class TooFewLabelsError(ChaintreeError):
    pass


class Fitted(NamedTuple):
    ranker: Ranker
    decoders: dict[Shape, Decoder]  # over the same node scores; the tree's is the ranker's own
    validation: np.ndarray  # marks the threads that calibrated them
    probability: np.ndarray  # for those threads' posts, from node scores that did not see them


def fit_ranker(
    table: FeatureTable,
    labels: Labels,
    settings: RankerSettings,
    *,
    base: Ranker | None = None,
    shapes: Sequence[Shape] = ("tree",),
    moderation: bool = False,
    unigrams: bool = True,
) -> Fitted:
    """With `base`, the node scores are that ranker's and a correction to them."""
    _require_labels(table, labels)
    scorer: Scorer
    reading: Reading
    if settings.node_scores == "boosted" and not moderation:
        scorer, fitted_on, validation, reading = _fit_boosted(table, labels, settings, base)
        checked, truth = table.take(validation), labels.good[validation[table.thread]]
        decoders = {
            shape: Decoder.fit(checked, reading.nodes, truth, shape, 10.0, BINARY) for shape in shapes
        }
    else:
        calibrates = settings.decision == "threshold" or settings.use == "best"
        validation = (
            _deal(table, labels, _FOLDS + 1) == 0 if calibrates else np.ones(len(table.threads), bool)
        )
        fitted_on = ~validation if calibrates else validation
        part, (targets, classes) = table.take(fitted_on), _classes(table, labels, moderation)
        scorer = LinearScorer.fit(part, unigrams)
        reading, targets = scorer.read(part), targets[fitted_on[table.thread]]
        decoders = {
            shape: Decoder.fit(part, reading.nodes, targets, shape, settings.c2, classes) for shape in shapes
        }
        checked, truth = table.take(validation), labels.good[validation[table.thread]]
        reading = scorer.read(checked) if calibrates else reading
    if isinstance(scorer, BoostedScorer) or not validation.all():
        by_threshold = settings.decision == "threshold"
        decoders = {
            key: one.calibrated(checked, reading.nodes, truth, by_threshold) for key, one in decoders.items()
        }

    decoder = decoders[shapes[0]]
    standing = list(_STANDING if set(_STANDING) <= set(table.names) else _STANDING_IF_PUBLISHED)
    usual = _fit_usual(checked, standing, reading.explain(decoder.crf, decoder.is_good)[1])
    seen = np.union1d(table.fingerprints[fitted_on], base.seen if base else table.fingerprints[:0])
    about = {
        "threads": len(table.threads),
        "rated_comments": int((labels.good >= 0).sum()),
        "adapted": bool(base),
    }
    ranker = Ranker(scorer, decoder, standing, usual, seen, about)
    return Fitted(ranker, decoders, validation, decoder.decode(checked, reading.nodes).probability)


def _require_labels(table: FeatureTable, labels: Labels) -> None:
    good, other = int((labels.good == 1).sum()), int((labels.good == 0).sum())
    threads = len(np.unique(table.keys[table.thread[labels.good >= 0]]))
    if threads < FEWEST_THREADS or min(good, other) < FEWEST_OF_A_CLASS:
        raise TooFewLabelsError(
            f"Training takes {FEWEST_OF_A_CLASS} GOOD and {FEWEST_OF_A_CLASS} other rated comments, in "
            f"{FEWEST_THREADS} threads or more. The training threads have {good:,} and {other:,}, in {threads:,}."
        )


def _classes(table: FeatureTable, labels: Labels, moderation: bool) -> tuple[np.ndarray, list[str]]:
    if not moderation:
        return labels.good, BINARY
    present = np.union1d(table.moderation[labels.good >= 0], [0])
    names = [MODERATION[number] for number in present]
    if not set(names) & set(GOOD_CLASSES):
        raise TooFewLabelsError(
            "No training comment is moderated Insightful, Interesting, Informative or Funny. "
            "Use Slashdot threads, or set classes = good under [labels]."
        )
    return np.where(labels.good >= 0, np.searchsorted(present, table.moderation), -1), names


def _deal(table: FeatureTable, labels: Labels, folds: int) -> np.ndarray:
    """A fold for each thread. Rated threads are dealt out evenly, and copies of a thread stay together."""
    rated = np.unique(table.keys[table.thread[labels.good >= 0]])
    return np.searchsorted(rated, table.keys) % min(folds, len(rated))


def _fit_boosted(
    table: FeatureTable, labels: Labels, settings: RankerSettings, base: Ranker | None
) -> tuple[BoostedScorer, np.ndarray, np.ndarray, boosted.Reading]:
    """The scorer, the threads it was fitted on, the validation threads, and its unbiased reading of those."""
    start = np.zeros((2, len(table)), np.float32)
    inherited: Sequence[Layer] = []
    if base:
        if not isinstance(base.scorer, BoostedScorer):
            raise ChaintreeError("Only a ranker with boosted node scores can be adapted.")
        inherited, earlier = base.scorer.layers, base.scorer.read(table)
        start = np.stack([earlier.good.sum(axis=1), earlier.lead.sum(axis=1)])

    is_small = (labels.good >= 0).sum() <= SMALL_CORPUS
    folds = _deal(table, labels, _FOLDS if is_small else _VALIDATION_SHARE)
    turns = range(folds.max() + 1 if is_small else 1)
    layers, scores = [], start.copy()
    for turn in turns:
        left_out = (folds == turn)[table.thread]
        known = Labels(np.where(left_out, -1, labels.good), np.where(left_out, np.nan, labels.levels))
        layer = _fit_layer(table, known, start, settings)
        rows = layer.rows(table.take(folds == turn))
        scores[:, left_out] += np.stack([layer.good.score(rows), layer.lead.score(rows)])
        share = 1 / len(turns)
        layers.append(layer._replace(good=layer.good.scaled(share), lead=layer.lead.scaled(share)))
    validation = folds < len(turns)
    good, lead = scores[:, validation[table.thread], None]
    reading = boosted.read_scores(table.take(validation), [], good, lead)
    return BoostedScorer([*inherited, *layers]), validation if is_small else ~validation, validation, reading


def _fit_layer(table: FeatureTable, labels: Labels, start: np.ndarray, settings: RankerSettings) -> Layer:
    rated = labels.good >= 0
    grades = sigmoid(1.5 * (labels.levels + 0.1))
    # The level of the log-odds is set first, so that the trees spend nothing on it.
    rate = (labels.good[rated].sum() + 1) / (rated.sum() + 2)
    shift = float(logit(np.array(rate)) - logit(sigmoid(start[0, rated]).mean()))
    offsets = start[0] + np.float32(shift)

    said, weights = _fit_wording(table, grades, offsets)
    history = History.fit(table, grades if settings.author_history else np.full(len(table), np.nan))
    layer = Layer(table.features, weights, history, Trees.constant(0), Trees.constant(0))
    rows = layer.rows(table, said)
    paired, winners, losers = _sibling_pairs(table, labels.levels)
    with ThreadPoolExecutor(2) as pool:
        loss = boosting.log_loss(labels.good[rated].astype(np.float32), offsets[rated])
        good = pool.submit(boosting.grow, rows[rated], loss, settings.trees, 24)
        loss = boosting.pair_loss(winners, losers, start[1, paired])
        lead = pool.submit(boosting.grow, rows[paired], loss, settings.trees * 2 // 3, 16)
        return layer._replace(good=Trees.join([Trees.constant(shift), good.result()]), lead=lead.result())


def _fit_wording(
    table: FeatureTable, grades: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Words learn what a few quick trees cannot tell from the other features, apart from a thread's level."""
    rated, rows = np.flatnonzero(~np.isnan(grades)), without_nan(table.values)
    sample = rated[:: 1 + len(rated) // 60_000]
    probe = boosting.grow(rows[sample], boosting.log_loss(grades[sample], offsets[sample]), 40, 16)
    residuals = grades - sigmoid(offsets + probe.score(rows))
    totals = np.bincount(table.thread[rated], residuals[rated], len(table.threads))
    residuals -= (totals / (np.bincount(table.thread[rated], minlength=len(totals)) + 10))[table.thread]
    weights, said = wording.fit_wording(table, residuals, (table.keys // 10 % wording.FOLDS)[table.thread])
    return said, weights


def _sibling_pairs(table: FeatureTable, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Siblings close in order of time and far apart in score: their rows, and the pairs as places in those."""
    rows = np.flatnonzero(~np.isnan(levels))
    rows = rows[np.argsort(table.parent_rows[rows], kind="stable")]
    gaps = (1, 2, 3, 5, 8)
    first, second = (
        np.concatenate([rows[:-gap] for gap in gaps]),
        np.concatenate([rows[gap:] for gap in gaps]),
    )
    winners, losers = np.where(levels[first] > levels[second], (first, second), (second, first))
    kept = table.parent_rows[first] == table.parent_rows[second]
    kept &= (levels[winners] - levels[losers] > 0.5) & (levels[winners] > -0.25)
    paired = np.union1d(winners[kept], losers[kept])
    return paired, np.searchsorted(paired, winners[kept]), np.searchsorted(paired, losers[kept])


def _fit_usual(table: FeatureTable, standing: list[str], quality: np.ndarray) -> Trees:
    comments = np.flatnonzero(table.parents >= 0)
    comments = comments[:: 1 + len(comments) // 50_000]
    mean = float(quality[comments].mean())
    rows, loss = standing_rows(table, standing)[comments], boosting.squared_loss(quality[comments] - mean)
    trees = boosting.grow(
        rows, loss, 120, 0, learning_rate=0.08, num_leaves=8, feature_fraction=0.6, max_bin=255
    )
    return Trees.join([Trees.constant(mean), trees])
