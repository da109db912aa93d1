"""Reddit threads as trees of feature dicts, and as the root-to-leaf paths that a chain CRF needs."""

import gzip
import math
import re
import zlib
from collections import Counter, defaultdict
from datetime import datetime
from typing import Any

import orjson
from sklearn.metrics import f1_score, precision_recall_curve

from benchmarks.measuring import SHARED
from crf import Tree

Labelled = tuple[list[Tree], list[list[str]]]

GOOD_SCORE = 5


def _describe(posts: list[dict[str, Any]]) -> tuple[Tree, list[str]]:
    """The published unigram, conversational, time and speaker features, with counts and times as logs."""
    places = {post["id"]: place for place, post in enumerate(posts)}
    parents = [-1] + [places.get(post["parent_id"], 0) for post in posts[1:]]
    times = [datetime.fromisoformat(post["created"]).timestamp() for post in posts]
    words = [re.findall(r"[a-z']+", (post["text"] or "").lower()) for post in posts]
    sentences = [1 + len(re.findall(r"[.?!]\s", post["text"] or "")) for post in posts]
    replies, spoken = defaultdict(list), Counter[str]()
    for place, post in enumerate(posts):
        replies[parents[place]].append(place)
        spoken[post["author"]] += len(words[place])
    nodes, last, all_words = [], max(times), max(spoken.total(), 1)
    for place, post in enumerate(posts):
        below = replies[place]
        reply_words, reply_sentences = sum(len(words[i]) for i in below), sum(sentences[i] for i in below)
        amounts = {
            "NumReplies": len(below),
            "WordLength": len(words[place]),
            "SentenceLength": sentences[place],
            "AvgReplyWordLength": reply_words / max(len(below), 1),
            "AvgReplySentLength": reply_sentences / max(len(below), 1),
            "TotalReplyWordLength": reply_words,
            "TotalReplySentLength": reply_sentences,
            "TPOS1": (times[place] - times[0]) / 3600,
            "TPOS2": (last - times[place]) / 3600,
            "PPAU": (times[place] - times[max(parents[place], 0)]) / 3600,
        }
        node = {name: math.log1p(max(amount, 0)) for name, amount in amounts.items()}
        node |= {"Bias": 1.0, "DOM": spoken[post["author"]] / all_words, "BEGAUTH": float(place == 0)}
        nodes.append(node | dict.fromkeys(words[place], 1.0))
    labels = ["GOOD" if (post["score"] or 0) >= GOOD_SCORE else "OTHER" for post in posts]
    return Tree(nodes, parents), labels


def load() -> tuple[Labelled, Labelled]:
    """Training threads and test threads. Node 0 is the opening post."""
    threads = defaultdict(list)
    with gzip.open(SHARED / "data" / "threads" / "reddit-college.jsonl.gz") as lines:
        for post in map(orjson.loads, lines):
            threads[post["thread_id"]].append(post)
    parts: tuple[Labelled, Labelled] = ([], []), ([], [])
    for thread_id, posts in threads.items():
        trees, labels = parts[zlib.crc32(thread_id.encode()) % 10 < 2]
        tree, gold = _describe(sorted(posts, key=lambda post: post["parent_id"] is not None))
        trees.append(tree)
        labels.append(gold)
    return parts


def paths(tree: Tree) -> list[list[int]]:
    assert tree.parents is not None
    found = []
    for leaf in sorted(set(range(len(tree))) - set(tree.parents)):
        path = [leaf]
        while tree.parents[path[-1]] >= 0:
            path.append(tree.parents[path[-1]])
        found.append(path[::-1])
    return found


def _good(labels: list[list[str]]) -> list[bool]:
    """Opening posts are not scored."""
    return [label == "GOOD" for thread in labels for label in thread[1:]]


def best_threshold(labels: list[list[str]], probabilities: list[float]) -> float:
    precision, recall, thresholds = precision_recall_curve(_good(labels), probabilities)
    return float(thresholds[(precision * recall / (precision + recall + 1e-12))[:-1].argmax()])


def f1(labels: list[list[str]], probabilities: list[float], threshold: float) -> float:
    return float(f1_score(_good(labels), [probability >= threshold for probability in probabilities]))
