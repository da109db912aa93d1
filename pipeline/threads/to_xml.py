"""The xml stage, and the reader of what it writes. The layout is in threads.xsd."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lxml import etree

from pipeline.threads.records import CleanThread, Post, read_clean

XML_FILE = "threads.xml"
SCHEMA_FILE = Path(__file__).with_name("threads.xsd")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@cache
def _schema() -> etree.XMLSchema:
    return etree.XMLSchema(etree.fromstring(SCHEMA_FILE.read_bytes()))


def write_xml(clean_dir: Path, destination: Path) -> dict[str, int]:
    root = etree.Element("threads", version="1")
    root.text = "\n"
    posts = 0
    for thread in read_clean(clean_dir):
        about = {name: getattr(thread, name) for name in ("site", "id", "title", "section", "rating_system")}
        element = _add(
            root, "thread", {name: value for name, value in about.items() if value is not None}, "\n"
        )
        for post in thread.posts:
            _add(element, "post", _attributes(post, thread.posts), post.text)
        posts += len(thread.posts)
    _schema().assertValid(root)
    with (destination / XML_FILE).open("wb") as file:
        etree.ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)
    return {"threads": len(root), "comments": posts - len(root)}


def _attributes(post: Post, posts: list[Post]) -> dict[str, str]:
    attributes = {"id": post.id}
    if post.parent >= 0:
        attributes["parent"] = posts[post.parent].id
    for name in ("author", "created", "score", "moderation"):
        if (value := getattr(post, name)) is not None:
            attributes[name] = str(value)
    for name in ("deleted", "quoted", "code", "links", "images"):
        if amount := getattr(post, name):
            attributes[name] = str(int(amount))
    return attributes


def _add(parent: etree._Element, tag: str, attributes: dict[str, str], text: str) -> etree._Element:
    try:
        element = etree.Element(tag, attributes)
        element.text = text
    except ValueError:  # a character that XML cannot hold; spelt out, so that ids stay distinct
        element = etree.Element(tag, {name: _spell_out(value) for name, value in attributes.items()})
        element.text = _NOT_XML.sub(" ", text)
    element.tail = "\n"
    parent.append(element)
    return element


def _spell_out(value: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], value)


def read_xml(folder: Path) -> Iterator[CleanThread]:
    with (folder / XML_FILE).open("rb") as file:
        for _, element in etree.iterparse(file, tag="thread", resolve_entities=False, huge_tree=True):
            places: dict[str | None, int] = {None: -1}
            posts: list[Post] = []
            for post in element:
                get = dict(post.items()).get
                created, score, own_id = get("created"), get("score"), get("id", "")
                posts.append(
                    Post(
                        own_id,
                        places[get("parent")],
                        get("author"),
                        None if created is None else int(created),
                        post.text or "",
                        None,
                        None if score is None else float(score),
                        get("moderation"),
                        get("deleted") in ("1", "true"),
                        int(get("quoted", 0)),
                        int(get("code", 0)),
                        int(get("links", 0)),
                        int(get("images", 0)),
                    )
                )
                places[own_id] = len(posts) - 1
            yield CleanThread(posts=posts, **element.attrib)
            element.clear()
