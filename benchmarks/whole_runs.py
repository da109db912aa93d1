"""Every command and stage as a whole process, on small and large inputs: time and peak memory.

`python -m benchmarks.whole_runs [PART...]` runs the parts named, or all of them.
"""

import shutil
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.copies import REVIEWS, THREADS, write_review_copies, write_thread_copies
from benchmarks.measuring import CHAINTREE, LUIGI, SHARED, Usage, run_process
from pipeline.artifacts.folders import read_manifest
from pipeline.stages import STAGES

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def measure(label: str, root: Path, *command: Any, repeats: int = 1, **environment: str) -> Usage:
    runs = [run_process(*command, CHAINTREE_WORKSPACE=str(root), **environment) for _ in range(repeats)]
    usage = Usage(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))
    print(f"{label:<58}{usage.seconds:9.2f} s{usage.megabytes:8.0f} MB", flush=True)
    return usage


def print_stage_times(root: Path) -> None:
    seconds: Counter[str] = Counter()
    for stage in STAGES:
        for folder in sorted(root.glob(f"artifacts/{stage}/*")):
            seconds[folder.name.rpartition("-")[0].rstrip("-0123456789")] += read_manifest(folder)["seconds"]
    print("  inside the stages, s: " + ", ".join(f"{kind} {time:.1f}" for kind, time in seconds.items()))
    stored = sum({path.stat().st_ino: path.stat().st_size for path in root.rglob("*")}.values())
    print(f"  on disk: {stored / 1e6:,.0f} MB")


def samples(folder: Path, share: float) -> list[Path]:
    return [
        write_review_copies(folder / f"reviews-{share}.csv", [0], share),
        write_thread_copies(folder / f"threads-{share}.jsonl", [0], share),
    ]


def small(folder: Path) -> None:
    root, files = folder / "small", samples(folder, 0.01)
    measure("--help", root, CHAINTREE, "--help", repeats=9)
    measure("small: run", root, CHAINTREE, "run", *files)
    for stage in STAGES:
        measure(f"small: rerun {stage} --only", root, CHAINTREE, "rerun", stage, "--only")
    commands("small", root, *files)
    measure("demo", folder / "demo", CHAINTREE, "demo")


def large(folder: Path) -> None:
    root = folder / "large"
    whole = measure("large: run", root, CHAINTREE, "run", REVIEWS, THREADS)
    print_stage_times(root)
    measure("large: the same command again", root, CHAINTREE, "run", REVIEWS, THREADS, repeats=3)
    commands("large", root, REVIEWS, THREADS)
    added = measure("large: run with 1% new rows", root, CHAINTREE, "run", *samples(folder, 0.01))
    print(f"  as a share of the whole run: {added.seconds / whole.seconds:.1%}")


def commands(size: str, root: Path, reviews: Path, threads: Path) -> None:
    measure(f"{size}: run, nothing to do", root, CHAINTREE, "run", repeats=3)
    measure(f"{size}: luigi Report, nothing to do", root, LUIGI, "--module", "pipeline.tasks", "Report")
    jsonl = ["--format", "jsonl"]
    for label, command in {
        "status": ["status"],
        "evaluate": ["evaluate"],
        "gc": ["gc"],
        "complaints": ["complaints"],
        "digest": ["digest"],
        **{
            f"export {what}": ["export", what, *jsonl]
            for what in ("reviews", "comments", "opinions", "ranking")
        },
        "import": ["import", reviews, threads, "--workspace", root.with_name(f"{size}-import")],
        "tag": ["tag", reviews, *jsonl],
        "opinions": ["opinions", reviews, *jsonl],
        "rank": ["rank", threads, *jsonl],
    }.items():
        measure(f"{size}: {label}", root, CHAINTREE, *command)


def workers(folder: Path) -> None:
    root = folder / "workers"
    run_process(CHAINTREE, "import", REVIEWS, THREADS, "--workspace", root)
    for command in (
        [CHAINTREE, "rerun", "features", "--only"],
        [LUIGI, "--module", "pipeline.tasks", "Features"],
    ):
        seconds = []
        for count in (1, 2) * 3:
            shutil.rmtree(root / "artifacts", ignore_errors=True)
            label = f"clean, xml and features by {Path(command[0]).name}, {count} worker(s)"
            seconds.append(measure(label, root, *command, "--workers", count, **ONE_THREAD).seconds)
        one, two = statistics.median(seconds[::2]), statistics.median(seconds[1::2])
        print(f"  medians {one:.1f} s and {two:.1f} s; two against one: {one / two:.2f} times")


def tenfold(folder: Path) -> None:
    reviews = write_review_copies(folder / "reviews.csv", range(1, 10))
    threads = write_thread_copies(folder / "threads.jsonl", range(1, 10))
    root = folder / "tenfold"
    measure("ten times large: run", root, CHAINTREE, "run", REVIEWS, THREADS, reviews, threads)
    print_stage_times(root)
    measure("ten times large: run, nothing to do", root, CHAINTREE, "run", repeats=3)


PARTS = {part.__name__: part for part in (small, large, workers, tenfold)}

if __name__ == "__main__":
    if not SHARED.is_dir():
        sys.exit(f"The corpora are not in {SHARED}. Set CHAINTREE_SHARED to their folder.")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))
