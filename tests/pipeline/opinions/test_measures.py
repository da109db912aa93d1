import numpy as np
import pytest
from scipy.stats import spearmanr

from pipeline.opinions.examples import parse_markup
from pipeline.opinions.measures import topic_scores, triplet_scores
from pipeline.opinions.scoring import spearman


def test_a_triplet_needs_both_spans_and_the_polarity():
    example = parse_markup("{+ Good} [lid], {-0 loud}")
    found = [
        {"aspect": [5, 8], "opinion": [0, 4], "polarity": "positive"},
        {"aspect": None, "opinion": [10, 14], "polarity": "positive"},
        {"aspect": [5, 8], "opinion": [10, 14], "polarity": "negative"},
    ]
    scores = triplet_scores([{"opinions": found}], [example])
    assert scores["triplets"] == pytest.approx((1 / 3, 1 / 2, 0.4))
    assert scores["aspects"].f1 == scores["opinions"].f1 == 1


def test_complaints_are_scored_apart():
    scores = topic_scores(
        [{"value": 1, "space": -1}, {"value": -1}], [{"value": 1, "space": 1}, {"value": -1}]
    )
    assert scores["topics"].f1 == pytest.approx(2 / 3)
    assert scores["complaints"] == pytest.approx((1 / 2, 1, 2 / 3))


def test_spearman_matches_scipy_with_ties():
    first, second = np.random.default_rng(0).integers(1, 6, (2, 50))
    assert spearman(first, second) == pytest.approx(spearmanr(first, second).statistic)
    assert spearman(first, np.ones(50)) is None
