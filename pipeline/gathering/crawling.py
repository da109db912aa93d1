"""Crawling addresses and scheduled sources into a workspace, with a record of each run."""

import dataclasses
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from crawlers.findings import Outcome
from crawlers.web.job import Limits, Result, Source
from pipeline.gathering.crawl_process import Crawler
from pipeline.gathering.crawl_settings import CrawlSettings
from pipeline.gathering.sources import Scheduled, scheduled_sources, url_source
from pipeline.terminal import progress, say
from pipeline.workspace import Workspace, WorkspaceBusyError
from schemas import crawl_state
from schemas.crawl_state import Run
from schemas.errors import ChaintreeError
from schemas.records import Discussion

LOCK = "crawl"
AFTER_FAILURE = timedelta(hours=1)


def crawl_urls(workspace: Workspace, urls: Iterable[str], threads: int | None = None) -> list[Result]:
    limit = threads or workspace.settings(CrawlSettings).threads
    return crawl_sources(workspace, [url_source(url, limit) for url in urls])


def crawl_sources(workspace: Workspace, sources: Iterable[Source], *, refresh: bool = False) -> list[Result]:
    with workspace.lock(LOCK):
        return _crawl(workspace, sources, refresh)


def crawl_due(workspace: Workspace, *, refresh: bool = False) -> list[Result]:
    """Crawls each configured source whose time has come. Does nothing while another crawl is at work."""
    configured = scheduled_sources(workspace)
    if not configured:
        raise ChaintreeError(
            f"No source is listed in {workspace.root / 'luigi.cfg'}. Add a section such as\n\n"
            "[source:slashdot]\nurl = https://slashdot.org/\nevery = 6 hours"
        )
    faulty = [
        Result(name, detail=str(end)) for name, end in configured.items() if not isinstance(end, Scheduled)
    ]
    try:
        with workspace.lock(LOCK, wait=False):
            runs, now = _last_runs(workspace), datetime.now(UTC)
            due = [
                entry.source
                for name, entry in configured.items()
                if isinstance(entry, Scheduled) and (_due_at(entry, runs.get(name)) or now) <= now
            ]
            return faulty + _crawl(workspace, due, refresh)
    except WorkspaceBusyError:
        say("Another crawl is at work, so this one leaves the sources to it.")
        return faulty


def source_status(workspace: Workspace) -> list[dict[str, Any]]:
    """A row for each configured source, and for each other that was ever crawled."""
    configured, runs = scheduled_sources(workspace), _last_runs(workspace)
    rows = []
    for name in dict.fromkeys([*configured, *runs]):
        entry, run = configured.get(name), runs.get(name)
        row = {
            "source": name,
            "last_crawl": None,
            "outcome": "never crawled",
            "detail": None,
            "next_crawl": None,
        }
        if run:
            row |= {
                "last_crawl": _spelt(run.started),
                "outcome": run.outcome or "unfinished",
                "detail": run.detail,
            }
        if isinstance(entry, Scheduled):
            due = _due_at(entry, run)
            row["next_crawl"] = _spelt(due) if due and due > datetime.now(UTC) else "due"
        elif entry:
            row |= {"outcome": str(Outcome.FAILED), "detail": str(entry)}
        rows.append(row)
    return rows


def fetch_discussions(url: str, workspace: Workspace | None = None) -> list[Discussion]:
    """The threads at an address, by the workspace's settings, without storing them in it."""
    settings = (workspace or Workspace()).settings(CrawlSettings)
    with tempfile.TemporaryDirectory(prefix="chaintree-") as folder:
        scratch = Workspace(folder, f"sqlite:///{folder}/chaintree.db")
        (result,) = _crawl(scratch, [url_source(url, settings.threads)], False, settings)
        with scratch.store() as store:
            discussions = list(store.discussions())
    if not discussions:
        raise ChaintreeError(f"{url} has reviews, and no thread to rank." if result.ok else result.message)
    if result.incomplete or not result.ok:
        say(result.message)
    return discussions


def _spelt(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def _last_runs(workspace: Workspace) -> dict[str, Run]:
    if workspace.database_file and not workspace.database_file.exists():
        return {}
    with workspace.store() as store:
        return crawl_state.last_runs(store.database)


def _due_at(entry: Scheduled, run: Run | None) -> datetime | None:
    """None for a source that was never crawled to an end at this address."""
    if run is None or run.outcome is None or run.url != entry.source.links[0].url:
        return None
    wait = min(entry.every, AFTER_FAILURE) if run.outcome == Outcome.FAILED else entry.every
    # Without some slack, an hourly source would miss every other tick of an hourly cron.
    due = run.started + wait - min(wait / 20, timedelta(minutes=1))
    return max(due, run.retry_at or due)


def _crawl(
    workspace: Workspace, given: Iterable[Source], refresh: bool, settings: CrawlSettings | None = None
) -> list[Result]:
    sources = {source.name: source for source in given}
    if not sources:
        return []
    values = dataclasses.asdict(settings or workspace.settings(CrawlSettings))
    del values["threads"]
    results: dict[str, Result] = {}
    with Crawler() as crawler, workspace.store() as store, progress("Crawling") as advance:
        for name, run in crawl_state.last_runs(store.database).items():
            if name in sources and run.retry_at and run.retry_at > datetime.now(UTC):
                detail = f"the site asked to be left alone until {_spelt(run.retry_at)}. Try after that."
                results[name] = Result(name, Outcome.BLOCKED, detail)
        allowed = [source for name, source in sources.items() if name not in results]
        runs = crawl_state.start_runs(
            store.database, {source.name: source.links[0].url for source in allowed}
        )
        for result in crawler.crawl(workspace, allowed, Limits(**values, refresh=refresh)) if allowed else ():
            advance(result is None)
            if result:
                results[result.source] = result
                fields = dataclasses.asdict(result)
                fields["retry_at"] = result.retry_at and datetime.fromtimestamp(result.retry_at, UTC)
                crawl_state.finish_run(
                    store.database, runs[result.source], fields | {"outcome": str(result.outcome)}
                )
    return [results[name] for name in sources]
