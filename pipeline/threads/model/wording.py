"""What a post's words and word pairs say of it, and of the posts it answers: hashed ridge regressions."""

import zlib

import numpy as np

from crf.compiling import kernel
from pipeline.threads.features.table import Feature, FeatureTable

FEATURES = [
    Feature("wording", "wording", "its wording", False),
    Feature("wording_against_siblings", "wording", "its wording", False),
    Feature("replies_say", "wording", "what the replies say", False),
    Feature("best_reply_says", "wording", "what the replies say", False),
    Feature("replies_wording", "wording", "what the replies say", False),
    Feature("next_says", "wording", "what the replies say", False),
    Feature("parent_wording", "wording", "place", False),
    Feature("says_of_parent", "wording", "its wording", False),
]
FOLDS = 4
_TARGETS = 3  # the post itself, its parent, and the post before it
_PENALTY = 12.0
_PASSES = 2
_MOST_TOKENS = 400  # of one post; a reader votes on the start


def fit_wording(
    table: FeatureTable, residuals: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weights (slots x targets), and each post's scores from the weights that did not see its fold.

    `residuals` is what the other features leave unexplained, with NaN where nothing is to be learned.
    """
    targets = np.column_stack([residuals, residuals[table.parent_rows], np.roll(residuals, 1)])
    targets[table.parents < 0] = np.nan
    order = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(targets).all(axis=1)))
    bits = int(np.clip(int(table.lengths[order].sum()).bit_length() - 2, 12, 19))
    slots, bounds = _slots(table, bits)
    weights = np.zeros((1 << bits, FOLDS * _TARGETS + 4), np.float32)  # a row is one cache line
    _descend(slots, bounds, order, targets.astype(np.float32), folds, weights)
    by_fold = _score(slots, bounds, weights)[:, : FOLDS * _TARGETS].reshape(-1, FOLDS, _TARGETS)
    mean = weights[:, : FOLDS * _TARGETS].reshape(-1, FOLDS, _TARGETS).mean(axis=1)
    return mean, by_fold[np.arange(len(table)), folds]


def score_wording(table: FeatureTable, weights: np.ndarray) -> np.ndarray:
    return _score(*_slots(table, len(weights).bit_length() - 1), weights)


def wording_columns(table: FeatureTable, scores: np.ndarray) -> np.ndarray:
    """The columns that FEATURES names."""
    own, of_parent, of_previous = scores.T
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
        ]
    )


def _slots(table: FeatureTable, bits: int) -> tuple[np.ndarray, np.ndarray]:
    hashes = np.array([zlib.crc32(word.encode()) for word in table.vocabulary], np.uint64)
    slots, bounds = np.empty(2 * len(table.words), np.uint32), np.zeros(len(table) + 1, np.int64)
    _hash_posts(hashes, np.array(table.words), table.word_bounds, bits, slots, bounds)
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
) -> None:
    """Online ridge regression with a diagonal curvature, for every fold and target at once.

    A slot's step is 1 / (penalty + the squares of its values so far), kept in the row's last column.
    """
    width = FOLDS * _TARGETS
    errors = np.zeros(width, np.float32)
    for _ in range(_PASSES):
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
                weights[slot, -1] += scale * scale
                step = scale / (np.float32(_PENALTY * _PASSES) + weights[slot, -1])
                for column in range(width):
                    weights[slot, column] += step * errors[column]
