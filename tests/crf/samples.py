"""Invented data for the tests."""

import numpy as np

from crf import Tree

LABELS = ["O", "B-X", "I-X", "B-Y", "I-Y"]


def chains(count, seed=0, longest=12):
    """BIO sequences whose words hint at their labels."""
    random = np.random.default_rng(seed)
    X, y = [], []
    for _ in range(count):
        labels = []
        for _ in range(random.integers(1, longest + 1)):
            inside = labels and labels[-1] != "O" and random.random() < 0.5
            labels.append("I" + labels[-1][1:] if inside else str(random.choice(["O", "B-X", "B-Y"])))
        words = [LABELS.index(label) * 4 + random.integers(7) for label in labels]
        X.append(
            [
                {"bias": 1.0, "word": f"w{w}", "size": w / 10, "rare": f"r{random.integers(300)}"}
                for w in words
            ]
        )
        y.append(labels)
    return X, y


def trees(count, seed=0, largest=12):
    """A reply keeps its parent's label if its edge says that it agrees."""
    random = np.random.default_rng(seed)
    X, y = [], []
    for _ in range(count):
        size = random.integers(2, largest + 1)
        parents = [-1] + [int(random.integers(v)) for v in range(1, size)]
        agrees, sides = random.random(size) < 0.5, [int(random.integers(2))]
        for v in range(1, size):
            sides.append(sides[parents[v]] if agrees[v] else 1 - sides[parents[v]])
        nodes = [{"side": str(sides[0])}] + [{"noise": float(random.normal())} for _ in range(size - 1)]
        X.append(Tree(nodes, parents, [["agrees" if agree else "differs"] for agree in agrees]))
        y.append([["for", "against"][side] for side in sides])
    return X, y
