"""Bringing a database to this release's format."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from schemas.database import Database, StorageError
from schemas.tables import metadata

MIGRATIONS = Path(__file__).with_name("migrations")


def revisions() -> list[str]:
    """Oldest first. They are read from the file names, because Alembic is slow to import."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def migrate(database: Database, target: str | None = None) -> None:
    """All steps share one transaction, so a crash leaves the format that was there before."""
    known = revisions()
    target = target or known[-1]
    with database.reading() as connection:
        found = stored_revision(connection)
        if found == target:
            return
        if found is not None and found not in known:
            raise StorageError(
                f"The database {database.name} has format {found}, and this release reads up to {known[-1]}. "
                "Upgrade chaintree, or name another database with --database."
            )
        if found is None and (taken := metadata.tables.keys() & inspect(connection).get_table_names()):
            raise StorageError(
                f"The database {database.name} has another program's table {min(taken)!r}. "
                "Name an empty database with --database."
            )

    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with database.writing() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, target)
