import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from schemas import crawl_state
from schemas.database import Database, StorageError
from schemas.migrating import MIGRATIONS, revisions, upgrade
from schemas.store import Store
from schemas.writing import Writer
from tests.schemas.samples import forum


def run(url, statement):
    database = Database(url)
    with database.writing() as connection:
        connection.exec_driver_sql(statement)
    database.engine.dispose()


def test_file_names_give_the_revisions():
    assert revisions()[::-1] == [step.revision for step in ScriptDirectory(MIGRATIONS).walk_revisions()]


def test_the_first_format_opens_whole_and_ends_as_the_tables_say(url):
    database = Database(url)
    with database.writing() as connection:
        upgrade(connection, "0001")
        writer = Writer(connection)
        writer.add(forum())
        writer.finish()
    database.engine.dispose()
    with Store(url) as store, store.reading() as connection:
        assert next(store.discussions()).comments == forum().comments
        assert compare_metadata(MigrationContext.configure(connection), crawl_state.metadata) == []


def test_a_later_format_is_refused(url):
    Store(url).close()
    run(url, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StorageError, match=r"format 9999.*Upgrade chaintree"):
        Store(url)


def test_another_programs_tables_are_left_alone(url):
    run(url, "CREATE TABLE comments (mine TEXT)")
    with pytest.raises(StorageError, match="another program's table 'comments'"):
        Store(url)


def test_a_current_database_opens_without_alembic(tmp_path):
    url = f"sqlite:///{tmp_path / 'test.db'}"
    Store(url).close()
    code = (
        "import sys; from schemas.store import Store; Store(sys.argv[1]); assert 'alembic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, url], check=True)
