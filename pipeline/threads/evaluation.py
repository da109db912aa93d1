"""The evaluate stage: adds up the shards' counts on the test threads."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.jsonl import read_json, write_json
from pipeline.threads.counts import COUNTS_FILE, summarise


def evaluate_threads(prediction_dirs: Sequence[Path], train_dir: Path, destination: Path) -> dict[str, int]:
    totals = {"threads": 0, "comments": 0}
    counts: dict[str, list] = defaultdict(list)
    for folder in prediction_dirs:
        shard = read_json(folder / COUNTS_FILE)
        totals = {name: total + shard[name] for name, total in totals.items()}
        for model, rows in shard["models"].items():
            counts[model] += rows
    models = [
        {"model": model, **summarise(np.array(rows, np.float64))} for model, rows in counts.items() if rows
    ]
    training = read_json(train_dir / "training.json")
    notes = [training["note"], None if models else "No test thread has votes, so there are no scores."]
    note = " ".join(filter(None, notes)) or None
    write_json(
        destination / "scores.json", totals | {"ranker": training["ranker"], "note": note, "models": models}
    )
    return totals
