"""Reading parsed HTML. Every function takes None for an element that was not found."""

from functools import cache
from html import escape
from typing import Any, TypeAlias

from cssselect import HTMLTranslator
from lxml import etree

Element: TypeAlias = Any

_BLOCKS = ("p", "div", "li", "blockquote", "tr", "h1", "h2", "h3", "h4", "h5", "h6")
_NEVER_TEXT = ("script", "style", "noscript", "template", "svg", etree.Comment)


@cache
def _selector(css: str) -> Any:
    # Setting up regular expressions for each search would cost more than most searches.
    return etree.XPath(HTMLTranslator().css_to_xpath(css), regexp=False)


def select(element: Element, css: str) -> list[Element]:
    return [] if element is None else _selector(css)(element)


def first(element: Element, *choices: str) -> Element:
    """The first match of the first selector that has any."""
    for css in choices:
        if found := select(element, css):
            return found[0]
    return None


def attribute(element: Element, name: str) -> str | None:
    return None if element is None else element.get(name) or None


def classes(element: Element) -> list[str]:
    return (attribute(element, "class") or "").split()


def words(element: Element) -> str | None:
    """The text of a short element, on one line."""
    return None if element is None else " ".join("".join(element.itertext()).split()) or None


def drop(element: Element, css: str) -> None:
    """Removes what matches, but not the text that follows it."""
    matches = select(element, css)
    for found in matches:
        found.clear(keep_tail=True)
        found.tag = "dropped"
    if matches:
        etree.strip_tags(element, "dropped")


def paragraphs(element: Element) -> str | None:
    """Plain text, with a line for each block or break."""
    if element is None:
        return None
    etree.strip_elements(element, *_NEVER_TEXT, with_tail=False)
    for block in element.iterdescendants("br", *_BLOCKS):
        block.text = "\n" + (block.text or "")
        block.tail = "\n" + (block.tail or "")
    lines = (" ".join(line.split()) for line in "".join(element.itertext()).split("\n"))
    return "\n".join(filter(None, lines)) or None


def inner_html(element: Element, quotes: str | None = None) -> str | None:
    """The markup inside an element, in which whatever matches `quotes` becomes a plain <blockquote>."""
    if element is None:
        return None
    if not len(element):
        return escape(element.text or "", quote=False).strip()
    etree.strip_elements(element, *_NEVER_TEXT, with_tail=False)
    for quote in select(element, quotes) if quotes else ():
        quote.tag = "blockquote"
        quote.attrib.clear()
    whole = etree.tostring(element, method="html", encoding="unicode", with_tail=False)
    # The serialiser escapes ">" in attributes, so the first one closes the element's own tag.
    return whole[whole.index(">") + 1 :].removesuffix(f"</{element.tag}>").strip()


def parse(text: str) -> tuple[Element, bool]:
    """The document, and whether all of it was read: the parser gives up silently past 2,048 levels."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True, collect_ids=False)
    root = etree.fromstring(text.encode("utf-8", "replace") or b" ", parser)
    whole = not any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log)
    return (etree.Element("html") if root is None else root), whole


def fragment(html: str) -> Element:
    """A piece of HTML, such as a field of an API's reply, under one element."""
    return parse(f"<body>{html}")[0].find("body")
