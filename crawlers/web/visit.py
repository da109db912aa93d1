"""One visit to a thread, a car's reviews or a listing: its first page, and all that continues it."""

import re
import time
from collections import deque
from typing import Any

from crawlers.findings import INSTEAD, Findings, Link, Outcome, PageError, layout_changed
from crawlers.page import Page
from crawlers.recognition import SAVE_IT, no_comments, platforms, read_page
from crawlers.sites import host_of
from crawlers.web import freshness
from crawlers.web.coverage import Coverage
from crawlers.web.fetching import AbsentError, DeniedError, Fetcher, StopError
from crawlers.web.job import Limits
from crawlers.web.memory import Ending, Memory, Trace, key_of
from schemas.records import Batch, Thread

PAGES_HELD = 25  # before a long thread's records are handed on
_LOG_IN = re.compile(r"\b(?:log|sign)[-_]?in\b", re.I)


class PostsMovedError(Exception):
    """Posts were deleted from the pages that were passed over, so newer ones have moved on to them."""


class Visit:
    def __init__(
        self, entry: Link, fetcher: Fetcher, memory: Memory, limits: Limits, *, every_page: bool
    ) -> None:
        self._entry, self._fetcher, self._memory = entry, fetcher, memory
        self._settle_days, self._refresh = limits.settle_days, limits.refresh
        self._more: deque[Link] = deque()
        self._fills: dict[Link, bool] = {}  # with whether every page that asked for it is unchanged
        self._asked = {key_of(entry)}
        self._ids_by_step: dict[str, set[str]] = {}
        self._notes: dict[str, Any] = {}
        self._platform: str | None = None
        self._place = 0
        self._unmoved = True  # whether the latest page holds the ids that it held before
        self._may_skip, self._has_skipped = not every_page, False  # a thread's settled middle pages
        self._read_pages: list[tuple[Link, Trace, Batch]] = []
        self._provisional: Findings | None = None
        self._superseded: set[str | None] = set()  # ids from later pages; None stands for the opening post
        self.coverage = Coverage()
        self.found: list[Link] = []  # other threads and listings
        self.elsewhere: str | None = None  # a thread that was left out for being off the site
        self.problems: list[tuple[Link, PageError]] = []

    async def run(self, *, listed: bool) -> Ending | None:
        """None for a page with no records. Raises for the first page; later trouble goes to `problems`."""
        last = self._memory.recall(self._entry)
        before = None if self._refresh else last
        if before and listed and freshness.thread_may_rest(self._entry, before, self._settle_days):
            return before.ending
        first = await self._read(self._entry, before)
        if before and freshness.reviews_may_rest(before, first):
            first.ending = before.ending
            self._memory.keep(self._read_pages)
            return first.ending
        while self._more or self._fills:
            link = self._more.popleft() if self._more else next(iter(self._fills))
            await self._go_on(
                link, self._memory.recall(link) if before else None, self._fills.pop(link, False)
            )
        coverage = self.coverage
        if self._provisional and coverage.total and not (coverage.whole or self.problems):
            cause = f"none of its {coverage.total:,} comments could be read"
            self.problems.append((self._entry, layout_changed(first.platform, cause)))
        ending = Ending(
            self._entry.stamp, time.time(), coverage.newest, coverage.is_complete, bool(coverage.missed)
        )
        first.ending = None if self.problems else ending
        # Only what this very address once showed can be missed: an old copy or a filtered view shows less.
        seen = set(last.seen if last and last.thread_id == first.thread_id else ())
        first.seen = sorted(seen | coverage.whole - coverage.removed) if coverage.thread_id else []
        self._memory.keep([*self._read_pages, (self._entry, first, self._closing(first.site, seen))])
        return ending if coverage.has_records or coverage.total is not None else None

    def _closing(self, site: str, seen: set[str]) -> Batch:
        closing, coverage = Batch(site), self.coverage
        if page := self._provisional:
            # Were both forms of a comment stored, every crawl would find it changed.
            closing.comments = [
                row for row in page.comments if (row.parent_id and row.id) not in self._superseded
            ]
            closing.threads = [thread._replace(complete=False) for thread in page.threads]
        if coverage.thread_id:
            closing.threads.append(
                Thread(coverage.thread_id, stated_total=coverage.total, complete=coverage.is_complete)
            )
            closing.gone = [(coverage.thread_id, id) for id in sorted(coverage.taken_down(seen))]
            closing.shown = [(coverage.thread_id, id) for id in seen & coverage.whole - coverage.removed]
        return closing

    async def _go_on(self, link: Link, before: Trace | None, is_unchanged_fill: bool) -> None:
        may_skip = self._may_skip and self._unmoved
        skips = bool(before and may_skip and freshness.page_may_rest(before, self._place, self._settle_days))
        if before and (skips or is_unchanged_fill):
            self._has_skipped |= skips
            self._take(link, before, fresh=False)
            return
        try:
            await self._read(link, before)
        except StopError as error:
            self._more.clear()
            self._fills.clear()
            self._miss(link, error)
        except PageError as error:
            if self._has_skipped and isinstance(error, AbsentError):
                raise PostsMovedError from error
            if link.instead:
                self._more.append(Link(link.instead, step=INSTEAD))
            else:
                self._miss(link, error)

    def _miss(self, link: Link, error: PageError) -> None:
        """A part that the site does not offer is a failure only if there is nothing else."""
        self.coverage.missed = f"{link.url.partition('?')[0] if link.api else link.url} could not be read"
        is_off = link.api and (isinstance(error, DeniedError) or error.outcome == Outcome.ROBOTS)
        if (is_off or isinstance(error, AbsentError)) and self.coverage.has_records:
            return
        if link.api and isinstance(error, AbsentError):
            message = f"the {self._platform} API has no comments for this page. See if a browser shows any."
            error = PageError(Outcome.NO_COMMENTS, message)
        self.problems.append((link, error))

    async def _read(self, link: Link, before: Trace | None) -> Trace:
        conditions = before.conditions if before and link.role != "fill" else {}
        reply = await self._fetcher.fetch(link.url, link.form, conditions)
        if before and reply.status == 304:
            self._unmoved = True
            self._take(link, before, fresh=False)
            return before
        page = Page(
            reply.text(), reply.url, link.step, self._notes, reply.headers, self._fetcher.scope.is_private
        )
        findings = self._parse(page, link, before)
        homes = [findings.site, *([host_of(page.address)] if page.address else [])]
        trace = Trace.of(findings, reply.conditions(), homes)
        if self._has_skipped and before and before.whole[:1] != trace.whole[:1]:
            raise PostsMovedError
        self._unmoved = before is not None and before.whole == trace.whole
        self._take(link, trace, fresh=True)
        if findings.provisional and link is self._entry:
            self._provisional = findings
            return trace
        # Only the last page can tell that a thread is whole. The store keeps one so that has not grown.
        findings.threads = [thread._replace(complete=False) for thread in findings.threads]
        if len(self._read_pages) == PAGES_HELD:
            self._memory.keep(self._read_pages)
            self._read_pages = []
        self._read_pages.append((link, trace, findings))
        return trace

    def _parse(self, page: Page, link: Link, before: Trace | None) -> Findings:
        try:
            findings = read_page(page, self._platform)
        except PageError as error:
            if error.outcome == Outcome.BLOCKED:
                raise StopError(error.outcome, str(error)) from error
            raise
        if findings is not None:
            return findings
        if _LOG_IN.search((page.url or "").partition("?")[0]) and not _LOG_IN.search(link.url):
            raise DeniedError(Outcome.BLOCKED, f"the site asks for a log-in. {SAVE_IT}")
        if link.api:
            raise AbsentError(Outcome.FAILED, "the site's API gave no data. Save the page from a browser.")
        known = self._platform or (before and before.platform)
        raise layout_changed(known, "nothing on it could be read") if known else no_comments()

    def _take(self, link: Link, trace: Trace, *, fresh: bool) -> None:
        self._platform, self._place = trace.platform, self._place + 1
        self._notes.update(trace.notes, site=trace.site)
        self.coverage.add(trace, fresh=fresh)
        if self._provisional:
            self._superseded.update(trace.whole, [None] * trace.has_opening)
        # A page that adds nothing ends its line of pages, which breaks paging loops under any address.
        earlier = self._ids_by_step.get(link.step)
        adds = earlier is None or not earlier.issuperset(trace.whole + trace.cut)
        self._ids_by_step.setdefault(link.step, set()).update(trace.whole + trace.cut)
        api_hosts = getattr(platforms().get(trace.platform), "API_HOSTS", ())
        for given in trace.links:
            further = self._fetcher.scope.place(given, trace.homes, api_hosts)
            if further is None:
                if given.role in ("more", "fill"):
                    self.coverage.missed = f"{given.url[:200]} is off the site"
                else:
                    self.elsewhere = given.url
            elif further.role in ("thread", "listing"):
                self.found.append(further)
            elif further in self._fills:
                self._fills[further] &= not fresh
            elif (adds or further.step != link.step) and (key := key_of(further)) not in self._asked:
                self._asked.add(key)
                if further.role == "fill":
                    self._fills[further] = not fresh
                else:
                    self._more.append(further)
