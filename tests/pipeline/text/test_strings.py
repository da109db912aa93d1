import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.lookup import SparseRows, add_rows, close_calls
from pipeline.text.strings import Strings


@given(st.lists(st.text("ab\0é👍", max_size=5)), st.integers(1, 3))
def test_affixes_hash_alike_exactly_when_they_are_equal(words, size):
    strings = Strings.of(words)
    expected = [*words, *(w[part] if len(w) > size else None for part in np.s_[:size, -size:] for w in words)]
    parts = (strings, strings.prefixes(size), strings.suffixes(size))
    assert [string for part in parts for string in part] == expected
    hashes = np.concatenate([part.hashes for part in parts]).tolist()
    assert len(set(zip(hashes, expected, strict=True))) == len(set(hashes)) == len(set(expected))


@pytest.mark.parametrize("width", [1, 3, 8, 49])
def test_rows_of_any_width_are_summed_and_compared(width):
    random = np.random.default_rng(0)
    weights = np.float32(random.normal(size=(20, width)) * (random.random((20, width)) < 0.4))
    rows = random.integers(-1, 20, (3, 50), np.int32)
    for form in (weights, SparseRows.of(weights)):
        sums = np.zeros((50, width), np.float32)
        add_rows(sums, rows, form)
        assert sums == pytest.approx((weights[rows] * (rows >= 0)[..., None]).sum(axis=0), abs=1e-5)
    close = [row for row, scores in enumerate(sums) if sum(scores >= max(scores) - 0.5) > 1]
    assert close_calls(sums, 0.5).tolist() == close
