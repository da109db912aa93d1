"""The train stage: chain and tree CRF from the training threads, and the choice of ranker."""

import shutil
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.jsonl import write_json
from pipeline.threads.features.table import FeatureTable, concatenate, list_threads
from pipeline.threads.labels import Labels, guess_systems, make_labels
from pipeline.threads.model.fitting import SMALL_CORPUS, Fitted, TooFewLabelsError, fit_ranker
from pipeline.threads.model.ranker import SHIPPED_RANKER, TRAINING_FILE, Ranker, save_decoder
from pipeline.threads.settings import LabelSettings, RankerSettings
from pipeline.threads.split import within_cap

_FEWEST_TO_JUDGE = 200  # rated comments; on fewer, a win over the shipped ranker would be luck


def train_models(
    feature_dirs: Sequence[Path], destination: Path, label_settings: LabelSettings, settings: RankerSettings
) -> dict[str, Any]:
    shutil.copyfile(SHIPPED_RANKER, destination / "shipped.crf")
    shipped = Ranker.load(SHIPPED_RANKER)
    table = load_training_threads(feature_dirs, settings.max_comments)
    systems = guess_systems(table)
    labels = make_labels(table, label_settings, systems)
    rated = int((labels.good >= 0).sum())
    can_ship = set(shipped.needs) <= set(table.names)
    moderation = label_settings.classes == "moderation"
    # On threads that it knows, the shipped ranker would be too sure of itself to build on.
    adapts = can_ship and settings.node_scores == "boosted" and not moderation and rated <= SMALL_CORPUS
    base = shipped if adapts and not np.isin(table.fingerprints, shipped.seen).any() else None

    outcome: dict[str, Any] = {"ranker": "shipped", "trained": False, "rating_systems": systems}
    try:
        fitted = fit_ranker(
            table, labels, settings, base=base, shapes=("tree", "chain"), moderation=moderation
        )
    except TooFewLabelsError as error:
        outcome["note"] = f"The shipped ranker is used. {error}"
    else:
        fitted.ranker.save(destination / "tree.crf")
        save_decoder(fitted.decoders["chain"], destination / "chain.crf")
        use = "own" if settings.use == "best" and (moderation or not can_ship) else settings.use
        choice = _choose(table, labels, fitted, shipped) if use == "best" else {"ranker": use, "note": None}
        outcome |= {"trained": True, **choice}
    outcome["file"] = "tree.crf" if outcome["ranker"] == "own" else "shipped.crf"
    write_json(destination / TRAINING_FILE, outcome)
    return {"threads": len(table.threads), "rated_comments": rated, "ranker": outcome["ranker"]}


def load_training_threads(feature_dirs: Sequence[Path], max_comments: int) -> FeatureTable:
    threads = [thread for folder in feature_dirs for thread in list_threads(folder) if not thread.held_out]
    chosen = set(
        compress(threads, within_cap([(thread.id, thread.size - 1) for thread in threads], max_comments))
    )
    tables = map(FeatureTable.load, feature_dirs)
    return concatenate([table.take([thread in chosen for thread in table.threads]) for table in tables])


def _choose(table: FeatureTable, labels: Labels, fitted: Fitted, shipped: Ranker) -> dict[str, Any]:
    """By log loss, on training threads that neither ranker's node scores were fitted on."""
    fair = fitted.validation & ~np.isin(table.fingerprints, shipped.seen)
    truth = labels.good[fair[table.thread]]
    if (rated := int((truth >= 0).sum())) < _FEWEST_TO_JUDGE:
        note = (
            f"The shipped ranker is used: {rated} rated comments that are new to it are too few to judge by."
        )
        return {"ranker": "shipped", "note": note}
    own = _log_loss(fitted.probability[fair[table.thread][fitted.validation[table.thread]]], truth)
    other = _log_loss(shipped.rank(table.take(fair)).probability, truth)
    winner = "own" if own < other else "shipped"
    return {
        "ranker": winner,
        "note": f"{'Your own' if own < other else 'The shipped'} ranker is used. On {rated:,} validation "
        f"comments, log loss is {own:.3f} for your own and {other:.3f} for the shipped one.",
    }


def _log_loss(probability: np.ndarray, labels: np.ndarray) -> float:
    return float(-np.log(np.where(labels == 1, probability, 1 - probability)[labels >= 0]).mean())
