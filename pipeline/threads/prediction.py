"""The predict stage: ranks a shard's threads, and counts how each model does on its test threads."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from pipeline.jsonl import read_json, write_json, write_jsonl
from pipeline.threads.counts import COUNTS_FILE
from pipeline.threads.features.computing import compute_features
from pipeline.threads.features.table import FeatureTable
from pipeline.threads.labels import make_labels
from pipeline.threads.measures import Verdicts, baselines, count_by_thread
from pipeline.threads.model.ranker import TRAINING_FILE, Ranker, load_decoder
from pipeline.threads.records import read_clean
from pipeline.threads.rows import thread_rows
from pipeline.threads.settings import FeatureSettings, LabelSettings

RANKING_FILE = "ranking.jsonl"


def predict_threads(
    clean_dir: Path, features_dir: Path, train_dir: Path, destination: Path, settings: LabelSettings
) -> dict[str, int]:
    training = read_json(train_dir / TRAINING_FILE)
    threads, table = list(read_clean(clean_dir)), FeatureTable.load(features_dir)
    ranker = _load(train_dir / training["file"])
    if not set(ranker.needs) <= set(table.names):  # the published features alone, and no votes to train on
        table = compute_features(threads, FeatureSettings())
    labels = make_labels(table, settings, training["rating_systems"]).good
    write_jsonl(destination / RANKING_FILE, thread_rows(threads, table, labels, ranker.rank(table)))

    is_rated = np.bincount(table.thread, labels >= 0, len(threads)) > 0
    tested = is_rated & np.array([thread.held_out for thread in table.threads], bool)
    table, labels = table.take(tested), labels[tested[table.thread]]
    verdicts = _judge(table, train_dir, training["trained"]) | baselines(table)
    counts = {name: count_by_thread(table, labels, said).tolist() for name, said in verdicts.items()}
    totals = {"threads": len(table.threads), "comments": int((labels >= 0).sum())}
    write_json(destination / COUNTS_FILE, totals | {"models": counts})
    return {"threads": len(threads), "comments": sum(len(thread.posts) - 1 for thread in threads)}


def _judge(table: FeatureTable, train_dir: Path, trained: bool) -> dict[str, Verdicts]:
    verdicts = {}
    if trained:
        own = _load(train_dir / "tree.crf")
        reading = own.scorer.read(table)
        verdicts["Tree CRF"] = Verdicts(*own.rank(table, reading)[:3])
        verdicts["Chain CRF"] = Verdicts(
            *load_decoder(train_dir / "chain.crf").decode(table, reading.nodes)[:2]
        )
    shipped = _load(train_dir / "shipped.crf")
    if set(shipped.needs) <= set(table.names):
        verdicts["Shipped tree CRF"] = Verdicts(*shipped.rank(table)[:3])
    return verdicts


def _load(path: Path) -> Ranker:
    with path.open("rb") as file:
        return _load_once(path, file.read(64))  # the start of a model file holds its checksum


@lru_cache(maxsize=2)
def _load_once(path: Path, checksum: bytes) -> Ranker:
    return Ranker.load(path)
