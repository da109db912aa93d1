import multiprocessing
from itertools import pairwise

import numpy as np
import pycrfsuite
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from crf import PUBLISHED, ChainCRF, Forest, InputError, Sparse, Tree, TreeCRF, metrics
from tests.crf.samples import chains, trees

X, y = chains(150)
MANY = chains(1200, seed=1)  # enough for a stochastic start, and for several chunks


def same_weights(a, b, tolerance):
    for name in ("state_features_", "transition_features_"):
        ours, theirs = getattr(a, name), getattr(b, name)
        assert max(abs(ours.get(key, 0) - theirs.get(key, 0)) for key in ours | theirs) < tolerance


@pytest.mark.parametrize("data", [(X, y), MANY], ids=["few", "many"])
@pytest.mark.parametrize(
    "settings",
    [
        {"c2": 0.5},
        {"c1": 0.3, "c2": 0.2, "all_possible_transitions": True},
        {"c1": 1.0, "c2": 0.01},
        {"c2": 0.5, "all_possible_states": True},
    ],
    ids=str,
)
def test_the_minimum_is_crfsuites(data, settings, tmp_path):
    trainer = pycrfsuite.Trainer(verbose=False)
    for nodes, labels in zip(*data, strict=True):
        trainer.append(nodes, labels)
    trainer.set_params({name.replace("all_", "feature."): value for name, value in settings.items()})
    trainer.train(str(tmp_path / "model"))
    model = ChainCRF(**settings).fit(*data)
    assert model.stop_reason_ == "converged"
    assert model.loss_history_[-1] == pytest.approx(trainer.logparser.last_iteration["loss"], rel=1e-3)
    assert model.loss_history_[-1] < trainer.logparser.last_iteration["loss"] * 1.0001
    assert model.n_weights_ == pytest.approx(trainer.logparser.last_iteration["active_features"], rel=0.03)


@pytest.mark.parametrize("count", [1, 5])
def test_the_history_falls_and_ends_at_the_regularised_loss(count):
    model = ChainCRF(c1=0.1, c2=0.3, max_iterations=count).fit(*MANY)
    weights = np.append(model.state_weights(), model.transitions_)
    penalty = 0.1 * np.abs(weights).sum() + 0.3 * (weights**2).sum()
    assert (model.n_iter_, model.stop_reason_) == (count, "max_iterations")
    assert all(later < earlier for earlier, later in pairwise(model.loss_history_))
    assert model.loss_history_[-1] == pytest.approx(penalty - model.log_probability(*MANY).sum(), rel=1e-5)


@pytest.mark.parametrize("c1", [0, 0.1])
def test_a_shorter_run_is_the_start_of_a_longer_one(c1):
    history = ChainCRF(c1=c1, max_iterations=15).fit(*MANY).loss_history_
    for count in (1, 2, 14):
        assert ChainCRF(c1=c1, max_iterations=count).fit(*MANY).loss_history_ == history[:count]


@pytest.mark.parametrize("scale", [1, 1e-3, 1e6])
def test_lone_nodes_give_logistic_regression_at_any_scale(scale):
    random = np.random.default_rng(0)
    features = random.normal(size=(5000, 4))
    labels = (features[:, :3] + random.gumbel(size=(5000, 3))).argmax(axis=1)
    features[:, 0] *= scale
    forest = Forest(features, np.ones(5000, int))
    features[:, 0] /= max(
        scale / 100, 1
    )  # kinder to the peer, and the penalty is as good as nothing either way
    peer = LogisticRegression(C=1 / (2 * 0.7), fit_intercept=False, solver="newton-cg", tol=1e-6)
    expected = peer.fit(features, labels).predict_proba(features)
    np.testing.assert_allclose(
        ChainCRF(c2=0.7).fit(forest, labels).predict_marginals(forest), expected, atol=5e-3
    )


