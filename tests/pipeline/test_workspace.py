import pytest

from pipeline.workspace import Workspace
from tests.invented import write_reviews
from tests.workspaces import rows_of


@pytest.mark.parametrize("name", ["what? [a]", "a%20b", "100% Crème #1", "a@b:c"])
def test_the_database_is_in_the_workspace_whatever_its_name(chaintree, tmp_path, name):
    root = tmp_path / "work" / name
    assert chaintree("import", write_reviews(tmp_path / "reviews.csv", 3), "--workspace", root).exit_code == 0
    assert list(root.parent.iterdir()) == [root]
    assert Workspace(root).database_file == root / "chaintree.db"
    assert (root / "chaintree.db").exists()
    assert len(rows_of(chaintree("export", "reviews", "--format", "jsonl", "--workspace", root))) == 3


def test_a_relative_database_stays_where_it_was_named(workspace, tmp_path):
    named = Workspace(database_url="sqlite:///rows%3F.db?timeout=5")
    assert named.database_url == f"sqlite:///{tmp_path}/rows%3F.db?timeout=5"
