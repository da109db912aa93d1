"""`chaintree copy`."""

from typing import TYPE_CHECKING

import click

from pipeline.cli.options import with_workspace

if TYPE_CHECKING:
    from pipeline.workspace import Workspace


@click.command()
@click.argument("url")
@with_workspace
def copy(url: str, workspace: "Workspace") -> None:
    """Copy the database into an empty one, such as PostgreSQL.

    The original stays as it is. A password may stand in the URL, in $PGPASSWORD or in ~/.pgpass.

    \b
    Example:
      chaintree copy postgresql://analyst@localhost/chaintree
    """
    from pipeline.terminal import counted, progress, say
    from schemas.copying import copy_database
    from schemas.errors import ChaintreeError
    from schemas.store import Store

    if workspace.database_file and not workspace.database_file.exists():
        raise ChaintreeError(f"There is no database in {workspace.root}. Name its folder with --workspace.")
    with workspace.store() as source, Store(url) as target:
        with progress("Copying") as advance:
            copy_database(source, target, advance)
        held = ", ".join(counted(number, name[:-1]) for name, number in target.totals().items())
        say(f"Copied {held} to {target.database.name}. To use it, set CHAINTREE_DATABASE to its URL.")


COMMANDS = {"copy": copy}
