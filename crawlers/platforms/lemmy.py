"""Lemmy on any instance: posts and their comments from version 3 of the API, or else from the page."""

from typing import Any
from urllib.parse import quote

from w3lib.url import add_or_replace_parameter, url_query_parameter

from crawlers.findings import INSTEAD, Findings, Link
from crawlers.markup import Element, attribute, first, inner_html, select, words
from crawlers.page import Page
from crawlers.values import count, matched, moment, number, string
from schemas.records import Comment, Thread

NAME = "Lemmy"


def read(page: Page) -> Findings | None:
    data = page.json
    if isinstance(data, dict):
        if "post_view" in data:
            return _read_post(page, data["post_view"])
        if _holds(page, data, "comments"):
            return _read_comments(page, data["comments"])
        return _read_list(page, data["posts"]) if _holds(page, data, "posts") else None
    if "lemmy-site" not in page.text or first(page.html, ".lemmy-site") is None:
        return None
    own = attribute(first(page.html, ".post h1 a, a[href*='scrollToComments']"), "href")
    is_post = "postContent" in page.ids or first(page.html, "article.comment-node") is not None
    if post_id := matched(r"/post/(\d+)", page.address) or (is_post and matched(r"/post/(\d+)", own)):
        return _read_page(page, post_id)
    site = page.site("lemmy")
    if page.step == INSTEAD or page.url is None:
        posts = dict.fromkeys(
            filter(None, (matched(r"^(/post/\d+)", href) for href in page.html.xpath("//a/@href")))
        )
        return Findings(site, links=[Link(url, "thread") for url in map(page.link, posts) if url])
    community = matched(r"/c/([^/?#]+)", page.address)
    query = f"community_name={quote(community, '@%')}" if community else "type_=Local"
    call = f"{page.link('/api/v3/post/list')}?{query}&sort=NewComments&limit=50&page=1"
    return Findings(site, links=[Link(call, "thread", "posts", True, instead=page.url)])


def _holds(page: Page, data: dict[str, Any], key: str) -> bool:
    rows = data.get(key)
    if not isinstance(rows, list):
        return False
    return isinstance(rows[0], dict) and {"post", "creator"} <= rows[0].keys() if rows else page.step == key


def _site(page: Page, views: list[dict[str, Any]]) -> str:
    """Ids belong to one instance, which is the host of whatever a reply calls local."""
    parts = (part for view in views for part in view.values() if isinstance(part, dict) and part.get("local"))
    return page.site("lemmy", next((part.get("ap_id") or part.get("actor_id") for part in parts), None))


def _next_page(page: Page) -> str:
    url = page.url or ""
    return add_or_replace_parameter(url, "page", str((count(url_query_parameter(url, "page")) or 1) + 1))


def _calls(page: Page, post_id: str) -> list[Link]:
    api = page.link("/api/v3")
    comments = f"{api}/comment/list?post_id={post_id}&type_=All&sort=Old&limit=50&page=1"
    return [
        Link(f"{api}/post?id={post_id}", step="post", api=True),
        Link(comments, step="comments", api=True),
    ]


def _read_list(page: Page, views: list[dict[str, Any]]) -> Findings:
    links = []
    for view in views:
        url, post_id = page.link(f"/post/{view['post']['id']}"), view["post"]["id"]
        stamp = str(view["counts"]["comments"])
        links.append(_calls(page, post_id)[0]._replace(role="thread", stamp=stamp, instead=url))
    return Findings(_site(page, views), links=[*links, Link(_next_page(page), "listing", "posts", True)])


def _opening(site: str, view: dict[str, Any], total: int | None) -> tuple[Thread, Comment]:
    post, thread_id = view["post"], str(view["post"]["id"])
    title, url = string(post.get("name")), f"https://{site}/post/{thread_id}"
    # Posts and comments are numbered apart.
    opening = Comment(
        thread_id, f"post-{thread_id}", created=moment(post.get("published")), title=title, url=url
    )
    thread = Thread(thread_id, title, url, string((view.get("community") or {}).get("name")), "votes", total)
    return thread, opening._replace(text=string(post.get("body")), markup="markdown")


def _read_post(page: Page, view: dict[str, Any]) -> Findings:
    site = _site(page, [view])
    thread, opening = _opening(site, view, count(view["counts"].get("comments")))
    opening = opening._replace(
        author=string(view["creator"]["name"]), score=number(view["counts"].get("score"))
    )
    return Findings(site, [thread], [opening], links=_calls(page, thread.id)[1:])


def _read_comments(page: Page, views: list[dict[str, Any]]) -> Findings:
    findings = Findings(_site(page, views))
    for view in {view["post"]["id"]: view for view in views}.values() if not page.notes else ():
        thread, opening = _opening(findings.site, view, None)
        findings.threads.append(thread)
        findings.comments.append(opening)
    for view in views:
        row, thread_id = view["comment"], str(view["post"]["id"])
        parent = row["path"].split(".")[-2]
        comment = Comment(
            thread_id,
            str(row["id"]),
            f"post-{thread_id}" if parent == "0" else parent,
            author=string(view["creator"]["name"]),
            created=moment(row.get("published")),
            text="[deleted]" if row.get("deleted") or row.get("removed") else string(row.get("content")),
            score=number(view["counts"].get("score")),
            url=f"https://{findings.site}/comment/{row['id']}",
            markup="markdown",
        )
        findings.comments.append(comment)
    findings.links = [Link(_next_page(page), step="comments", api=True)] if views else []
    return findings


def _post(box: Element, blank: Comment, body: Element) -> Comment:
    tips = [] if box is None else box.xpath(".//@data-tippy-content | .//@aria-label")
    votes = {kind: count(matched(rf"([\d,]+) {kind}", " ".join(tips))) for kind in ("Upvote", "Downvote")}
    points = matched(r"(?<![\d.,])(-?[\d,]+) (?:Points?|Score)", " ".join(tips))
    score = number(points and points.replace(",", ""))
    if score is None and votes["Upvote"] is not None:
        score = float(votes["Upvote"] - (votes["Downvote"] or 0))
    shown = (attribute(first(box, ".moment-time"), "data-tippy-content") or "").partition("\n")[0]
    return blank._replace(
        author=matched(r"/u/([^@/?]+)", attribute(first(box, "a.person-listing"), "href")),
        created=moment(shown),
        text=inner_html(body),
        score=score,
        markup="html",
    )


def _read_page(page: Page, thread_id: str) -> Findings:
    site, head = page.site("lemmy"), first(page.html, ".post-listing")
    title, url = words(first(head, "h1")) or page.meta.get("og:title"), f"https://{site}/post/{thread_id}"
    blank = Comment(thread_id, f"post-{thread_id}", title=title, url=url)
    comments = [_post(head, blank, first(page.ids.get("postContent"), ".md-div"))]
    boxes = select(page.html, "article.comment-node[id^='comment-']")
    owners = {box.getparent(): box.get("id")[8:] for box in boxes}
    for box in boxes:
        comment_id = box.get("id")[8:]
        parent = next((owners[item] for item in box.getparent().iterancestors() if item in owners), blank.id)
        reply = Comment(thread_id, comment_id, parent, url=f"https://{site}/comment/{comment_id}")
        comments.append(_post(box, reply, first(box, ".md-div")))
    total = count(attribute(first(head, "a[href*='scrollToComments']"), "title"))
    section = matched(r"/c/([^@/?]+)", attribute(first(head, "a.community-link"), "href"))
    findings = Findings(site, [Thread(thread_id, title, url, section, "votes", total)], comments)
    findings.links, findings.provisional = _calls(page, thread_id), True
    return findings
