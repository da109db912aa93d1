"""What the tests of whole runs share."""

import hashlib
import json
import sys
from pathlib import Path

from pipeline.plan.graph import Plan
from pipeline.workspace import Workspace
from tests.invented import write_reviews, write_threads

CHAINTREE = str(Path(sys.executable).with_name("chaintree"))
LUIGI = [str(Path(sys.executable).with_name("luigi")), "--module", "pipeline.tasks"]
SMALL_SHARDS = "[run]\nworkers = 1\nreviews_per_shard = 20\nthreads_per_shard = 20\n"


def configure(root, text=""):
    root.mkdir(exist_ok=True)
    (root / "luigi.cfg").write_text(SMALL_SHARDS + text, encoding="utf-8")


def sample_files(folder):
    """Three shards of reviews and three of threads, the last of each half full."""
    return [write_reviews(folder / "reviews.csv", 50), write_threads(folder / "threads.jsonl", 50)]


def rows_of(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.split("\n") if line]


def build_times(root):
    return {path.parent.name: path.stat().st_mtime_ns for path in root.glob("artifacts/*/*/manifest.json")}


def built_since(root, before):
    """The readable names of the artifacts that were written after `build_times` gave `before`."""
    return {name.rpartition("-")[0] for name, time in build_times(root).items() if before.get(name) != time}


def outcome(root, database=None):
    """The bytes of every current artifact and of the published report, as digests."""
    workspace = Workspace(root, database)
    steps = Plan(workspace).steps
    files = {
        (step.name, path.relative_to(step.folder)): path for step in steps for path in step.folder.rglob("*")
    }
    shown = [name for kind, name in files if "report" in kind and name.suffix != ".json"]
    files |= {("published", name): workspace.reports / name for name in shown}
    return {
        f"{kind}/{name}": hashlib.sha256(path.read_bytes()).hexdigest()
        for (kind, name), path in files.items()
        if name.suffix and path.name != "manifest.json"
    }
