"""The groups that each model adds its subcommands to."""

from typing import TYPE_CHECKING

import click

from pipeline.cli.options import with_workspace

if TYPE_CHECKING:
    from pipeline.workspace import Workspace


@click.group(invoke_without_command=True)
@with_workspace
def train(workspace: "Workspace") -> None:
    """Train a model of your own.

    With no subcommand, trains on every thread in the workspace and prints the models' folder.

    \b
    Example:
      chaintree train
    """
    if click.get_current_context().invoked_subcommand is None:
        from pipeline.plan.graph import Plan
        from pipeline.running import bring_up_to_date

        plan = bring_up_to_date(lambda: Plan(workspace, retrain=True), lambda plan: plan.through("train"))
        for step in plan.require("thread-train"):
            click.echo(step.folder)


@click.group(invoke_without_command=True)
@with_workspace
def evaluate(workspace: "Workspace") -> None:
    """Score a model on labelled data.

    With no subcommand, prints the scores of the models that the workspace uses.

    \b
    Example:
      chaintree evaluate
    """


@click.group()
def experiment() -> None:
    """Run one of the two published studies.

    \b
    Example:
      chaintree experiment tagger corpus.conllu --preset paper
    """


COMMANDS = {"train": train, "evaluate": evaluate, "experiment": experiment}
