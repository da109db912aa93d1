"""Fits a ranker: node scores on some threads; the CRF, calibration and threshold on the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.threads.arrays import logit, sigmoid
from pipeline.threads.features.table import MODERATION, WHOLE_THREAD, FeatureTable
from pipeline.threads.labels import GOOD_CLASSES, Labels
from pipeline.threads.model import boosted, boosting, history, wording
from pipeline.threads.model.boosted import BoostedScorer, Layer
from pipeline.threads.model.decoding import BINARY, Decoder, fit_line
from pipeline.threads.model.linear import LinearScorer
from pipeline.threads.model.merit import Usual, standing_features, standing_rows
from pipeline.threads.model.network import Network
from pipeline.threads.model.nodes import Shape
from pipeline.threads.model.ranker import Ranker, Reading, Scorer
from pipeline.threads.model.trees import Trees, without_nan
from pipeline.threads.settings import RankerSettings
from schemas.errors import ChaintreeError

FEWEST_THREADS, FEWEST_OF_A_CLASS = 2, 5
SMALL_CORPUS = 40_000  # rated comments; up to here every fold takes its turn at validation
_FOLDS, _VALIDATION_SHARE = 4, 10
_EFFORT = 30
_FEWEST_FOR_A_NETWORK = 5_000  # rated comments
_LEVELS = (0, -1.2, -0.6, 0.69, 1.4, 2.3)  # for GOOD at 5 votes: GOOD, then 2, 3, 10, 21 and 50 votes


class TooFewLabelsError(ChaintreeError):
    pass


class Fitted(NamedTuple):
    ranker: Ranker
    decoders: dict[Shape, Decoder]  # over the same node scores; the tree's is the ranker's own
    validation: np.ndarray  # marks the threads that calibrated them
    probability: np.ndarray  # for those threads' posts, from node scores that did not see them


class _NodeScores(NamedTuple):
    scorer: Scorer
    decoders: dict[Shape, Decoder]
    fitted_on: np.ndarray  # marks threads, like the next
    validation: np.ndarray
    reading: Reading  # of the validation threads


def fit_ranker(
    table: FeatureTable,
    labels: Labels,
    settings: RankerSettings,
    *,
    base: Ranker | None = None,
    shapes: Sequence[Shape] = ("tree",),
    moderation: bool = False,
) -> Fitted:
    """With `base`, the node scores are that ranker's and a correction to them."""
    _require_labels(table, labels)
    if settings.node_scores == "boosted" and not moderation:
        scores = _fit_boosted(table, labels, settings, base, shapes)
    else:
        scores = _fit_linear(table, labels, settings, moderation, shapes)
    scorer, decoders, fitted_on, validation, reading = scores
    checked, truth = table.take(validation), labels.good[validation[table.thread]]
    if reading.nodes.logits is not None and not validation.all():
        # A thread's votes rise and fall together, so a tenth of the threads says no more of their level than
        # the trees do, which learned it from the rest.
        truth = np.where(truth < 0, -1, (truth + sigmoid(reading.nodes.logits)) / 2)
    if isinstance(scorer, BoostedScorer) or not validation.all():
        for shape, decoder in decoders.items():
            decoders[shape] = decoder.calibrated(
                checked, reading.nodes, truth, settings.decision == "threshold"
            )
    decoder = decoders[shapes[0]]
    seen = np.union1d(table.fingerprints[fitted_on], base.seen if base else table.fingerprints[:0])
    ranker = Ranker(scorer, decoder, _fit_usual(table, scorer, decoder), seen)
    return Fitted(ranker, decoders, validation, decoder.decode(checked, reading.nodes).probability)


