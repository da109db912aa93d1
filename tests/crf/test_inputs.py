"""Each form of input gives the same model, and each kind of bad input an error that says where."""

from collections import OrderedDict
from decimal import Decimal
from itertools import tee

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import NotFittedError

from crf import ChainCRF, Constraints, Forest, InputError, Sparse, Tree, TreeCRF
from crf.spelling import Speller, flatten
from crf.vocabulary import Names, Vocabulary
from tests.crf.samples import chains

X, y = chains(40)
words = st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=20)  # a NUL ends a name in CRFsuite
values = words | st.booleans() | st.integers(-5, 5) | st.floats(-8, 8, width=32)
nested = st.recursive(
    values | st.lists(words, max_size=3), lambda inner: st.dictionaries(words, inner, max_size=3)
)
quick = settings(max_examples=100, derandomize=True, deadline=None)


@pytest.fixture(scope="module")
def model():
    return ChainCRF().fit(X, y)


@quick
@given(st.lists(st.dictionaries(words, nested, max_size=4) | st.lists(words, max_size=4), max_size=4))
def test_nodes_are_spelled_as_python_crfsuite_spells_them(nodes):
    names, numbers, ends = Speller().spell(list(nodes))
    for node, begin, end in zip(nodes, [0, *ends], ends, strict=False):
        spelled = {}
        for name, number in zip(names.strings()[begin:end], numbers[begin:end], strict=True):
            spelled[name] = spelled.get(name, 0) + number
        assert spelled == pytest.approx(flatten(node))
        assert set(spelled) == set(pycrfsuite.ItemSequence([node]).items()[0])


@quick
@given(st.lists(st.lists(st.text("ab\0é", max_size=60), max_size=30), max_size=5))
def test_the_vocabulary_numbers_names_as_a_dict_would(batches):
    vocabulary, numbers = Vocabulary(), {}
    for batch in batches:
        assert vocabulary.find(Names.of(batch)).tolist() == [numbers.get(name, -1) for name in batch]
        vocabulary.shrink()
        assert vocabulary.add(Names.of(batch)).tolist() == [
            numbers.setdefault(name, len(numbers)) for name in batch
        ]
    assert vocabulary.names.strings() == list(numbers)


def test_long_names_and_wide_nodes_outgrow_the_buffers():
    wide = {f"f{i}": float(i % 7) for i in range(5000)} | {"k" * 100_000: "v" * 100_000}
    model = ChainCRF().fit([[wide, {"x": 1}]], [["a", "b"]])
    assert model.attributes_ == [*flatten(wide), "x"]
    expected = np.array([*flatten(wide).values(), 0]) @ model.state_weights()
    np.testing.assert_allclose(model.node_scores([[wide]])[0][0], expected, rtol=1e-4)


def test_generators_pairs_and_other_containers_give_the_same_model(model):
    first, second = tee(zip(X, y, strict=True))
    numpy_values = [[OrderedDict(node, size=np.float64(node["size"])) for node in item] for item in X]
    for arguments in [
        (zip(X, y, strict=True),),
        ((iter(item) for item, _ in first), (tuple(labels) for _, labels in second)),
        (np.array(numpy_values, object), [np.array(labels) for labels in y]),
        ([Tree(item) for item in X], y),
    ]:
        assert ChainCRF().fit(*arguments).state_features_ == model.state_features_


def test_lists_of_strings_mean_the_same_as_dicts():
    dicts = [[{"word": node["word"], "on": True} for node in item] for item in X]
    lists = [[[f"word:{node['word']}", "on"] for node in item] for item in X]
    assert ChainCRF().fit(lists, y).state_features_ == ChainCRF().fit(dicts, y).state_features_


def test_matrices_for_each_item_and_vectors_in_dicts_give_the_same_model():
    random = np.random.default_rng(0)
    matrices = [random.normal(size=(len(item), 3)) for item in X]
    expected = ChainCRF().fit(matrices, y).state_weights()
    for items in (
        [sparse.csr_array(m) for m in matrices],
        [[{"vector": row} for row in m] for m in matrices],
        [list(m) for m in matrices],
    ):
        np.testing.assert_allclose(ChainCRF().fit(items, y).state_weights(), expected, atol=2e-3)


def test_named_columns_are_matched_to_a_model_trained_on_dicts(model):
    forest = Forest(
        (Sparse.from_ids([[0, 1], [2, -1]]), [[0.5], [2]]), [2], names=["word:w3", "?", "word:w9", "size"]
    )
    expected = model.predict_marginals([[{"word": "w3", "size": 0.5}, {"word": "w9", "size": 2}]])[0]
    np.testing.assert_allclose(
        model.predict_marginals(forest), [list(row.values()) for row in expected], atol=1e-6
    )


def test_a_forest_encoded_before_the_model_changed_is_still_read_by_name():
    model = ChainCRF().fit(X, y)
    forest = model.encode(X)
    assert forest.split(np.array(model.prune(0.2).classes_)[model.predict(forest)].tolist()) == model.predict(
        X
    )


