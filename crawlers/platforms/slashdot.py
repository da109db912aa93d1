"""Slashdot: stories, the front page, and the call that fetches what a story's page leaves out."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import pairwise
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import orjson

from crawlers.findings import Findings, Link, layout_changed
from crawlers.markup import Element, attribute, classes, first, inner_html, select, words
from crawlers.page import Page
from crawlers.values import count, matched, moment
from schemas.records import Comment, Thread

NAME = "Slashdot"
HOME = "slashdot.org"
ZONE = ZoneInfo("America/New_York")  # what readers who are not logged in are shown
IDS_A_CALL = 100

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TIME = re.compile(rf"({'|'.join(_MONTHS)})[a-z]{{0,6}} (\d\d?), (\d{{4}}) @ ?(\d\d?):(\d\d) ?([AP])M")
_SCORE = re.compile(r"Score: ?(-?\d)(?:, ?([A-Za-z]+))?")
_LITERAL = re.compile(r"""("(?:[^"\\]|\\.)*+")|'((?:[^'\\]|\\.)*+)'|(\w++)(\s*+:)?|(["'].*)""", re.DOTALL)


def read(page: Page) -> Findings | None:
    if page.step in ("cut", "missing"):
        return _read_reply(page)
    stories = [story for story in page.html.iter("article") if _is_story(story)]
    nodes = {name[5:]: node for name, node in page.ids.items() if name.startswith("tree_") and _is_node(node)}
    total = count(words(first(page.html, "span.totalcommentcnt"))) if stories or nodes else None
    if nodes or total is not None or (len(stories) == 1 and "/story/" in (page.address or "")):
        return _read_story(page, stories[0] if stories else None, nodes, total)
    return _read_listing(page, stories) if stories else None


def _is_story(element: Element) -> bool:
    return element.get("data-fhtype") == "story" or "fhitem-story" in classes(element)


def _is_node(element: Element) -> bool:
    return element.tag == "li" and "comment" in classes(element)


def _site(page: Page) -> str:
    site = page.site(HOME)
    return HOME if site.endswith(f".{HOME}") else site


def _read_listing(page: Page, stories: list[Element]) -> Findings:
    findings = Findings(_site(page))
    for story in stories:
        if url := page.link(attribute(first(story, "span.story-title a"), "href")):
            findings.links.append(Link(url, "thread", stamp=words(first(story, ".comment-bubble"))))
    if not findings.links:
        raise layout_changed(NAME, "its stories have no links")
    for anchor in select(page.html, "a.prevnextbutact"):
        if "Older" in (words(anchor) or "") and (url := page.link(anchor.get("href"))):
            findings.links.append(Link(url, "listing"))
    return findings


def _read_story(page: Page, story: Element, nodes: dict[str, Element], total: int | None) -> Findings:
    thread_id = _discussion_id(page, nodes)
    stated = total if total is not None else count(words(first(story, ".comment-bubble")))
    if stated and not nodes:
        raise layout_changed(NAME, f"none of its {stated} comments could be found")
    title = words(first(story, "span.story-title a")) or page.meta.get("og:title")
    byline = words(first(story, ".story-byline"))
    opening = Comment(
        thread_id,
        thread_id,
        author=matched(r"Posted by (.+?) on ", byline),
        created=_time(byline),
        title=title,
        text=inner_html(first(story, "div.body > div.p", "div.body")),
        url=page.address,
        markup="html",
    )
    parents = {}
    for cid, node in nodes.items():
        above = (li.get("id", "") for li in node.iterancestors("li"))
        parents[cid] = next((name[5:] for name in above if name.startswith("tree_")), thread_id)
    comments = [_comment(page, page.ids, thread_id, cid, parent) for cid, parent in parents.items()]
    if comments and not any(comment.text for comment in comments) and not _all_hidden(nodes):
        raise layout_changed(NAME, "its comments have no text")
    section = matched(r"//(\w+)\.slashdot\.org/", page.address)
    thread = Thread(thread_id, title, page.address, section, "slashdot", stated)
    links = _calls(page, thread_id, comments, parents if len(parents) < (stated or 0) else ())
    notes = {"thread": thread_id, "total": stated, "story": page.address, **_parent_notes(parents)}
    return Findings(_site(page), [thread], [opening, *comments], links=links, notes=notes)


def _all_hidden(nodes: dict[str, Element]) -> bool:
    return all("hidden" in classes(node) for node in nodes.values())


def _parent_notes(parents: Mapping[str, str]) -> dict[str, str]:
    return {f"parent {cid}": parent for cid, parent in parents.items()}


