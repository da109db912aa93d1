from dataclasses import replace

import lightgbm
import numpy as np
import pytest

import crf
from pipeline.threads.arrays import logit
from pipeline.threads.counts import summarise
from pipeline.threads.labels import make_labels
from pipeline.threads.measures import Verdicts, count_by_thread
from pipeline.threads.model import boosting
from pipeline.threads.model.fitting import fit_ranker
from pipeline.threads.model.history import History
from pipeline.threads.model.nodes import MOST_REPEATED, lay_out
from pipeline.threads.model.ranker import SHIPPED_RANKER, Ranker
from pipeline.threads.model.trees import Trees
from pipeline.threads.model.wording import fit_wording
from pipeline.threads.reasons import give_reasons
from pipeline.threads.settings import LabelSettings, RankerSettings
from schemas.errors import ChaintreeError
from tests.pipeline.threads.samples import discussion, table_of, voted_site

LINEAR = RankerSettings(node_scores="linear", decision="viterbi", use="own", c2=1)


def labelled(threads):
    table = table_of(*threads)
    return table, make_labels(table, LabelSettings())


@pytest.fixture(scope="module")
def training():
    return labelled(voted_site())


@pytest.fixture(scope="module")
def unseen():
    return labelled(voted_site(30, seed=1))


@pytest.fixture(scope="module")
def ranker(training):
    return fit_ranker(*training, RankerSettings()).ranker


def scores(ranker, table, labels):
    return summarise(count_by_thread(table, labels.good, Verdicts(*ranker.rank(table)[:3])))


