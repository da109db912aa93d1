"""The groups that each model adds its subcommands to."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.options import with_output, with_workspace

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
        from pipeline.running import Runner

        plan = Runner(workspace, retrain=True).bring_up_to_date(lambda plan: plan.through("train"))
        for step in plan.steps:
            if step.stage == "train":
                click.echo(step.folder)


@click.group(invoke_without_command=True)
@with_output
@with_workspace
def evaluate(workspace: "Workspace", output_format: str | None, output: Path | None) -> None:
    """Score a model on labelled data.

    With no subcommand, prints the scores of the models that the workspace uses.

    \b
    Example:
      chaintree evaluate
    """
    if click.get_current_context().invoked_subcommand is None:
        from pipeline.results import Results
        from pipeline.terminal import print_table

        rows = Results(workspace).scores()
        if output_format:
            from pipeline.export.rows import write_rows

            write_rows(rows, output_format, output)
        else:
            for subject in dict.fromkeys(row["subject"] for row in rows):
                print_table(row for row in rows if row["subject"] == subject)


@click.group()
def experiment() -> None:
    """Run one of the two published studies.

    \b
    Example:
      chaintree experiment tagger corpus.conllu --preset paper
    """


COMMANDS = {"train": train, "evaluate": evaluate, "experiment": experiment}
