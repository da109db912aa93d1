"""All pages and replies here are invented."""

import pytest

from crawlers.findings import Outcome
from crawlers.saved import read_saved

HOME = "https://blog.example"
POST, API = f"{HOME}/wipers/", f"{HOME}/wp-json/wp/v2/comments?post=1&per_page=100&page={{}}&order=asc"


def body(number):
    return f"""<div class="comment-author"><cite class="fn">reader{number}</cite> says:</div>
        <div class="comment-meta">
        <a href="#comment-{number}"><time datetime="2024-01-01T12:00:00+02:00"></time></a></div>
        <p>Words {number}</p><div class="reply"><a>Reply</a></div>"""


def page(comments):
    return f"""<html><head><link rel="https://api.w.org/" href="{HOME}/wp-json/"><link rel="canonical"
        href="{POST}">
        </head><body class="postid-1"><div id="comments"><ol>{comments}
        <li id="comment-9" class="pingback"><p>Linked</p></li></ol></div>
        <li class="recentcomments">Recent</li>"""


CLASSIC = f"""<li id="comment-1" class="comment"><div id="div-comment-1" class="comment-body">{body(1)}</div>
    <ol class="children"><li id="comment-2" class="comment"><div class="comment-body">{body(2)}</div>
    </li></ol></li>"""
BESIDE = (
    f'<li id="li-comment-1">{body(1)}</li><ul class="children"><li>'
    f'<div id="comment-2">{body(2)}</div></li></ul>'
)


def row(number):
    fields = {"id": number, "post": 1, "parent": number - 1, "date_gmt": "2024-01-01T10:00:00"}
    return fields | {
        "author_name": f"reader{number}",
        "content": {"rendered": f"<p>From the API {number}</p>"},
    }


@pytest.mark.parametrize("theme", [CLASSIC, BESIDE], ids=["classic", "replies beside"])
def test_themes(theme):
    _, *comments = read_saved(page(theme).encode(), "a.html").comments
    assert [(it.id, it.parent_id, it.author, it.created.hour, it.text) for it in comments] == [
        ("1", "post-1", "reader1", 10, "<p>Words 1</p>"),
        ("2", "1", "reader2", 10, "<p>Words 2</p>"),
    ]


@pytest.mark.parametrize("shown", [CLASSIC, ""], ids=["on the page", "only in the API"])
def test_the_api_is_paged_and_a_recrawl_finds_nothing_new(web, monkeypatch, shown):
    monkeypatch.setattr("crawlers.web.memory.FLUSH_RECORDS", 0)
    headers = {"x-wp-totalpages": "2", "x-wp-total": "3"}
    web.pages = {
        POST: page(shown),
        API.format(1): (200, headers, [row(1), row(2)]),
        API.format(2): (200, headers, [row(3)]),
    }
    web.crawl(POST)
    thread, posts = web.only()
    assert (thread.complete, sorted(posts), posts["1"].text) == (
        True,
        ["1", "2", "3", "post-1"],
        "<p>From the API 1</p>",
    )
    assert web.crawl(POST).outcome == Outcome.NOTHING_NEW


def test_with_the_api_off_the_pages_are_read(web):
    pager = f'<a href="{POST}comment-page-2/#comments">Newer</a><h2 class="comments-title">4 thoughts</h2>'
    web.pages = {POST: page(CLASSIC + pager), API.format(1): (401, {}, "{}")}
    web.pages[f"{POST}comment-page-2/"] = page(f'<li id="comment-3">{body(3)}</li>')
    assert web.crawl(POST).ok
    assert (web.only()[0].complete, len(web.only()[1])) == (True, 4)


def test_counted_comments_that_neither_page_nor_api_gives_are_a_changed_layout(web):
    web.pages[POST] = page('<h2 class="comments-title">4 thoughts</h2>')
    assert web.crawl(POST).outcome == Outcome.LAYOUT
