"""`chaintree import`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.file_options import replace_option, with_file_options
from pipeline.cli.options import with_workspace

if TYPE_CHECKING:
    from crawlers.files.options import ReadOptions
    from pipeline.workspace import Workspace


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--site", metavar="NAME", help="The source's name. Else the page's site, or the file's name.")
@replace_option
@with_file_options
@with_workspace
def import_files(
    paths: tuple[Path, ...],
    site: str | None,
    replace: bool,
    read_options: "ReadOptions",
    workspace: "Workspace",
) -> None:
    """Store the reviews and comments in files and saved pages.

    Reads CSV, Excel, JSON, JSON Lines, Reddit dumps and saved pages, packed or not, and folders of them.

    \b
    Example:
      chaintree import reviews.xlsx --site survey --column text=Comments
    """
    import dataclasses

    from pipeline.gathering.importing import import_paths
    from pipeline.terminal import counted, say
    from schemas.errors import ChaintreeError

    options = dataclasses.replace(read_options, site=(site or "").strip() or None)
    results = import_paths(workspace, paths, options, replace)
    for result in results:
        say(result.message)
    if failures := sum(not result.ok for result in results):
        raise ChaintreeError(
            f"{counted(failures, 'file')} could not be imported; see above. The rest is stored."
        )


COMMANDS = {"import": import_files}