def test_a_sample_weight_is_a_repeat_and_zero_is_absence():
    weighted = ChainCRF().fit(X, y, sample_weight=[2] * 50 + [1] * 50 + [0] * 50)
    same_weights(weighted, ChainCRF().fit(X[:50] + X[:100], y[:50] + y[:100]), 5e-3)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_scaling_sample_weights_and_penalties_together_scales_only_the_loss(scale):
    plain = ChainCRF(c1=0.1).fit(X, y)
    scaled = ChainCRF(c1=0.1 * scale, c2=scale).fit(X, y, sample_weight=[scale] * len(X))
    same_weights(scaled, plain, 5e-3)
    assert scaled.loss_history_[-1] == pytest.approx(plain.loss_history_[-1] * scale, rel=1e-5)


def test_a_class_weight_raises_that_labels_recall():
    def recall(class_weight):
        predicted = ChainCRF(class_weight=class_weight).fit(X, y).predict(MANY[0])
        return metrics.flat_recall_score(MANY[1], predicted, labels=["B-Y"], average="macro")

    assert recall({"B-Y": 0.1}) + 0.05 < recall(None) < recall({"B-Y": 10}) - 0.05


def test_balanced_weights_undo_a_rare_label():
    model = ChainCRF(c2=0.0, class_weight="balanced").fit([[["x"]]] * 10, [["a"]] * 9 + [["b"]])
    # The weights are 5/9 and 5. With o the odds, 9 log(1 + 5 / (9 o)) + log(1 + 5 o) is least at this root.
    odds = max(np.roots([5, 25 / 9 - 25, -5]))
    assert model.predict_marginals_single([["x"]])[0]["a"] == pytest.approx(odds / (1 + odds), abs=1e-3)


def test_partly_labelled_data_trains_nearly_as_well():
    partial = [
        [label if i % 3 else None for i, label in enumerate(row, item)] for item, row in enumerate(MANY[1])
    ]
    assert ChainCRF().fit(MANY[0], partial).score(X, y) > ChainCRF().fit(*MANY).score(X, y) - 0.03


def test_a_warm_start_keeps_weights_and_takes_new_labels_and_attributes():
    model = ChainCRF(warm_start=True).fit(X, y)
    minimum = model.loss_history_[-1]
    assert all(loss == pytest.approx(minimum, rel=1e-4) for loss in model.fit(X, y).loss_history_)
    more = [*X, [{"word": "new"}]], [*y, ["B-Z"]]
    same_weights(model.fit(*more), ChainCRF().fit(*more), 1e-2)


def test_a_warm_start_keeps_edge_weights_when_a_label_is_added():
    items, labels = trees(40)
    model = TreeCRF(warm_start=True).fit(items, labels)
    before = model.edge_weights()
    model.set_params(max_iterations=1).fit([*items, [{}]], [*labels, ["neither"]])
    np.testing.assert_allclose(model.edge_weights()[:, :2, :2], before, atol=0.4)


def test_early_stopping_returns_the_best_iteration():
    model = ChainCRF(c2=1e-4, early_stopping=3).fit(X[:30], y[:30], X_dev=X[30:], y_dev=y[30:])
    assert model.stop_reason_ == "early_stopping"
    assert np.argmin(model.held_out_history_) == model.n_iter_ - 4
    assert -model.log_probability(X[30:], y[30:]).sum() == pytest.approx(
        min(model.held_out_history_), rel=1e-5
    )


def test_a_callback_sees_every_iteration_and_can_stop():
    seen = []

    def watch(progress):
        seen.append(progress.loss)
        if progress.iteration == 3:
            raise StopIteration
        return True  # as a progress bar's update does

    model = ChainCRF().fit(X, y, callback=watch)
    assert (model.loss_history_, model.n_iter_, model.stop_reason_) == (seen, 3, "callback")


