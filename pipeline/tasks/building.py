"""Running Luigi for the `chaintree` command: a progress bar in place of its log, and failures as errors."""

import json
import os
from typing import Any

from luigi.rpc import RemoteScheduler, RPCError
from luigi.scheduler import Scheduler
from luigi.task_status import DONE, FAILED

from pipeline.plan.graph import Plan
from pipeline.plan.rows import RowsChangedError
from pipeline.plan.step import Step
from pipeline.tasks.artifact import Artifact
from pipeline.tasks.workers import work, work_in_children
from pipeline.terminal import progress
from schemas.errors import ChaintreeError

MOST_DEFAULT_WORKERS = 4


class _LocalScheduler(Scheduler):
    def _upstream_status(self, *_: Any) -> str:
        """A build stops at its first failure, so Luigi need not walk the graph for one before every task."""
        return ""


def build(plan: Plan, steps: list[Step], workers: int, scheduler_url: str | None = None) -> None:
    """Stops at the first failure."""
    waiting = {Artifact.of(step, plan.workspace, plan.digests).task_id: step.name for step in steps}
    scheduler = RemoteScheduler(scheduler_url) if scheduler_url else _LocalScheduler(prune_on_get_work=False)
    with progress("Building", len(waiting)) as advance:

        def call(method: str, /, *arguments: Any, **options: Any) -> Any:
            try:
                reply = getattr(scheduler, method)(*arguments, **options)
            except RPCError as error:
                raise ChaintreeError("luigid does not answer. Start it, or leave out --scheduler.") from error
            if options.get("status") == FAILED:
                raise _error(waiting.get(options["task_id"], "an artifact"), json.loads(options["expl"]))
            if options.get("status") == DONE and (name := waiting.pop(options["task_id"], None)):
                advance(1, f"Built {name:<22}")
            advance(0)
            return reply

        job = steps, plan.workspace, plan.digests
        if (count := workers or _default_workers(steps)) == 1:
            work(call, job)
        else:
            # Workers take a while to exit, and only a luigid needs them to take their leave.
            work_in_children(call, job, count, is_done=lambda: not (waiting or scheduler_url))
    if left := plan.unbuilt(steps):
        raise ChaintreeError(f"{left[0].name} was not built. Run again with CHAINTREE_DEBUG=1 to see why.")


def _error(name: str, explanation: str) -> ChaintreeError:
    if explanation == RowsChangedError.MESSAGE:
        return RowsChangedError()
    return ChaintreeError(f"Could not build {name}. {explanation}")


def _default_workers(steps: list[Step]) -> int:
    """A worker takes a second to start, so there are no more of them than shards to share."""
    shards = {(step.kind.partition("-")[0], step.index) for step in steps if step.index is not None}
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, len(shards), MOST_DEFAULT_WORKERS))
