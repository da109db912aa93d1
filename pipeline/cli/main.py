"""The entry point: gathers the commands, and turns any failure into a message and an exit code."""

import gc
import importlib
import os
import sys
from pathlib import Path
from typing import Any

import click

from pipeline.cli.options import workspace_options
from pipeline.garbage import rare_collections


class Chaintree(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("CHAINTREE_DEBUG"):
                raise
            from pipeline.failures import explain
            from pipeline.terminal import inert

            raise click.ClickException(inert(explain(error))) from error


@click.group(
    cls=Chaintree, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="chaintree", prog_name="chaintree")
@workspace_options
def chaintree(**_: str | None) -> None:
    """What owners say about each part of a car, and which comments in a thread are worth reading.

    \b
    Example:
      chaintree run reviews.xlsx threads.jsonl
    """


def _add_commands() -> None:
    commands: dict[str, click.Command] = {}
    for path in (Path(__file__).parent / "commands").glob("[a-z]*.py"):
        commands |= importlib.import_module(f"pipeline.cli.commands.{path.stem}").COMMANDS
    for name, command in sorted(commands.items()):
        group_name, _, own_name = name.rpartition(" ")
        group = commands[group_name] if group_name else chaintree
        assert isinstance(group, click.Group)
        group.add_command(command, own_name)


_add_commands()


def main() -> None:
    # The same bytes in any locale, and buffered: else a write that Ctrl-Z cuts short would lose its end.
    sys.stdout = os.fdopen(
        sys.stdout.fileno(), "w", encoding="utf-8", errors="backslashreplace", closefd=False
    )
    sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with rare_collections():
            chaintree(prog_name="chaintree")
    finally:
        gc.freeze()  # or Python would search every library's objects once more on its way out