def test_flat_trees_score_as_lightgbm_does_and_credit_the_right_column():
    rows = np.random.default_rng(0).normal(size=(400, 3)).astype(np.float32)
    dataset = lightgbm.Dataset(rows, 3 * (rows[:, 1] > 0) + 0.1 * rows[:, 2])
    booster = lightgbm.train({"verbose": -1, "num_threads": 1}, dataset, 20)
    trees = Trees.join(
        [boosting._flatten(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    )
    shares = trees.explain(rows, np.arange(3), 3)
    assert shares.sum(axis=1) == pytest.approx(booster.predict(rows, num_threads=1), abs=1e-5)
    assert np.abs(shares[:, 1]).mean() > 10 * np.abs(shares[:, [0, 2]]).mean()


def test_the_boosted_ranker_learns_words_and_authors(ranker, training, unseen):
    table, labels = unseen
    assert scores(ranker, *unseen)["f1"] > 0.88
    assert ranker.rank(table).probability[labels.good >= 0].mean() == pytest.approx(
        labels.good[labels.good >= 0].mean(), abs=0.04
    )
    blind = fit_ranker(*training, RankerSettings(words=False, author_history=False, trees=40)).ranker
    assert scores(blind, *unseen)["auc"] < scores(ranker, *unseen)["auc"] - 0.15


def test_the_linear_ranker_learns_words(training, unseen):
    assert scores(fit_ranker(*training, LINEAR).ranker, *unseen)["auc"] > 0.75


def test_adapting_the_shipped_ranker_beats_it(unseen):
    shipped = Ranker.load()
    adapted = fit_ranker(*labelled(voted_site(12)), RankerSettings(), base=shipped).ranker
    assert scores(adapted, *unseen)["auc"] > scores(shipped, *unseen)["auc"] + 0.2


def test_reasons_name_what_really_raised_the_score(ranker):
    posts = [(str(place), "0", "b", place, "the oil is my price") for place in range(1, 9)]
    posts[2], posts[5] = ("3", "0", "b", 3, "the oil is measured price"), ("6", "0", "sage", 6, posts[0][4])
    table = table_of(discussion(("0", None, "a", 0, "Which?"), *posts, site="another file"))
    ranking = ranker.rank(table)
    assert sum(ranking.shares.values()) == pytest.approx(logit(ranking.probability))
    reasons = give_reasons(table, ranking.shares)
    assert reasons[3][0] == "helped by its wording"
    assert reasons[6][0] == "helped by its author's record in other threads"
    assert reasons[0] == []


def test_a_threads_own_votes_reach_neither_its_history_nor_its_wording(training):
    table, labels = training
    grades = np.where(labels.good >= 0, labels.good, np.nan)
    own = table.thread == 3
    flipped = np.where(own, 1 - grades, grades)
    for features in (
        lambda votes: History.fit(table, votes).columns(table),
        lambda votes: fit_wording(table, votes)[1],
    ):
        before, after = features(grades), features(flipped)
        np.testing.assert_array_equal(before[own], after[own])
        assert (before[~own] != after[~own]).any()


def test_paths_run_from_each_top_level_comment_to_each_leaf():
    table = table_of(discussion(("0", None), ("1", "0"), ("2", "1"), ("3", "1"), ("4", "0")))
    layout = lay_out(table, "chain")
    assert (layout.rows.tolist(), layout.sizes.tolist()) == ([1, 2, 1, 3, 4], [2, 2, 1])
    assert lay_out(table, "tree").parents.tolist() == [-1, 0, 0, -1]


def test_chain_and_tree_coincide_on_sequences():
    table = table_of(*voted_site(10), groups="published")
    table = replace(table, parents=(np.arange(len(table)) - table.bounds[table.thread] - 1).astype(np.int32))
    fitted = fit_ranker(table, make_labels(table, LabelSettings()), LINEAR, shapes=("tree", "chain"))
    nodes = fitted.ranker.scorer.read(table).nodes
    tree, chain = (decoder.decode(table, nodes) for decoder in fitted.decoders.values())
    assert tree.probability == pytest.approx(chain.probability, abs=1e-4)


def test_a_deep_and_bushy_thread_stays_linear():
    size = 6000
    posts = [
        (str(place), str(min(place - 1, 5000)), f"u{place % 50}", place, "the oil")
        for place in range(1, size)
    ]
    table = table_of(discussion(("0", None, "a", 0), *posts))
    layout = lay_out(table, "chain")
    assert set(layout.rows.tolist()) == set(range(1, size))
    assert len(layout.rows) <= size + 1000 * MOST_REPEATED
    assert np.isfinite(Ranker.load().rank(table).merit).all()


def test_merit_does_not_favour_the_early_though_probability_does():
    posts = [(str(place), "0", f"u{place}", 12 * place, "That seems fair to me.") for place in range(1, 80)]
    ranking = Ranker.load().rank(table_of(discussion(("0", None, "a", 0, "Is this fair?"), *posts)))
    early, late = slice(1, 40), slice(40, None)
    lead = logit(ranking.probability[early]).mean() - logit(ranking.probability[late]).mean()
    assert lead > 0.5
    assert abs(ranking.merit[early].mean() - ranking.merit[late].mean()) < lead / 4


def test_a_saved_ranker_ranks_the_same(ranker, training, unseen, tmp_path):
    for model in (ranker, fit_ranker(*training, LINEAR).ranker):
        model.save(tmp_path / "ranker.crf")
        loaded = Ranker.load(tmp_path / "ranker.crf").rank(unseen[0])
        assert np.abs(loaded.probability - model.rank(unseen[0]).probability).mean() < 0.005


def test_the_shipped_ranker_says_the_same_of_a_thread_alone_and_among_others():
    threads, shipped = voted_site(7, size=21), Ranker.load()
    together, alone = shipped.rank(table_of(*threads)), shipped.rank(table_of(threads[-1]))
    np.testing.assert_array_equal(together.probability[-22:], alone.probability)
    np.testing.assert_array_equal(together.merit[-22:], alone.merit)


def test_the_shipped_ranker_is_small_and_knows_no_author():
    assert SHIPPED_RANKER.stat().st_size < 3_000_000
    assert [len(layer.history.authors) for layer in Ranker.load().scorer.layers] == [0]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.arrays["0/trees/children"].fill(60_000), "not a whole ranker"),
        (lambda model: model.arrays["usual/columns"].fill(999), "not a whole ranker"),
        (lambda model: model.arrays.update({"0/network/biases": np.ones(999)}), "not a whole ranker"),
        (lambda model: model.arrays.pop("seen"), "not a whole ranker"),
        (lambda model: model.metadata.update(ranker_format=99), "later release"),
        (lambda model: model.metadata.clear(), "no ranker"),
    ],
)
def test_a_damaged_ranker_is_refused(ranker, tmp_path, damage, message):
    path = tmp_path / "ranker.crf"
    ranker.save(path)
    model = crf.load(path)
    damage(model)
    model.save(path)
    with pytest.raises(ChaintreeError, match=message):
        Ranker.load(path)
