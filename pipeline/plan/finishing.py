"""The end of a whole run: the report is published and old artifacts go."""

import contextlib
from pathlib import Path

from pipeline.artifacts.publishing import is_published, last_publication, publish
from pipeline.artifacts.sweeping import sweep, unwanted
from pipeline.plan.graph import Plan


def is_finished(plan: Plan) -> bool:
    return is_published(plan.workspace, _report_pieces(plan), plan.digests)


def _report_pieces(plan: Plan) -> list[Path]:
    return [step.folder for step in plan.through("report") if step.stage == "report"]


def finish(plan: Plan) -> Path:
    """Returns the report's first page."""
    workspace = plan.workspace
    if not is_finished(plan):
        with workspace.lock("publishing"):
            publish(workspace, _report_pieces(plan), [step.folder for step in plan.steps], plan.digests)
            # The run before stays, so that undoing a change costs nothing.
            record = last_publication(workspace)
            old = unwanted(workspace, {*record["artifacts"], *record["before"]["artifacts"]})
            sweep(workspace, [folder for folder in old if _is_older(folder, plan)])
    return workspace.reports / "index.html"


def _is_older(folder: Path, plan: Plan) -> bool:
    """What appeared since this run began is another worker's, which may know newer rows."""
    with contextlib.suppress(FileNotFoundError):
        return folder.stat().st_mtime < plan.made_at
    return False
