"""`crf` beside python-crfsuite, on the same feature dicts and objective, in the same run.

    python -m benchmarks.crf_speed [ewt] [small] [conll] [l1] [reddit]

docs/crf/benchmark.md gives the method and the results.
"""

import statistics
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pycrfsuite

from benchmarks import crf_tasks, crf_threads
from benchmarks.measuring import timed
from crf import ChainCRF, Tree, TreeCRF, metrics
from crf.training import Progress

REPEATS = 3
C2 = 0.05
TASKS = {  # corpus, tokens, c1
    "ewt": ("ewt", None, 0.0),
    "small": ("ewt", 20_000, 0.0),
    "conll": ("conll", None, 0.0),
    "l1": ("ewt", None, 0.1),
}
THREADS_C2 = 100.0  # CRFsuite's best of 30, 100 and 300, on a quarter of the training threads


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


def _mean_over_paths(tagger: pycrfsuite.Tagger, trees: list[Tree]) -> list[float]:
    """The probability of GOOD for each comment but the opening posts."""
    means: list[float] = []
    for tree in trees:
        found: list[list[float]] = [[] for _ in tree.nodes]
        for route in crf_threads.paths(tree):
            tagger.set([tree.nodes[node] for node in route])
            for place, node in enumerate(route):
                found[node].append(tagger.marginal("GOOD", place))
        means += map(statistics.fmean, found[1:])
    return means


def _in_tree(model: TreeCRF, trees: list[Tree]) -> list[float]:
    return [node["GOOD"] for tree in model.predict_marginals(trees) for node in tree[1:]]


def compare_threads(path: Path) -> None:
    (X, y), (X_test, y_test) = crf_threads.load()

    def f1(probabilities: Callable[[list[Tree]], list[float]]) -> float:
        return crf_threads.f1(y_test, probabilities(X_test), crf_threads.best_threshold(y, probabilities(X)))

    chains = [
        ([tree.nodes[i] for i in route], [labels[i] for i in route])
        for tree, labels in zip(X, y, strict=True)
        for route in crf_threads.paths(tree)
    ]
    peer_seconds, _ = timed(lambda: train_crfsuite(chains, path, 0.0, THREADS_C2))
    target = f1(partial(_mean_over_paths, open_tagger(path)))
    print(f"reddit: CRFsuite {peer_seconds:.1f} s, F1 {target:.4f}")
    model = TreeCRF(c2=THREADS_C2, all_possible_transitions=True, n_jobs=2)
    for iterations in (1, 2, 4, 8, 16, 32, 64):
        reached = f1(partial(_in_tree, model.set_params(max_iterations=iterations).fit(X, y)))
        print(f"  {iterations} iterations: F1 {reached:.4f}")
        if reached >= target:
            break
    else:
        raise SystemExit("the tree did not reach CRFsuite's F1")
    for threads in (1, 2):
        model.set_params(n_jobs=threads)
        seconds, _ = timed(lambda: model.fit(X, y), REPEATS)
        print(f"  {threads} thread(s): {seconds:.2f} s, {peer_seconds / seconds:.0f}x")


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in names or [*TASKS, "reddit"]:
            if name == "reddit":
                compare_threads(Path(folder, name))
            else:
                compare_chains(name, Path(folder, name))


if __name__ == "__main__":
    main(sys.argv[1:])
