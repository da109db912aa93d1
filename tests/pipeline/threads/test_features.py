"""The expected values are worked out from the definitions, on a thread of four posts:

0 ann   0 min  oil leak
├ 1 bob  10 min  Oil pump. Pump fails.
│ └ 3 ann  40 min  new pump
└ 2 cat  15 min  leak leak smell
"""

from math import log, sqrt

import numpy as np
import pytest

from pipeline.threads.arrays import sum_nearby
from pipeline.threads.features.table import FeatureTable, concatenate
from tests.pipeline.threads.samples import cleaned, discussion, table_of, voted_site, with_shuffled_votes

THREAD = discussion(
    ("0", None, "ann", 0, "oil leak"),
    ("1", "0", "bob", 10, "Oil pump. Pump fails."),
    ("2", "0", "cat", 15, "> oil leak\n\nleak leak smell"),
    ("3", "1", "ann", 40, "new pump"),
)
# Weights are count * N / df, with df 2 for oil, leak and pump, and 1 for the rest:
# (oil 2, leak 2), (oil 2, pump 4, fails 4), (leak 4, smell 4), (new 4, pump 2).
TFIDF = [4 / (sqrt(8) * 6), 8 / (sqrt(8) * sqrt(32)), 8 / (6 * sqrt(20))]
# Chains weigh repeats * log(4 / span): oil twice in posts 0-1, leak thrice in 0-2, pump thrice in 1-3.
OIL, LEAK, PUMP = 2 * log(4 / 2), 3 * log(4 / 3), 3 * log(4 / 3)
CHAINS = [OIL**2 / (OIL**2 + LEAK**2), LEAK / sqrt(OIL**2 + LEAK**2), PUMP / sqrt(OIL**2 + PUMP**2)]
# With more dimensions than posts, LSA keeps the cosines of the counts.
LSA = [1 / (sqrt(2) * sqrt(6)), 2 / (sqrt(2) * sqrt(5)), 2 / (sqrt(6) * sqrt(2))]
PUBLISHED = {
    "TFIDFPreceding": TFIDF,
    "TFIDFFollowing": [TFIDF[2], 0, 0],
    "LCSegPreceding": CHAINS,
    "LCSegFollowing": [CHAINS[2], 0, 0],
    "LSAPreceding": LSA,
    "LSAFollowing": [LSA[2], 0, 0],
    "NumReplies": [1, 0, 0],
    "WordLength": [4, 3, 2],
    "SentenceLength": [2, 1, 1],
    "AvgReplyWordLength": [2, 0, 0],
    "AvgReplySentLength": [1, 0, 0],
    "TotalReplyWordLength": [2, 0, 0],
    "TotalReplySentLength": [1, 0, 0],
    "TPOS1": [600, 900, 2400],
    "TPOS2": [1800, 1500, 0],
    "PPAU": [600, 900, 1800],
    "BEGAUTH": [1, 0, 0],
    "DOM": [4 / 11, 3 / 11, 4 / 11],
}
FURTHER = {
    "depth": [1, 1, 2],
    "sibling_rank": [0, 1, 0],
    "descendants": [1, 0, 0],
    "next_hour": [2, 1, 0],
    "last_hour": [1, 2, 3],
    "by_opener": [0, 0, 1],
    "opener_replies": [1, 0, 0],
    "answers_back": [0, 0, 1],
    "first_reply_after": [1800, np.nan, np.nan],
    "new_words": [2 / 3, 1 / 2, 1 / 2],
    "quoted": [0, 10, 0],
    "later_newcomers": [1, 0, 0],
    "later_siblings_newcomers": [1, 0, 0],
    "since_branch": [0, 0, 1800],
    "branch_time_share": [1 / 4, 2 / 4, 1 / 4],
    "path_exchanges": [0, 0, 1],
    "words_against_neighbours": [14 / 64, -14 / 64, np.nan],  # log(5 / 4), to the nearest 64th
}


@pytest.mark.parametrize(("name", "expected"), (PUBLISHED | FURTHER).items())
def test_a_feature_has_its_worked_out_value(name, expected):
    assert table_of(THREAD).column(name)[1:] == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_the_published_features_are_these_and_no_others():
    assert sorted(table_of(THREAD, groups="published").names) == sorted(PUBLISHED)


def test_means_and_totals_are_over_the_direct_replies():
    table = table_of(THREAD)
    expected = {"AvgReplyWordLength": 3.5, "TotalReplyWordLength": 7, "AvgReplySentLength": 1.5}
    expected |= {"TotalReplySentLength": 3, "NumReplies": 2, "TFIDFFollowing": sum(TFIDF[:2]) / 2}
    assert {name: table.column(name)[0] for name in expected} == pytest.approx(expected)


def test_nearby_sums_stay_within_their_group():
    groups, values = np.array([5, 2, 5, 5, 2, 5]), np.array([1, 2, 4, 8, 16, 32])
    assert sum_nearby(groups, values, 1, 2).tolist() == [4 + 8, 16, 1 + 8 + 32, 4 + 32, 2, 8]


def test_a_contraction_is_one_word():
    thread = discussion(("0", None), ("1", "0", "a", 1, "It's fine, don't worry!"))
    assert table_of(thread).column("WordLength")[1] == 4


@pytest.mark.parametrize("size", [10, 80])
def test_lsa_agrees_with_a_full_svd(size):
    (one,) = voted_site(1, size)
    (thread,) = cleaned(one._replace(thread=one.thread._replace(title=None)))
    posts = [post.text.lower().rstrip("?").split() for post in thread.posts]
    vocabulary = sorted({word for words in posts for word in words})
    left, values, _ = np.linalg.svd([[words.count(word) for word in vocabulary] for words in posts])
    vectors = left[:, :4] * values[:4]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    table = table_of(one._replace(thread=one.thread._replace(title=None)), lsa_dimensions=4)
    expected = (vectors * vectors[table.parents]).sum(axis=1)
    assert table.column("LSAPreceding")[1:] == pytest.approx(expected[1:], abs=1e-3)


def test_on_a_sequential_site_a_comment_follows_the_one_before():
    assert table_of(THREAD, sequential_sites=("Site",)).parents.tolist() == [-1, 0, 1, 1]


def test_features_depend_neither_on_other_threads_nor_on_votes():
    undated, alone = (
        discussion(("0", None), ("1", "0"), thread_id="u"),
        discussion(("0", None), thread_id="v"),
    )
    threads = [*voted_site(2), undated, alone, THREAD]
    together = table_of(*threads)
    apart = concatenate([table_of(with_shuffled_votes(thread)) for thread in threads])
    np.testing.assert_array_equal(together.values, apart.values)
    assert [together.vocabulary[word] for word in together.words] == [
        apart.vocabulary[word] for word in apart.words
    ]


@pytest.mark.parametrize("threads", [[], [THREAD]])
def test_a_table_is_read_back_as_saved(tmp_path, threads):
    table = table_of(*threads)
    table.save(tmp_path)
    loaded = FeatureTable.load(tmp_path)
    assert (loaded.features, loaded.threads) == (table_of(THREAD).features, table.threads)
    np.testing.assert_array_equal(loaded.values, table.values)
    np.testing.assert_array_equal(loaded.words, table.words)


def test_taken_threads_keep_their_words_and_no_others():
    taken = table_of(*voted_site(1), THREAD).take([False, True])
    assert " ".join(taken.vocabulary[word] for word in taken.words[:5]) == "oil leak oil pump ."
    assert sorted(taken.vocabulary) == [".", "fails", "leak", "new", "oil", "pump", "smell"]
