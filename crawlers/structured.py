"""schema.org data in a page, from JSON-LD and microdata, as plain dictionaries."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from crawlers.markup import Element, inner_html, select, words
from crawlers.page import Page
from crawlers.values import count, string

Thing = dict[str, Any]

OWNER = "@owner"  # added to each thing: the nearest one that encloses it

_DECODER = json.JSONDecoder(strict=False)
_TEXTS = {"text", "commentText", "reviewBody", "description", "articleBody"}
_VALUES = {"a": "href", "link": "href", "time": "datetime", "data": "value", "meter": "value"}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def types(thing: Thing) -> set[str]:
    names = (
        str(name).rstrip("/").rpartition("/")[2].rpartition(":")[2] for name in listed(thing.get("@type"))
    )
    return {name[:1].upper() + name[1:] for name in names}


def one(thing: Thing, *names: str) -> Any:
    """The first value of the first of these properties that has any."""
    return next(
        (value for name in names for value in listed(thing.get(name)) if value not in ("", None)), None
    )


def text_of(value: Any) -> str | None:
    """Of a string, or of a thing that has a name."""
    found = string(one(value, "name", "@value") if isinstance(value, dict) else value)
    return found and unescape(found).strip()


def counter(thing: Thing, action: str) -> int | None:
    for statistic in listed(thing.get("interactionStatistic")):
        if isinstance(statistic, dict):
            kind = one(statistic, "interactionType")
            if str(one(kind, "@type", "@id") if isinstance(kind, dict) else kind).endswith(action):
                return count(one(statistic, "userInteractionCount"))
    return None


def stated_comments(thing: Thing) -> int | None:
    if types(thing) & {"Comment", "Person"}:
        return None
    stated = count(one(thing, "commentCount"))
    return counter(thing, "CommentAction") if stated is None else stated


def json_ld(page: Page) -> Iterator[Thing]:
    """Every object at any depth, in the page's order. A block that does not parse is passed over."""
    for script in select(page.html, "script[type*='ld+json']"):
        try:
            # Sites wrap it in comments or CDATA, end it with a semicolon, and leave line breaks in strings.
            text = script.text or ""
            start = re.search(r"{|(?<!CDATA)\[\s*{", text)
            waiting = [(_DECODER.raw_decode(text, start.start())[0], None)] if start else []
        except (ValueError, RecursionError):
            continue
        while waiting:
            value, owner = waiting.pop()
            if isinstance(value, list):
                waiting += [(item, owner) for item in reversed(value)]
            elif isinstance(value, dict):
                waiting += [(item, value) for item in reversed(value.values())]  # type: ignore[misc]
                value[OWNER] = owner
                yield value


def microdata(page: Page) -> list[Thing]:
    things: dict[Element, Thing] = {}
    for element in page.html.xpath("//*[@itemscope or @itemprop]"):
        owner = next((things[above] for above in element.iterancestors() if above in things), None)
        if element.get("itemscope") is not None:
            identity = element.get("itemid") or (element.get("id") and f"#{element.get('id')}")
            kinds = element.get("itemtype", "").split()
            things[element] = {"@type": kinds, "@id": identity, OWNER: owner}
        for name in element.get("itemprop", "").split() if owner is not None else ():
            if owner is not None and not name.startswith("@"):
                owner.setdefault(name, []).append(things.get(element) or _value(element, name))
    return list(things.values())


def _value(element: Element, name: str) -> str | None:
    source = None if element.tag == "a" and name in ("name", "author") else _VALUES.get(element.tag)
    given = element.get("content") or (source and element.get(source))
    return given or (inner_html(element) if name in _TEXTS else words(element))
