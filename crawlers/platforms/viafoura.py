"""Viafoura's comment widget, as on Daily Kos. The page only names the conversation; the API holds it."""

from collections import Counter
from typing import Any
from urllib.parse import quote

from w3lib.url import add_or_replace_parameter

from crawlers.findings import Findings, Link, Outcome, PageError
from crawlers.markup import attribute, first
from crawlers.page import Page
from crawlers.sites import host_of
from crawlers.values import count, moment, number, string, unix_time
from schemas.records import Comment, Thread

NAME = "Viafoura"
ORDER = 20
API_HOSTS = ("tyrion.viafoura.co", "livecomments.viafoura.co", "iam.viafoura.co")


def read(page: Page) -> Findings | None:
    steps = {"site": _read_site, "container": _read_container, "name": _read_name}
    if "container" in page.notes:
        step = steps.get(page.step.partition(" ")[0], _read_comments)
        return step(page, page.json) if isinstance(page.json, dict) else None
    if "vf-conversations" not in page.text and "viafoura" not in page.text and "vf:" not in page.text:
        return None
    widget = first(page.html, "vf-conversations")
    container = attribute(widget, "vf-container-id") or page.meta.get("vf:container_id")
    if widget is None and container is None:
        return None
    if container is None and (post := attribute(first(page.html, "[data-post-id]"), "data-post-id")):
        container = f"post_{post}"
    address = page.believed(page.meta.get("vf:url")) or page.address
    if container is None or address is None:
        message = (
            "its comments are held by Viafoura, but the page does not say which conversation is its own."
        )
        raise PageError(Outcome.UNSUPPORTED, message)
    notes = {"container": container, "url": address, "title": page.meta.get("og:title")}
    notes["created"] = page.meta.get("article:published_time")
    domain = page.meta.get("vf:domain") or host_of(address)
    call = Link(f"https://{API_HOSTS[0]}/v3/sections/sites/{quote(domain, '')}", step="site", api=True)
    return Findings(page.site("viafoura"), links=[call], notes=notes)


def _base(section: str) -> str:
    return f"https://{API_HOSTS[1]}/v4/livecomments/{quote(section, '')}"


def _read_site(page: Page, data: dict[str, Any]) -> Findings:
    url = f"{_base(data['uuid'])}/contentcontainer/id?container_id={quote(page.notes['container'], '')}"
    links = [Link(url, step="container", api=True)]
    return Findings(page.site(""), links=links, notes={"section": data["uuid"]})


def _read_container(page: Page, data: dict[str, Any]) -> Findings:
    notes, uuid = page.notes, data["content_container_uuid"]
    thread_id, title, url = notes["container"], notes["title"], notes["url"]
    thread = Thread(thread_id, title, url, None, "votes", count(data.get("total_visible_content")))
    opening = Comment(thread_id, thread_id, created=moment(notes["created"]), title=title, url=url)
    comments = f"{_base(notes['section'])}/{quote(uuid, '')}/comments"
    call = Link(f"{comments}?limit=100&reply_limit=5&sorted_by=newest", step="comments", api=True)
    return Findings(
        page.site(""), [thread], [opening], links=[call], notes={"uuid": uuid, "comments": comments}
    )


def _read_comments(page: Page, data: dict[str, Any]) -> Findings:
    notes, rows, findings = page.notes, data["contents"], Findings(page.site(""))
    thread_id = notes["container"]
    tops = [row for row in rows if row["parent_uuid"] == notes["uuid"]]
    for row in rows:
        if (row.get("state") or row.get("simplified_state") or "visible") != "visible":
            continue
        parent = thread_id if row["parent_uuid"] == notes["uuid"] else row["parent_uuid"]
        likes, dislikes = number(row.get("total_likes")), number(row.get("total_dislikes"))
        comment = Comment(
            thread_id,
            row["content_uuid"],
            parent,
            created=unix_time(row.get("date_created") or row["time"]),
            text=string(row.get("content")),
            score=None if likes is None else likes - (dislikes or 0),
            url=notes["url"],
            markup="html",
        )
        findings.comments.append(comment)
        if actor := string(row.get("actor_uuid")):
            findings.notes[f"by {comment.id}"] = [actor, parent]
            url = f"https://{API_HOSTS[2]}/v3/sections/{notes['section']}/users/{quote(actor, '')}"
            findings.links.append(Link(url, "fill", f"name {actor}", True))
    received = Counter(row["parent_uuid"] for row in rows)
    for row in tops if page.step == "comments" else ():
        if (replies := row.get("total_replies") or 0) > received[row["content_uuid"]]:
            url = f"{notes['comments']}/{quote(row['content_uuid'], '')}?limit={max(replies, 100)}"
            findings.links.append(Link(url, step=f"replies {row['content_uuid']}", api=True))
    if data.get("more_available") and rows and page.url:
        last = (tops if page.step == "comments" and tops else rows)[-1]["content_uuid"]
        findings.links.append(
            Link(add_or_replace_parameter(page.url, "starting_from", last), step=page.step, api=True)
        )
    return findings


def _read_name(page: Page, data: dict[str, Any]) -> Findings:
    """Rows that hold nothing but the author, and so change nothing else."""
    actor, name = page.step.removeprefix("name "), string(data.get("preferred_username"))
    comments = [
        Comment(page.notes["container"], key[3:], value[1], name, cut=True)
        for key, value in page.notes.items()
        if key.startswith("by ") and value[0] == actor
    ]
    return Findings(page.site(""), comments=comments)
