"""`crf` beside python-crfsuite, on the same feature dicts and objective, in the same run.

    python -m benchmarks.crf_speed [ewt] [small] [conll] [l1] [reddit]

docs/crf/benchmark.md gives the method and the results.
"""

import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pycrfsuite

from benchmarks import crf_tasks, crf_threads
from benchmarks.measuring import timed
from crf import ChainCRF, TreeCRF, metrics
from crf.training import Progress

REPEATS = 5
C2 = 0.05
TASKS = {  # corpus, tokens, c1
    "ewt": ("ewt", None, 0.0),
    "small": ("ewt", 20_000, 0.0),
    "conll": ("conll", None, 0.0),
    "l1": ("ewt", None, 0.1),
}
THRESHOLD = 0.4  # on the probability of GOOD; that of the LightGBM rival


def train_crfsuite(items: Iterable[tuple[Any, Any]], path: Path, c1: float, c2: float) -> pycrfsuite.Trainer:
    trainer = pycrfsuite.Trainer(verbose=False)
    for nodes, labels in items:
        trainer.append(nodes, labels)
    trainer.set_params({"c1": c1, "c2": c2, "max_iterations": 100, "feature.possible_transitions": True})
    trainer.train(str(path))
    return trainer


def open_tagger(path: Path) -> pycrfsuite.Tagger:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return tagger


def stop_at(loss: float) -> Callable[[Progress], None]:
    def check(progress: Progress) -> None:
        if progress.loss <= loss:
            raise StopIteration

    return check


def compare_chains(name: str, path: Path) -> None:
    corpus, tokens, c1 = TASKS[name]
    X, y = crf_tasks.load(corpus, "train", tokens)
    X_test, y_test = crf_tasks.load(corpus, "test")
    peer_seconds, trainer = timed(lambda: train_crfsuite(zip(X, y, strict=True), path, c1, C2))
    target, tagger = trainer.logparser.last_iteration["loss"], open_tagger(path)
    accuracy = metrics.flat_accuracy_score(y_test, map(tagger.tag, X_test))
    print(f"{name}: CRFsuite {peer_seconds:.1f} s, loss {target:.1f}, accuracy {accuracy:.2%}")
    model = ChainCRF(c1=c1, c2=C2, all_possible_transitions=True, max_iterations=1)
    model.fit(X[:500], y[:500]).predict(X[:1])  # loads the kernels
    for threads in (1, 2):
        model.set_params(n_jobs=threads, max_iterations=None)
        seconds, _ = timed(lambda: model.fit(X, y, callback=stop_at(target)), REPEATS)
        if model.stop_reason_ != "callback":
            raise SystemExit(f"stopped at a loss of {model.loss_history_[-1]}, short of CRFsuite's")
        print(
            f"  {threads} thread(s): {seconds:.2f} s, {peer_seconds / seconds:.0f}x, "
            f"{model.n_iter_} iterations, loss {model.loss_history_[-1]:.1f}, "
            f"accuracy {model.score(X_test, y_test):.2%}"
        )
    if name == "ewt":
        seconds, _ = timed(lambda: model.set_params(max_iterations=100).fit(X, y))
        print(
            f"  {model.n_iter_} iterations: {seconds:.1f} s, loss {model.loss_history_[-1]:.1f}, "
            f"accuracy {model.score(X_test, y_test):.2%}"
        )
        compare_prediction(model, tagger, X_test)


def compare_prediction(model: TreeCRF, tagger: pycrfsuite.Tagger, X: list[Any]) -> None:
    tokens, forest, sequences = sum(map(len, X)), model.encode(X), list(map(pycrfsuite.ItemSequence, X))
    peer, _ = timed(lambda: list(map(tagger.tag, X)), REPEATS)
    peer_encoded, _ = timed(lambda: list(map(tagger.tag, sequences)), REPEATS)
    print(
        f"  predict, CRFsuite: {tokens / peer:,.0f} tokens/s; from ItemSequences {tokens / peer_encoded:,.0f}"
    )
    ways = {
        "dicts": lambda: model.predict(X),
        "a matrix": lambda: model.predict(forest),
        "dicts, a call a sentence": lambda: list(map(model.predict_single, X)),
    }
    for threads in (1, 2):
        model.set_params(n_jobs=threads)
        for way, work in ways.items():
            seconds, _ = timed(work, REPEATS)
            print(
                f"  predict from {way}, {threads} thread(s): "
                f"{tokens / seconds:,.0f} tokens/s, {peer / seconds:.1f}x"
            )


def compare_threads(path: Path) -> None:
    (X, y), (X_test, y_test) = crf_threads.load()
    chains = [
        ([tree.nodes[i] for i in route], [labels[i] for i in route])
        for tree, labels in zip(X, y, strict=True)
        for route in crf_threads.paths(tree)
    ]
    peer_seconds, _ = timed(lambda: train_crfsuite(chains, path, 0.0, 1.0))
    tagger, predicted = open_tagger(path), [["OTHER"] * len(tree) for tree in X_test]
    for tree, labels in zip(X_test, predicted, strict=True):
        for route in crf_threads.paths(tree):  # a comment is GOOD if any path says so
            for node, label in zip(route, tagger.tag([tree.nodes[i] for i in route]), strict=True):
                labels[node] = "GOOD" if label == "GOOD" else labels[node]
    target = crf_threads.f1(y_test, predicted)
    print(f"reddit: CRFsuite {peer_seconds:.1f} s, F1 {target:.3f}")

    def f1(model: TreeCRF) -> float:
        marginals = model.predict_marginals(X_test)
        labels = [["GOOD" if node["GOOD"] >= THRESHOLD else "OTHER" for node in tree] for tree in marginals]
        return crf_threads.f1(y_test, labels)

    for iterations in (1, 2, 4, 8, 16, 32, 64, 128):
        model = TreeCRF(c2=1.0, all_possible_transitions=True, max_iterations=iterations, n_jobs=2).fit(X, y)
        if f1(model) >= target:
            break
    seconds, _ = timed(lambda: model.fit(X, y), REPEATS)
    print(
        f"  2 threads: {seconds:.2f} s, {peer_seconds / seconds:.0f}x, {model.n_iter_} iterations, "
        f"F1 {f1(model):.3f}; by the best labelling {crf_threads.f1(y_test, model.predict(X_test)):.3f}"
    )


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in names or [*TASKS, "reddit"]:
            if name == "reddit":
                compare_threads(Path(folder, name))
            else:
                compare_chains(name, Path(folder, name))


if __name__ == "__main__":
    main(sys.argv[1:])
