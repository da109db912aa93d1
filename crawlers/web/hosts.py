"""What all sources of a crawl share about a host: its addresses, its robots.txt and its pace."""

import asyncio
import ipaddress
import socket
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from protego import Protego

from crawlers.findings import Outcome, PageError
from crawlers.sites import host_of
from crawlers.web.job import Limits

Resolver = Callable[[str], Awaitable[list[str]]]


async def resolve(name: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


@dataclass
class Host:
    delay: float
    slots: asyncio.Semaphore
    robots: Protego | PageError | None = None
    robots_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    slowdown: float = 1.0  # grows while the host says that it is overloaded
    last_contact: float = float("-inf")
    paused_until: float = float("-inf")

    def wait(self) -> float:
        """Seconds until the next request may start."""
        return max(self.paused_until, self.last_contact + self.delay * self.slowdown) - time.monotonic()

    def pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)
        self.slowdown = min(self.slowdown * 2, 16)

    def recover(self) -> None:
        self.slowdown = max(self.slowdown * 0.9, 1)


class Hosts:
    def __init__(self, limits: Limits, resolver: Resolver = resolve) -> None:
        self._limits, self._resolver = limits, resolver
        self._by_origin: dict[tuple[str, str], Host] = {}
        # A name is resolved once. Connections use this very answer, so a second one cannot slip past.
        self.addresses: dict[str, list[str]] = {}

    async def addresses_of(self, url: str) -> list[str]:
        name = host_of(url)
        if name not in self.addresses:
            try:
                self.addresses.setdefault(name, await self._resolver(name))
            except (OSError, UnicodeError) as error:
                message = f"the host {name} was not found. Check the address and the network."
                raise PageError(Outcome.FAILED, message) from error
        return self.addresses[name]

    def get(self, url: str) -> Host:
        """The host of a URL whose addresses are known."""
        parts = urlsplit(url)
        origin = parts.scheme, parts.netloc.lower()
        if origin not in self._by_origin:
            delay = self._limits.delay
            if delay is None:
                addresses = map(ipaddress.ip_address, self.addresses[host_of(url)])
                delay = 0.0 if all(address.is_loopback for address in addresses) else 1.0
            self._by_origin[origin] = Host(delay, asyncio.Semaphore(self._limits.connections))
        return self._by_origin[origin]
