"""WordPress comments from the REST API or else the page, and WooCommerce's reviews."""

import re
from collections import Counter
from copy import deepcopy
from datetime import datetime
from html import unescape
from typing import Any
from urllib.parse import urlencode

from crawlers.findings import INSTEAD, Findings, Link, layout_changed
from crawlers.markup import Element, attribute, classes, drop, first, inner_html, paragraphs, select, words
from crawlers.page import Page
from crawlers.platforms import schema_org, unreadable
from crawlers.structured import json_ld, stated_comments
from crawlers.values import count, matched, moment, number, string
from schemas.records import Comment, Thread

NAME = "WordPress"
ORDER = 30  # after the widgets that replace its comments
PER_PAGE = 100

_COMMENT = re.compile(r"(?:(?:li-|div-)?comment|wpd-comm)-(\d+)(?:_\d+)?")
# Not just any mention of /wp-content/: forum posts link to pictures there.
_SIGNS = (
    "link[href*='/wp-content/'], script[src*='/wp-content/'], script[src*='/wp-includes/'], "
    "meta[content^=WordPress], body[class*='postid-'], #comment_post_ID"
)
_BYLINES = (
    ".author",
    *(f"[class{how}'{joint}author{end}']" for joint in "-_" for how, end in (("$=", ""), ("*=", " "))),
)
_AUTHORS = (
    ".fn",
    ".comment-name, [class*='author-name'], [class*='author_name']",
    ", ".join(f"{byline} {tag}" for byline in _BYLINES for tag in ("cite", "strong", "b")),
    "cite",
    ".comment-author a",
    ", ".join(_BYLINES),
)
_BODIES = (
    ".comment-content",
    ".description",
    ".comment-text",
    ", ".join(f"[class*='comment{joint}{part}']" for joint in ("-", "_", "") for part in ("text", "content")),
    ".comment-entry",
    ".comment-body, .comment_body",
)
_DAY, _MONTH = r"\d\d?(?:st|nd|rd|th|\.)?", r"[^\W\d]{3,10}\.?"
_SPELT_TIME = re.compile(
    rf"\b(?:{_MONTH} {_DAY}|{_DAY} (?:de )?{_MONTH}),? (?:de )?\d{{4}}"
    r"(?:,? (?:\S{1,3} ){0,2}\d\d?:\d\d(?: ?[ap]m\b)?)?",
    re.I,
)
_FURNITURE = (
    ".reply, .comment-reply-link, .comment-respond, .comment-meta, .comment-metadata, .comment-author, "
    ".comment-likes, .jetpack-comment-likes-widget-wrapper, .star-rating, p.meta, "
    ".comment-awaiting-moderation, .fn, .commentmetadata"
)
_HEADINGS = "#comments-title, .comments-title, .woocommerce-Reviews-title, h2#comments, h3#comments"


def read(page: Page) -> Findings | None:
    if isinstance(page.json, list):
        return _read_api(page, page.json)
    if page.is_json or not ("https://api.w.org/" in page.meta or first(page.html, _SIGNS) is not None):
        return None
    boxes, pings = _boxes(page)
    if not boxes:
        is_open = "comments" in page.ids or "respond" in page.ids
        if not (is_open and _post_id(page)) or unreadable.named_in(page) or schema_org.read(page):
            return None
    is_product = "single-product" in classes(page.html.find("body"))
    if boxes and (is_product or any("review" in classes(box) for box in boxes.values())):
        return _read_reviews(page, boxes)
    return _read_post(page, boxes, pings)


def _boxes(page: Page) -> tuple[dict[str, Element], int]:
    """Each comment's outermost element by its id, and the number of pingbacks."""
    found: dict[str, Element] = {}
    for name, element in page.ids.items():
        if match := _COMMENT.fullmatch(name):
            found.setdefault(match[1], element)
    # An empty anchor stands inside its comment or, where several share a parent, before it.
    anchors = {key: box for key, box in found.items() if box.tag in ("a", "span") and not len(box)}
    shared = Counter(anchor.getparent() for anchor in anchors.values())
    for key, anchor in anchors.items():
        is_inside = shared[anchor.getparent()] == 1
        found[key] = anchor.getparent() if is_inside else next(anchor.itersiblings("*"), anchor)
    kinds = {key: {*classes(box), *classes(box.getparent())} for key, box in found.items()}
    pings = {key for key in found if kinds[key] & {"pingback", "trackback"}}
    kept = {key: box for key, box in found.items() if key not in pings and "recentcomments" not in kinds[key]}
    return kept, len(pings)


