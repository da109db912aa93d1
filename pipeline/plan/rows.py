"""The stored rows, cut into shards by order of arrival, with a digest of each shard's content."""

import contextlib
import itertools
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pipeline.artifacts.digests import CLOCK_TICK_SECONDS, digest_of, read_record, stamp, write_record
from pipeline.gathering.settings import StorageSettings
from pipeline.plan.code import code_digest
from pipeline.plan.settings import RunSettings
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError

Subject = Literal["reviews", "threads"]


class RowsChangedError(ChaintreeError):
    MESSAGE = "The database changed during the run. Run again to take in the change."

    def __init__(self) -> None:
        super().__init__(self.MESSAGE)


@dataclass(frozen=True)
class Shard:
    subject: Subject
    index: int
    size: int
    digest: str

    def read(self, workspace: Workspace) -> list[Any]:
        """Refuses rows that differ from those the fingerprint was taken of."""
        first, last = self.index * self.size + 1, (self.index + 1) * self.size
        rows: list[Any]
        with workspace.store() as store:
            if self.subject == "reviews":
                rows, digests = list(store.reviews(first, last)), list(store.review_digests(first, last))
            else:
                rows, digests = list(store.discussions(first, last)), list(store.thread_digests(first, last))
        if _shard_digest(digests) != self.digest:
            raise RowsChangedError
        return rows


@dataclass(frozen=True)
class StoredRows:
    reviews: list[Shard]
    threads: list[Shard]
    posts_by_thread: dict[str, int]  # by the digest of the thread's content


def survey(workspace: Workspace, settings: RunSettings) -> StoredRows:
    """Reads every row, unless nothing was written to the database since the last survey."""
    file, cache = workspace.database_file, workspace.cache / "rows.json"
    if file and not file.exists():
        return StoredRows([], [], {})
    sizes = settings.reviews_per_shard, settings.threads_per_shard
    # Opening the store is what puts pseudonyms in place of names, so that setting must count too.
    state = _file_state(file) if file else _server_state(workspace)
    key = digest_of([state, sizes, workspace.settings(StorageSettings).pseudonyms, code_digest(__name__)])
    found = read_record(cache)
    if found.get("key") != key:
        time.sleep(CLOCK_TICK_SECONDS)  # so that any write we miss changes the stamp
        found = {"key": key} | _read_digests(workspace, *sizes)
        with contextlib.suppress(OSError):
            write_record(cache, found)
    return StoredRows(
        [Shard("reviews", index, sizes[0], digest) for index, digest in found["reviews"]],
        [Shard("threads", index, sizes[1], digest) for index, digest in found["threads"]],
        found["posts_by_thread"],
    )


def _server_state(workspace: Workspace) -> list[str]:
    with workspace.store() as store:
        return store.database.server_state()


def _file_state(database: Path) -> list[Any]:
    stamps = [str(database), stamp(database)]
    # Any reader leaves an empty write-ahead log for a while; only one with content is a change.
    with contextlib.suppress(FileNotFoundError):
        if (log := stamp(f"{database}-wal"))[0]:
            stamps.append(log)
    return stamps


def _read_digests(workspace: Workspace, reviews_per_shard: int, threads_per_shard: int) -> dict[str, Any]:
    with workspace.store() as store:
        threads = list(store.thread_digests())
        return {
            "reviews": _by_shard(store.review_digests(), reviews_per_shard),
            "threads": _by_shard(threads, threads_per_shard),
            "posts_by_thread": {_shard_digest([thread]): thread[1] for thread in threads},
        }


def _by_shard(digests: Iterable[tuple[int, int, Any]], size: int) -> list[tuple[int, str]]:
    shards = itertools.groupby(digests, key=lambda entry: (entry[0] - 1) // size)
    return [(index, _shard_digest(entries)) for index, entries in shards]


def _shard_digest(digests: Iterable[tuple[int, int, Any]]) -> str:
    return digest_of([f"{number}:{digest}" for number, _, digest in digests])
