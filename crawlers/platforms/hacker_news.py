"""Hacker News: whole threads from the Algolia API, item pages, and lists of stories."""

import re
from typing import Any

from crawlers.findings import INSTEAD, Findings, Link
from crawlers.markup import Element, attribute, classes, drop, first, inner_html, select, words
from crawlers.page import Page
from crawlers.values import count, matched, moment, number, string
from schemas.records import Comment, Thread

NAME = "Hacker News"
SITE = "news.ycombinator.com"
API_HOSTS = ("hn.algolia.com",)

_QUOTE = re.compile(r"(?:<i>)?(?:&gt;|>)")


def read(page: Page) -> Findings | None:
    if isinstance(page.json, dict):
        is_item = {"id", "children", "created_at", "author"} <= page.json.keys()
        return _read_tree(page.json, page.notes.get("total")) if is_item else None
    rows = select(page.html, "tr.athing[id]") if "athing" in page.text else []
    if not rows:
        return None
    if first(page.html, "table.fatitem, tr.comtr") is not None:
        return _read_item(page, rows)
    links = []
    for row in rows:
        replies = matched(r"(\d+)\scomment", words(row.getnext())) or "0"
        item = page.link(f"item?id={row.get('id')}")
        links.append(_call(row.get("id"))._replace(role="thread", stamp=replies, instead=item))
    if more := page.link(attribute(first(page.html, "a.morelink"), "href")):
        links.append(Link(more, "listing"))
    return Findings(SITE, links=links)


def _call(item: str) -> Link:
    return Link(f"https://{API_HOSTS[0]}/api/v1/items/{item}", step="tree", api=True)


def _url(item: str) -> str:
    return f"https://{SITE}/item?id={item}"


def _with_quotes(text: str | None) -> str | None:
    """People quote by starting a paragraph with ">"."""
    parts = (part.strip() for part in re.split(r"</?p>", text or ""))
    tagged = (
        f"<blockquote>{part}</blockquote>" if _QUOTE.match(part) else f"<p>{part}</p>"
        for part in parts
        if part
    )
    return "".join(tagged) or None


def _read_tree(root: dict[str, Any], stated: int | None) -> Findings:
    """The API may lag behind the site, whose own count is `stated`."""
    thread_id = str(root.get("story_id") or root["id"])
    comments, waiting = [], [(root, string(root.get("parent_id")))]
    while waiting:
        item, parent = waiting.pop()
        item_id = str(item["id"])
        comment = Comment(
            thread_id,
            item_id,
            None if item_id == thread_id else parent or thread_id,
            author=string(item.get("author")),
            created=moment(item.get("created_at")),
            title=string(item.get("title")),
            text=_with_quotes(string(item.get("text"))),
            score=number(item.get("points")) if item_id == thread_id else None,
            url=_url(item_id),
            markup="html",
        )
        comments.append(comment)
        waiting += [(child, item_id) for child in reversed(item.get("children") or ())]
    is_story = comments[0].parent_id is None
    total, complete = (max(len(comments) - 1, stated or 0), None) if is_story else (None, False)
    thread = Thread(thread_id, comments[0].title, _url(thread_id), stated_total=total, complete=complete)
    return Findings(SITE, [thread], comments, links=[] if is_story else [_call(thread_id)])


def _post(thread_id: str, row: Element, parent: str | None, byline: Element, body: Element) -> Comment:
    drop(body, ".reply")
    return Comment(
        thread_id,
        row.get("id"),
        parent,
        author=words(first(byline, "a.hnuser")),
        created=moment((attribute(first(byline, "span.age"), "title") or "").partition(" ")[0]),
        text=_with_quotes(inner_html(body)),
        url=_url(row.get("id")),
        markup="html",
    )


def _replies(thread_id: str, rows: list[Element]) -> list[Comment]:
    """To the first row. A poll's options are rows too, but no replies."""
    comments, above = [], [rows[0].get("id")]  # the latest post at each depth
    for row in rows[1:]:
        if (indent := first(row, "td.ind")) is None:
            continue
        depth = count(attribute(indent, "indent"))
        if depth is None:
            depth = (count(attribute(first(indent, "img"), "width")) or 0) // 40
        del above[depth + 1 :]
        comments.append(_post(thread_id, row, above[-1], row, first(row, ".commtext")))
        above.append(row.get("id"))
    return comments


def _read_branch(story: str, rows: list[Element]) -> Findings:
    """The saved page of one comment, with the replies to it."""
    head = rows[0]
    up = next((link.get("href") for link in head.iter("a") if words(link) == "parent"), None)
    top = _post(story, head, matched(r"id=(\d+)", up) or story, head, first(head, ".commtext"))
    thread = Thread(story, url=_url(story), complete=False)
    return Findings(SITE, [thread], [top, *_replies(story, rows)])


def _read_item(page: Page, rows: list[Element]) -> Findings | None:
    head = rows[0]
    story = matched(r"id=(\d+)", attribute(first(head, ".onstory a"), "href"))
    if "comtr" in classes(head):  # a list of one member's comments, from many threads
        return None
    if story and page.url and page.step != INSTEAD:
        return Findings(SITE, links=[Link(page.link(f"item?id={story}") or _url(story), "thread")])
    if story:
        return _read_branch(story, rows)
    thread_id, subtext = head.get("id"), head.getnext()
    title = words(first(head, ".titleline > a", "a.storylink", "a.titlelink"))
    opening = _post(thread_id, head, None, subtext, first(page.html, ".toptext"))
    comments = [opening._replace(title=title, score=number(words(first(subtext, ".score"))))]
    comments += _replies(thread_id, rows)
    total = count(matched(r"(\d+)\scomment", words(subtext)))
    findings = Findings(SITE, [Thread(thread_id, title, _url(thread_id), stated_total=total)], comments)
    more = page.link(attribute(first(page.html, "a.morelink"), "href"))
    if page.step == INSTEAD:
        findings.links = [Link(more, step=INSTEAD)] if more else []
    else:
        findings.links, findings.provisional = [_call(thread_id)._replace(instead=more)], True
        findings.notes = {"total": total}
    return findings
