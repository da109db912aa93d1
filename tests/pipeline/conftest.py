import shutil

import pytest

from pipeline.gathering.importing import import_paths
from pipeline.running import Runner
from pipeline.workspace import Workspace
from tests.workspaces import configure, sample_files


@pytest.fixture(scope="session")
def calm_run(tmp_path_factory):
    """The folder of a workspace that was built once, undisturbed, from the sample files beside it."""
    root = tmp_path_factory.mktemp("calm") / "workspace"
    configure(root)
    import_paths(Workspace(root), sample_files(root.parent))
    Runner(Workspace(root)).run()
    return root


@pytest.fixture
def built(calm_run, workspace):
    """A copy of that workspace, which is the one that the `chaintree` fixture works in."""
    shutil.copytree(calm_run, workspace.root)
    return workspace.root
