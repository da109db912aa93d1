"""`chaintree export`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.options import with_output, with_workspace

if TYPE_CHECKING:
    from pipeline.workspace import Workspace


@click.command()
@click.argument(
    "what", type=click.Choice(["reviews", "comments", "opinions", "ranking"], case_sensitive=False)
)
@click.option("--site", metavar="NAME", help="Only this source.")
@with_output
@with_workspace
def export(
    what: str, site: str | None, output_format: str | None, output: Path | None, workspace: "Workspace"
) -> None:
    """Write out reviews, comments, opinions or the ranking.

    Exported reviews and comments can be imported again. Without --format or -o, shows the first rows.

    \b
    Example:
      chaintree export opinions -o opinions.xlsx
    """
    from pipeline.export.exporting import export_rows

    export_rows(workspace, what, site, output_format, output)


COMMANDS = {"export": export}
