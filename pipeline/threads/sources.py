"""Threads from the files or addresses that a command is given."""

from typing import TYPE_CHECKING

from crawlers.files.options import ReadOptions
from schemas.records import Discussion

if TYPE_CHECKING:
    from pipeline.workspace import Workspace


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def read_source(source: str, options: ReadOptions, workspace: "Workspace") -> list[Discussion]:
    if is_url(source):
        from pipeline.gathering.crawling import fetch_discussions

        return fetch_discussions(source, workspace)
    from crawlers.reading import read_discussions

    return read_discussions(source, options)
