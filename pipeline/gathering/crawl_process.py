"""The child process in which Scrapy runs. Its job may hold a password, so it comes by a pipe."""

import contextlib
import dataclasses
import gc
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any, Self

import orjson

from crawlers.findings import Link, Outcome
from crawlers.web.job import Limits, Result, Source
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError


class Crawler:
    """Starts at once, so that the child loads Scrapy while the parent opens the database."""

    def __enter__(self) -> Self:
        errors = None if os.environ.get("CHAINTREE_DEBUG") else subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", __name__]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(BrokenPipeError), self._child:
            self._child.kill()

    def crawl(self, workspace: Workspace, sources: list[Source], limits: Limits) -> Iterator[Result | None]:
        """Yields None after each thread, and a result for every source, also if the child dies."""
        assert self._child.stdin and self._child.stdout
        job = {
            "root": str(workspace.root),
            "database": workspace.database_url,
            "sources": sources,
            "limits": limits,
        }
        waiting = dict.fromkeys(source.name for source in sources)
        cause = "the crawler stopped early"
        with contextlib.suppress(OSError):
            self._child.stdin.write(orjson.dumps(job, default=list) + b"\n")
            self._child.stdin.flush()
        for event in map(orjson.loads, self._child.stdout):
            if "source" in event:
                del waiting[event["source"]]
                yield Result(**event | {"outcome": Outcome(event["outcome"])})
                if not waiting:
                    return
            elif "error" in event:
                cause = event["error"].rstrip(".")
            else:
                yield None
        for name in waiting:
            yield Result(name, Outcome.FAILED, f"{cause}. What was read is kept: crawl again to go on.")


def _leave_with_parent() -> None:
    # The parent holds the pipe open for as long as it lives, however it dies.
    while os.read(0, 1):
        pass
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # imports make no garbage, only work for the collector
    from crawlers.web.spider import crawl

    gc.freeze()
    gc.enable()
    job = orjson.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    events = os.fdopen(os.dup(1), "wb")
    sys.stdout = sys.stderr  # a plug-in may print

    def send(event: dict[str, Any]) -> None:
        events.write(orjson.dumps(event) + b"\n")
        events.flush()

    sources = [
        Source(**source | {"links": [Link(*link) for link in source["links"]]}) for source in job["sources"]
    ]
    try:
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


if __name__ == "__main__":
    main()
