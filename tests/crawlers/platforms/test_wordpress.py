"""All pages and replies here are invented."""

from datetime import UTC, datetime

import orjson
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


OWN = "<p>As <cite>Car Weekly</cite> wrote on May 5, 2001, it is <strong>slow</strong>.</p>"


@pytest.mark.parametrize(
    "theme",
    [
        '<div class="comment-author meta"><strong>Ann B</strong> January 2, 2024 at 1:16 pm'
        '<a class="comment-reply-link"> - Reply</a></div><div class="comment-text">{}</div>',
        '<p class="comment-author"><span class="comment-author-name">Ann B</span> '
        '<span class="says">says</span></p>'
        '<p class="comment-meta">2 January 2024 at 13:16</p><div class="comment-content">{}</div>',
        '<div class="wpd-comment-author ">Ann B</div>'
        '<div class="wpd-comment-date" title="2. Januar 2024 13:16">'
        '1 year ago</div><div class="wpd-comment-text">{}</div>',
        '<b class="fn">Ann B</b><time datetime="2024-01-02T13:16"></time>'
        '<section class="x-comment-content">{}</section>',
        '<cite class="fn">Ann B</cite><small class="commentmetadata">January 2nd, 2024 at 1:16 pm</small>{}',
    ],
    ids=["bare date", "paragraphs", "tooltip", "section", "no wrapper"],
)
def test_name_and_time_are_found_in_any_theme_and_never_in_the_text(theme):
    item = f'<li id="comment-1" class="comment comment-author-ann bypostauthor">{theme.format(OWN)}</li>'
    _, found = read_saved(page(item).encode(), "a.html").comments
    assert (found.author, found.created, found.text) == (
        "Ann B",
        datetime(2024, 1, 2, 13, 16, tzinfo=UTC),
        OWN,
    )


def test_a_picture_from_a_blog_does_not_make_a_page_wordpress():
    other = '<div id="comment-1"><p>See <img src="https://blog.example/wp-content/a.png"></p></div>'
    assert read_saved(other.encode(), "a.html") is None


def test_anchors_that_stand_before_their_comments():
    items = "".join(f'<a id="comment-{number}"></a><div>{body(number)}</div>' for number in (1, 2))
    _, *comments = read_saved(page(items).encode(), "a.html").comments
    assert [(it.author, it.text) for it in comments] == [(f"reader{n}", f"<p>Words {n}</p>") for n in (1, 2)]


@pytest.mark.parametrize("api", ["wp-json/", "index.php?rest_route=/", "?rest_route=/"])
def test_blogs_in_folders_of_one_host_stay_apart(web, api):
    for folder in ("", "/cars", "/food"):
        shown = page(CLASSIC).replace(f"{HOME}/wp-json/", f"{HOME}/{api}").replace(HOME, HOME + folder)
        web.pages[f"{HOME}{folder}/wipers/"] = shown
        assert web.crawl(f"{HOME}{folder}/wipers/").new == 3
        assert web.store.write([read_saved(shown.encode(), "a.html")]).comments.new == 0
    assert web.store.sites() == ["blog.example", "blog.example/cars", "blog.example/food"]


def test_a_name_holds_no_date_and_no_entity():
    byline = '<div class="comment-author"><span>Fay</span><span class="comment-date">May 1, 2024</span></div>'
    item = f'<li id="comment-1">{byline}<div class="comment-entry"><p>Words</p></div></li>'
    assert read_saved(page(item).encode(), "a.html").comments[1].author == "Fay"
    reply = orjson.dumps([row(1) | {"author_name": "Tom &amp; Jerry"}])
    assert read_saved(reply, "a.json").comments[1].author == "Tom & Jerry"


@pytest.mark.parametrize(
    ("language", "other", "month"),
    [("en-US", "13/04/2024", 4), ("en-GB", "04/13/2024", 3), ("en-GB", "", 4), ("fr", "", 4), ("en", "", 3)],
)
def test_day_and_month_follow_the_pages_other_dates_or_else_its_language(language, other, month):
    items = "".join(
        f'<li id="comment-{number}"><span class="comment-date">{date}</span><p>Words</p></li>'
        for number, date in enumerate(["03/04/2024 at 10:00", other], 1)
    )
    shown = page(items).replace("<html>", f'<html lang="{language}">')
    assert read_saved(shown.encode(), "a.html").comments[1].created.month == month
