"""Running Luigi for the `chaintree` command: a progress bar in place of its log, and failures as errors."""

import importlib
import json
import logging
import multiprocessing
import os
from collections.abc import Callable
from typing import Any

from luigi.rpc import RemoteScheduler, RPCError
from luigi.scheduler import Scheduler
from luigi.task_status import DONE, FAILED
from luigi.worker import Worker

from pipeline.plan.graph import Plan
from pipeline.plan.kinds import KINDS
from pipeline.plan.rows import RowsChangedError
from pipeline.plan.step import Step
from pipeline.tasks.artifact import Artifact
from pipeline.terminal import progress
from schemas.errors import ChaintreeError

MOST_DEFAULT_WORKERS = 4


class Watched:
    """A scheduler that also tells us of each outcome. Luigi's own events fire in the forked worker."""

    def __init__(self, scheduler: Any, on_outcome: Callable[[str, str, str], None]) -> None:
        self._scheduler, self._on_outcome = scheduler, on_outcome

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scheduler, name)

    def add_task(self, **update: Any) -> Any:
        reply = self._scheduler.add_task(**update)
        if "expl" in update:
            self._on_outcome(update["task_id"], update["status"], json.loads(update["expl"]))
        return reply


def build(plan: Plan, steps: list[Step], workers: int, scheduler_url: str | None = None) -> None:
    """Stops at the first failure."""
    tasks = {
        task.task_id: task for task in (Artifact.of(step, plan.workspace, plan.digests) for step in steps)
    }
    workers = workers or _default_workers(steps)
    if workers > 1:
        _import_once(steps)
    logging.getLogger("luigi-interface").disabled = not os.environ.get("CHAINTREE_DEBUG")
    scheduler = RemoteScheduler(scheduler_url) if scheduler_url else Scheduler(prune_on_get_work=False)
    with progress("Building", len(tasks)) as advance:

        def on_outcome(task_id: str, status: str, explanation: str) -> None:
            name = tasks[task_id].step.name if task_id in tasks else "an artifact"
            if status == FAILED:
                raise _error(name, explanation)
            advance(status == DONE, f"Built {name}".ljust(28))

        # Under luigid, wait for what other workers are building: the rest of our tasks need it.
        options = {"keep_alive": bool(scheduler_url), "wait_interval": 0.2, "wait_jitter": 0.3}
        try:
            with Worker(Watched(scheduler, on_outcome), worker_processes=workers, **options) as worker:
                for task in tasks.values():
                    worker.add(task)
                worker.run()
        except RPCError as error:
            raise ChaintreeError("luigid does not answer. Start it, or leave out --scheduler.") from error
    if left := plan.unbuilt(steps):
        raise ChaintreeError(f"{left[0].name} was not built. Run again with CHAINTREE_DEBUG=1 to see why.")


def _error(name: str, explanation: str) -> ChaintreeError:
    if explanation == RowsChangedError.MESSAGE:
        return RowsChangedError()
    return ChaintreeError(f"Could not build {name}. {explanation}")


def _default_workers(steps: list[Step]) -> int:
    """Luigi starts a process for each task, which pays only where it can fork and shards are many."""
    if multiprocessing.get_start_method() != "fork" or len({step.index for step in steps} - {None}) < 3:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_WORKERS)


def _import_once(steps: list[Step]) -> None:
    """Forked workers inherit what is imported here."""
    for module in {"schemas.store", *(KINDS[step.kind].function.partition(":")[0] for step in steps)}:
        importlib.import_module(module)
