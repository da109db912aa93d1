"""What `crf` costs besides training time. Each part starts fresh processes.

python -m benchmarks.crf_resources [memory] [growth] [start]
"""

import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import crf_tasks
from benchmarks.measuring import run_process

# Both optimisers have filled their memory by then.
ITERATIONS = 15


def copies(count: int) -> Iterator[tuple[list[Any], list[str]]]:
    """EWT again and again. Each copy has its own attributes, so that the model grows as the data does."""
    for copy in range(count):
        for nodes, labels in crf_tasks.stream("ewt", "train"):
            yield [{f"{copy}{name}": value for name, value in node.items()} for node in nodes], labels


def _train_crf(items: Any) -> Any:
    from crf import ChainCRF

    return ChainCRF(c2=0.05, all_possible_transitions=True, max_iterations=ITERATIONS, n_jobs=2).fit(items)


def _child(job: str, argument: str) -> None:
    """Imports only the library that is measured."""
    if job == "crfsuite":
        import pycrfsuite

        trainer = pycrfsuite.Trainer(verbose=False)
        for nodes, labels in crf_tasks.stream("ewt", "train"):
            trainer.append(nodes, labels)
        trainer.set_params({"c2": 0.05, "max_iterations": ITERATIONS, "feature.possible_transitions": True})
        trainer.train(argument)
    elif job == "crf":
        _train_crf(crf_tasks.stream("ewt", "train")).save(argument)
    elif job == "tiny":
        _train_crf(crf_tasks.stream("ewt", "train", 5000)).predict([[{}]])
    elif job == "predict":
        import crf

        crf.load(argument).predict([[{"word": "car"}]])
    elif job == "copies":
        _train_crf(_timed_apart(copies(int(argument[-2:])), Path(argument)))
    if job in ("crfsuite", "crf"):  # the system's own record, in kilobytes, misses no short peak
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        Path(f"{argument}.peak").write_text(f"{peak:.0f} MB", encoding="utf-8")


def _timed_apart(items: Iterator[Any], record: Path) -> Iterator[Any]:
    """Writes down the seconds spent in making the items, which are no part of training."""
    seconds, start = 0.0, time.perf_counter()
    for item in items:
        seconds += time.perf_counter() - start
        yield item
        start = time.perf_counter()
    record.write_text(str(seconds), encoding="utf-8")


def main(parts: list[str], folder: Path) -> None:
    def run(job: str, name: str = "", **environment: str) -> Any:
        return run_process(sys.executable, "-m", __spec__.name, "--child", job, folder / name, **environment)

    run("tiny")
    base = run("tiny")
    if "memory" in parts:
        run("crfsuite", "peer")
        run("crf", "model")
        peer, ours = ((folder / f"{name}.peak").read_text(encoding="utf-8") for name in ("peer", "model"))
        print(f"peak from a generator: CRFsuite {peer}, crf {ours}")
        print(f"  of which NumPy, Numba and a tiny model: {base.megabytes:.0f} MB")
        print(
            f"  files: {[f'{(folder / name).stat().st_size / 2**20:.1f} MB' for name in ('peer', 'model')]}"
        )
        print(f"  import, load and predict: {run('predict', 'model').seconds:.2f} s")
    if "growth" in parts:
        for count in (1, 10):
            usage = run("copies", f"{count:02}")
            seconds = usage.seconds - float((folder / f"{count:02}").read_text(encoding="utf-8"))
            print(f"{count} x EWT, {ITERATIONS} iterations: {seconds:.1f} s, {usage.megabytes:.0f} MB")
    if "start" in parts:
        cold = run("tiny", NUMBA_CACHE_DIR=str(folder / "cache"))
        print(f"compiling, once: {cold.seconds - base.seconds:.1f} s")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        _child(*sys.argv[2:])
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(sys.argv[1:] or ["memory", "growth", "start"], Path(temporary))