def _parents(boxes: dict[str, Element]) -> dict[str, str | None]:
    """Also takes each reply out of its parent, which would otherwise absorb its fields."""
    owners = {box: key for key, box in boxes.items()}
    for key, box in boxes.items():
        # Some themes put the id on an element inside the list item, and some the replies after it.
        item = box.getparent()
        if box.tag != "li" and item.tag == "li":
            owners.setdefault(item, key)
        if "children" in classes(after := box.getnext()):
            owners[after] = key
    parents = {
        key: next((owners[up] for up in box.iterancestors() if owners.get(up, key) != key), None)
        for key, box in boxes.items()
    }
    for key, box in boxes.items():
        if parents[key]:
            box.getparent().remove(box)
    return parents


def _post_id(page: Page) -> str | None:
    return (
        matched(r"\b(?:postid|page-id)-(\d+)", attribute(page.html.find("body"), "class"))
        or matched(r"wp/v2/\w+/(\d+)", attribute(first(page.html, "link[type='application/json']"), "href"))
        or attribute(page.ids.get("comment_post_ID"), "value")
        or matched(r"[?&]p=(\d+)", page.meta.get("shortlink"))
    )


def _blog(page: Page, claim: str | None = None, api: str | None = None) -> str:
    """The site's name, with the blog's folder: the blogs of one host each number their posts from 1."""
    site = page.site("wordpress", claim)
    api = page.believed(api or page.meta.get("https://api.w.org/"))
    folder = matched(r"^\w+://[^/]+(.*?)/(?:index\.php\b|wp-json\b|\?rest_route=)", api)
    return site if page.notes.get("site") else site + (folder or "")


def _address(url: str | None) -> str | None:
    return url and re.sub(r"comment-page-\d+/?|#.*", "", url)


def _fields(page: Page, box: Element) -> dict[str, Any]:
    """Themes differ, so the name and the time are looked for in whatever is not the comment's own words."""
    drop(box, ".says, .comment-reply-link, .comment-edit-link, .comment-respond, ul.children, ol.children")
    shown = first(box, *_BODIES)
    shown = box if shown is None and box.find("p") is not None else shown
    body = deepcopy(shown)
    if body is not None:
        body.attrib.clear()
        drop(body, _FURNITURE)
    around = {inner for part in select(shown, _FURNITURE) for inner in part.iter()}
    for part in select(shown, "p, blockquote"):
        if around.isdisjoint(part.iter()):
            part.clear()
    author = next(filter(None, (_name(part) for css in _AUTHORS for part in select(box, css))), None)
    return {"author": author, "date": _time(page, box), "body": body}


def _name(byline: Element) -> str | None:
    byline = deepcopy(byline)
    drop(byline, "time, .comment-date, .comment-metadata, .commentmetadata")
    return re.sub(r" says:?$", "", words(byline) or "") or None


def _time(page: Page, box: Element) -> datetime | None:
    labels = " ".join(" ".join(box.xpath(".//text() | .//@title")).split())
    candidates = (
        attribute(first(box, "time[datetime]"), "datetime"),
        words(first(box, ".comment-metadata a", ".comment-meta a[href*='#comment-']", ".comment-date")),
        *_SPELT_TIME.findall(labels)[:3],
    )
    return next(filter(None, map(page.moment, candidates)), None)


def _stated(page: Page) -> int | None:
    heading = matched(r"^(\d[\d,.]*) \w", words(first(page.html, _HEADINGS)))
    return count(heading) if heading else next(filter(None, map(stated_comments, json_ld(page))), None)


def _other_pages(page: Page) -> list[Link]:
    hrefs = page.html.xpath("//a/@href[contains(., 'comment-page-') or contains(., 'cpage=')]")
    own = (_address(page.address) or "").partition("?")[0]
    # Links to single comments, which sidebars are full of, are not the pager.
    pagers = [href.partition("#")[0] for href in hrefs if not re.search(r"#comment-\d|replytocom", href)]
    urls = (page.link(href) for href in dict.fromkeys(pagers) if (page.permalink(href) or "").startswith(own))
    return [Link(url, step=INSTEAD) for url in urls if url]


