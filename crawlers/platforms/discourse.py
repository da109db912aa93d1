"""Discourse: topics and topic lists, as JSON or as the pages that embed it."""

import json
import re
from typing import Any
from urllib.parse import urlencode

from crawlers.findings import INSTEAD, Findings, Link
from crawlers.markup import Element, attribute, first, fragment, inner_html, select, words
from crawlers.page import Page
from crawlers.values import count, matched, moment, string, unix_time
from schemas.records import BY_PLACE, Comment, Thread

NAME = "Discourse"
POSTS_A_CALL = 20
LIKE, NOTICE = 2, 3
UNKNOWN = -1  # a post number

_LIST = re.compile(r"(?<!/)/(?:c/|tag/|(?:latest|top|new)(?:[/?]|$)|\w+\.json)")
_TOPIC = re.compile(r"(.*?)/t/(?:(?!\d+(?:/|$))([^/?#]+)/)?(\d+)")


def read(page: Page) -> Findings | None:
    if isinstance(page.json, dict):
        if "post_stream" in page.json:
            return _read_topic(page, page.json)
        return _read_list(page, page.json["topic_list"]) if "topic_list" in page.json else None
    if not page.meta.get("generator", "").startswith("Discourse") and "data-preloaded" not in page.ids:
        return None
    site, address = page.site("discourse"), page.address or ""
    topic = _TOPIC.match(address)
    if findings := _read_application(page, topic and topic[3]):
        return findings
    if topic:
        if page.step == INSTEAD or page.url is None:
            return _read_bare_page(page, topic[3], topic[0])
        return Findings(site, links=[Link(f"{topic[0]}.json", step="topic", api=True, instead=page.url)])
    if page.step == INSTEAD or page.url is None:
        topics = (page.link(anchor.get("href")) for anchor in select(page.html, "a.raw-topic-link, a.title"))
        return Findings(site, links=[Link(url, "thread") for url in topics if url])
    base = address.partition("?")[0].rstrip("/").removesuffix("/categories")
    own = re.search(r"/(c|tag)/|/(latest|top|new)$", base)
    return Findings(
        site,
        links=[Link(base + (".json" if own else "/latest.json"), "thread", "list", True, instead=page.url)],
    )


def _read_application(page: Page, thread_id: str | None) -> Findings | None:
    """The page that browsers get. It embeds the topic first opened, and shows the posts last scrolled to."""
    holder = page.ids.get("data-preloaded")
    inside = "" if holder is None else (holder.text or "").strip()  # in newer versions
    preloaded = json.loads(attribute(holder, "data-preloaded") or inside or "{}")
    embedded = next(
        (preloaded[key] for key in preloaded if re.fullmatch(rf"topic_{thread_id or '[0-9]+'}", key)), None
    )
    topic = json.loads(embedded) if isinstance(embedded, str) else embedded
    shown = list(map(_shown_post, select(page.html, "article[data-post-id][id^='post_']")))
    if topic is None:
        if not (shown and thread_id):
            return None
        slug, title = matched(r"/t/([^/]+)/\d", page.address), words(first(page.html, ".fancy-title", "h1"))
        topic = {"id": thread_id, "slug": slug, "title": title, "post_stream": {"posts": []}}
    posts = topic["post_stream"]["posts"]
    held = {str(post["id"]) for post in posts}
    posts += [post for post in shown if post["id"] not in held]
    return _read_topic(page, topic)


def _shown_post(article: Element) -> dict[str, Any]:
    """As the JSON has it, but for its parent, which is not shown."""
    created = unix_time(attribute(first(article, ".post-date [data-time]"), "data-time"))
    likes = count(words(first(article, ".like-count", ".reactions-counter"))) or 0
    return {
        "id": article.get("data-post-id"),
        "post_number": int(article.get("id")[5:]),
        "reply_to_post_number": UNKNOWN,
        "username": attribute(first(article, ".topic-meta-data [data-user-card]"), "data-user-card"),
        "created_at": created and created.isoformat(),
        "cooked": inner_html(first(article, ".regular .cooked", ".cooked")),
        "actions_summary": [{"id": LIKE, "count": likes}],
    }


def _root(page: Page) -> str | None:
    """The forum's address. Its JSON gives that away only in the paths of avatars."""
    if page.notes.get("root"):
        return page.notes["root"]
    if page.is_json and page.copy:
        host = matched(r"/user_avatar\\?/([\w.-]+)", page.text)
        if host:
            return f"https://{host}"
    found = _TOPIC.match(page.address or "")
    return found[1] if found else (page.permalink("/") or "").rstrip("/") or None


