"""Clearing a workspace of what its database no longer holds."""

from pipeline.artifacts.atomic import remove
from pipeline.artifacts.publishing import remove_report_files
from pipeline.artifacts.sweeping import sweep, unwanted
from pipeline.plan.graph import Plan
from pipeline.workspace import Workspace


def purge(workspace: Workspace) -> None:
    """Leaves only what was made from the rows as they are now. A model made from earlier rows goes too."""
    remove_report_files(workspace)
    remove(workspace.root / "rejected")
    current = {step.folder.name for step in Plan(workspace, retrain=True).steps}
    sweep(workspace, unwanted(workspace, current), wait=True)