def _require_labels(table: FeatureTable, labels: Labels) -> None:
    good, other = int((labels.good == 1).sum()), int((labels.good == 0).sum())
    threads = len(np.unique(table.keys[table.thread[labels.good >= 0]]))
    if threads < FEWEST_THREADS or min(good, other) < FEWEST_OF_A_CLASS:
        raise TooFewLabelsError(
            f"Training takes {FEWEST_OF_A_CLASS} GOOD and {FEWEST_OF_A_CLASS} other rated comments, in "
            f"{FEWEST_THREADS} threads or more. There are {good:,} and {other:,}, in {threads:,}."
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
    """A fold for each thread: by its id where there are many, else in turns. Copies stay together."""
    rated = np.unique(table.keys[table.thread[labels.good >= 0]])
    if len(rated) >= 50 * folds:
        return table.keys // 1000 % folds
    return np.searchsorted(rated, table.keys) % min(folds, len(rated))


def _fit_linear(
    table: FeatureTable, labels: Labels, settings: RankerSettings, moderation: bool, shapes: Sequence[Shape]
) -> _NodeScores:
    """As published, nothing is calibrated or compared, so no thread is kept for validation."""
    calibrates = settings.decision == "threshold" or settings.use == "best"
    validation = _deal(table, labels, _FOLDS + 1) == 0 if calibrates else np.ones(len(table.threads), bool)
    fitted_on = ~validation if calibrates else validation
    part, (targets, classes) = table.take(fitted_on), _classes(table, labels, moderation)
    scorer = LinearScorer.fit(part, settings.words)
    reading, targets = scorer.read(part), targets[fitted_on[table.thread]]
    decoders = {
        shape: Decoder.fit(part, reading.nodes, targets, shape, settings.c2, classes) for shape in shapes
    }
    reading = scorer.read(table.take(validation)) if calibrates else reading
    return _NodeScores(scorer, decoders, fitted_on, validation, reading)


def _fit_boosted(
    table: FeatureTable,
    labels: Labels,
    settings: RankerSettings,
    base: Ranker | None,
    shapes: Sequence[Shape],
) -> _NodeScores:
    """The trees are too sure of their own threads, so the CRFs are fitted on the others."""
    inherited, start = _inherit(table, labels, base) if base else ([], np.zeros(len(table), np.float32))
    is_small = (labels.good >= 0).sum() <= SMALL_CORPUS
    folds = _deal(table, labels, _FOLDS if is_small else _VALIDATION_SHARE)
    turns = range(folds.max() + 1 if is_small else 1)
    layers, logits = [], start.copy()
    for turn in turns:
        left_out = (folds == turn)[table.thread]
        known = Labels(np.where(left_out, -1, labels.good), np.where(left_out, np.nan, labels.levels))
        layer = _fit_layer(table, known, start, settings)
        logits[left_out] += BoostedScorer([layer]).read(table.take(folds == turn)).nodes.logits
        layers.append(layer.scaled(1 / len(turns)))
    validation = folds < len(turns)
    checked, rows = table.take(validation), validation[table.thread]
    reading = boosted.read_scores(checked, [], logits[rows, None])
    decoders = {
        shape: Decoder.fit(checked, reading.nodes, labels.good[rows], shape, 10.0, BINARY) for shape in shapes
    }
    fitted_on = validation if is_small else ~validation
    return _NodeScores(BoostedScorer([*inherited, *layers]), decoders, fitted_on, validation, reading)


def _inherit(table: FeatureTable, labels: Labels, base: Ranker) -> tuple[list[Layer], np.ndarray]:
    """The base's layers and their log-odds, scaled to how far they hold on these threads."""
    assert isinstance(base.scorer, BoostedScorer)
    base.require_features(table)
    logits, rated = base.scorer.read(table).shares.sum(axis=1), labels.good >= 0
    trust = min(fit_line(logits[rated], labels.good[rated])[0], 1)
    return [layer.scaled(trust) for layer in base.scorer.layers], logits * np.float32(trust)


def _fit_layer(table: FeatureTable, labels: Labels, start: np.ndarray, settings: RankerSettings) -> Layer:
    rated = labels.good >= 0
    grades = sigmoid(1.5 * (labels.levels + 0.1))
    # The level of the log-odds is set first, so that the trees spend nothing on it.
    rate = (labels.good[rated].sum() + 1) / (rated.sum() + 2)
    shift = float(logit(np.array(rate)) - logit(sigmoid(start[rated]).mean()))
    offsets = start + np.float32(shift)

    weights, said = _fit_wording(table, grades, offsets) if settings.words else (wording.NO_WEIGHTS, None)
    record = history.History.fit(table, grades if settings.author_history else np.full(len(table), np.nan))
    width = len(table.features) + len(wording.FEATURES) + len(history.FEATURES)
    layer = Layer(table.features, weights, record, Trees.constant(shift), Network.silent(width))
    rows = layer.rows(table, said)[rated]
    loss = boosting.log_loss(labels.good[rated].astype(np.float32), offsets[rated])
    # With fine bins, what a whole thread shares would let the trees learn single threads by heart.
    bins = [7 if feature.subject == WHOLE_THREAD else 63 for feature in layer.columns]
    trees = boosting.grow(rows, loss, settings.trees, _EFFORT, max_bin_by_feature=bins)
    layer = layer._replace(trees=Trees.join([layer.trees, trees]))
    if len(rows) < _FEWEST_FOR_A_NETWORK or start.any():  # a correction to another ranker is left to trees
        return layer
    return layer._replace(network=Network.fit(rows, labels.levels[rated, None] >= _LEVELS)).scaled(0.5)


def _fit_wording(
    table: FeatureTable, grades: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Words learn what a few quick trees cannot tell from the other features."""
    rated, rows = np.flatnonzero(~np.isnan(grades)), without_nan(table.values.copy())
    sample = rated[:: 1 + len(rated) // 60_000]
    probe = boosting.grow(rows[sample], boosting.log_loss(grades[sample], offsets[sample]), 40, 16)
    residuals = grades - sigmoid(offsets + probe.score(rows))
    return wording.fit_wording(table, residuals)


def _fit_usual(table: FeatureTable, scorer: Scorer, decoder: Decoder) -> Usual:
    sample = table.take(np.arange(len(table.threads)) % (1 + len(table) // 60_000) == 0)
    comments, features = sample.parents >= 0, standing_features(sample)
    logits = scorer.read(sample).explain(decoder.crf, decoder.is_good)[1][comments]
    mean = float(logits.sum()) / max(len(logits), 1)
    rows, loss = standing_rows(sample, features)[comments], boosting.squared_loss(logits - mean)
    trees = boosting.grow(
        rows, loss, 120, 0, learning_rate=0.1, num_leaves=20, feature_fraction=0.6, max_bin=255
    )
    return Usual(features, Trees.join([Trees.constant(mean), trees]))