def _discussion_id(page: Page, nodes: dict[str, Element]) -> str:
    """The `sid` of the comments' links, which is not the number in the story's address."""
    for cid in nodes:
        if sid := matched(r"[?&]sid=(\d+)(?:&|$)", attribute(page.ids.get(f"comment_link_{cid}"), "href")):
            return sid
    for href in page.html.xpath("//a/@href[contains(., '.pl?')]"):
        if sid := matched(r"[?&]sid=(\d+)(?:&|$)", href):
            return sid
    if story := matched(r"/story/([\d/]+\d)", page.address):
        return story
    raise layout_changed(NAME, "it does not say which discussion it holds")


def _comment(page: Page, parts: Mapping[str, Element], thread_id: str, cid: str, parent: str) -> Comment:
    """Replies nest inside their parent, so each field is found by its own id."""
    link, body = parts.get(f"comment_link_{cid}"), parts.get(f"comment_body_{cid}")
    details = parts.get(f"comment_otherdetails_{cid}")
    by = first(parts.get(f"comment_top_{cid}", None if details is None else details.getparent()), "span.by")
    score = _SCORE.search(words(parts.get(f"comment_score_{cid}")) or "")
    created, title = _time(words(details)), words(link)
    return Comment(
        thread_id,
        cid,
        parent,
        author=None if by is None else words(by.find("a")) or matched(r"^(?:by ?)?(.+)", words(by)),
        created=created,
        title=None if title == "Re:" else title,
        text=inner_html(body, quotes="div.quote"),
        score=float(score[1]) if score else None,
        url=page.permalink(attribute(link, "href")),
        moderation=score[2] if score else None,
        markup="html",
        # Only a comment shown in full has a date, and not every cut is marked.
        cut=body is None or created is None or f"comment_shrunk_{cid}" in parts,
    )


def _time(text: str | None) -> datetime | None:
    found = _TIME.search(text or "")
    if not found:
        return None
    month, day, year, hour, minute, half = found.groups()
    hours = int(hour) % 12 + (12 if half == "P" else 0)
    return moment(f"{year}-{_MONTHS.index(month) + 1:02}-{int(day):02}T{hours:02}:{minute}", ZONE)


def _calls(page: Page, thread_id: str, comments: list[Comment], held: Iterable[str]) -> list[Link]:
    """Requests for the cut comments and, if `held` is given, for all others than those."""
    cut = [comment.id for comment in comments if comment.cut]
    forms: list[dict[str, Any]] = [
        {"cids": cut[at : at + IDS_A_CALL]} for at in range(0, len(cut), IDS_A_CALL)
    ]
    if seen := sorted(map(int, held)):
        gaps = ",".join(str(later - earlier) for earlier, later in pairwise([0, *seen]))
        forms.append({"d2_seen": gaps, "threshold": -1, "highlightthresh": -1})
    url = page.link("/ajax.pl") if forms else None
    common = {"op": "comments_fetch", "discussion_id": thread_id}
    return [
        Link(url, "fill", "cut" if "cids" in form else "missing", True, urlencode(common | form, doseq=True))
        for form in forms
        if url
    ]


def _read_reply(page: Page) -> Findings | None:
    reply = page.json if page.json is not None else _script_literal(page.text)
    if not isinstance(reply, dict) or "html" not in reply:
        return None
    thread_id, update = page.notes["thread"], reply.get("update_data") or {}
    known = {key[7:]: parent for key, parent in page.notes.items() if key.startswith("parent ")}
    arrived = zip(update.get("new_cids_order") or (), update.get("new_cids_data") or (), strict=False)
    new = {
        str(cid): str(int(data["pid"] or 0) or thread_id) for cid, data in arrived if str(cid) not in known
    }
    parents, bodies = known | new, reply["html"] or {}
    comments = []
    for cid, parent in parents.items():
        if cid in new or f"comment_{cid}" in bodies:
            piece = Page(
                f"<div id='comment_top_{cid}'>{bodies.get(f'comment_{cid}', '')}", page.notes["story"]
            )
            comments.append(_comment(piece, piece.ids, thread_id, cid, parent))
    unfinished = parents if new and len(parents) < (page.notes["total"] or 0) else ()
    links = _calls(page, thread_id, [comment for comment in comments if comment.id in new], unfinished)
    return Findings(_site(page), comments=comments, links=links, notes=_parent_notes(new))


def _script_literal(text: str) -> Any:
    """Older servers reply with JavaScript's bare keys and single quotes. It is rewritten, never run."""

    def as_json(token: re.Match[str]) -> str:
        if token[4]:
            return f'"{token[3]}":'
        if token[1] is None and token[2] is None:
            return token[0]
        inside = token[2] if token[1] is None else token[1][1:-1]
        respelt = {"\\'": "'", '"': '\\"'}
        return '"' + re.sub(r'\\.|"', lambda part: respelt.get(part[0], part[0]), inside) + '"'

    try:
        return orjson.loads(_LITERAL.sub(as_json, text.strip().strip("();")))
    except orjson.JSONDecodeError:
        return None
