"""Kills commands at random moments, runs them again, and compares the end with a calm run's.

`python -m tests.crashing 200` makes 200 kills. Commands are forked from this process after its imports,
so that the kills land in real work and not in start-up.
"""

import contextlib
import importlib
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from pipeline.cli.main import chaintree
from pipeline.demo.site import serve
from pipeline.plan.kinds import KINDS
from pipeline.stages import STAGES
from pipeline.workspace import Workspace
from tests.invented import write_reviews, write_threads
from tests.workspaces import configure, outcome, sample_files


def invoke(root, command, kill_after=None):
    """Returns whether the command was killed; if it was not, it must have succeeded."""
    child = os.fork()
    if not child:
        os.setsid()
        log = os.open(root.parent / "log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        os.dup2(log, 1), os.dup2(log, 2)
        try:
            chaintree(["--workspace", str(root), *map(str, command)])
        except SystemExit as end:
            os._exit(end.code)
        finally:
            os._exit(99)
    if kill_after is not None:
        time.sleep(kill_after)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL), (command, (root.parent / "log").read_text(encoding="utf-8"))
    return code != 0


def stored_rows(root):
    """Without the order of arrival, which a crawl does not fix."""
    with Workspace(root).store() as store:
        rows = [(stored.site, stored.review) for stored in store.reviews()]
        for site, thread, comments in store.discussions():
            rows += [(site, thread), *((site, comment) for comment in comments)]
    return Counter(map(repr, rows))


def check_report_is_readable(root):
    pages = list((root / "reports").glob("*.html"))
    assert root / "reports/index.html" in pages
    for page in pages:
        text = page.read_text(encoding="utf-8")
        assert text.rstrip().endswith("</html>"), page
        for name in re.findall(r"data/[\w.-]+\.\w+", text):
            assert (root / "reports" / name).exists(), (page, name)


def scenarios(folder, urls):
    """Each is a name, the workspace to start from, the command to kill and the command that follows."""
    empty, built = folder / "empty", folder / "built"
    configure(empty), configure(built)
    invoke(built, ["run", *sample_files(folder)])
    more = [write_reviews(folder / "more.csv", 15, seed=1), write_threads(folder / "more.jsonl", 15, seed=1)]
    large = [
        write_reviews(folder / "large.csv", 3000, seed=2),
        write_threads(folder / "large.jsonl", 500, seed=2),
    ]
    return [
        ("migration", empty, ["import", more[0]], None),
        ("import", built, ["import", *large], None),
        ("crawl", empty, ["crawl", *urls], None),
        ("run", built, ["run", *more], None),
        ("run with two workers", built, ["run", "--workers", 2, *more], None),
        *((stage, built, ["rerun", stage, "--only"], ["run"]) for stage in STAGES),
    ]


def kill_repeatedly(folder, urls, kills):
    draw, root, landed = random.Random(0), folder / "workspace", Counter()
    cases = scenarios(folder, urls)
    for place, (name, start, command, afterwards) in enumerate(cases):

        def reset(start=start):
            shutil.rmtree(root, ignore_errors=True)
            shutil.copytree(start, root)

        def end(builds=command[0] in ("run", "rerun")):
            return stored_rows(root), builds and outcome(root)

        reset()
        began = time.perf_counter()
        invoke(root, command)
        seconds, calm = time.perf_counter() - began, end()
        while landed[name] < len(range(place, kills, len(cases))):
            reset()
            if not invoke(root, command, kill_after=draw.uniform(0.05, 1) * seconds):
                seconds *= 0.9
                continue
            landed[name] += 1
            if (start / "reports").exists():
                check_report_is_readable(root)
            invoke(root, afterwards or command)
            assert end() == calm, f"kill {landed[name]} of {name} changed the result"
    return landed


if __name__ == "__main__":
    for module in ["pipeline.tasks.building", "alembic.command", *(kind.function for kind in KINDS.values())]:
        importlib.import_module(module.partition(":")[0])
    with tempfile.TemporaryDirectory() as scratch, serve() as served:
        counts = kill_repeatedly(Path(scratch), served, int(sys.argv[1]))
    print(f"{counts.total()} kills, each followed by the result of a calm run: {dict(counts)}")
