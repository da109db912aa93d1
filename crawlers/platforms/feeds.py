"""RSS and Atom feeds, and front pages that offer one, as lists of threads."""

import re
from urllib.parse import urlsplit

from lxml import etree

from crawlers.findings import Findings, Link
from crawlers.markup import Element, attribute, classes, first
from crawlers.page import Page

NAME = "a feed"
ORDER = 60

_FEED = re.compile(r"<(?:rss|feed|rdf:RDF)[\s>]")
_OFFERED = "link[type='application/rss+xml'], link[type='application/atom+xml']"


def read(page: Page) -> Findings | None:
    if not page.is_json and _FEED.search(page.text, 0, 2000):
        return _read_feed(page)
    is_index = {"home", "blog", "archive"} & set(classes(page.html.find("body")))
    if is_index or (page.address and not any(part.strip("/") for part in urlsplit(page.address)[2:4])):
        url = page.link(attribute(first(page.html, _OFFERED), "href"))
        return Findings(page.site("feed"), links=[Link(url, "thread")]) if url else None
    return None


def _address(item: Element) -> str | None:
    """On link sites the thread is the item's <comments>, and its <link> leads elsewhere."""
    links = [link for link in item.iterfind("{*}link") if link.get("rel", "alternate") == "alternate"]
    links += [guid for guid in item.iterfind("guid") if guid.get("isPermaLink") != "false"]
    return item.findtext("comments") or next((link.get("href") or link.text for link in links), None)


def _read_feed(page: Page) -> Findings | None:
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(page.text.strip().encode("utf-8", "replace"), parser)
    if root is None:
        return None
    channel = root.find("{*}channel")
    findings = Findings(page.site("feed", _address(root if channel is None else channel)))
    for item in root.iter("{*}item", "{*}entry"):
        counts = [(tag.text or "").strip() for tag in item.iter("{*}comments", "{*}total")]
        if url := page.link((_address(item) or "").partition("#")[0]):
            findings.links.append(Link(url, "thread", stamp=next(filter(str.isdecimal, counts), None)))
    return findings
