"""A fetched or saved page, as a platform's module sees it. Each view of it is parsed once, when asked for."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from crawlers.files.dates import day_or_month_first
from crawlers.markup import Element, parse
from crawlers.sites import host_of, same_site, site_name, web_url
from crawlers.values import matched, moment

_ARCHIVED = re.compile(r"^https?://web\.archive\.org/web/\w+/(?=https?://)")
_NAMELESS = (None, "localhost", "127.0.0.1", "::1")
_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?)\\?[/-](\d\d?)\\?[/-]\d\d(?:\d\d)?(?![\d/-])")
_JSON = re.compile(r"[\s\ufeff]*[{\[]")


@dataclass
class Page:
    text: str
    url: str | None = None  # where it was fetched; None for a saved page
    step: str = ""  # from the link that led here
    notes: Mapping[str, Any] = field(default_factory=dict)  # from the thread's earlier pages
    headers: Mapping[str, str] = field(default_factory=dict)  # with lower-case names
    copy: bool = True  # saved or served privately, so that it may be any site's page

    @cached_property
    def is_json(self) -> bool:
        return bool(_JSON.match(self.text))

    @cached_property
    def json(self) -> Any:
        """None unless the page is JSON."""
        try:
            # Not orjson, which refuses a whole reply for the half emoji that ends an excerpt.
            return json.loads(self.text.lstrip("\ufeff"), strict=False) if self.is_json else None
        except (ValueError, RecursionError):
            return None

    @cached_property
    def _parsed(self) -> tuple[Element, bool]:
        return parse("" if self.is_json else self.text)

    @property
    def html(self) -> Element:
        """An empty document where the page is JSON."""
        return self._parsed[0]

    @property
    def is_whole(self) -> bool:
        return self._parsed[1]

    @cached_property
    def ids(self) -> dict[str, Element]:
        """Elements by id, in the page's order."""
        found: dict[str, Element] = {}
        for element in self.html.xpath("descendant-or-self::*[@id]"):
            found.setdefault(element.get("id"), element)
        return found

    @cached_property
    def meta(self) -> dict[str, str]:
        """The first content of each <meta> by name or property, and href of each <link> by rel."""
        found: dict[str, str] = {}
        for tag in self.html.iter("meta", "link"):
            name = tag.get("name") or tag.get("property") or tag.get("rel")
            if name and (value := tag.get("content") or tag.get("href")):
                found.setdefault(name.lower(), value.strip())
        return found

    @cached_property
    def address(self) -> str | None:
        """Where the page lives, which for a copy is not where it was found."""
        claims = (
            self.meta.get("canonical"),
            self.meta.get("og:url"),
            matched(r"<!-- saved from url=\(\d+\)(\S+)", self.text[:2000]),
        )
        return next(filter(None, map(self.believed, claims)), self.url)

    def believed(self, claim: str | None) -> str | None:
        """An address that the page gives as its own. One public site may not pose as another."""
        url = web_url(self.url, claim)
        if url is None:
            return None
        if self.copy or self.url is None or _ARCHIVED.match(self.url):
            return _ARCHIVED.sub("", url)
        return url if same_site(host_of(url), host_of(self.url)) else None

    def site(self, default: str, claim: str | None = None) -> str:
        """The name that the records are stored under, the same for a saved and a fetched copy."""
        address = self.believed(claim) or self.address
        name = site_name(address) if address else None
        return self.notes.get("site") or (default if name in _NAMELESS else str(name))

    def moment(self, value: Any) -> datetime | None:
        """A date as this page writes them."""
        is_numeric = isinstance(value, str) and _DAY_AND_MONTH.search(value[:80])
        return moment(value, day_first=bool(is_numeric) and self._day_comes_first)

    @cached_property
    def _day_comes_first(self) -> bool:
        """As its other dates show, or else by its language."""
        orders = [day_or_month_first(int(a), int(b)) for a, b in _DAY_AND_MONTH.findall(self.text)]
        lead = orders.count("dmy") - orders.count("mdy")
        return lead > 0 if lead else (self.html.get("lang") or "en").lower() not in ("en", "en-us", "en_us")

    def permalink(self, href: str | None) -> str | None:
        """A link to store."""
        return web_url(self.address, href)

    def link(self, href: str | None) -> str | None:
        """A link to fetch."""
        base = self.url or self.address
        if self._base and web_url(base, self._base):
            base = web_url(base, self._base)
        return web_url(base, href)

    @cached_property
    def _base(self) -> str | None:
        tag = self.html.find("head/base")
        return None if tag is None else tag.get("href")