def test_empty_items_nodes_and_inputs_work(model):
    assert ChainCRF().fit([[], *X], [[], *y]).state_features_ == model.state_features_
    assert model.predict([]) == model.predict_marginals([]) == model.predict_nbest([], 2) == []
    assert [len(labels) for labels in model.predict([[], [{}], [{"unseen": 1}], []])] == [0, 1, 1, 0]
    assert model.predict_nbest([[]], 3) == [[([], 1.0)]]
    assert model.probability([[]], [[]]) == [1]


def test_a_single_label_works():
    model = ChainCRF().fit([[{"a": 1}, {"b": 1}]], [["only", "only"]])
    assert (model.stop_reason_, model.loss_history_) == ("converged", [pytest.approx(0, abs=1e-6)])
    assert model.predict_nbest([[{"a": 1}]], 5) == [[(["only"], 1.0)]]


def test_every_kind_of_number_is_its_value():
    kinds = [float, int, bool, np.float64, np.float32, np.float16, np.int64, np.uint8, np.bool_, Decimal]
    assert Speller().spell([{"x": kind(2)} for kind in kinds]).values.tolist() == [kind(2) for kind in kinds]


def test_a_huge_value_makes_the_best_labelling_certain(model):
    [[(_, best), (_, second)]] = model.predict_nbest([[{"size": 9e7}, {"size": -9e7}]], 2)
    assert (best, second) == (pytest.approx(1), 0)


def test_pinned_labels_may_be_lists_or_dicts(model):
    pinned = model.predict([X[0]], pinned=[{0: "I-Y"}])
    assert pinned[0][0] == "I-Y" != model.predict_single(X[0])[0]
    assert model.predict([X[0]], pinned=[["I-Y"] + [None] * (len(X[0]) - 1)]) == pinned


@pytest.mark.parametrize(
    ("scheme", "labels", "allowed"),
    [
        ("BIO", ["O", "B-X", "I-X", "I-Y"], ["O O", "O B-X", "B-X O", "B-X B-X", "B-X I-X"]),
        (
            "BME",
            ["O", "T-B-P", "T-M-P", "T-E-P"],
            ["O O", "O T-B-P", "T-B-P O", "T-B-P T-B-P", "T-B-P T-E-P"],
        ),
        ("BIOES", ["B", "I", "E", "S"], ["B E", "S S"]),
        (Constraints([("a", "a")], not_first=["b"], not_last=["c"]), ["a", "b", "c"], ["a b", "c a", "c b"]),
    ],
)
def test_constraints_leave_exactly_the_valid_labellings(scheme, labels, allowed):
    model = ChainCRF(labels=labels, constraints=scheme).fit([[{}, {}]], [allowed[0].split()])
    [ranked] = model.predict_nbest([[{}, {}]], 100)
    assert sorted(" ".join(labelling) for labelling, _ in ranked) == sorted(allowed)
    assert sum(probability for _, probability in ranked) == pytest.approx(1)


def test_pins_that_break_the_constraints_are_refused():
    model = ChainCRF(constraints="BIO").fit(X, y)
    for method in (model.predict, model.predict_marginals):
        with pytest.raises(InputError, match="item 1 has no labelling"):
            method([[{}], [{}, {}]], pinned=[{}, ["O", "I-X"]])


