"""Crawling one source: discovering its threads, visiting them, and judging how it went."""

import asyncio
from collections import deque
from collections.abc import Callable

from crawlers.findings import INSTEAD, Link, Outcome, PageError
from crawlers.recognition import no_comments
from crawlers.web.fetching import AbsentError, DeniedError, Download, Fetcher, LimitReachedError, StopError
from crawlers.web.hosts import Hosts
from crawlers.web.job import Limits, Result, Source
from crawlers.web.memory import Memory, key_of
from crawlers.web.scope import Scope
from crawlers.web.visit import PostsMovedError, Visit
from schemas.store import Store

HOPS = 3  # a front page leads to its feed, that to an article, and that to its thread
DENIALS = 3  # in a row, after which a site is taken to be blocking
FAILURES = 10  # in a row, after which it is taken to be down

_GRAVITY = [
    Outcome.BLOCKED,
    Outcome.LAYOUT,
    Outcome.FAILED,
    Outcome.ROBOTS,
    Outcome.UNSUPPORTED,
    Outcome.NO_COMMENTS,
]


async def crawl_source(
    source: Source,
    limits: Limits,
    store: Store,
    hosts: Hosts,
    download: Download,
    advance: Callable[[], None],
) -> Result:
    start = source.links[0].url
    try:
        scope = Scope(start, await hosts.addresses_of(start))
    except PageError as error:
        return Result(source.name, error.outcome, str(error))
    crawl = _Crawl(source, limits, Fetcher(download, hosts, scope, limits), Memory(store))
    return await crawl.run(advance)


class _Crawl:
    def __init__(self, source: Source, limits: Limits, fetcher: Fetcher, memory: Memory) -> None:
        self._source, self._limits, self._fetcher, self._memory = source, limits, fetcher, memory
        self._queue = deque((link, 0) for link in source.links)
        self._seen = {key_of(link) for link in source.links}
        self._room = source.threads
        self._problems: list[tuple[Link, PageError]] = []
        self._passed_over: list[tuple[Link, PageError]] = []  # no failure, unless nothing else is read
        self._remarks: dict[str, str] = {}
        self._read = self._incomplete = self._streak = 0
        self._stop: StopError | None = None

    async def run(self, advance: Callable[[], None]) -> Result:
        running: set[asyncio.Task[None]] = set()
        while running or (self._queue and not self._stop):
            while self._queue and not self._stop and len(running) < self._limits.connections:
                running.add(asyncio.create_task(self._visit(*self._queue.popleft())))
            done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
                advance()
        self._memory.flush()
        return self._result()

    async def _visit(self, link: Link, hops: int, *, every_page: bool = False) -> None:
        visit = Visit(link, self._fetcher, self._memory, self._limits, every_page=every_page)
        try:
            ending = await visit.run(listed=hops > 0)
        except PostsMovedError:
            await self._visit(link, hops, every_page=True)
            return
        except PageError as error:
            if link.instead and (
                isinstance(error, AbsentError) or (link.api and not isinstance(error, StopError))
            ):
                self._queue.appendleft((Link(link.instead, link.role, INSTEAD, stamp=link.stamp), hops))
            else:
                self._note(link, error, optional=hops > 0 or len(self._source.links) > 1 or bool(self._read))
            return
        for part, problem in visit.problems:
            self._note(part, problem, optional=hops > 0)
        if visit.elsewhere and not visit.found:
            message = (
                f"its threads are on another site, as {visit.elsewhere[:200]} is. Crawl that site itself."
            )
            self._passed_over.append((link, PageError(Outcome.NO_COMMENTS, message)))
        if not visit.problems:
            self._streak = 0
        if ending:
            self._read += 1
            self._incomplete += not ending.complete
            if not ending.complete and visit.coverage.shortfall:
                self._remarks.setdefault("gap", visit.coverage.shortfall)
        self._discover(visit.found, hops)

    def _discover(self, found: list[Link], hops: int) -> None:
        if hops >= HOPS:
            return
        threads = {
            key: link for link in found if link.role == "thread" and (key := key_of(link)) not in self._seen
        }
        self._room += bool(hops and threads)  # an article hands its place to its thread
        taken = list(threads)[: self._room]
        self._room -= len(taken)
        self._seen.update(taken)
        self._queue.extend((threads[key], hops + 1) for key in taken)
        # A listing that adds no thread is the last, whatever it links to.
        later = [
            link for link in found if link.role == "listing" and threads and key_of(link) not in self._seen
        ]
        if not self._room and (later or len(taken) < len(threads)):
            self._remarks["limit"] = f"Took the first {self._source.threads:,} threads; --threads takes more."
        elif later:
            self._seen.add(key_of(later[0]))
            self._queue.appendleft((later[0], hops))

    def _note(self, link: Link, error: PageError, *, optional: bool) -> None:
        if isinstance(error, StopError):
            self._halt(link, error)
        elif (optional or link.role == "listing") and (
            isinstance(error, AbsentError) or error.outcome in (Outcome.NO_COMMENTS, Outcome.UNSUPPORTED)
        ):
            self._passed_over.append((link, error))
        else:
            self._problems.append((link, error))
            self._streak += error.outcome in (Outcome.BLOCKED, Outcome.FAILED)
            if self._streak >= (DENIALS if isinstance(error, DeniedError) else FAILURES):
                self._halt(link, StopError(error.outcome, str(error)))

    def _halt(self, link: Link, error: StopError) -> None:
        if isinstance(error, LimitReachedError):
            # Pages already on their way are within the limit, and may finish.
            self._stop = self._stop or error
            self._passed_over.insert(0, (link, error))
            self._remarks["limit"] = f"The crawl {error}"
        elif not self._fetcher.stopped:
            self._stop = self._fetcher.stopped = error
            self._problems.insert(0, (link, error))

    def _result(self) -> Result:
        new, changed, pages = self._memory.new, self._memory.changed, self._fetcher.pages
        sentences = [f"{new:,} new and {changed:,} changed records from {pages:,} page{'s' * (pages != 1)}."]
        if self._incomplete:
            gap = self._remarks.get("gap")
            which = (
                "It is" if self._read == 1 else f"{self._incomplete:,} of {self._read:,} threads or cars are"
            )
            cause = f" ({'for one, ' * (self._incomplete > 1)}{gap})" if gap else ""
            sentences.append(f"{which} incomplete{cause}.")
        if skipped := sum(not isinstance(error, StopError) for _, error in self._passed_over):
            sentences.append(f"{skipped:,} linked pages were gone or had nothing to read.")
        sentences.append(self._remarks.get("limit", ""))
        outcome = Outcome.UPDATED if new or changed else Outcome.NOTHING_NEW
        problems = self._problems or ([] if self._read else self._passed_over)
        if problems or not self._read:
            link, error = min(problems, key=_gravity, default=(self._source.links[0], no_comments()))
            where = "" if link.url == self._source.links[0].url else f"at {link.url}, "
            others = f" {len(problems) - 1:,} more pages failed." if len(problems) > 1 else ""
            outcome, sentences = (
                error.outcome,
                [f"{where}{error}{others}", *(sentences if self._read else [])],
            )
        return Result(
            self._source.name,
            outcome,
            " ".join(filter(None, sentences)),
            pages=pages,
            downloaded=self._fetcher.downloaded,
            new=new,
            changed=changed,
            incomplete=self._incomplete,
            retry_at=self._stop.retry_at if self._stop else None,
        )


def _gravity(problem: tuple[Link, PageError]) -> tuple[int, bool]:
    link, error = problem
    return _GRAVITY.index(error.outcome), link.role == "listing"
