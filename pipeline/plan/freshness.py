"""Whether a step's artifact is there and, if not, why."""

from pathlib import Path
from typing import Any, NamedTuple

from pipeline.artifacts.digests import FileDigests
from pipeline.artifacts.folders import damage, readable_name, versions
from pipeline.artifacts.publishing import last_publication
from pipeline.plan.finishing import is_finished
from pipeline.plan.graph import Plan
from pipeline.plan.step import Step
from pipeline.terminal import counted


class Freshness(NamedTuple):
    state: str
    path: Path
    reason: str | None = None


def artifact_rows(plan: Plan) -> list[dict[str, Any]]:
    published = set(last_publication(plan.workspace)["artifacts"])
    rows: list[dict[str, Any]] = []
    for step in plan.steps:
        state, path, reason = freshness(step, plan.digests, published)
        if step.kind == "report" and state == "fresh" and not is_finished(plan):
            state, reason = "stale", f"{plan.workspace.reports} does not hold it"
        rows.append({"stage": step.stage, "state": state, "path": str(path), "kind": step.kind})
        rows[-1] |= {"shard": step.index, "reason": reason}
    return rows


def summary_rows(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A row for each kind of artifact and state, with the first shard's reason."""
    groups: dict[tuple[str, str, str], list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault((row["stage"], row["kind"], row["state"]), []).append(row)
    return [
        {"stage": stage, "artifact": kind, "state": state, "count": len(group), "why": group[0]["reason"]}
        for (stage, kind, state), group in groups.items()
    ]


def freshness(step: Step, digests: FileDigests, published: set[str]) -> Freshness:
    if step.folder.exists():
        damaged = damage(step.folder, digests)
        if damaged:
            return Freshness("stale", step.folder, f"{damaged} is damaged or gone")
        return Freshness("fresh", step.folder)
    if step.folder.name in published:
        return Freshness("missing", step.folder, "it was deleted")
    older = versions(step.folder)
    if not older:
        return Freshness("missing", step.folder, "it has not been built")
    folder, manifest = next((pair for pair in older if pair[0].name in published), older[0])
    return Freshness("stale", folder, "; ".join(_changes(manifest["made_from"], step.made_from)))


def _changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    changes = ["its code changed"] if old["code"] != new["code"] else []
    changes += [
        f"{name} changed" for name, value in new["settings"].items() if old["settings"].get(name) != value
    ]
    changes += [f"{file[0]} changed" for file in new["files"] if file not in old["files"]]
    if old["rows"] != new["rows"]:
        changes.append("its rows changed")
    if names := sorted({readable_name(Path(name)) for name in {*old["upstream"]} ^ {*new["upstream"]}}):
        others = f" and {counted(len(names) - 1, 'other input')}" if names[1:] else ""
        changes.append(f"{names[0]}{others} changed")
    return changes or ["its inputs changed"]
