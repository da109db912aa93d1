"""The crawl as a task."""

from typing import Any

import luigi

from pipeline.tasks.stages import WorkspaceTask
from pipeline.terminal import say
from schemas.errors import ChaintreeError


class Crawl(WorkspaceTask):
    """Crawls the URL, or each configured source whose time has come."""

    url = luigi.Parameter(default="")

    _has_run = False

    def complete(self) -> bool:
        # A site may change at any time, so a crawl is complete only for the build that ran it.
        return self._has_run

    def run(self) -> None:
        from pipeline.gathering.crawling import crawl_due, crawl_urls

        workspace = self.open_workspace()
        results: list[Any] = crawl_urls(workspace, [self.url]) if self.url else crawl_due(workspace)
        for result in results:
            say(result.message)
        if failures := [result.message for result in results if not result.ok]:
            raise ChaintreeError(" ".join(failures))
        self._has_run = True
