"""A review's level from 1 to 5: a linear model of its tone and its opinions, cut in five."""

import numpy as np

from pipeline.opinions.model import Found
from pipeline.opinions.passage import Passage
from pipeline.opinions.tone import Tone


def level_features(passage: Passage, found: Found, tone: Tone) -> np.ndarray:
    """Texts x features."""
    count = len(tone.texts)
    texts = passage.text[found.opinions.starts]
    praise, blame = (np.bincount(texts, found.present * found.polarities[:, side], count) for side in (0, 1))
    return np.column_stack(
        [
            np.ones(count),
            tone.texts,
            np.log1p(blame),
            (praise - blame) / (praise + blame + 1),
        ]
    )


def levels(features: np.ndarray, weights: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return 1 + np.searchsorted(cuts, (features * weights).sum(axis=1))


def fit_weights(features: np.ndarray, stars: np.ndarray) -> np.ndarray:
    """Fitted to ranks, so that the few very low ratings do not decide them."""
    ordered = np.sort(stars)
    ranks = (np.searchsorted(ordered, stars, "left") + np.searchsorted(ordered, stars, "right")) / 2
    return np.linalg.lstsq(features, ranks / len(stars))[0]


def fit_cuts(scores: np.ndarray, stars: np.ndarray) -> np.ndarray:
    """Cuts that give each level as often as owners give that many stars."""
    return np.quantile(scores, [np.mean(stars < level + 0.5) for level in range(1, 5)])
