import ast
import json
import os
import shutil
import subprocess
import sys

import pytest

from pipeline.plan.code import ROOT, imported_sources
from pipeline.plan.kinds import KINDS

PACKAGES = ("crawlers", "crf", "pipeline", "schemas")


def parsed_imports(source):
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]


@pytest.mark.parametrize("kind", KINDS)
def test_the_sources_found_hold_all_that_the_parser_finds(kind):
    sources = imported_sources(KINDS[kind].function.partition(":")[0])
    assert sources
    for source in sources:
        for module in parsed_imports(source):
            path = ROOT.joinpath(*module.split(".")).with_suffix(".py")
            assert path in sources or not path.exists(), f"{source} imports {module}"


@pytest.mark.parametrize(
    ("file", "stale", "fresh"),
    [
        ("pipeline/threads/evaluation.py", {"thread-scores", "report"}, {"thread-train", "review-opinions"}),
        ("pipeline/models/opinions-vocabulary.csv", {"review-opinions"}, {"review-tags", "thread-predict"}),
        ("pipeline/report/templates/new.html", {"report"}, {"thread-predict", "review-opinions"}),
        ("crf/inference.py", {"thread-train", "review-tags"}, {"thread-xml", "review-xml"}),
    ],
)
def test_an_edit_makes_stale_what_it_affects(built, tmp_path, file, stale, fresh):
    for package in PACKAGES:
        shutil.copytree(
            ROOT / package, tmp_path / "code" / package, ignore=shutil.ignore_patterns("__pycache__")
        )
    with (tmp_path / "code" / file).open("a", encoding="utf-8") as edited:
        edited.write("\n# edited\n")
    command = [sys.executable, "-m", "pipeline.cli", "status", "--format", "jsonl", "--workspace", built]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "code")}
    lines = subprocess.run(command, env=environment, capture_output=True, check=True).stdout.splitlines()
    found = {row["kind"] for row in map(json.loads, lines) if row["state"] == "stale"}
    assert stale <= found
    assert not fresh & found
