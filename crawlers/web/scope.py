"""Where a crawl of one source may go. Nothing here touches the network."""

import ipaddress
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from crawlers.findings import Link, Outcome, PageError
from crawlers.sites import host_of, same_site, web_url

# IPv6 ranges whose last 32 bits name an IPv4 host.
_WRAPPED = [ipaddress.ip_network(network) for network in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        if any(parsed in network for network in _WRAPPED):
            return is_public(str(ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF)))
        if parsed.sixtofour or parsed.is_site_local:
            return False
    return parsed.is_global and not parsed.is_multicast


class Scope:
    """The site that the user named, and its platform's API hosts.

    A source on a private address is taken for a copy, and is never left: links to the original site and
    to its API are asked of the copy.
    """

    def __init__(self, start: str, addresses: Sequence[str]) -> None:
        self._start = urlsplit(start)
        self._host = host_of(start)
        self._api_hosts: set[str] = set()
        self.is_private = not any(map(is_public, addresses))

    def covers(self, url: str) -> bool:
        if not web_url(None, url) or (parts := urlsplit(url)).username is not None:
            return False
        if parts[:2] == self._start[:2]:
            return True
        host = host_of(url)
        if host in self._api_hosts:
            return parts.scheme == "https" and parts.port is None
        usual = (None, 80, 443)
        same_port = parts.port == self._start.port or (parts.port in usual and self._start.port in usual)
        return same_port and same_site(host, self._host)

    def place(self, link: Link, homes: Iterable[str], api_hosts: Iterable[str]) -> Link | None:
        """The link as it may be fetched, if at all. `homes` are the hosts that its page calls its own."""
        if link.instead:
            other = self.place(Link(link.instead), homes, ())
            link = link._replace(instead=other.url if other else None)
        if not web_url(None, link.url):
            return None
        if self.covers(link.url):
            return link
        host = host_of(link.url)
        is_api = link.api and host in api_hosts
        if self.is_private and (is_api or (host != self._host and any(same_site(host, h) for h in homes))):
            moved = urlsplit(link.url)._replace(scheme=self._start.scheme, netloc=self._start.netloc)
            return link._replace(url=moved.geturl())
        if is_api:
            self._api_hosts.add(host)
        return link if self.covers(link.url) else None

    def check_url(self, url: str) -> None:
        if not self.covers(url):
            raise PageError(
                Outcome.FAILED,
                f"it leads off the site, to {url[:200]}, which was not fetched. "
                "If that is a web page that you want, crawl it by its own address.",
            )

    def check_addresses(self, host: str, addresses: Sequence[str]) -> None:
        if not self.is_private and not all(map(is_public, addresses)):
            raise PageError(
                Outcome.FAILED, f"{host} is a private address, and a public site may not lead to one."
            )
