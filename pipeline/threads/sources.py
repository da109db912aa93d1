"""Threads from the files or addresses that a command is given."""

from crawlers.files.options import ReadOptions
from pipeline.gathering.gather import is_url
from pipeline.workspace import Workspace
from schemas.records import Discussion


def read_source(source: str, options: ReadOptions, workspace: Workspace) -> list[Discussion]:
    if is_url(source):
        from pipeline.gathering.crawling import fetch_discussions

        return fetch_discussions(source, workspace)
    from crawlers.reading import read_discussions

    return read_discussions(source, options)
