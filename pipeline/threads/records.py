"""A thread after cleaning: a true tree of the authors' own words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from operator import attrgetter
from pathlib import Path

from pipeline.jsonl import read_jsonl, write_jsonl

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
    shown: str | None = None  # for readers, where own words are not all: with code, addresses and signature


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


_POST_FIELDS = [field.name for field in fields(Post)]


def write_clean(folder: Path, threads: Iterable[CleanThread]) -> None:
    """A line for each thread, whose posts are a list for each field: smaller, and quicker to read."""
    rows = (
        {field.name: getattr(thread, field.name) for field in fields(thread)}
        | {"posts": {name: list(map(attrgetter(name), thread.posts)) for name in _POST_FIELDS}}
        for thread in threads
    )
    write_jsonl(folder / CLEAN_FILE, rows)


def read_clean(folder: Path) -> Iterator[CleanThread]:
    for row in read_jsonl(folder / CLEAN_FILE):
        row["posts"] = list(map(Post, *(row["posts"][name] for name in _POST_FIELDS)))
        yield CleanThread(**row)
