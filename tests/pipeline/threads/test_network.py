import numpy as np
import pytest

from pipeline.threads.arrays import sigmoid
from pipeline.threads.model.network import Network
from pipeline.threads.model.trees import UNKNOWN

COLUMNS = np.arange(4)


def crossed(size, seed):
    """GOOD where the first two columns agree in sign. The third is noise, and the last never changes."""
    rows = np.random.default_rng(seed).normal(size=(size, 4)).astype(np.float32)
    rows[:, 3] = 7
    return rows, rows[:, 0] * rows[:, 1] > 0


@pytest.fixture(scope="module")
def network():
    rows, good = crossed(20_000, 0)
    rows[::9, 2] = UNKNOWN
    return Network.fit(rows, good[:, None])


def test_it_learns_what_no_single_column_tells_and_credits_those_columns(network):
    rows, good = crossed(2000, 1)
    shares = network.explain(rows, COLUMNS, 4)
    assert ((shares.sum(axis=1) > 0) == good).mean() > 0.95
    assert sigmoid(shares.sum(axis=1)).mean() == pytest.approx(good.mean(), abs=0.02)
    assert np.abs(shares[:, :2]).mean() > 10 * np.abs(shares[:, 2]).mean()
    assert not shares[:, 3].any()


def test_the_shares_add_up_to_a_plain_forward_pass(network):
    rows, _ = crossed(50, 2)
    inputs = (np.arcsinh(rows) - network.centres) / network.spreads
    hidden = np.maximum(inputs @ network.weights + network.biases, 0)
    expected = hidden @ network.outputs[:-1] + network.outputs[-1]
    assert network.explain(rows, COLUMNS, 4).sum(axis=1) == pytest.approx(expected, abs=1e-4)


def test_an_unknown_value_has_no_share_and_a_wild_one_is_held_in(network):
    rows = np.array([[UNKNOWN, 1, 0, 7], [1e6, 1, 0, 7], [1e30, 1, 0, 1e30]], np.float32)
    unknown, large, wild = network.explain(rows, COLUMNS, 4)
    assert unknown[0] == 0
    assert large.tolist() == wild.tolist()
