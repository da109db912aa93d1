"""Larger and smaller corpora made from the two large shared ones."""

import csv
import gzip
import itertools
import random
import re
from collections.abc import Iterable
from pathlib import Path

import orjson

from benchmarks.measuring import SHARED

REVIEWS = SHARED / "data/reviews/opinrank-cars.csv.gz"
THREADS = SHARED / "data/threads/reddit-college.jsonl.gz"


def write_review_copies(path: Path, copies: Iterable[int], share: float = 1.0) -> Path:
    """Each copy deals the sentences out again, so that no review is a near duplicate of another."""
    with gzip.open(REVIEWS, "rt", encoding="utf-8", newline="") as source:
        rows = list(csv.DictReader(source))
    sentences = [re.split(r"(?<=[.!?]) +", row["text"]) for row in rows]
    pool = list(itertools.chain.from_iterable(sentences))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for copy in copies:
            dealt = iter(random.Random(copy).sample(pool, len(pool)))
            for row, own in itertools.islice(zip(rows, sentences, strict=True), round(len(rows) * share)):
                writer.writerow(row | {"text": " ".join(itertools.islice(dealt, len(own)))})
    return path


def write_thread_copies(path: Path, copies: Iterable[int], share: float = 1.0) -> Path:
    """Each copy has ids and authors of its own, and one more word in every text."""
    with gzip.open(THREADS, "rb") as source:
        posts = list(map(orjson.loads, source))
    threads = list(dict.fromkeys(post["thread_id"] for post in posts))
    chosen = set(random.Random(0).sample(threads, max(1, round(len(threads) * share))))
    with path.open("wb") as file:
        for copy, post in itertools.product(copies, posts):
            if post["thread_id"] in chosen:
                keys = [key for key in ("thread_id", "id", "parent_id", "author", "text") if post.get(key)]
                marks = {key: f"{post[key]}{' ' * (key == 'text')}x{copy}" for key in keys}
                file.write(orjson.dumps(post | marks, option=orjson.OPT_APPEND_NEWLINE))
    return path