def _read_post(page: Page, boxes: dict[str, Element], pings: int) -> Findings:
    url = _address(page.address)
    post_id = _post_id(page)
    thread_id = post_id or schema_org.thread_id_of(url) or "post"
    title = words(first(page.html, "h1.entry-title, h1.wp-block-post-title")) or page.meta.get("og:title")
    total, pages = _stated(page), _other_pages(page)
    opening = Comment(
        thread_id,
        f"post-{thread_id}",  # posts and comments are numbered apart
        author=page.meta.get("author") or words(first(page.html, ".byline .author, .entry-meta .author")),
        created=moment(page.meta.get("article:published_time")),
        title=title,
        text=inner_html(first(page.html, ".entry-content", ".post-content", ".entry", ".postarea")),
        url=url,
        markup="html",
    )
    comments = [opening]
    for key, parent in _parents(boxes).items():
        fields = _fields(page, boxes[key])
        comment = Comment(
            thread_id, key, parent or opening.id, fields["author"], fields["date"], markup="html"
        )
        comments.append(comment._replace(text=inner_html(fields["body"]), url=url and f"{url}#comment-{key}"))
    if boxes and all(comment.text is None for comment in comments[1:]):
        raise layout_changed(NAME, "its theme's comments have no text where it is looked for")
    thread = Thread(thread_id, title, url, stated_total=total and max(total - pings, 0))
    findings = Findings(_blog(page), [thread], comments, links=pages)
    root = page.link(page.meta.get("https://api.w.org/"))
    if root and post_id and page.url and page.step != INSTEAD:
        findings.notes = {"thread": thread_id, "root": root}
        findings.links = [_call(findings.notes, 1)._replace(instead=page.url if pages else None)]
        findings.provisional = True
    return findings


def _read_reviews(page: Page, boxes: dict[str, Element]) -> Findings:
    product = next((thing for thing in json_ld(page) if "aggregateRating" in thing), None)
    blank = schema_org.blank_review(product or {"name": words(first(page.html, "h1"))})
    findings = Findings(_blog(page), links=_other_pages(page))
    findings.stated_reviews = schema_org.stated_reviews(product or {}) or _stated(page)
    for key, parent in _parents(boxes).items():
        stars = attribute(first(boxes[key], ".star-rating"), "aria-label")
        rating = number(words(first(boxes[key], "strong.rating")) or stars)
        fields = _fields(page, boxes[key])
        # A reply is the shop's answer, and no review.
        if parent is None and (text := paragraphs(fields["body"])):
            url = page.address and f"{_address(page.address)}#comment-{key}"
            review = blank._replace(text=text, id=key, date=fields["date"], rating=rating, url=url)
            findings.reviews.append(review._replace(author=fields["author"]))
    return findings


def _call(notes: Any, number: int) -> Link:
    query = urlencode({"post": notes["thread"], "per_page": PER_PAGE, "page": number, "order": "asc"})
    # Without pretty links the root is "/?rest_route=/".
    joint = "&" if "?" in notes["root"] else "?"
    return Link(f"{notes['root'].rstrip('/')}/wp/v2/comments{joint}{query}", step="comments", api=True)


def _read_api(page: Page, rows: list[Any]) -> Findings | None:
    is_ours = (
        rows and isinstance(rows[0], dict) and {"post", "parent", "date_gmt", "content"} <= rows[0].keys()
    )
    if not is_ours and (rows or page.step != "comments"):
        return None
    sample = rows[0] if rows and page.copy else {}
    own = sample.get("_links", {}).get("self", [{}])[0].get("href")
    findings = Findings(_blog(page, sample.get("link"), own or page.url))
    total = count(page.headers.get("x-wp-total")) if page.notes else None
    for thread_id in dict.fromkeys(str(row["post"]) for row in rows):
        findings.threads.append(Thread(thread_id, stated_total=total, complete=None if page.notes else False))
        findings.comments.append(Comment(thread_id, f"post-{thread_id}", cut=True))
    for row in rows:
        comment = Comment(
            str(row["post"]),
            str(row["id"]),
            str(row["parent"] or f"post-{row['post']}"),
            author=unescape(string(row.get("author_name")) or "") or None,
            created=moment(row["date_gmt"]),
            text=(string(row["content"]["rendered"]) or "").strip(),
            url=page.permalink(string(row.get("link"))),
            markup="html",
        )
        if row.get("type") not in ("pingback", "trackback"):
            findings.comments.append(comment)
    current, last = (
        count(matched(r"[?&]page=(\d+)", page.url)) or 1,
        count(page.headers.get("x-wp-totalpages")),
    )
    if page.notes and (current < last if last is not None else len(rows) >= PER_PAGE):
        findings.links = [_call(page.notes, current + 1)]
    return findings
