import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.lookup import SparseRows, add_rows, build_table, close_calls, find, shift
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


@given(st.lists(st.text("ab\0é", max_size=3), unique=True), st.lists(st.text("ab\0é", max_size=3)))
def test_strings_are_found_where_a_list_has_them(known, sought):
    expected = [known.index(word) if word in known else -1 for word in sought]
    assert Strings.of(known).places(sought).tolist() == expected


@pytest.mark.parametrize("n_possible", [5000, 2**40])
def test_direct_and_hashed_tables_number_their_keys(n_possible):
    keys = np.random.default_rng(0).permutation(5000)
    numbers = np.empty(5000, np.int32)
    find(numbers, build_table(keys[:1300], 7, n_possible), keys)
    assert numbers.tolist() == [*range(7, 1307), *[-1] * 3700]


@pytest.mark.parametrize("offset", [-9, -2, -1, 1, 2, 9])
def test_neighbours_stop_at_the_edges_of_sentences(offset):
    sentences = [[0], [], [1, 2, 3, 4], [5, 6]]
    expected = [
        token + offset if token + offset in tokens else -1 for tokens in sentences for token in tokens
    ]
    assert shift(np.arange(7, dtype=np.int32), np.array([0, 1, 1, 5, 7]), offset, -1).tolist() == expected
