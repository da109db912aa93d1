"""A task for each stage. It stands for every artifact up to that stage, of all shards."""

import importlib
from pathlib import Path
from typing import ClassVar

import luigi

from pipeline.plan.finishing import finish, is_finished
from pipeline.plan.graph import Plan
from pipeline.plan.kinds import KINDS
from pipeline.plan.step import StepMaker
from pipeline.tasks.artifact import Artifact
from pipeline.terminal import say
from pipeline.workspace import Workspace


class WorkspaceTask(luigi.Task):
    workspace = luigi.Parameter(default="", description="Else $CHAINTREE_WORKSPACE, else ./workspace.")
    preset = luigi.ChoiceParameter(choices=["default", "paper"], default="default")

    def open_workspace(self) -> Workspace:
        return Workspace(self.workspace, preset=self.preset)


class Stage(WorkspaceTask):
    retrain = luigi.BoolParameter(description="Train on every thread, however few are new.")

    stage: ClassVar[str]
    _plan: Plan | None = None

    @property
    def plan(self) -> Plan:
        self._plan = self._plan or Plan(self.open_workspace(), retrain=self.retrain)
        return self._plan

    def requires(self) -> list[Artifact]:
        # All of them, not just the last: Luigi looks at nothing above a complete task.
        plan = self.plan
        return [Artifact.of(step, plan.workspace, plan.digests) for step in plan.through(self.stage)]

    def output(self) -> list[luigi.LocalTarget]:
        return [task.output() for task in self.requires() if task.step.stage == self.stage]

    def complete(self) -> bool:
        # Luigi asks this first, and keeps task objects between builds: here the workspace is read afresh.
        self._plan = None
        unbuilt = self.plan.unbuilt(self.plan.through(self.stage))
        if luigi.interface.core().workers > 1:
            # Luigi forks for each task, and what is imported here is imported once.
            for module in {
                "schemas.store",
                *(KINDS[step.kind].function.partition(":")[0] for step in unbuilt),
            }:
                importlib.import_module(module)
        return not unbuilt


class Clean(Stage):
    stage = "clean"


class Xml(Stage):
    stage = "xml"


class Features(Stage):
    stage = "features"


class Train(Stage):
    stage = "train"


class Predict(Stage):
    stage = "predict"


class Evaluate(Stage):
    stage = "evaluate"


class Report(Stage):
    stage = "report"

    def output(self) -> list[luigi.LocalTarget]:
        return [luigi.LocalTarget(self.open_workspace().reports / "index.html")]

    def complete(self) -> bool:
        return super().complete() and is_finished(self.plan)

    def run(self) -> None:
        print(finish(self.plan))
        self.plan.digests.save()


class TrainTagger(WorkspaceTask):
    """Builds a tagger from a corpus. It needs no database."""

    corpus = luigi.PathParameter(exists=True)

    def requires(self) -> Artifact:
        make = StepMaker(self.open_workspace())
        return Artifact.of(make("trained-tagger", Path(self.corpus)), make.workspace, make.digests)

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(self.requires().step.product)

    def complete(self) -> bool:
        return self.requires().complete()

    def run(self) -> None:
        say(f"The tagger is {self.output().path}")
