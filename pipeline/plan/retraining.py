"""Keeping a trained model while only a little of the data is newer than it."""

import dataclasses
from dataclasses import dataclass

from pipeline.artifacts.digests import FileDigests
from pipeline.artifacts.folders import damage, versions
from pipeline.plan.step import Step


@dataclass(frozen=True)
class ModelAge:
    trained_on: int  # posts
    changed: int  # posts of the threads that are new, edited or gone

    def __str__(self) -> str:
        return (
            f"The thread models were built from {self.trained_on:,} posts. Since then, threads with "
            f"{self.changed:,} posts ({self.changed / self.trained_on:.1%}) were added, changed or removed."
        )


def choose_model(
    wanted: Step, posts_by_thread: dict[str, int], retrain_share: float, digests: FileDigests
) -> tuple[Step, ModelAge | None]:
    """The wanted step, or the newest model that was made the same way from nearly the same rows."""
    wanted.remarks = {"posts_by_thread": posts_by_thread}
    alike = [pair for pair in versions(wanted.folder) if pair[1]["recipe"] == wanted.recipe]
    if not alike or wanted.folder in dict(alike):
        return wanted, None
    folder, manifest = alike[0]
    then, now = manifest["posts_by_thread"], posts_by_thread
    # An edited thread is both gone and new, so the larger side counts it once.
    changed = max(
        sum(one[key] for key in one.keys() - other.keys()) for one, other in [(then, now), (now, then)]
    )
    age = ModelAge(sum(then.values()), changed)
    if changed >= retrain_share * age.trained_on or damage(folder, digests):
        return wanted, None
    kept = dataclasses.replace(wanted, folder=folder, inputs=())
    return kept, age if changed else None
