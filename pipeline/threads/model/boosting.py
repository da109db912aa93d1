"""Grows boosted trees with LightGBM, and hands them back as arrays. Only training imports this."""

from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np

from pipeline.threads.arrays import sigmoid
from pipeline.threads.model.trees import Trees

# From the scores so far to each row's gradient and curvature.
Objective = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

# One thread: GNU OpenMP hangs in a process forked after it ran.
_FIXED = {"verbose": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True, "seed": 0}
_BINNING = {
    "max_bin": 63,
    "bin_construct_sample_cnt": 20_000,
    "use_missing": False,
    "feature_pre_filter": False,
}
_FULL_SIZE = 100_000  # rows; with fewer, trees are smaller and learn less


def log_loss(labels: np.ndarray, start: np.ndarray) -> Objective:
    def gradients(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        probabilities = sigmoid(start + scores.astype(np.float32))
        return probabilities - labels, probabilities * (1 - probabilities)

    return gradients


def squared_loss(targets: np.ndarray) -> Objective:
    return lambda scores: (scores - targets, np.ones(len(targets)))


def grow(rows: np.ndarray, objective: Objective, count: int, effort: float, **changes: Any) -> Trees:
    """`effort` is the sum of the learning rates, at full size."""
    if len(rows) < 20:
        return Trees.constant(0)
    size = min(len(rows) / _FULL_SIZE, 1)
    count = max(1, round(count * max(size, 0.1) ** 0.3))
    parameters = {
        "objective": lambda scores, _: objective(scores),
        "learning_rate": min(effort * size**0.62 / count, 0.3),
        "num_leaves": max(4, round(32 * size**0.4)),
        "max_depth": 8,
        "min_data_in_leaf": max(5, round(150 * size**0.45)),
        "lambda_l2": 80 * size**0.5,
        "feature_fraction": 0.2,
    } | changes
    if not np.ptp(rows, axis=0).any():
        return Trees.constant(0)
    booster = lightgbm.train(_FIXED | _BINNING | parameters, lightgbm.Dataset(rows), count)
    return Trees.join([_flatten(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]])


def _flatten(root: dict[str, Any]) -> Trees:
    nodes, children = [root], []
    for place, node in enumerate(nodes):
        if "left_child" in node:
            children.append((len(nodes), len(nodes) + 1))
            nodes += [node["left_child"], node["right_child"]]
        else:
            children.append((place, place))
    values = np.array([node.get("leaf_value", 0) for node in nodes], np.float64)
    counts = np.array([node.get("leaf_count", node.get("internal_count", 0)) for node in nodes]) + 1e-9
    for place, (left, right) in reversed(list(enumerate(children))):
        values[place] = (values[left] * counts[left] + values[right] * counts[right]) / (
            counts[left] + counts[right]
        )
    exact = np.array([node.get("threshold", 0) for node in nodes], np.float64)
    rounded = exact.astype(np.float32)
    return Trees(
        np.array([0, len(nodes)]),
        np.array([node.get("split_feature", 0) for node in nodes], np.uint16),
        np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded),
        np.array(children, np.uint16),
        values.astype(np.float32),
    )
