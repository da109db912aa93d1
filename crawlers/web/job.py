"""What a crawl is asked to do, and what it says of each source afterwards."""

from dataclasses import dataclass

from crawlers.findings import Link, Outcome


@dataclass(frozen=True)
class Limits:
    delay: float | None = None  # None: a second, and no pause on this machine's own loopback
    connections: int = 4
    retries: int = 6
    timeout: float = 30.0
    page_megabytes: float = 20.0
    pages: int = 10_000
    minutes: float = 120.0
    settle_days: float = 7.0
    contact: str | None = None
    refresh: bool = False  # ignore what earlier crawls saw


@dataclass(frozen=True)
class Source:
    name: str
    links: list[Link]  # all on one site
    threads: int = 100  # the most to take from listings


@dataclass
class Result:
    source: str
    outcome: Outcome = Outcome.FAILED
    detail: str = ""
    pages: int = 0
    downloaded: int = 0  # bytes
    new: int = 0
    changed: int = 0
    incomplete: int = 0
    retry_at: float | None = None  # Unix time before which the site asked to be left alone

    @property
    def ok(self) -> bool:
        return self.outcome in (Outcome.UPDATED, Outcome.NOTHING_NEW)

    @property
    def message(self) -> str:
        return f"{self.source}: {self.outcome}: {self.detail}"