def contains_itself():
    node = {}
    node["self"] = node
    return node


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ([{}, {"x": float("nan")}], "item 1, node 1: feature 'x' is nan"),
        ([{"x": -float("inf")}], "item 1, node 0: feature 'x' is -inf"),
        ([{"x": 10**400}], "item 1, node 0: feature 'x' is inf"),
        ([{"time": 1.7e9}], "item 1, node 0: feature 'time' is 1.7e\\+09.*timestamp"),
        ([{"x": None}], "item 1, node 0: feature 'x' is None"),
        ([{3: 1.0}], "item 1, node 0: feature names must be strings"),
        ([[0.5]], "item 1, node 0: feature names must be strings"),
        ([contains_itself()], "item 1, node 0: features are nested"),
        (["word"], "item 1, node 0: expected a dict"),
        ({"x": 1}, "item 1 is .* pass \\[item\\]"),
        (np.ones((1, 2)), "if one item is a matrix"),
        (Tree([{}, {}], [-1]), "item 1 has 2 nodes"),
        (Tree([{}, {}], [-1, 0.5]), "item 1 has 2 nodes"),
        (Tree([{}, {}], [[], 0]), "item 1 has 2 nodes"),
        (Tree([{}, {}], [-1, 2]), "item 1, node 1: parent 2"),
        (Tree([{}, {}], [-2, 0]), "item 1, node 0: parent -2"),
        (Tree([{}, {}], [-1, 1]), "item 1, node 1 is its own ancestor"),
        (Tree([{}] * 4, [2, -1, 3, 2]), "item 1, node 2 is its own ancestor"),
        (Tree([{}, {}], [-1, 0], [{}]), "item 1 has 2 nodes but 1 edges"),
        (Tree([{}, {}], [-1, 0], [{}, {"x": float("nan")}]), "item 1, node 1: feature 'x' is nan"),
    ],
)
def test_a_bad_item_is_named_in_training_and_in_prediction(item, message):
    good = [{"a": 1}]
    with pytest.raises(InputError, match=message):
        TreeCRF().fit([good, item], [["a"], ["a"] * len(item)])
    with pytest.raises(InputError, match=message):
        TreeCRF().fit([good], [["a"]]).predict([good, item])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ChainCRF().fit(X, y[1:]), "X has 40 items but y has 39"),
        (lambda: ChainCRF().fit(iter(X[1:]), iter(y)), "X has 39 items but y has 40"),
        (lambda: ChainCRF().fit([[{}], [{}]], [["a"], ["a", "b"]]), "item 1 has 1 nodes but 2 labels"),
        (lambda: ChainCRF().fit([[{}]], ["a"]), "item 0: y must hold a list"),
        (lambda: ChainCRF().fit([[{}]], [[["a"]]]), "item 0, node 0"),
        (lambda: ChainCRF().fit([[{}]], [[float("nan")]]), "item 0, node 0: label nan"),
        (lambda: ChainCRF().fit(X), "there is no y"),
        (lambda: ChainCRF().fit([], []), "nothing to learn"),
        (lambda: ChainCRF().fit([[{}]], [[None]]), "nothing to learn"),
        (
            lambda: ChainCRF(labels=["a"]).fit([[{}, {}]], [["a", "b"]]),
            "item 0, node 1: label 'b' is not one of",
        ),
        (lambda: ChainCRF().fit([Tree([{}] * 3, [-1, 0, 0])], [list("abc")]), "item 0, node 2.*TreeCRF"),
        (lambda: ChainCRF().fit(X, y, sample_weight=[-1] * 40), "entry 0 is -1"),
        (lambda: ChainCRF().fit(X, y, sample_weight=[1]), "40 items"),
        (lambda: ChainCRF(class_weight={"?": 2}).fit(X, y), "class_weight names '\\?'"),
        (lambda: ChainCRF(c2=-1).fit(X, y), "c2 is -1"),
        (lambda: ChainCRF(algorithm="arow").fit(X, y), "algorithm is 'arow'"),
        (lambda: ChainCRF(early_stopping=2).fit(X, y), "X_dev"),
        (lambda: ChainCRF().fit(X, y, y_dev=y), "X_dev"),
        (lambda: ChainCRF().fit(X, y, X, y[1:]), "in X_dev and y_dev, X has 40 items"),
        (lambda: ChainCRF().fit(X, y, [[{}]], [["new"]]), "no node of the held-out data"),
        (lambda: ChainCRF(start_stop="no").fit(X, y), "start_stop is 'no'"),
        (lambda: ChainCRF(labels="ab").fit(X, y), "labels is 'ab'"),
        (lambda: ChainCRF().fit(X, y).prune(float("nan")), "threshold is nan"),
        (lambda: ChainCRF().fit(X, y).strongest(-1), "n is -1"),
        (lambda: ChainCRF(constraints="BIO").fit([[{}]], [["B_X"]]), "needs labels such as 'B-PER'"),
        (lambda: ChainCRF(constraints=Constraints(["O"])).fit(X, y), "a list of pairs"),
        (lambda: ChainCRF(constraints="IOB").fit(X, y), "constraints is 'IOB'"),
        (lambda: ChainCRF().fit(Forest(None, [1]), [10**9]), "label number 1000000000"),
        (
            lambda: ChainCRF().fit(Forest(np.ones((1, 2)), [1]), [0]).predict(Forest(np.ones((1, 3)), [1])),
            "3 columns",
        ),
        (lambda: ChainCRF().fit(Forest(np.ones((1, 2)), [1]), [0]).predict(X), "unnamed columns"),
        (lambda: ChainCRF().fit(X, y).predict(Forest(None, [1], scores=[[0, 0]])), "2 columns.*5 labels"),
        (lambda: Forest(np.ones((3, 2)), [2]), "3 rows"),
        (lambda: Forest(None, [2, -1]), "sizes run from -1"),
        (lambda: Forest(np.array([[0, 0], [0, np.nan]]), [1, 1]), "item 1, node 0: column 1 is nan"),
        (lambda: Sparse([0, 1], [5], n_columns=5), "5 columns"),
        (lambda: Sparse([0, 1], [-1]), "from -1"),
        (lambda: Sparse([0, 2, 1], [0]), "indptr must rise"),
    ],
)
def test_other_mistakes_are_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_an_unfitted_model_says_so(tmp_path):
    for call in (lambda m: m.predict(X), lambda m: m.save(tmp_path / "model"), lambda m: m.classes_):
        with pytest.raises(NotFittedError, match="call fit"):
            call(ChainCRF())


def test_a_failed_fit_leaves_the_model_as_it_was():
    model = ChainCRF(warm_start=True).fit(X, y)
    before = model.attributes_, model.predict(X)
    with pytest.raises(InputError):
        model.fit([[{"new": 1}]], [["O", "O"]])
    assert (model.attributes_, model.predict(X)) == before
