"""A thread after cleaning: a true tree of the authors' own words."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pipeline.jsonl import read_jsonl

CLEAN_FILE = "threads.jsonl"


@dataclass(slots=True)
class Post:
    id: str
    parent: int  # a place in the thread's list, before this post's own; -1 for the opening post
    author: str | None = None
    created: int | None = None  # seconds since 1970, never before the parent's
    text: str = ""  # own words, a line a paragraph
    url: str | None = None
    score: float | None = None
    moderation: str | None = None
    deleted: bool = False
    quoted: int = 0  # characters left out as quotations
    code: int = 0  # characters left out as code
    links: int = 0
    images: int = 0


@dataclass(slots=True)
class CleanThread:
    """The opening post comes first, and the comments follow in the order they were written."""

    site: str
    id: str
    posts: list[Post]
    title: str | None = None
    url: str | None = None
    section: str | None = None
    rating_system: str | None = None
    complete: bool | None = None


def read_clean(folder: Path) -> Iterator[CleanThread]:
    for row in read_jsonl(folder / CLEAN_FILE):
        row["posts"] = [Post(**post) for post in row["posts"]]
        yield CleanThread(**row)
