"""What a crawl keeps of each page, so that the next need not download it. It holds no comment or name."""

import hashlib
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from crawlers.findings import Findings, Link
from schemas import crawl_state
from schemas.merging import is_removal_notice, merge_comments
from schemas.records import Batch, Comment
from schemas.store import Store

FORMAT = 1
FLUSH_RECORDS = 5000
FLUSH_SECONDS = 2.0


class Ending(NamedTuple):
    """How a visit ended that met no failure."""

    stamp: str | None
    at: float
    newest: float | None
    complete: bool
    missed: bool


@dataclass
class Trace:
    """A page as it was last read."""

    platform: str
    site: str
    read_at: float
    conditions: dict[str, str] = field(default_factory=dict)  # headers that ask "has it changed?"
    homes: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)
    thread_id: str | None = None
    whole: list[str] = field(default_factory=list)  # ids of replies and reviews
    cut: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # those of `whole` that show only a notice
    total: int | None = None
    has_gap: bool = False
    has_opening: bool = False
    newest: float | None = None
    ending: Ending | None = None  # on a thread's first page
    seen: list[str] = field(default_factory=list)  # there too: every reply that a visit has ever read

    @classmethod
    def of(cls, findings: Findings, conditions: dict[str, str], homes: list[str]) -> "Trace":
        trace = cls(findings.platform, findings.site, time.time(), conditions, homes, findings.links)
        trace.notes, trace.total = findings.notes, findings.stated_reviews
        for comment in findings.comments:
            trace.thread_id = comment.thread_id
            if comment.parent_id:
                (trace.cut if comment.cut else trace.whole).append(comment.id)
                trace.removed += [comment.id] * is_removal_notice(comment.text)
            elif not comment.cut:
                trace.has_opening = True
        for thread in findings.threads:
            trace.thread_id, trace.total = thread.id, thread.stated_total
            trace.has_gap = thread.complete is False
        if trace.thread_id is None:
            trace.whole = [
                review.id or digest(f"{review.author} {review.text}") for review in findings.reviews
            ]
        newest = max((comment.created for comment in findings.comments if comment.created), default=None)
        trace.newest = newest.timestamp() if newest else None
        return trace


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:32]


def key_of(link: Link) -> str:
    return digest(f"{link.step} {link.url.partition('#')[0]} {link.form}")


class Memory:
    """Writes records, and only then their pages' traces: a kill costs a download, never a row."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._batches: dict[str, Batch] = {}
        self._traces: dict[str, Trace] = {}
        self._waiting, self._flushed_at = 0, time.monotonic()
        self.new = self.changed = 0

    def recall(self, link: Link) -> Trace | None:
        saved = crawl_state.page_trace(self._store.database, key_of(link))
        fields = orjson.loads(saved) if saved else {}
        if fields.pop("format", None) != FORMAT:
            return None
        fields["links"] = [Link(*link) for link in fields["links"]]
        fields["ending"] = fields["ending"] and Ending(*fields["ending"])
        return Trace(**fields)

    def keep(self, pages: list[tuple[Link, Trace, Batch]]) -> None:
        """Takes consecutive pages of one thread. A comment cut and then filled in is written once."""
        comments: dict[tuple[str, str], Comment] = {}
        site = pages[0][2].site
        batch = self._batches.setdefault(site, Batch(site))
        for link, trace, records in pages:
            self._traces[key_of(link)] = trace
            batch.threads += records.threads
            batch.reviews += records.reviews
            batch.gone += records.gone
            batch.shown += records.shown
            self._waiting += 1 + len(records.comments) + len(records.reviews)
            for comment in records.comments:
                key = comment.thread_id, comment.id
                comments[key] = merge_comments(comments[key], comment) if key in comments else comment
        batch.comments += comments.values()
        if self._waiting > FLUSH_RECORDS or time.monotonic() - self._flushed_at > FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        batches = [
            batch for batch in self._batches.values() if batch.threads or batch.comments or batch.reviews
        ]
        if batches:
            counts = self._store.write(batches)
            for tally in (counts.openings, counts.comments, counts.reviews):
                self.new += tally.new
                self.changed += tally.updated
        rows = [
            {"key": key, "site": trace.site, "thread_id": trace.thread_id, "trace": _as_json(trace)}
            for key, trace in self._traces.items()
        ]
        crawl_state.save_pages(self._store.database, rows)
        self._batches, self._traces = {}, {}
        self._waiting, self._flushed_at = 0, time.monotonic()


def _as_json(trace: Trace) -> str:
    return orjson.dumps(vars(trace) | {"format": FORMAT}, default=list).decode()
