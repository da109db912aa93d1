"""The steps that lead from the stored rows to the report, as the workspace stands now."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from pipeline.artifacts.folders import damage
from pipeline.plan.retraining import ModelAge, choose_model
from pipeline.plan.rows import Shard, StoredRows, survey
from pipeline.plan.settings import RunSettings, TaggerChoice
from pipeline.plan.step import MODELS, Step, StepMaker
from pipeline.stages import STAGES
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError


class Plan:
    def __init__(self, workspace: Workspace, *, retrain: bool = False) -> None:
        self.workspace = workspace
        self.made_at = time.time()
        self.settings = workspace.settings(RunSettings)
        self.steps: list[Step] = []
        self.model_age: ModelAge | None = None
        self._make = StepMaker(workspace)
        self.digests = self._make.digests
        rows = survey(workspace, self.settings)
        if rows.threads:
            self._plan_threads(rows, 0 if retrain else self.settings.retrain_share)
        if rows.reviews:
            self._plan_reviews(rows.reviews)
        if self.steps:
            self._plan_report()
        self.steps.sort(key=lambda step: STAGES.index(step.stage))

    def _plan_reviews(self, shards: Sequence[Shard]) -> None:
        add, choice = self._add, self.workspace.settings(TaggerChoice)
        if choice.corpus:
            tagger = add("trained-tagger", choice.corpus)
        else:
            tagger = add("adopted-tagger", choice.model or MODELS / "tagger.crf")
        for shard in shards:
            clean = add("review-clean", shard)
            features = add("review-features", add("review-xml", clean))
            tags = add("review-tags", features, tagger)
            add("review-report", add("review-opinions", clean, features, tags), tags)
        duplicates = add("review-duplicates", self.of_kind("review-clean"))
        add("review-scores", self.of_kind("review-opinions"), duplicates)

    def _plan_threads(self, rows: StoredRows, retrain_share: float) -> None:
        add = self._add
        cleaned = [add("thread-clean", shard) for shard in rows.threads]
        featurised = [add("thread-features", add("thread-xml", clean)) for clean in cleaned]
        wanted = self._make("thread-train", featurised)
        model, self.model_age = choose_model(wanted, rows.posts_by_thread, retrain_share, self.digests)
        self.steps.append(model)
        for clean, features in zip(cleaned, featurised, strict=True):
            add("thread-report", add("thread-predict", clean, features, model))
        add("thread-scores", self.of_kind("thread-predict"), model)

    def _plan_report(self) -> None:
        reviews = self.of_kind("review-report"), self.only("review-duplicates"), self.only("review-scores")
        threads = self.of_kind("thread-report"), self.only("thread-scores")
        self._add("report", *reviews, *threads, [str(self.model_age)] if self.model_age else [])

    def _add(self, kind: str, *inputs: Any) -> Step:
        self.steps.append(self._make(kind, *inputs))
        return self.steps[-1]

    def of_kind(self, *kinds: str) -> list[Step]:
        return [step for step in self.steps if step.kind in kinds]

    def only(self, kind: str) -> Step | None:
        return next(iter(self.of_kind(kind)), None)

    def through(self, stage: str) -> list[Step]:
        """The steps of the stage and of those before it."""
        if not self.steps:
            raise ChaintreeError(self.emptiness())
        return [step for step in self.steps if STAGES.index(step.stage) <= STAGES.index(stage)]

    def emptiness(self) -> str:
        return (
            f"The database of {self.workspace.root} is empty: it holds no reviews or comments. "
            "Add some with `chaintree run FILE_OR_URL`, or try `chaintree demo`."
        )

    def unbuilt(self, steps: Iterable[Step]) -> list[Step]:
        return [step for step in steps if damage(step.folder, self.digests)]


def with_upstream(steps: Iterable[Step]) -> list[Step]:
    found = dict.fromkeys(steps)
    waiting = list(found)
    while waiting:
        fresh = [step for step in waiting.pop().upstream if step not in found]
        found.update(dict.fromkeys(fresh))
        waiting += fresh
    return list(found)
