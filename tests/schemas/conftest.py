import pytest

from schemas.store import Store
from tests.postgres import postgres  # noqa: F401


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'test.db'}"
    return request.getfixturevalue("postgres").emptied_database()


@pytest.fixture
def store(url):
    with Store(url) as opened:
        yield opened
