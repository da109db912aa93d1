"""What a post's words and word pairs say of it, and of the posts it answers: hashed ridge regressions."""

import numpy as np

from crf.compiling import kernel
from pipeline.threads.features.table import WHOLE_THREAD, Feature, FeatureTable

FEATURES = [
    Feature("wording", "wording", "its wording", False),
    Feature("wording_against_siblings", "wording", "its wording", False),
    Feature("replies_say", "wording", "what the replies say", False),
    Feature("best_reply_says", "wording", "what the replies say", False),
    Feature("replies_wording", "wording", "what the replies say", False),
    Feature("next_says", "wording", "what the replies say", False),
    Feature("parent_wording", "wording", "place", False),
    Feature("says_of_parent", "wording", "its wording", False),
    Feature("thread_wording", "wording", WHOLE_THREAD, False),
    Feature("opening_wording", "wording", WHOLE_THREAD, False),
]
_FOLDS = 4
_TARGETS = 4  # the post itself, its parent, the post before it, and its thread as a whole
NO_WEIGHTS = np.zeros((2, _TARGETS), np.float32)
_PENALTY = 12.0
_PASSES = 2
_MOST_BITS = 19
_MOST_TOKENS = 400  # of one post; a reader votes on the start


def fit_wording(table: FeatureTable, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights (slots x targets), and each post's scores from the weights that did not see its thread.

    `residuals` is what the other features leave unexplained, with NaN where nothing is to be learned.
    """
    known = np.bincount(table.thread, ~np.isnan(residuals))
    level = (np.bincount(table.thread, np.nan_to_num(residuals)) / (known + 10))[table.thread]
    own = residuals - level
    targets = np.column_stack([own, own[table.parent_rows], np.roll(own, 1), level]).astype(np.float32)
    targets[table.parents < 0, :-1] = np.nan
    order = np.random.default_rng(0).permutation(np.flatnonzero(known[table.thread]))
    bits = int(np.clip(int(table.lengths[order].sum()).bit_length() - 2, 12, _MOST_BITS))
    slots, bounds = _slots(table, bits)
    folds = (table.keys // 10 % _FOLDS)[table.thread]
    weights = np.zeros((1 << bits, _FOLDS * _TARGETS), np.float32)
    _descend(slots, bounds, order, targets, folds, weights, _PENALTY, _PASSES)
    by_fold = _score(slots, bounds, weights).reshape(-1, _FOLDS, _TARGETS)
    return weights.reshape(-1, _FOLDS, _TARGETS).mean(axis=1), by_fold[np.arange(len(table)), folds]


def score_wording(table: FeatureTable, weights: np.ndarray) -> np.ndarray:
    return _score(*_slots(table, len(weights).bit_length() - 1), weights)


def wording_columns(table: FeatureTable, scores: np.ndarray) -> np.ndarray:
    """The columns that FEATURES names."""
    own, of_parent, of_previous, of_thread = scores.T
    parents, size = table.parent_rows + 1, len(table) + 1
    replies = np.maximum(np.bincount(parents, minlength=size), 1)
    mean_reply = np.bincount(parents, own, size) / replies
    best = np.full(size, np.nan, np.float32)
    np.fmax.at(best, parents, of_parent)
    return np.column_stack(
        [
            own,
            np.where(table.parents < 0, 0, own - mean_reply[parents]),
            np.bincount(parents, of_parent, size)[1:],
            best[1:],
            mean_reply[1:],
            np.roll(of_previous * (table.parents >= 0), -1),
            own[parents - 1] * (table.parents > 0),
            of_parent,
            (np.bincount(table.thread, of_thread) / table.sizes)[table.thread],
            of_thread[table.bounds[table.thread]],
        ]
    )


def _slots(table: FeatureTable, bits: int) -> tuple[np.ndarray, np.ndarray]:
    slots, bounds = np.empty(2 * len(table.words), np.uint32), np.zeros(len(table) + 1, np.int64)
    _hash_posts(table.word_hashes, table.words, table.word_bounds, bits, slots, bounds)
    return slots, bounds


@kernel
def _hash_posts(
    hashes: np.ndarray,
    words: np.ndarray,
    word_bounds: np.ndarray,
    bits: int,
    slots: np.ndarray,
    bounds: np.ndarray,
) -> None:
    """Fills in the distinct slots of each post's words and pairs of words, as CSR."""
    last_post = np.full(1 << bits, -1, np.int32)
    filled = 0
    for post in range(len(word_bounds) - 1):
        previous = np.uint64(1)
        for position in range(
            word_bounds[post], min(word_bounds[post + 1], word_bounds[post] + _MOST_TOKENS)
        ):
            current = hashes[words[position]]
            for key in (current, current + previous * np.uint64(0x27D4EB4F165667C5)):
                slot = (key * np.uint64(0x1E3779B97F4A7C15)) >> np.uint64(64 - bits)
                slots[filled] = slot
                filled += last_post[slot] != post
                last_post[slot] = post
            previous = current
        bounds[post + 1] = filled


@kernel
def _score(slots: np.ndarray, bounds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(bounds) - 1, weights.shape[1]), np.float32)
    for post in range(len(scores)):
        scale = np.float32((bounds[post + 1] - bounds[post] + 6.0) ** -0.5)
        for cell in range(bounds[post], bounds[post + 1]):
            for column in range(weights.shape[1]):
                scores[post, column] += scale * weights[slots[cell], column]
    return scores


@kernel
def _descend(
    slots: np.ndarray,
    bounds: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    folds: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    passes: int,
) -> None:
    """Online ridge regression with a diagonal curvature, for every fold and target at once.

    A slot's step is 1 / (penalty + the squares of its values so far).
    """
    width = _FOLDS * _TARGETS
    errors = np.zeros(width, np.float32)
    curvatures = np.full(len(weights), penalty * passes, np.float32)
    for _ in range(passes):
        for post in order:
            scale = np.float32((bounds[post + 1] - bounds[post] + 6.0) ** -0.5)
            for column in range(width):
                errors[column] = 0
            for cell in range(bounds[post], bounds[post + 1]):
                for column in range(width):
                    errors[column] += weights[slots[cell], column]
            for column in range(width):
                target = targets[post, column % _TARGETS]
                unused = np.isnan(target) or column // _TARGETS == folds[post]
                errors[column] = 0 if unused else target - scale * errors[column]
            for cell in range(bounds[post], bounds[post + 1]):
                slot = slots[cell]
                curvatures[slot] += scale * scale
                step = scale / curvatures[slot]
                for column in range(width):
                    weights[slot, column] += step * errors[column]
