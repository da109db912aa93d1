"""Bringing a database to this release's format."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from schemas.crawl_state import metadata  # which has added its own tables
from schemas.database import Database, StorageError

MIGRATIONS = Path(__file__).with_name("migrations")


def revisions() -> list[str]:
    """Oldest first. They are read from the file names, because Alembic is slow to import."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def migrate(database: Database) -> None:
    """All steps share one transaction, so a crash leaves the format that was there before."""
    known = revisions()
    with database.reading() as connection:
        if stored_revision(connection) == known[-1]:
            return
    with database.writing() as connection:
        found = stored_revision(connection)
        if found in known:
            upgrade(connection, known[-1])
        elif found is not None:
            raise StorageError(
                f"The database {database.name} has format {found}, and this release reads up to {known[-1]}. "
                "Upgrade chaintree, or name another database with --database."
            )
        elif taken := metadata.tables.keys() & inspect(connection).get_table_names():
            raise StorageError(
                f"The database {database.name} has another program's table {min(taken)!r}. "
                "Name an empty database with --database."
            )
        else:
            _create(connection, known[-1])


def upgrade(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _create(connection: Connection, revision: str) -> None:
    """A new database starts at the latest format. A test shows that the migrations lead to the same."""
    metadata.create_all(connection, checkfirst=False)
    connection.exec_driver_sql(
        "CREATE TABLE IF NOT EXISTS alembic_version (version_num VARCHAR(32) PRIMARY KEY)"
    )
    connection.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{revision}')")
