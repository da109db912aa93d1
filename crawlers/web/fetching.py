"""Fetching as a guest: within scope and robots.txt, at the host's pace, with checked redirects."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple
from urllib.parse import urljoin

from protego import Protego
from w3lib.encoding import html_to_unicode
from w3lib.url import safe_url_string

from crawlers.findings import Outcome, PageError
from crawlers.page import Page
from crawlers.recognition import SAVE_IT, is_challenge
from crawlers.sites import host_of, web_url
from crawlers.values import moment
from crawlers.web.hosts import Host, Hosts
from crawlers.web.job import Limits
from crawlers.web.scope import Scope

AGENT = "chaintree"
REDIRECTS = 10
LONGEST_PAUSE = 600.0  # seconds; a site that asks for more is left until a later crawl

_PASSING = {408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524}


class Reply(NamedTuple):
    url: str
    status: int
    headers: dict[str, str]  # with lower-case names
    body: bytes

    def text(self) -> str:
        return html_to_unicode(self.headers.get("content-type"), self.body)[1]

    def conditions(self) -> dict[str, str]:
        """The headers that ask whether this page has changed."""
        if "etag" in self.headers:
            return {"If-None-Match": self.headers["etag"]}
        modified = moment(self.headers.get("last-modified"))
        # A page stamped with this very second may change again within it, or is stamped anew each time.
        if modified and modified != moment(self.headers.get("date")):
            return {"If-Modified-Since": self.headers["last-modified"]}
        return {}


# One request, by URL, form and headers. Raises ConnectionError or TimeoutError where a retry may help.
Download = Callable[[str, str | None, dict[str, str]], Awaitable[Reply]]


class AbsentError(PageError):
    """The site says that it has no such page."""


class DeniedError(PageError):
    """The site keeps this one page from visitors."""


class StopError(PageError):
    """Nothing more is to be asked of this source."""

    retry_at: float | None = None


class LimitReachedError(StopError):
    pass


class Fetcher:
    """Fetches for one source, and holds it to its limits."""

    def __init__(self, download: Download, hosts: Hosts, scope: Scope, limits: Limits) -> None:
        self._download, self._hosts, self._limits = download, hosts, limits
        self._deadline = time.monotonic() + limits.minutes * 60
        self._asked = 0
        self.scope = scope
        self.pages = self.downloaded = 0
        self.stopped: StopError | None = None

    async def fetch(self, url: str, form: str | None = None, headers: dict[str, str] | None = None) -> Reply:
        """A reply of 2xx or 304."""
        if self._asked >= self._limits.pages:
            raise LimitReachedError(Outcome.FAILED, f"stopped at {self._asked:,} pages (`pages` in [crawl]).")
        self._asked += 1
        reply = await self._follow(url, form, headers or {}, obey=True)
        if reply.status == 304 and headers:
            self._asked -= 1
        elif reply.status in (401, 403, 451):
            raise DeniedError(Outcome.BLOCKED, f"the site denies access (HTTP {reply.status}). {SAVE_IT}")
        elif reply.status >= 300:
            message = f"the site has no such page (HTTP {reply.status}). Check the address."
            raise AbsentError(Outcome.FAILED, message)
        self.pages += 1
        return reply

    async def _follow(self, url: str, form: str | None, headers: dict[str, str], *, obey: bool) -> Reply:
        for _ in range(REDIRECTS):
            self.scope.check_url(url)
            # The address is checked again in the spelling that is sent.
            url = _as_sent(url)
            self.scope.check_url(url)
            self.scope.check_addresses(host_of(url), await self._hosts.addresses_of(url))
            host = self._hosts.get(url)
            if obey:
                await self._obey_robots(host, url)
            reply = await self._persist(host, url, form, headers)
            location = reply.headers.get("location")
            if reply.status not in (301, 302, 303, 307, 308) or not location:
                return reply
            url, form = web_url(url, location) or location, form if reply.status > 303 else None
        raise PageError(Outcome.FAILED, "it redirects in a circle. Check the address in a browser.")

    async def _obey_robots(self, host: Host, url: str) -> None:
        async with host.robots_lock:
            if host.robots is None:
                host.robots = await self._read_robots(host, urljoin(url, "/robots.txt"))
        if isinstance(host.robots, PageError):
            raise PageError(host.robots.outcome, str(host.robots))
        if not host.robots.can_fetch(url, AGENT):
            raise PageError(
                Outcome.ROBOTS,
                f"the robots.txt of {host_of(url)} does not allow it. Ask the site's owner, "
                "or save the pages from a browser and `chaintree import` them.",
            )

    async def _read_robots(self, host: Host, url: str) -> Protego | PageError:
        try:
            reply = await self._follow(url, None, {}, obey=False)
        except StopError:
            raise
        except PageError as error:
            return PageError(error.outcome, f"nothing is fetched until robots.txt can be read, and {error}")
        if reply.status >= 500:
            return PageError(Outcome.FAILED, f"its robots.txt answers HTTP {reply.status}. Try again later.")
        rules = Protego.parse(
            reply.body[: 2**19].decode("utf-8-sig", "replace") if reply.status < 300 else ""
        )
        rate = rules.request_rate(AGENT)
        spacing = rate.seconds / rate.requests if rate and rate.requests else 0
        host.delay = max(host.delay, rules.crawl_delay(AGENT) or 0, spacing)
        return rules

    async def _persist(self, host: Host, url: str, form: str | None, headers: dict[str, str]) -> Reply:
        timeouts, status, cause = 0, 0, ""
        for attempt in range(self._limits.retries + 1):
            backoff = min(max(host.delay, 0.03) * 2**attempt, 60)
            try:
                reply = await self._send(host, url, form, headers)
            except (ConnectionError, TimeoutError) as error:
                status, cause = 0, str(error)
                timeouts += isinstance(error, TimeoutError)
            else:
                _refuse_challenge(reply)
                if reply.status not in _PASSING:
                    host.recover()
                    return reply
                status, cause = reply.status, f"the site answers HTTP {reply.status}"
                asked = _retry_after(reply)
                if asked is not None or status == 429:
                    host.pause(backoff if asked is None else asked)
            if attempt == self._limits.retries or timeouts == 3:
                break
            await self._sleep(backoff)
        if status == 429:
            raise StopError(Outcome.BLOCKED, f"{cause}, too many requests. Raise `delay` in [crawl].")
        raise PageError(Outcome.FAILED, f"{cause}, also when asked again. Check the address, or try later.")

    async def _send(self, host: Host, url: str, form: str | None, headers: dict[str, str]) -> Reply:
        async with host.slots:
            while (wait := host.wait()) > 0:
                if host.paused_until > min(time.monotonic() + LONGEST_PAUSE, self._deadline):
                    error = StopError(
                        Outcome.BLOCKED, f"the site asks to be left alone for {wait:,.0f} s. Try after that."
                    )
                    error.retry_at = time.time() + wait
                    raise error
                await self._sleep(wait)
            self._check_time(0)
            host.last_contact = time.monotonic()
            try:
                reply = await self._download(url, form, headers)
            finally:
                host.last_contact = time.monotonic()
        self.downloaded += len(reply.body)
        return reply

    async def _sleep(self, seconds: float) -> None:
        self._check_time(seconds)
        await asyncio.sleep(seconds)

    def _check_time(self, needed: float) -> None:
        if self.stopped:
            raise self.stopped
        if time.monotonic() + needed > self._deadline:
            message = f"stopped at the limit of {self._limits.minutes:g} minutes (`minutes` in [crawl])."
            raise LimitReachedError(Outcome.FAILED, message)


def _as_sent(url: str) -> str:
    try:
        return safe_url_string(url).partition("#")[0]
    except ValueError as error:
        raise PageError(Outcome.FAILED, "it is not a well-formed address.") from error


def _refuse_challenge(reply: Reply) -> None:
    if reply.headers.get("cf-mitigated") == "challenge" or (
        reply.status in (403, 429, 503) and is_challenge(Page(reply.text()))
    ):
        raise StopError(Outcome.BLOCKED, f"the site sent a bot check (HTTP {reply.status}). {SAVE_IT}")


def _retry_after(reply: Reply) -> float | None:
    """Seconds, which the header gives as a number or as a date by the server's clock."""
    value = reply.headers.get("retry-after", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), 30 * 86400)
    until, now = moment(value), moment(reply.headers.get("date"))
    return min(until.timestamp() - (now.timestamp() if now else time.time()), 30 * 86400) if until else None
