"""The Scrapy spider. It runs once in a process, and is the only module that opens a connection."""

import asyncio
import ipaddress
from collections.abc import AsyncIterator, Callable
from importlib.metadata import version
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, IgnoreRequest
from scrapy.resolver import HostResolution
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IHostnameResolver
from zope.interface import implementer

from crawlers.findings import Outcome, PageError
from crawlers.sites import host_of
from crawlers.web.fetching import AGENT, Reply
from crawlers.web.hosts import Hosts
from crawlers.web.job import Limits, Result, Source
from crawlers.web.scope import is_public
from crawlers.web.source import crawl_source
from schemas.store import Store

SOURCES_AT_ONCE = 8


def crawl(
    sources: list[Source],
    limits: Limits,
    store: Store,
    report: Callable[[Result], None],
    advance: Callable[[], None],
) -> None:
    """Calls `report` as each source ends, and `advance` after each thread."""
    hosts, failures = Hosts(limits), list[Exception]()

    async def crawl_all(spider: GuestSpider) -> None:
        turns = asyncio.Semaphore(SOURCES_AT_ONCE)

        async def crawl_one(source: Source) -> None:
            async with turns:
                report(await crawl_source(source, limits, store, hosts, spider.download, advance))

        ends = await asyncio.gather(*map(crawl_one, sources), return_exceptions=True)
        failures.extend(end for end in ends if isinstance(end, Exception))

    PinnedResolver.addresses = hosts.addresses
    process = AsyncCrawlerProcess(scrapy_settings(limits))
    process.crawl(GuestSpider, work=crawl_all, hosts=hosts, limits=limits)
    process.start(install_signal_handlers=False)
    if failures:
        raise failures[0]


def scrapy_settings(limits: Limits) -> dict[str, Any]:
    middleware = "scrapy.downloadermiddlewares"
    return {
        "USER_AGENT": f"{AGENT}/{version('chaintree')}" + (f" (+{limits.contact})" if limits.contact else ""),
        "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/json;q=0.9,*/*;q=0.8"},
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "DOWNLOAD_HANDLERS": dict.fromkeys(("file", "ftp", "s3", "data")),
        "DOWNLOAD_MAXSIZE": int(limits.page_megabytes * 2**20),
        "DOWNLOAD_WARNSIZE": 0,
        "DOWNLOAD_TIMEOUT": limits.timeout,
        "TWISTED_DNS_RESOLVER": PinnedResolver,
        # The fetcher paces, retries, redirects and reads robots.txt. Scrapy's own parts for these ignore
        # Crawl-delay and Retry-After, and take a robots.txt that fails for leave to fetch anything.
        "CONCURRENT_REQUESTS": SOURCES_AT_ONCE * limits.connections,
        "CONCURRENT_REQUESTS_PER_DOMAIN": SOURCES_AT_ONCE * limits.connections,
        "DOWNLOADER_MIDDLEWARES_BASE": {
            f"{middleware}.downloadtimeout.DownloadTimeoutMiddleware": 350,
            f"{middleware}.defaultheaders.DefaultHeadersMiddleware": 400,
            f"{middleware}.useragent.UserAgentMiddleware": 500,
            f"{middleware}.httpcompression.HttpCompressionMiddleware": 590,
            f"{middleware}.httpproxy.HttpProxyMiddleware": 750,
        },
        "SPIDER_MIDDLEWARES_BASE": {},
        # No extension is needed, and two of them would open console ports.
        "EXTENSIONS_BASE": {},
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "LOG_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "LOG_VERSIONS": [],
    }


class GuestSpider(Spider):
    name = AGENT
    work: Callable[["GuestSpider"], Any]
    hosts: Hosts
    limits: Limits

    async def start(self) -> AsyncIterator[Any]:
        # A thread's pages depend on each other, so they are awaited in order and not left to the scheduler.
        await self.work(self)
        nothing: tuple[Request, ...] = ()
        for request in nothing:
            yield request

    async def download(self, url: str, form: str | None, headers: dict[str, str]) -> Reply:
        if form is not None:
            headers = headers | {"Content-Type": "application/x-www-form-urlencoded"}
        meta = {} if any(map(is_public, self.hosts.addresses[host_of(url)])) else {"proxy": None}
        request = Request(
            url, method="GET" if form is None else "POST", body=form, headers=headers, meta=meta
        )
        try:
            response = await self.crawler.engine.download_async(request)
        except DownloadTimeoutError as error:
            raise TimeoutError(f"the site gives no full answer in {self.limits.timeout:g} s") from error
        except (DownloadCancelledError, IgnoreRequest) as error:
            size = f"{self.limits.page_megabytes:g} MB"
            raise PageError(
                Outcome.FAILED, f"the page is over {size} (`page_megabytes` in [crawl])."
            ) from error
        except Exception as error:
            if any(sign in repr(error).lower() for sign in ("certificate", "verificationerror")):
                message = "the site's certificate is not valid. Tell its owner, or check the address."
                raise PageError(Outcome.FAILED, message) from error
            raise ConnectionError(f"the connection fails ({type(error).__name__})") from error
        kept = {
            name.decode("latin-1").lower(): _text(values[-1])
            for name, values in response.headers.items()
            if values
        }
        return Reply(url, response.status, kept, response.body)


def _text(header: bytes) -> str:
    return header.decode("utf-8", "replace")


@implementer(IHostnameResolver)
class PinnedResolver:
    """Connects to the addresses that were checked. The only other name ever asked for is a proxy's."""

    addresses: dict[str, list[str]]

    def __init__(self, reactor: Any) -> None:
        self._reactor, self._system = reactor, reactor.nameResolver

    @classmethod
    def from_crawler(cls, crawler: Crawler, reactor: Any) -> "PinnedResolver":
        return cls(reactor)

    def install_on_reactor(self) -> None:
        self._reactor.installNameResolver(self)

    def resolveHostName(
        self, receiver: Any, hostName: str, portNumber: int = 0, *more: Any, **named: Any
    ) -> Any:
        pinned = self.addresses.get(hostName.encode("idna").decode().lower().rstrip("."))
        if pinned is None:
            return self._system.resolveHostName(receiver, hostName, portNumber, *more, **named)
        resolution = HostResolution(hostName)
        receiver.resolutionBegan(resolution)
        for address in pinned:
            kind = IPv4Address if ipaddress.ip_address(address).version == 4 else IPv6Address
            receiver.addressResolved(kind("TCP", address, portNumber))
        receiver.resolutionComplete()
        return resolution
