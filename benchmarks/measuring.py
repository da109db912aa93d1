"""What the benchmarks share: where the corpora are, and how time and memory are measured."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

Result = TypeVar("Result")

SHARED = Path(os.environ.get("CHAINTREE_SHARED", Path(__file__).parents[2] / "shared"))
CHAINTREE = str(Path(sys.executable).with_name("chaintree"))
LUIGI = str(Path(sys.executable).with_name("luigi"))


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # the peak, over the process and its children together


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The median wall time, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def run_process(*command: Any, **environment: str) -> Usage:
    """Runs a command to its end, which must be a success."""
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)), env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=messages
        )
        peak, sampled_at = 0, 0.0
        while process.poll() is None:
            if time.perf_counter() - sampled_at > min(0.5, 0.02 + (sampled_at - start) / 20):
                peak, sampled_at = max(peak, _memory_of_family(process)), time.perf_counter()
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if process.returncode:
            messages.seek(0)
            raise RuntimeError(f"{command} failed:\n{messages.read().decode(errors='replace')[-2000:]}")
    return Usage(seconds, peak / 2**20)


def _memory_of_family(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.Error):
        family = [process, *process.children(recursive=True)]
        if len(family) == 1:
            return process.memory_info().rss
        # Forked workers share pages with their parent; the proportional size counts those once.
        sizes = [member.memory_full_info() for member in family]
        return sum(getattr(size, "pss", size.rss) for size in sizes)
    return 0
