"""Luigi workers that live for a whole run, each in a process of its own, around one scheduler.

Luigi's own `--workers` forks for every task, so every shard would load the kernels and models again.
"""

import contextlib
import functools
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import luigi
from luigi.worker import Worker

from pipeline.artifacts.digests import FileDigests
from pipeline.plan.code import ROOT
from pipeline.plan.step import Step
from pipeline.tasks.artifact import Artifact
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError

Call = Callable[..., Any]  # a scheduler's method by name, then its arguments
Job = tuple[list[Step], Workspace, FileDigests]


class Goal(luigi.WrapperTask):
    """Each worker has its own, which keeps it alive while another holds the last task, and might die."""

    owner = luigi.Parameter()
    artifacts: list[Artifact]

    def requires(self) -> list[Artifact]:
        return self.artifacts


class _SchedulerBehind:
    def __init__(self, call: Call) -> None:
        self._call = call

    def __getattr__(self, name: str) -> Call:
        return functools.partial(self._call, name)


def work(call: Call, job: Job) -> None:
    """Works in this process until every step is built, by this worker or another."""
    steps, workspace, digests = job
    goal = Goal(owner=uuid.uuid4().hex)  # type: ignore[call-arg]
    goal.artifacts = [Artifact.of(step, workspace, digests) for step in steps]
    logging.getLogger("luigi-interface").disabled = not os.environ.get("CHAINTREE_DEBUG")
    with Worker(_SchedulerBehind(call), keep_alive=True, wait_interval=0.05, wait_jitter=0.05) as worker:
        worker.add(goal)
        worker.run()


def work_in_children(call: Call, job: Job, count: int, is_done: Callable[[], bool]) -> None:
    """Answers the children's calls to the scheduler. They end with this function, however it ends."""
    requests: queue.Queue[tuple[subprocess.Popen[bytes], Any]] = queue.Queue()
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.suppress(BrokenPipeError))  # from closing a dead child's pipe
        children = [stack.enter_context(_start_child()) for _ in range(count)]
        for child in children:
            stack.callback(child.kill)
            threading.Thread(target=_listen, args=(child, requests), daemon=True).start()
        while count and not is_done():
            child, request = requests.get()
            if request is None:
                count -= 1
                if code := child.wait():
                    raise ChaintreeError(
                        f"A worker died with exit code {code}. What was built is kept: run again, "
                        "with --workers 1 if memory is short."
                    )
            else:
                name, arguments, options = request
                reply = job if name == "job" else call(name, *arguments, **options)
                with contextlib.suppress(BrokenPipeError):
                    _send(child.stdin, reply)


def _start_child() -> subprocess.Popen[bytes]:
    # The workers fill the cores between them, so idle BLAS threads would only get in their way.
    # With one arena, glibc lets a stage reuse the memory that another stage's threads have freed.
    environment = {
        "OPENBLAS_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "1",
        **os.environ,
        "LUIGI_CONFIG_PATH": "",
    }
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as workers; workers.serve_parent()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("CHAINTREE_DEBUG") else subprocess.DEVNULL,
        env=environment,
        cwd=Path(__file__).parent,
    )


def _send(pipe: IO[bytes] | None, message: Any) -> None:
    assert pipe
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _listen(child: subprocess.Popen[bytes], requests: queue.Queue[Any]) -> None:
    assert child.stdout
    with contextlib.suppress(EOFError, ValueError, pickle.UnpicklingError):
        while True:
            requests.put((child, pickle.load(child.stdout)))
    requests.put((child, None))


def serve_parent() -> None:
    """A child's whole life. Luigi calls the scheduler every second, so it soon notices a dead parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends its children
    to_parent, turn = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)

    def call(name: str, /, *arguments: Any, **options: Any) -> Any:
        with turn:
            try:
                _send(to_parent, (name, arguments, options))
                return pickle.load(sys.stdin.buffer)
            except (OSError, EOFError):
                os._exit(1)

    work(call, call("job"))