def test_the_published_optimiser_finds_the_same_minimum():
    published = ChainCRF(**PUBLISHED | {"c2": 1.0}).fit(X, y)
    assert published.start_.any() and published.stop_.any()
    assert published.loss_history_[-1] == pytest.approx(
        ChainCRF(start_stop=True).fit(X, y).loss_history_[-1], rel=1e-4
    )


@pytest.mark.parametrize("count", [60, 800])
def test_edge_features_decide_what_nodes_cannot(count):
    items, labels = trees(count)
    assert TreeCRF().fit(items, labels).score(*trees(50, seed=1)) == 1
    bare = [Tree(item.nodes, item.parents) for item in items]
    assert TreeCRF().fit(bare, labels).score(bare, labels) < 0.7


@pytest.mark.parametrize("count", [10, 600])
def test_second_order_learns_a_pattern_that_first_order_cannot(count):
    items, labels = [[["first"], ["second"]] + [[]] * 10] * count, [list("aabb" * 3)] * count
    assert ChainCRF(order=2, c2=0.1).fit(items, labels).predict(items[:1]) == labels[:1]
    assert ChainCRF(c2=0.1).fit(items, labels).predict(items[:1]) != labels[:1]


def test_min_freq_drops_rare_pairs():
    model = ChainCRF(min_freq=2).fit(
        [[["a", "b"]], [["a"]], [["a", "c"]], [["c"]]], [["x"], ["x"], ["y"], ["y"]]
    )
    assert set(model.state_features_) == {("a", "x"), ("c", "y")}


def trained_bytes(n_jobs):
    return (
        ChainCRF(c1=0.01, max_iterations=8, n_jobs=n_jobs).fit(MANY[0] * 4, MANY[1] * 4)._to_bytes(half=False)
    )


def test_threads_do_not_change_a_single_bit():
    assert trained_bytes(1) == trained_bytes(2) == trained_bytes(5)
    model, forest = ChainCRF(max_iterations=3).fit(X, y), MANY[0] * 8
    forest = model.encode(forest)
    for method in (model.predict, model.predict_marginals):
        model.n_jobs = 1
        alone = method(forest)
        model.n_jobs = 3
        assert (method(forest) == alone).all()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_trains_the_same_model():
    context, expected = multiprocessing.get_context("fork"), trained_bytes(2)
    child = context.Process(target=lambda: exit(trained_bytes(2) != expected))
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_memory_mapped_shards_with_their_own_columns_train_as_one(tmp_path):
    random = np.random.default_rng(0)
    matrix = sparse.random(600, 20, 0.2, "csr", np.float32, random)
    dense, labels = random.normal(size=(600, 3)).astype(np.float32), random.integers(3, size=600)
    names, shards = [f"c{i}" for i in range(23)], []
    for start in (0, 300):
        columns = random.permutation(20)
        part = matrix[start : start + 300, columns]
        maps = []
        for name, array in enumerate([part.indptr, part.indices, part.data, dense[start : start + 300]]):
            np.save(tmp_path / f"{start}-{name}.npy", array)
            maps.append(np.load(tmp_path / f"{start}-{name}.npy", mmap_mode="r"))
        own_names = [names[i] for i in columns] + names[20:]
        shards.append(Forest((Sparse(*maps[:3], 20), maps[3]), [10] * 30, names=own_names))
        assert np.shares_memory(shards[-1].nodes.sparse.indices, maps[1])
        assert np.shares_memory(shards[-1].nodes.dense, maps[3])
    whole = ChainCRF().fit(Forest((matrix, dense), [10] * 60, names=names), labels)
    same_weights(ChainCRF().fit([*shards, Forest(None, [])], [labels[:300], labels[300:], []]), whole, 5e-3)


@pytest.mark.parametrize("copies", [1, 40])
def test_training_data_that_breaks_the_constraints_is_named(copies):
    with pytest.raises(InputError, match=f"item {150 * copies} of the training data .* constraints forbid"):
        ChainCRF(constraints="BIO").fit([*X * copies, [{}, {}]], [*y * copies, ["O", "I-X"]])
