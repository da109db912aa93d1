"""Business Insider's retired layout, for archived pages. Today's articles have no comments of their own."""

import re
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from crawlers.findings import Findings, layout_changed
from crawlers.markup import Element, drop, first, inner_html, words
from crawlers.page import Page
from crawlers.values import count, moment, unix_time
from schemas.records import Comment, Thread

NAME = "Business Insider"

_SHELL = re.compile(r"comment-shell-([0-9a-f]{24})")


def read(page: Page) -> Findings | None:
    if "comment-shell-" not in page.text:
        return None
    shells = {found[1]: shell for name, shell in page.ids.items() if (found := _SHELL.fullmatch(name))}
    if not shells:
        return None
    thread_id = urlsplit(page.address or "").path.strip("/") or next(iter(shells)) + "-article"
    title = page.meta.get("og:title") or words(first(page.html, "h1"))
    opening = Comment(
        thread_id,
        thread_id,
        author=page.meta.get("author"),
        created=moment(words(first(page.html, "span.date")), ZoneInfo("America/New_York")),
        title=title,
        text=inner_html(first(page.html, ".post-content")),
        url=page.address,
        markup="html",
    )
    comments = [_comment(page, thread_id, comment_id, shell) for comment_id, shell in shells.items()]
    if all(comment.text is None for comment in comments):
        raise layout_changed(NAME, "its comments have no text")
    thread = Thread(thread_id, title, page.address, rating_system="votes")
    return Findings(page.site("businessinsider.com"), [thread], [opening, *comments])


def _comment(page: Page, thread_id: str, comment_id: str, shell: Element) -> Comment:
    above = (_SHELL.fullmatch(div.get("id", "")) for div in shell.iterancestors("div"))
    up, down = (count(words(first(shell, f".rate-{way} .count"))) for way in ("up", "down"))
    name = next(iter(shell.xpath("(.//span[@class='smaller'])[1]/preceding-sibling::b[1]")), None)
    drop(name, ".explanation")
    return Comment(
        thread_id,
        comment_id,
        next((found[1] for found in above if found), thread_id),
        author=words(name),
        created=unix_time(int(comment_id[:8], 16)),  # the date shown has no year
        text=inner_html(first(shell, ".comment-text")),
        score=None if up is None else float(up - (down or 0)),
        url=page.permalink(f"/c/{comment_id}"),
        markup="html",
    )
