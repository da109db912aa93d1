"""A task for each stage. It stands for every artifact up to that stage, of all shards."""

from pathlib import Path
from typing import ClassVar

import luigi

from pipeline.plan.finishing import finish, is_finished
from pipeline.plan.graph import Plan
from pipeline.plan.step import StepMaker
from pipeline.running import Runner
from pipeline.tasks.artifact import Artifact
from pipeline.terminal import say
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError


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
        steps = plan.through(self.stage)
        return (
            []
            if _local_workers() > 1
            else [Artifact.of(step, plan.workspace, plan.digests) for step in steps]
        )

    def output(self) -> list[luigi.LocalTarget]:
        return [luigi.LocalTarget(step.folder) for step in self.plan.steps if step.stage == self.stage]

    def run(self) -> None:
        # Luigi would fork for every artifact, and each fork would load the kernels and models again.
        if (workers := _local_workers()) > 1:
            runner = Runner(self.open_workspace(), workers, self.retrain)
            self._plan = runner.bring_up_to_date(lambda plan: plan.through(self.stage))

    def complete(self) -> bool:
        # Luigi asks this first, and keeps task objects between builds: here the workspace is read afresh.
        self._plan = None
        return not self.plan.unbuilt(self.plan.through(self.stage))


def _local_workers() -> int:
    options = luigi.interface.core()
    return options.workers if options.local_scheduler else 0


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
        super().run()
        print(finish(self.plan))
        self.plan.digests.save()


class TrainTagger(WorkspaceTask):
    """Builds a tagger from a corpus. It needs no database."""

    corpus = luigi.PathParameter()

    def requires(self) -> Artifact:
        if not Path(self.corpus).exists():
            raise ChaintreeError(f"There is no file {self.corpus}. Check the path.")
        make = StepMaker(self.open_workspace())
        return Artifact.of(make("trained-tagger", Path(self.corpus)), make.workspace, make.digests)

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(self.requires().step.product)

    def complete(self) -> bool:
        return self.requires().complete()

    def run(self) -> None:
        say(f"The tagger is {self.output().path}")
