"""The task that builds one artifact."""

import luigi

from pipeline.artifacts.digests import FileDigests
from pipeline.artifacts.folders import damage
from pipeline.failures import explain
from pipeline.plan.step import Step
from pipeline.workspace import Workspace


class Artifact(luigi.Task):
    """Its id holds the fingerprint, so workers on any machine agree on what is the same work."""

    folder = luigi.Parameter()

    # Not parameters: the workspace knows the database's password, and Luigi logs parameters.
    step: Step
    workspace: Workspace
    digests: FileDigests

    @classmethod
    def of(cls, step: Step, workspace: Workspace, digests: FileDigests) -> "Artifact":
        task = cls(folder=str(step.folder))  # type: ignore[call-arg]
        task.step, task.workspace, task.digests = step, workspace, digests
        return task

    @property
    def priority(self) -> int:  # type: ignore[override]
        # Rows are read first, before they can change; then comes training, which all predictions wait for.
        return 2 if self.step.stage == "clean" else 1 if self.step.stage == "train" else 0

    def requires(self) -> list["Artifact"]:
        return [Artifact.of(step, self.workspace, self.digests) for step in self.step.upstream]

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(self.step.folder)

    def complete(self) -> bool:
        return not damage(self.step.folder, self.digests)

    def on_failure(self, exception: BaseException) -> str:
        return explain(exception)

    def run(self) -> None:
        with self.workspace.lock(self.step.name):
            # A worker of another scheduler may have built it while we waited.
            if not self.complete():
                self.step.build(self.workspace)
