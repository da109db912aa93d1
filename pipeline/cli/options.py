"""Options that many commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pipeline.cli.overwriting import refuse_harmful_output

Command = Callable[..., Any]
FORMATS = ("jsonl", "csv", "xlsx")


def with_workspace(command: Command) -> Command:
    """Adds --workspace, --database and --preset, and passes `workspace`."""

    @functools.wraps(command)
    def with_it(*args: Any, **options: Any) -> Any:
        from pipeline.workspace import Workspace

        # The same options may stand before the command's name.
        contexts = [click.get_current_context()]
        refuse_harmful_output(contexts[0].params)
        while contexts[-1].parent:
            contexts.append(contexts[-1].parent)
        root, database, preset = (
            next((context.params[name] for context in contexts if context.params.get(name)), None)
            for name in ("workspace_root", "database", "preset")
        )
        for name in ("workspace_root", "database", "preset"):
            del options[name]
        return command(*args, workspace=Workspace(root, database, preset or "default"), **options)

    return workspace_options(with_it)


def workspace_options(command: Command) -> Command:
    command = click.option(
        "--preset",
        type=click.Choice(["default", "paper"], case_sensitive=False),
        help="`paper` follows the published features and settings.",
    )(command)
    command = click.option(
        "--database", metavar="URL", help="Else $CHAINTREE_DATABASE, else SQLite in the workspace."
    )(command)
    return click.option(
        "--workspace", "workspace_root", metavar="FOLDER", help="Else $CHAINTREE_WORKSPACE, else ./workspace."
    )(command)


def with_output(command: Command) -> Command:
    """Adds --format and -o, and passes `output_format` (None: for people) and `output`."""

    @functools.wraps(command)
    def with_it(*args: Any, output_format: str | None, output: Path | None, **options: Any) -> Any:
        if output and not output_format:
            output_format = output.suffix.lstrip(".").lower()
            if output_format not in FORMATS:
                raise click.UsageError(f"Add --format, or end {output.name} in .jsonl, .csv or .xlsx.")
        if output_format == "xlsx" and not output:
            raise click.UsageError("An Excel workbook needs a file: add -o FILE.xlsx.")
        return command(*args, output_format=output_format, output=output, **options)

    with_file = click.option(
        "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
    )(with_it)
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="Rows for programs and spreadsheets.",
    )(with_file)
