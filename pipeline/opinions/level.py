"""A review's level from 1 to 5: a linear model of its tone and its opinions, cut in five."""

import numpy as np

from pipeline.opinions.model import Found
from pipeline.opinions.passage import Passage
from pipeline.opinions.tone import Tone, shortening


def level_features(passage: Passage, found: Found, tone: Tone) -> np.ndarray:
    """Texts x features: a constant, the tone, and the shares of praise and of complaints."""
    count, texts = len(tone.texts), passage.text[found.opinions.starts]
    masses = np.array([np.bincount(texts, found.present * found.polarities[:, s], count) for s in (0, 1)])
    masses = masses * shortening(np.diff(passage.tokens.token_bounds))
    return np.column_stack([np.ones(count), tone.texts, *(masses / (masses.sum(axis=0) + 0.3))])


def levels(features: np.ndarray, weights: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Most reviews are happy, so the fit alone would give "n/a" four stars and "Terrible car." three."""
    _, tone, praise, complaints = features.T
    damns = (complaints > 0.6) & (praise < 0.1) & (tone < -0.4)
    highest = np.select([damns, (praise > complaints) | (tone > 0.1)], [2, 5], 3)
    return np.minimum(1 + np.searchsorted(cuts, (features * weights).sum(axis=1)), highest)


def fit_level(features: np.ndarray, stars: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Stars by least squares, rounded. That would never give a 1, so low cuts rise to match the owners."""
    weights, halves = np.linalg.lstsq(features, stars)[0], np.arange(1.5, 5)
    as_often = np.quantile(features @ weights, [np.mean(stars < half) for half in halves])
    return weights, np.maximum(halves, as_often)
