"""Bringing a workspace up to date from Python, as the commands do."""

import contextlib
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.artifacts.sweeping import sweep
from pipeline.plan.finishing import finish
from pipeline.plan.graph import Plan
from pipeline.plan.rows import RowsChangedError
from pipeline.plan.step import Step
from pipeline.stages import STAGES
from pipeline.terminal import counted, say
from pipeline.workspace import Workspace

# An import or a crawl may write while we read. Each new attempt redoes only the shards that it touched.
ATTEMPTS = 4


def stages_to_rerun(stage: str, *, only: bool) -> Collection[str]:
    return [stage] if only else STAGES[STAGES.index(stage) :]


@dataclass(frozen=True)
class Runner:
    workspace: Workspace
    workers: int | None = None  # None: as the settings say
    retrain: bool = False
    scheduler_url: str | None = None

    def run(self) -> Path:
        """Builds whatever is not fresh, and returns the report's first page."""
        with self._turn():
            plan = self.bring_up_to_date(lambda plan: plan.through("report"))
            page = finish(plan)
            plan.digests.save()
        return page

    def rerun(self, stage: str, *, only: bool = False) -> Path:
        """Builds the stage anew and, unless `only`, what follows. Returns the report, or else its folder."""
        stages = stages_to_rerun(stage, only=only)
        runner = replace(self, retrain=self.retrain or "train" in stages)
        with self._turn():
            steps = runner.plan().through("report")
            sweep(self.workspace, [step.folder for step in steps if step.stage in stages], wait=True)
            if "report" in stages:
                return runner.run()
            runner.bring_up_to_date(lambda plan: plan.through(stage))
        return self.workspace.artifacts / stage

    def plan(self) -> Plan:
        return Plan(self.workspace, retrain=self.retrain)

    def bring_up_to_date(self, choose: Callable[[Plan], list[Step]]) -> Plan:
        """Builds the chosen steps of a plan that is true of the database, and returns that plan."""
        for _ in range(ATTEMPTS):
            plan = self.plan()
            with contextlib.suppress(RowsChangedError):
                self._build(plan, choose(plan))
                return plan
        raise RowsChangedError

    def _build(self, plan: Plan, steps: list[Step]) -> None:
        unbuilt = plan.unbuilt(steps)
        if not unbuilt:
            return
        start = time.perf_counter()
        # On import Luigi would parse ./luigi.cfg itself, and it fails on one saved with a byte order mark.
        with contextlib.chdir(Path(__file__).parent):
            from pipeline.tasks.building import build
        with self._turn():
            build(plan, unbuilt, self.workers or plan.settings.workers, self.scheduler_url)
        seconds = time.perf_counter() - start
        say(f"Built {len(unbuilt):,} of {counted(len(steps), 'artifact')} in {seconds:.1f} s.")

    def _turn(self) -> AbstractContextManager[None]:
        """Runs take turns, unless luigid shares the work out among them."""
        return contextlib.nullcontext() if self.scheduler_url else self.workspace.lock()