def _read_list(page: Page, listing: dict[str, Any]) -> Findings:
    root = _LIST.split(page.url or "https://forum/")[0].rstrip("/")
    links = []
    for topic in listing["topics"]:
        url = f"{root}/t/{topic.get('slug') or 'topic'}/{topic['id']}"
        stamp = " ".join(str(topic.get(name)) for name in ("posts_count", "like_count", "last_posted_at"))
        links.append(Link(f"{url}.json", "thread", api=True, stamp=stamp, instead=url))
    if more := page.link(
        re.sub(r"^([^?]*?)(?:\.json)?\?", r"\1.json?", listing.get("more_topics_url") or "")
    ):
        links.append(Link(more, "listing", api=True))
    return Findings(page.site("discourse"), links=links)


def _read_topic(page: Page, topic: dict[str, Any]) -> Findings:
    posts, stream = topic["post_stream"]["posts"], topic["post_stream"].get("stream")
    thread_id = str(topic.get("id") or page.notes.get("thread") or posts[0]["topic_id"])
    root = _root(page)
    slug = topic.get("slug") or (posts and posts[0].get("topic_slug")) or "topic"
    url = f"{root}/t/{slug}/{thread_id}" if root else None
    numbered = {f"#{post['post_number']}": str(post["id"]) for post in posts}

    def post_id(number: int | None) -> str | None:
        return numbered.get(f"#{number}") or page.notes.get(f"#{number}")

    comments = []
    for post in posts:
        likes = (
            action.get("count", 0) for action in post.get("actions_summary") or () if action["id"] == LIKE
        )
        is_opening = post["post_number"] == 1
        comment = Comment(
            thread_id,
            str(post["id"]),
            None if is_opening else post_id(post.get("reply_to_post_number") or 1) or thread_id,
            author=string(post.get("username")),
            created=moment(post.get("created_at")),
            title=string(topic.get("title")) if is_opening else None,
            text=_with_plain_quotes(string(post.get("cooked"))),
            score=float(next(likes, 0)),
            url=url and f"{url}/{post['post_number']}",
            moderation="notice" if post.get("post_type") == NOTICE else None,
            markup="html",
        )
        comments.append(comment)
    findings = Findings(page.site("discourse", root), comments=comments)
    findings.notes = {"thread": thread_id, "root": root, **numbered}
    if page.step == "posts":
        return findings
    stated = len(stream) if stream else topic.get("posts_count")
    if re.search(r"[?&](?:filter|username_filters)=", page.url or ""):  # then it counts only a part
        stated = None
    total = stated - 1 if stated else None
    complete = None if stated else False
    findings.threads = [Thread(thread_id, string(topic.get("title")), url, None, "likes", total, complete)]
    # Replies name their parent by number, so the posts are read from the first on.
    held = set(numbered.values()) if "#1" in numbered else set()
    wanted = [("post_ids[]", post) for post in stream or () if str(post) not in held]
    own = _TOPIC.match(page.address or "")
    for at in range(0, len(wanted), POSTS_A_CALL):
        call = (
            f"{own[1] if own else root}/t/{thread_id}/posts.json?{urlencode(wanted[at : at + POSTS_A_CALL])}"
        )
        findings.links.append(Link(call, step="posts", api=True))
    return findings


def _with_plain_quotes(cooked: str | None) -> str | None:
    return inner_html(fragment(cooked), quotes="aside.quote") if cooked and "<aside" in cooked else cooked


def _read_bare_page(page: Page, thread_id: str, url: str) -> Findings | None:
    """The page for search engines has no post ids or parents, so it serves only where the JSON is off."""
    title, comments = page.meta.get("og:title") or words(first(page.html, "h1")), []
    for post in select(page.html, "div.crawler-post"):
        number = matched(r"(\d+)", post.get("id") or words(first(post, "[itemprop=position]")))
        if number is None:
            continue
        comment = Comment(
            thread_id,
            f"{BY_PLACE}{number}",
            None if number == "1" else thread_id,
            author=words(first(post, ".creator [itemprop=name]", ".creator a")),
            created=moment(attribute(first(post, "time"), "datetime")),
            title=title if number == "1" else None,
            text=inner_html(first(post, "div.post"), quotes="aside.quote"),
            score=float(count(words(first(post, ".post-likes"))) or 0),
            url=f"{url}/{number}",
            markup="html",
        )
        comments.append(comment)
    if not comments:
        return None
    thread = Thread(thread_id, title, url, rating_system="likes", complete=False)
    links = [Link(link, step=INSTEAD) for link in [page.link(page.meta.get("next"))] if link]
    return Findings(page.site("discourse"), [thread], comments, links=links)
