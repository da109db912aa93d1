"""Gathering a mix of URLs, files and folders."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from crawlers.files.options import ReadOptions
from pipeline.workspace import Workspace


class Outcome(Protocol):
    @property
    def ok(self) -> bool: ...
    @property
    def message(self) -> str: ...


def is_url(source: str) -> bool:
    return ("://" in source or source.lower().startswith("www.")) and not Path(source).exists()


def gather(workspace: Workspace, sources: Sequence[str], options: ReadOptions, *, due: bool) -> list[Outcome]:
    """Files come first: if one cannot be read, nothing is stored."""
    outcomes: list[Outcome] = []
    if paths := [Path(source) for source in sources if not is_url(source)]:
        from pipeline.gathering.importing import import_paths

        outcomes += import_paths(workspace, paths, options)
    if urls := [source for source in sources if is_url(source)]:
        from pipeline.gathering.crawling import crawl_urls

        outcomes += crawl_urls(workspace, urls)
    if due:
        from pipeline.gathering.crawling import crawl_due

        outcomes += crawl_due(workspace)
    return outcomes
