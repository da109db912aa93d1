"""Invented pages of MacRumors and Business Insider, and of platforms that are only named."""

import pytest

from crawlers.findings import Outcome, PageError
from crawlers.saved import read_saved
from tests.crawlers import forum

THREAD = "https://forums.macrumors.com/threads/topic.1/"
ARTICLE = f"""<a href="https://forums.macrumors.com/threads/other.2/">9 comments</a><div id="comments">
    <div class="comment--x"><div class="username--y"><a href="/posts/12">user5</a></div>
    <div class="content--z">Wor</div>
    Score: 7 Votes</div><a href="{THREAD}">Read All Comments</a></div>"""


def test_an_excerpt_never_spoils_the_thread_it_leads_to(web):
    posts = [forum.post(10), forum.post(11), forum.post(12, "Words", quotes=11)]
    web.pages = {"https://www.macrumors.com/a/": ARTICLE, THREAD: forum.thread_page(1, posts)}
    web.crawl("https://www.macrumors.com/a/")
    web.store.write([read_saved(ARTICLE.encode(), "a.html")])
    thread, stored = web.only()
    assert (thread.complete, len(stored), stored["12"].parent_id, stored["12"].text[-5:]) == (
        True,
        3,
        "11",
        "Words",
    )


def test_business_insiders_archived_layout():
    page = """<link rel="canonical"
        href="https://web.archive.org/web/2011/http://www.businessinsider.com/a-2011-9">
        <div id="comment-shell-4e7a3582eab8eab876000001"><a class="rate-up"><span class="count">2</span></a>
        <a class="rate-down"><span class="count">6</span></a>
        <b>reader<div class="explanation">Strikes</div></b>
        <span class="smaller">on Sep 21, 3:05 PM</span><div class="comment-text">Words</div></div>"""
    batch = read_saved(page.encode(), "a.html")
    comment = batch.comments[1]
    assert (batch.site, comment.parent_id, comment.author, comment.score) == (
        "businessinsider.com",
        "a-2011-9",
        "reader",
        -4,
    )
    assert f"{comment.created:%Y-%m-%d %H:%M}" == "2011-09-21 19:05"


@pytest.mark.parametrize(
    ("widget", "name"), [('id="disqus_thread"', "Disqus"), ('data-spot-id="1"', "OpenWeb")]
)
def test_a_platform_that_cannot_be_read_is_named(widget, name):
    page = (
        f'<link rel="https://api.w.org/" href="/wp-json/"><body class="postid-1"><div id="comments">'
        f"<div {widget}>"
    )
    with pytest.raises(PageError, match=name) as refusal:
        read_saved(page.encode(), "a.html")
    assert refusal.value.outcome == Outcome.UNSUPPORTED
