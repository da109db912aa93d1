"""The evaluate stage of reviews: levels against the stars that owners gave."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.jsonl import read_json, read_jsonl, write_json


def evaluate_reviews(opinion_dirs: Sequence[Path], duplicates_dir: Path, destination: Path) -> dict[str, int]:
    """Write scores.json. A figure is null where there are no stars, or too few to give it."""
    repeats = set(read_json(duplicates_dir / "duplicates.json"))
    rated = [
        row[1:]
        for folder in opinion_dirs
        for row in read_jsonl(folder / "levels.jsonl")
        if row[0] not in repeats
    ]
    levels, stars = np.array(rated, float).reshape(-1, 2).T
    errors = np.abs(levels - stars)
    scores = {
        "reviews": len(rated),
        "spearman": spearman(levels, stars),
        "mean_error": float(errors.mean()) if rated else None,
        "within_one": float(np.mean(errors <= 1)) if rated else None,
    }
    write_json(destination / "scores.json", scores)
    return {"rated_reviews": len(rated)}


def spearman(first: np.ndarray, second: np.ndarray) -> float | None:
    """None where either side is constant. SciPy's takes a second to import, and this stage reruns often."""
    ranks = []
    for values in (first, second):
        _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        if len(counts) < 2:
            return None
        ranks.append((np.cumsum(counts) - counts / 2)[places])
    return float(np.ravel(np.corrcoef(ranks))[1])
