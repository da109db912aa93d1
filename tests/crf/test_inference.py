"""The kernel against enumeration and finite differences."""

from operator import methodcaller

import numpy as np
import pytest
from scipy.special import logsumexp

from crf import Forest, TreeCRF
from crf.objective import Labelled, Objective
from crf.parameters import Workbench
from tests.crf.oracle import random_case, random_labels

SEEDS = range(40)
each_kind = pytest.mark.parametrize("kind", ["plain", "edges", "second"])
# Weights of 60 make most products underflow, which the kernel has to notice.
each_spread = pytest.mark.parametrize("spread", [1.0, 60.0])


@each_kind
@each_spread
@pytest.mark.parametrize("share_pinned", [0, 0.4])
def test_marginals_and_best_labellings_match_enumeration(kind, spread, share_pinned):
    for seed in SEEDS:
        case = random_case(seed, kind, spread)
        model, forest, pinned = case.estimator(), case.forest(), random_labels(case, seed, share_pinned)
        every, probabilities, tolerance = case.labellings(), case.probabilities(pinned), 1e-5 * spread
        marginals = [np.bincount(column, probabilities) for column in every.T]
        np.testing.assert_allclose(model.predict_marginals(forest, pinned), marginals, atol=tolerance)

        scores = np.where(case.agreeing(pinned), case.score_all(), -np.inf)
        ranking = np.argsort(-scores)[: min(7, np.isfinite(scores).sum())]
        assert model.predict(forest, pinned).tolist() == every[ranking[0]].tolist()
        [best] = model.predict_nbest(forest, 7, pinned)
        assert [labels.tolist() for labels, _ in best] == every[ranking].tolist()
        np.testing.assert_allclose([p for _, p in best], probabilities[ranking], atol=2 * tolerance)


@each_kind
@each_spread
@pytest.mark.parametrize("share_known", [1, 0.5])
def test_probability_of_a_labelling_matches_enumeration(kind, spread, share_known):
    for seed in SEEDS:
        case = random_case(seed, kind, spread)
        model, known, scores = case.estimator(), random_labels(case, seed, share_known), case.score_all()
        expected = logsumexp(scores[case.agreeing(known)]) - logsumexp(scores)
        assert model.log_probability(case.forest(), known)[0] == pytest.approx(expected, abs=1e-5 * spread)
        assert model.log_partition(case.forest())[0] == pytest.approx(logsumexp(scores), abs=1e-5 * spread)


@each_kind
@each_spread
@pytest.mark.parametrize("share_known", [1, 0.5])
def test_gradient_matches_finite_differences(kind, spread, share_known):
    for seed in SEEDS[:25]:
        case, random = random_case(seed, kind, spread), np.random.default_rng(seed)
        known, item_weight = random_labels(case, seed, share_known), 1.7
        margins = random.normal(size=len(case.structure.labels)).astype(np.float32)
        data = [Labelled(case.forest(), known, np.array([item_weight]))]
        gradient = np.zeros_like(case.weights)
        loss = Objective(Workbench(case.structure), data, margins, None, 1).evaluate(case.weights, gradient)
        assert loss == pytest.approx(item_weight * case.loss(case.weights, known, margins), abs=2e-5 * spread)
        for part in range(4):
            direction = np.zeros(len(gradient))
            view = case.structure.split(direction)[part]
            view[:] = random.normal(size=view.shape)
            ahead, behind = (case.loss(case.weights + h * direction, known, margins) for h in (1e-5, -1e-5))
            assert gradient @ direction == pytest.approx(
                item_weight * (ahead - behind) / 2e-5, abs=5e-5 * spread
            )


@each_kind
@each_spread
def test_no_call_leaves_a_trace_in_the_next(kind, spread):
    for seed in SEEDS:
        case, random = random_case(seed, kind, spread), np.random.default_rng(seed)
        forest, pinned, worst = case.forest(), random_labels(case, seed, 0.4), case.score_all().argmin()
        calls = [
            methodcaller("predict", forest),
            methodcaller("predict", forest, pinned),
            methodcaller("predict_marginals", forest),
            methodcaller("predict_marginals", forest, pinned),
            methodcaller("log_probability", forest, case.labellings()[worst]),
        ]
        used, answers = case.estimator(), [call(case.estimator()) for call in calls]
        for turn in random.integers(len(calls), size=25):
            np.testing.assert_array_equal(calls[turn](used), answers[turn])


def test_a_labelling_that_is_barred_has_probability_zero():
    case = next(
        case for case in (random_case(seed, "plain") for seed in SEEDS) if np.isinf(case.score_all()).any()
    )
    assert case.estimator().probability(case.forest(), case.labellings()[case.score_all().argmin()]) == [0]


@pytest.fixture(scope="module")
def sticky():
    X, y = [[{}] * 4] * 4, [list("aaaa"), list("bbbb"), list("aaab"), list("bbbb")]
    return TreeCRF(c2=0.1, all_possible_transitions=True).fit(X, y)


def test_a_chain_of_a_million_nodes_reaches_its_stationary_distribution(sticky):
    forest = Forest(None, [1_000_000])
    marginals = sticky.predict_marginals(forest)
    values, right = np.linalg.eig(np.exp(sticky.transitions_.astype(float)))
    stationary = right[:, values.argmax()] * np.linalg.inv(right)[values.argmax()]
    assert np.isfinite(marginals).all()
    np.testing.assert_allclose(marginals[[1000, 500_000, 999_000]], [stationary] * 3, atol=1e-4)
    assert len(set(sticky.predict(forest)[10:-10])) == 1


def test_a_node_with_100000_children_follows_the_majority_wherever_it_stands(sticky):
    for early, late in ([0, 1], [1, 0]):
        scores = np.zeros((100_001, 2), np.float32)
        scores[1:20_000, early] = scores[20_000:, late] = 20
        forest = Forest(None, [100_001], [-1] + [0] * 100_000, scores=scores)
        marginals = sticky.predict_marginals(forest)
        assert np.isfinite(marginals).all()
        assert marginals[0, late] == 1
        assert sticky.predict(forest)[0] == late
