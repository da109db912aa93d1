"""Reading a workspace's results. What is asked for is brought up to date first, so it is never stale."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.jsonl import read_json, read_jsonl
from pipeline.plan.graph import Plan, with_upstream
from pipeline.plan.step import Step
from pipeline.running import Runner
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError


class Results:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def folders(self, kind: str) -> list[Path]:
        """The artifacts of a kind of step, in the order of their shards."""
        return self.several(kind)[0]

    def several(self, *kinds: str) -> list[list[Path]]:
        """As `folders`, for several kinds of one state of the database."""

        def choose(plan: Plan) -> list[Step]:
            plan.through("report")
            if not plan.of_kind(*kinds):
                subject = "reviews" if kinds[0].startswith("review") else "comments"
                raise ChaintreeError(
                    f"The database holds no {subject}. Add some with `chaintree run FILE_OR_URL`."
                )
            return with_upstream(plan.of_kind(*kinds))

        plan = Runner(self.workspace).bring_up_to_date(choose)
        return [[step.folder for step in plan.of_kind(kind)] for kind in kinds]

    def opinions(self) -> Iterator[dict[str, Any]]:
        """A row for each review that is no duplicate."""
        shards, (duplicates,) = self.several("review-opinions", "review-duplicates")
        left_out = set(read_json(duplicates / "duplicates.json"))
        rows = (row for shard in shards for row in read_jsonl(shard / "opinions.jsonl"))
        return (row for row in rows if row["number"] not in left_out)

    def scores(self) -> list[dict[str, Any]]:
        """A row for each model that could be scored."""
        reviews, threads = self.several("review-scores", "thread-scores")
        rows = [{"subject": "reviews"} | read_json(folder / "scores.json") for folder in reviews]
        for scores in (read_json(folder / "scores.json") for folder in threads):
            models = scores["models"] or [{"note": scores["note"]}]
            shared = {"subject": "threads", "held_out": scores["threads"]}
            used = "Tree CRF" if scores["ranker"] == "own" else "Shipped tree CRF"
            rows += [shared | model | {"in_use": model.get("model") == used or None} for model in models]
        return rows

    def rankings(self) -> Iterator[dict[str, Any]]:
        """A row for each thread, with its comments."""
        return (
            row for shard in self.folders("thread-predict") for row in read_jsonl(shard / "ranking.jsonl")
        )
