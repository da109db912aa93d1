"""Gathering a mix of URLs, files and folders."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from crawlers.files.options import ReadOptions
from pipeline.workspace import Workspace

_FILE_ENDING = r"(?:m?html?|mht|jsonl?|ndjson|[ct]sv|txt|xlsx?|ods|xml|gz|zst|bz2|xz|zip)"
_BARE_ADDRESS = re.compile(rf"www(?:\.[\w-]+)+\.(?!{_FILE_ENDING}\b)[\w-]+(?:[/:?]|$)", re.IGNORECASE)


class Outcome(Protocol):
    @property
    def ok(self) -> bool: ...
    @property
    def message(self) -> str: ...


def is_url(source: str) -> bool:
    """A mistyped file's name, such as www.example.com.html, is never asked of the network."""
    return bool("://" in source or _BARE_ADDRESS.match(source)) and not os.path.exists(source)


def gather(
    workspace: Workspace, sources: Sequence[str], options: ReadOptions, *, due: bool, replace: bool
) -> list[Outcome]:
    """Files come first: if one cannot be read, nothing is stored."""
    outcomes: list[Outcome] = []
    if paths := [Path(source) for source in sources if not is_url(source)]:
        from pipeline.gathering.importing import import_paths

        outcomes += import_paths(workspace, paths, options, replace)
    if urls := [source for source in sources if is_url(source)]:
        from pipeline.gathering.crawling import crawl_urls

        outcomes += crawl_urls(workspace, urls)
    if due:
        from pipeline.gathering.crawling import crawl_due

        outcomes += crawl_due(workspace)
    return outcomes
