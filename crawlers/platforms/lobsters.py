"""Lobsters and the sites that run its software: stories and their lists, as JSON or as pages."""

from typing import Any

from crawlers.findings import INSTEAD, Findings, Link
from crawlers.markup import Element, attribute, classes, first, inner_html, select, words
from crawlers.page import Page
from crawlers.values import count, matched, moment, number, string, unix_time
from schemas.records import Comment, Thread

NAME = "Lobsters"
HOME = "lobste.rs"


def read(page: Page) -> Findings | None:
    data = page.json
    if isinstance(data, dict) and {"short_id", "comments"} <= data.keys():
        return _read_story(page, data)
    if isinstance(data, list) and data and isinstance(data[0], dict) and "comments_url" in data[0]:
        links = [_call(page, story["short_id"], str(story.get("comment_count"))) for story in data]
        return Findings(page.site(HOME), links=links)
    stories = [item for item in page.html.iter("li") if "story" in classes(item) and _short_id(item)]
    if not stories:
        return None
    boxes = [box for box in select(page.html, "div.comment") if _short_id(box)]
    if len(stories) == 1 or boxes:
        return _read_page(page, stories[0], boxes)
    links = [_call(page, _short_id(story), words(first(story, ".comments_label"))) for story in stories]
    for anchor in select(page.html, ".morelink a"):
        if ">>" in (words(anchor) or "") and (url := page.link(anchor.get("href"))):
            links.append(Link(url, "listing"))
    return Findings(page.site(HOME), links=links)


def _call(page: Page, story: str, stamp: str | None) -> Link:
    url = page.link(f"/s/{story}") or f"https://{HOME}/s/{story}"
    return Link(f"{url}.json", "thread", api=True, stamp=stamp, instead=url)


def _short_id(element: Element) -> str:
    return element.get("data-shortid") or matched(r"^(?:story|c)_([a-z0-9]{6})$", element.get("id")) or ""


def _name(user: Any) -> str | None:
    return string(user.get("username") if isinstance(user, dict) else user)


def _read_story(page: Page, story: dict[str, Any]) -> Findings:
    thread_id, title = str(story["short_id"]), string(story.get("title"))
    site = page.site(HOME, string(story.get("short_id_url")))
    url = f"https://{site}/s/{thread_id}"
    author, text = _name(story.get("submitter_user")), string(story.get("description"))
    created, score = moment(story.get("created_at")), number(story.get("score"))
    comments = [Comment(thread_id, thread_id, None, author, created, title, text, score, url, markup="html")]
    above = [thread_id]  # older replies give only a depth, counted from 1
    for row in story["comments"]:
        del above[row.get("indent_level") or 1 :]
        comment = Comment(
            thread_id,
            str(row["short_id"]),
            string(row.get("parent_comment")) or above[-1],
            author=_name(row.get("commenting_user")),
            created=moment(row.get("created_at")),
            text="[deleted]" if row.get("is_deleted") else (string(row.get("comment")) or "").strip(),
            score=number(row.get("score")),
            url=f"https://{site}/c/{row['short_id']}",
            markup="html",
        )
        comments.append(comment)
        above.append(comment.id)
    thread = Thread(thread_id, title, url, None, "votes", count(story.get("comment_count")))
    return Findings(site, [thread], comments)


def _post(box: Element, thread_id: str, parent: str | None, url: str, body: Element) -> Comment:
    names = (words(anchor) for anchor in select(box, ".byline a[href*='/~'], .byline a[href*='/u/']"))
    time = first(box, ".byline time", ".byline span[title]")
    votes = first(box, ".voters .score", ".voters .upvoter")
    return Comment(
        thread_id,
        _short_id(box),
        parent,
        author=next(filter(None, names), None),
        # The time shown is the server's own, and only older pages say which that is.
        created=unix_time(attribute(time, "data-at-unix"))
        or moment(matched(r"(.+ [-+]\d{4})$", attribute(time, "title"))),
        text=inner_html(body),
        score=number(words(votes)),
        url=url,
        markup="html",
    )


def _read_page(page: Page, story: Element, boxes: list[Element]) -> Findings:
    own = attribute(first(page.html, "link[rev=canonical]"), "href")
    thread_id, site = _short_id(story), page.site(HOME, own)
    url, title = f"https://{site}/s/{thread_id}", words(first(story, "a.u-url", ".link a"))
    comments = [_post(story, thread_id, None, url, first(page.html, ".story_text"))._replace(title=title)]
    owners = {box.getparent(): _short_id(box) for box in boxes}
    for box in boxes:
        parent = next((owners[item] for item in box.getparent().iterancestors() if item in owners), thread_id)
        link = f"https://{site}/c/{_short_id(box)}"
        comments.append(_post(box, thread_id, parent, link, first(box, ".comment_text")))
    total = count(words(first(story, ".comments_label"))) or len(boxes)
    findings = Findings(site, [Thread(thread_id, title, url, None, "votes", total)], comments)
    if page.step != INSTEAD:
        findings.links = [Link(_call(page, thread_id, None).url, step="story", api=True)]
        findings.provisional = True
    return findings
