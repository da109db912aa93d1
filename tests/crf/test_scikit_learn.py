"""The estimator among scikit-learn's tools, and beside sklearn-crfsuite."""

import pickle
from collections import Counter

import pytest
import scipy.stats
import sklearn_crfsuite.metrics
from sklearn.base import clone
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import crf
from crf import ChainCRF, InputError, TreeCRF, metrics, scorers
from tests.crf.samples import chains, trees

X, y = chains(90)
X_test, y_test = chains(60, seed=1)


def test_a_clone_has_the_settings_and_no_weights():
    model = ChainCRF(c1=0.1, labels=["O", "B-X", "I-X", "B-Y", "I-Y"], constraints=crf.Constraints()).fit(
        X, y
    )
    copy = clone(model)
    assert copy.get_params() == model.get_params()
    assert not hasattr(copy, "classes_")
    assert repr(ChainCRF(c1=0.1)) == "ChainCRF(c1=0.1)"


def test_joblib_can_send_a_fitted_model():
    model = ChainCRF().fit(X, y)
    assert pickle.loads(pickle.dumps(model)).predict_marginals(X) == model.predict_marginals(X)


def test_searches_pipelines_and_worker_processes():
    search = GridSearchCV(ChainCRF(), {"c2": [1e4, 0.5]}, scoring=scorers.span_f1, cv=3).fit(X, y)
    assert search.best_params_ == {"c2": 0.5}
    assert cross_val_score(TreeCRF(), *trees(40), cv=2, n_jobs=2).min() > 0.9
    pipeline = make_pipeline(FunctionTransformer(), ChainCRF(c2=0.5)).fit(X, y)
    assert pipeline.predict(X_test) == search.predict(X_test)


def tagging_session(library, scores):
    """The calls of a usual named-entity tutorial."""
    model = library.CRF(algorithm="lbfgs", c1=0.1, c2=0.1, max_iterations=300, all_possible_transitions=True)
    model.fit(X, y)
    labels = list(model.classes_)
    labels.remove("O")
    predicted = model.predict(X_test)
    return {
        "f1": scores.flat_f1_score(y_test, predicted, average="weighted", labels=labels),
        "report": scores.flat_classification_report(y_test, predicted, labels=sorted(labels), digits=1),
        "fbeta": scores.flat_fbeta_score(y_test, predicted, beta=2, average="macro"),
        "exact": scores.sequence_accuracy_score(y_test, predicted),
        "score": model.score(X_test, y_test),
        "transitions": dict(Counter(model.transition_features_).most_common(3)),
        "states": dict(Counter(model.state_features_).most_common(3)),
        "marginals": model.predict_marginals_single(X_test[0])[0],
    }


def test_a_tutorial_gives_sklearn_crfsuites_results_with_only_its_imports_changed():
    ours, theirs = tagging_session(crf, metrics), tagging_session(sklearn_crfsuite, sklearn_crfsuite.metrics)
    for key, value in theirs.items():
        assert ours[key] == (value if key == "report" else pytest.approx(value, abs=0.03))
    space = {"c1": scipy.stats.expon(scale=0.5), "c2": scipy.stats.expon(scale=0.05)}
    scorer = make_scorer(metrics.flat_f1_score, average="weighted", labels=["B-X", "B-Y"])
    search = RandomizedSearchCV(crf.CRF(), space, cv=2, n_iter=2, scoring=scorer, random_state=0).fit(X, y)
    assert search.best_score_ > 0.5
    assert search.best_estimator_.size_ > 1000


def test_strongest_weights():
    model = ChainCRF().fit(X, y)
    ranked = sorted(
        ((*key, weight) for key, weight in model.state_features_.items()), key=lambda row: -abs(row[2])
    )
    assert model.strongest(5) == ranked[:5]
    assert model.strongest(10**6, label="O") == [row for row in ranked if row[1] == "O"]


def test_spans_and_their_scores():
    assert metrics.spans(["B-X", "I-X", "I-Y", "O", "I-X", "B-X"]) == [
        (0, 2, "X"),
        (2, 3, "Y"),
        (4, 5, "X"),
        (5, 6, "X"),
    ]
    assert metrics.spans(["T-B-P", "T-M-P", "T-E-P", "T-E-P", "S-Z"]) == [
        (0, 3, "T-P"),
        (3, 4, "T-P"),
        (4, 5, "Z"),
    ]
    scores = metrics.span_scores([["B-X", "I-X", "B-Y"], ["O"]], [["B-X", "O", "B-Y"], ["B-Y"]])
    assert scores == {None: (1 / 3, 1 / 2, 0.4, 2), "X": (0, 0, 0, 1), "Y": (1 / 2, 1, 2 / 3, 1)}
    assert metrics.flat_fbeta_score([[1, 1]], [[1, 0]], 2) == pytest.approx(5 / 9)
    with pytest.raises(crf.InputError, match="item 0: y_true must hold a list"):
        metrics.span_f1_score(["B-X"], ["B-Y"])
    with pytest.raises(crf.InputError, match="item 0 has 1 labels in y_true but 2"):
        metrics.flat_accuracy_score([["a"], ["a", "b"]], [["a", "a"], ["b"]])


def test_cross_val_predict_gives_each_item_the_labels_of_the_fold_that_left_it_out():
    X, y = chains(30)
    predicted = cross_val_predict(ChainCRF(), X, y, cv=3)
    assert list(predicted[:10]) == ChainCRF().fit(X[10:], y[10:]).predict(X[:10])


def test_span_scores_refuse_labels_that_mark_no_spans():
    with pytest.raises(InputError, match="B_PER"):
        metrics.span_f1_score([["B_PER", "O"]], [["B_PER", "O"]])


def test_no_metric_judges_an_unlabelled_node():
    gold, predicted = [["B-X", None, "O", "B-Y"]], [["B-X", "I-X", "O", "B-Y"]]
    for score in (metrics.flat_accuracy_score, metrics.sequence_accuracy_score, metrics.span_f1_score):
        assert score(gold, predicted) == 1
