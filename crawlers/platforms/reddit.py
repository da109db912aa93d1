"""Reddit's saved API replies, and the objects in its dump files. Its robots.txt allows no crawling."""

from collections.abc import Iterable
from typing import Any

from crawlers.findings import Findings
from crawlers.page import Page
from crawlers.values import count, moment, number, string, unix_time
from schemas.records import Comment, Thread

NAME = "Reddit"
SITE = "reddit.com"


def is_object(data: Any) -> bool:
    """Whether this is the `data` of a post or a comment, as a line of a dump is."""
    if not isinstance(data, dict) or "id" not in data or "created_utc" not in data:
        return False
    return ("link_id" in data and "body" in data) or ("title" in data and "subreddit" in data)


def read_object(data: dict[str, Any]) -> tuple[Thread | None, Comment] | None:
    """A post gives its thread as well."""
    if not is_object(data):
        return None
    post_id, is_post = str(data["id"]), "link_id" not in data
    thread_id = post_id if is_post else _bare(data["link_id"])
    text, title = string(data.get("selftext" if is_post else "body")), string(data.get("title"))
    # Unless `raw_json=1` was asked for, which shows in the HTML beside it, three characters come escaped.
    if not str(data.get("body_html") or data.get("selftext_html")).startswith("<"):
        text, title = _unescaped(text), _unescaped(title)
    url = f"https://www.{SITE}/comments/{thread_id}/"
    comment = Comment(
        thread_id,
        post_id,
        None if is_post else _bare(data.get("parent_id") or thread_id),
        author=None if data.get("author") == "[deleted]" else string(data.get("author")),
        created=unix_time(data["created_utc"]) or moment(data["created_utc"]),
        title=title if is_post else None,
        text=text,
        score=None if data.get("score_hidden") else number(data.get("score")),
        url=url if is_post else f"{url}_/{post_id}/",
        markup="markdown",
    )
    if not is_post:
        return None, comment
    section, total = string(data.get("subreddit")), count(data.get("num_comments"))
    return Thread(thread_id, title, url, section, "votes", total), comment


def read_objects(objects: Iterable[dict[str, Any]]) -> Findings:
    findings = Findings(SITE)
    for thread, comment in filter(None, map(read_object, objects)):
        findings.comments.append(comment)
        if thread:
            findings.threads.append(thread)
    return findings


def read(page: Page) -> Findings | None:
    data = page.json
    if isinstance(data, dict) and isinstance(data.get("json"), dict):
        data = (data["json"].get("data") or {}).get("things")
    waiting, objects = list(reversed(data)) if isinstance(data, list) else [data], []
    while waiting:
        thing = waiting.pop()
        if not isinstance(thing, dict) or not isinstance(thing.get("data"), dict):
            continue
        if thing.get("kind") == "Listing":
            waiting += reversed(thing["data"]["children"])
        elif thing.get("kind") in ("t1", "t3"):
            objects.append(thing["data"])
            waiting.append(thing["data"].get("replies"))
    return read_objects(objects) if objects else None


def _bare(name: Any) -> str:
    """An id without its kind. Some dumps give a parent as the number that its id spells in base 36."""
    if isinstance(name, int):
        digits = ""
        while name > 0:
            name, digit = divmod(name, 36)
            digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
        return digits
    return str(name).rpartition("_")[2]


def _unescaped(text: str | None) -> str | None:
    return text and text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
