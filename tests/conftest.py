import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from pipeline.workspace import Workspace

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

for name in ("CHAINTREE_WORKSPACE", "CHAINTREE_DATABASE", "CHAINTREE_DEBUG", "LUIGI_CONFIG_PATH"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real corpora and pages in ../shared are absent")
    return SHARED


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def chaintree(workspace):
    from pipeline.cli.main import chaintree

    def invoke(*args, **options):
        environment = {"CHAINTREE_WORKSPACE": str(workspace.root)}
        return CliRunner(env=environment).invoke(chaintree, [str(arg) for arg in args], **options)

    return invoke
