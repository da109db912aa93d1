"""All pages and replies here are invented."""

from html import escape
from urllib.parse import parse_qs, urlsplit

import orjson
import pytest

from crawlers.saved import read_saved

HOME = "https://talk.example"
TOPIC = f"{HOME}/t/wipers/7"
HEAD = (
    f'<html><head><meta name="generator" content="Discourse 3"><link rel="canonical" href="{TOPIC}"></head>'
)
BARE = HEAD + "".join(
    f'<div id="post_{n}" class="crawler-post"><div class="post">Words</div></div>' for n in (1, 2)
)


def post(number):
    cooked = '<aside class="quote"><div class="title">name:</div>Theirs</aside><p>Mine</p>'
    fields = {"id": 500 + number, "post_number": number, "reply_to_post_number": {44: 3, 45: 46}.get(number)}
    return fields | {"cooked": cooked, "score": 99.0, "actions_summary": [{"id": 2, "count": number}]}


def topic(numbers):
    stream = {"posts": [post(number) for number in numbers], "stream": list(range(501, 546))}
    return {"id": 7, "slug": "wipers", "title": "Wipers", "post_stream": stream}


def more(request):
    ids = parse_qs(urlsplit(request.url).query)["post_ids[]"]
    assert len(ids) <= 20
    return {"id": 7, "post_stream": {"posts": [post(int(it) - 500) for it in ids]}}


def preloaded(numbers):
    data = orjson.dumps({"topic_7": orjson.dumps(topic(numbers)).decode()}).decode()
    return f'{HEAD}<div id="data-preloaded" data-preloaded="{escape(data)}"></div>'


def in_script(numbers):
    data = orjson.dumps({"topic_7": orjson.dumps(topic(numbers)).decode()}).decode()
    return f'{HEAD}<script type="application/json" id="data-preloaded">{data}</script>'


def shown(number):
    return f"""<article id="post_{number}" data-post-id="{500 + number}"><div class="topic-meta-data">
        <a data-user-card="ann">Ann B</a><a class="post-date"><span data-time="1600000000000"></span></a>
        </div><div class="cooked"><p>Shown</p></div><button class="like-count">3</button></article>"""


@pytest.mark.parametrize(
    "page",
    [BARE, preloaded(range(1, 21)), preloaded(range(30, 46)), in_script(range(1, 21))],
    ids=["bare", "start", "end", "script"],
)
def test_a_whole_topic(web, page):
    web.pages = {TOPIC: page, f"{TOPIC}.json": topic(range(1, 21)), f"{HOME}/t/7/posts.json?*": more}
    web.crawl(TOPIC)
    thread, posts = web.only()
    assert (thread.complete, len(posts), posts["501"].parent_id) == (True, 45, None)
    assert (posts["544"].parent_id, posts["544"].score, posts["545"].parent_id) == ("503", 44, "501")
    assert posts["544"].text.startswith("<blockquote>")


def test_without_json_the_page_is_kept_as_incomplete(web):
    web.pages[TOPIC] = BARE
    assert web.crawl(TOPIC).ok
    assert (web.only()[0].complete, len(web.only()[1])) == (False, 2)


def test_a_front_page_leads_to_its_topics(web):
    web.pages = {f"{HOME}/": HEAD.replace(TOPIC, HOME), f"{TOPIC}.json": topic(range(1, 46))}
    web.pages[f"{HOME}/latest.json"] = {"topic_list": {"topics": [], "more_topics_url": "/latest?page=1"}}
    web.pages[f"{HOME}/latest.json"]["topic_list"]["topics"] = [{"id": 6, "slug": "gone"}]
    web.pages[f"{HOME}/latest.json?page=1"] = {"topic_list": {"topics": [{"id": 7, "slug": "wipers"}]}}
    result = web.crawl(f"{HOME}/")
    assert (result.ok, result.new) == (True, 45)


def test_half_an_emoji_does_not_lose_the_topic(web):
    web.pages[f"{TOPIC}.json"] = orjson.dumps(topic(range(1, 46))).replace(b"Mine", rb"Mine \ud83d")
    assert web.crawl(f"{TOPIC}.json").new == 45


def test_a_browser_saves_the_posts_scrolled_to_beside_those_embedded():
    posts = read_saved((in_script([1, 2]) + shown(2) + shown(30)).encode(), "a.html").comments
    assert [(it.id, it.score) for it in posts] == [("501", 1), ("502", 2), ("530", 3)]
    assert (posts[2].author, posts[2].created.year, posts[2].text) == ("ann", 2020, "<p>Shown</p>")


def test_a_topic_opened_earlier_in_the_same_tab_is_left_out():
    page = preloaded([1, 2]).replace("/t/wipers/7", "/t/tyres/8") + shown(1)
    assert [(it.thread_id, it.text) for it in read_saved(page.encode(), "a.html").comments] == [
        ("8", "<p>Shown</p>")
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_the_page_for_search_engines_adds_only_what_the_json_lacks(web, order):
    bare = BARE + '<div id="post_3" class="crawler-post"><div class="post">Words</div></div>'
    for page in [bare, preloaded([1, 2])][::order]:
        counts = web.store.write([read_saved(page.encode(), "a.html")])
    assert {key: post.parent_id for key, post in web.only()[1].items()} == {
        "501": None,
        "502": "501",
        "place:3": "501",
    }
    assert counts.comments.new == 1


@pytest.mark.parametrize("root", [f"{HOME}/new-cars", "https://new.example", "https://top.example/forum"])
@pytest.mark.parametrize("listing", ["latest.json", "c/cars/4.json", "top/weekly.json"])
def test_a_forum_may_be_named_like_one_of_its_lists(web, root, listing):
    web.pages[f"{root}/{listing}"] = {"topic_list": {"topics": [{"id": 5, "slug": "a"}]}}
    web.crawl(f"{root}/{listing}")
    assert web.urls[1] == f"{root}/t/a/5.json"
