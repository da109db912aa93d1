"""The commands that build: run, rerun and demo."""

from typing import TYPE_CHECKING

import click

from pipeline.cli.file_options import replace_option, with_file_options
from pipeline.cli.options import with_workspace
from pipeline.stages import STAGES

if TYPE_CHECKING:
    from crawlers.files.options import ReadOptions
    from pipeline.plan.step import Step
    from pipeline.running import Runner
    from pipeline.workspace import Workspace

workers_option = click.option("--workers", type=click.IntRange(1), help="Processes to build with.")
dry_run_option = click.option("--dry-run", is_flag=True, help="List what would be done, and change nothing.")


@click.command()
@click.argument("sources", nargs=-1)
@replace_option
@click.option("--due", is_flag=True, help="Also crawl each configured source whose time has come.")
@click.option("--retrain", is_flag=True, help="Train on every thread, however few are new.")
@click.option("--scheduler", metavar="URL", help="Share the work with other machines through this luigid.")
@workers_option
@dry_run_option
@with_file_options
@with_workspace
def run(
    workspace: "Workspace",
    sources: tuple[str, ...],
    read_options: "ReadOptions",
    replace: bool,
    due: bool,
    retrain: bool,
    scheduler: str | None,
    workers: int | None,
    dry_run: bool,
) -> None:
    """Gather URLs, files or folders, and build the report.

    Only what has changed is built again. Prints the report's path.

    \b
    Example:
      chaintree run reviews.xlsx threads.jsonl
    """
    from pipeline.gathering.gather import gather
    from pipeline.running import Runner
    from pipeline.terminal import say
    from pipeline.workspace import WorkspaceBusyError

    runner = Runner(workspace, workers, retrain, scheduler)
    if dry_run:
        for source in [*sources, *(["the sources that are due"] if due else [])]:
            say(f"Would gather {source}, and build what its new rows affect.")
        plan = runner.plan()
        _list_steps(runner, plan.unbuilt(plan.steps if sources or due else plan.through("report")))
        return
    if due and not scheduler:
        # Calls from cron must not queue up behind a long run.
        try:
            click.get_current_context().with_resource(workspace.lock(wait=False))
        except WorkspaceBusyError as busy:
            if not sources:
                say(f"{busy} Nothing was started.")
                return
    outcomes = gather(workspace, sources, read_options, due=due, replace=replace)
    for outcome in outcomes:
        say(outcome.message)
    failed = not all(outcome.ok for outcome in outcomes)
    if not failed or runner.plan().steps:
        click.echo(runner.run())
    if failed:
        raise click.ClickException("Not everything could be gathered; the causes are above.")


@click.command()
@click.argument("stage", type=click.Choice(STAGES, case_sensitive=False))
@click.option("--only", is_flag=True, help="Stop at that stage.")
@workers_option
@dry_run_option
@with_workspace
def rerun(workspace: "Workspace", stage: str, only: bool, workers: int | None, dry_run: bool) -> None:
    """Build a stage again, and what follows it.

    \b
    Example:
      chaintree rerun train
    """
    from pipeline.running import Runner, stages_to_rerun

    if not dry_run:
        click.echo(Runner(workspace, workers).rerun(stage, only=only))
        return
    stages = stages_to_rerun(stage, only=only)
    runner = Runner(workspace, retrain="train" in stages)
    plan = runner.plan()
    steps = plan.through(stage if only else "report")
    _list_steps(runner, [step for step in steps if step.stage in stages or plan.unbuilt([step])])


def _list_steps(runner: "Runner", steps: "list[Step]") -> None:
    from pipeline.terminal import counted, say

    say(f"Would build {counted(len(steps), 'artifact')} in {runner.workspace.artifacts}.")
    for step in steps:
        click.echo(f"{step.stage}/{step.folder.name}")


@click.command()
@click.option(
    "--workspace",
    "folder",
    metavar="FOLDER",
    envvar="CHAINTREE_WORKSPACE",
    default="demo-workspace",
    help="Else $CHAINTREE_WORKSPACE, else ./demo-workspace.",
)
def demo(folder: str) -> None:
    """Crawl an invented site on this machine, and build its report.

    The invented rows never go into a database that holds yours.

    \b
    Example:
      chaintree demo
    """
    from pipeline.demonstration import run_demo

    click.echo(run_demo(click.get_current_context().find_root().params["workspace_root"] or folder))


COMMANDS = {"run": run, "rerun": rerun, "demo": demo}
