"""MacRumors articles, which show a few top-rated posts of the forum thread that holds their comments."""

from crawlers.findings import INSTEAD, Findings, Link
from crawlers.markup import Element, first, inner_html, select, words
from crawlers.page import Page
from crawlers.platforms.xenforo import thread_id_in
from crawlers.sites import site_name
from crawlers.values import count, matched, number
from schemas.records import Comment, Thread

NAME = "MacRumors"
ORDER = 10  # after XenForo, whose own pages link to threads too


def read(page: Page) -> Findings | None:
    if "Read All Comments" not in page.text and page.meta.get("og:site_name") != NAME:
        return None
    anchors = [anchor for anchor in page.html.iter("a") if thread_id_in(anchor.get("href"))]
    # The sidebar links to other articles' threads. Only this article's own link counts.
    own = [anchor for anchor in anchors if words(anchor) == "Read All Comments"]
    if not own and page.meta.get("og:type") == "article":
        own = [
            anchor for anchor in select(first(page.html, "article"), "a") if thread_id_in(anchor.get("href"))
        ]
        own = [anchor for anchor in own if matched(r"^\[? ?(\d[\d,]*) comments?", words(anchor))]
    href = own[0].get("href") if own else None
    url, target, thread_id = page.permalink(href), page.link(href), thread_id_in(href)
    if not (url and target and thread_id):
        return None
    boxes = select(page.ids.get("comments"), "div[class^='comment--']")
    if page.url and page.step != INSTEAD:
        return Findings(site_name(url), links=[Link(target, "thread", instead=page.url if boxes else None)])
    findings = Findings(site_name(url), links=[Link(target, "thread")])
    findings.comments = [comment for box in boxes for comment in _excerpt(box, thread_id, url)]
    if findings.comments:
        totals = (matched(r"([\d,]+) comments?", words(a)) for a in anchors if a.get("href") == href)
        total = count(next(filter(None, totals), None))
        findings.threads = [
            Thread(thread_id, words(first(page.html, "h1")), url, None, "likes", total, False)
        ]
    return findings


def _excerpt(box: Element, thread_id: str, url: str) -> list[Comment]:
    """Marked as cut, so that it never replaces the forum's own copy. Its date is only "3 months ago"."""
    name = first(box, "[class^='username--'] a")
    post_id = matched(r"/posts/(\d+)", None if name is None else name.get("href"))
    if post_id is None:
        return []
    comment = Comment(thread_id, post_id, thread_id, words(name), markup="html", cut=True)
    return [
        comment._replace(
            score=number(matched(r"Score: (-?\d+) Vote", words(box))),
            text=inner_html(first(box, "[class^='content--']"), quotes="[class*='quote']"),
            url=f"{url.rstrip('/')}/post-{post_id}",
        )
    ]
