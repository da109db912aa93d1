"""The child process in which Scrapy runs. Its job may hold a password, so it comes by a pipe."""

import dataclasses
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import Any

import orjson

from crawlers.findings import Link, Outcome
from crawlers.web.job import Limits, Result, Source
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError


def crawl_in_child(workspace: Workspace, sources: list[Source], limits: Limits) -> Iterator[Result | None]:
    """Yields None after each thread, and a result for every source, also if the child dies."""
    job = {
        "root": str(workspace.root),
        "database": workspace.database_url,
        "sources": sources,
        "limits": limits,
    }
    waiting = dict.fromkeys(source.name for source in sources)
    cause = "the crawler stopped early"
    command = [sys.executable, "-P", "-m", __name__]
    with (
        tempfile.TemporaryFile() as noise,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=noise) as child,
    ):
        assert child.stdin and child.stdout
        try:
            child.stdin.write(orjson.dumps(job, default=list) + b"\n")
            child.stdin.flush()
            for event in map(orjson.loads, child.stdout):
                if "source" in event:
                    del waiting[event["source"]]
                    yield Result(**event | {"outcome": Outcome(event["outcome"])})
                elif "error" in event:
                    cause = event["error"]
                else:
                    yield None
        finally:
            child.kill()
        if os.environ.get("CHAINTREE_DEBUG"):
            noise.seek(0)
            sys.stderr.write(noise.read().decode(errors="replace"))
    for name in waiting:
        yield Result(
            name, Outcome.FAILED, f"{cause.rstrip('.')}. What was read is kept: crawl again to go on."
        )


def _leave_with_parent() -> None:
    # The parent holds the pipe open for as long as it lives, however it dies.
    while os.read(0, 1):
        pass
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    job = orjson.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    events, sys.stdout = sys.stdout.buffer, sys.stderr  # a plug-in may print

    def send(event: dict[str, Any]) -> None:
        events.write(orjson.dumps(event) + b"\n")
        events.flush()

    sources = [
        Source(**source | {"links": [Link(*link) for link in source["links"]]}) for source in job["sources"]
    ]
    try:
        from crawlers.web.spider import crawl

        with Workspace(job["root"], job["database"]).store() as store:
            crawl(
                sources,
                Limits(**job["limits"]),
                store,
                lambda end: send(dataclasses.asdict(end)),
                lambda: send({}),
            )
    except Exception as error:
        known = isinstance(error, ChaintreeError)
        send({"error": str(error) if known else f"the crawler failed with {type(error).__name__}"})
        raise
    # All is committed, and tearing the interpreter down would only take time.
    os._exit(0)


if __name__ == "__main__":
    main()
