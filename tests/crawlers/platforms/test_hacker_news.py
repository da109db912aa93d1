"""All pages and replies here are invented."""

from crawlers.saved import read_saved

HOME = "https://news.ycombinator.com"
ITEM, API = f"{HOME}/item?id=1", "https://hn.algolia.com/api/v1/items/1"
STORY = """<tr class="athing submission" id="1"><td><span class="titleline">
    <a href="https://example.org">Wipers</a></span>
    </td></tr><tr><td><span class="score">9 points</span> <a>3&nbsp;comments</a></td></tr>"""


def row(number, depth):
    return f"""<tr class="athing comtr" id="{number}"><td class="ind" indent="{depth}"></td><td>
        <a class="hnuser">reader</a>
        <span class="age" title="2024-01-01T10:00:00 1704103200"></span>
        <div class="commtext">&gt; Theirs<p>Mine</div></td></tr>"""


def item(number, *children):
    fields = {"id": number, "story_id": 1, "author": "reader", "created_at": "2024-01-01T10:00:00Z"}
    return fields | {"text": "<p>&gt; Theirs<p>Mine</p>", "children": children}


PAGE = f'<table class="fatitem">{STORY}</table><table>{row(2, 0)}{row(3, 1)}{row(4, 0)}</table>'
FRONT = f"<table>{STORY}</table>"
TREE = item(1, item(2, item(3)), item(4))


def check(web):
    thread, posts = web.only()
    assert thread.complete
    assert {key: post.parent_id for key, post in posts.items()} == {"1": None, "2": "1", "3": "2", "4": "1"}
    assert (posts["3"].text, posts["3"].score) == ("<blockquote>&gt; Theirs</blockquote><p>Mine</p>", None)
    assert (posts["3"].author, posts["3"].created.hour) == ("reader", 10)


def test_listed_stories_come_from_the_api_alone(web):
    web.pages = {f"{HOME}/": FRONT, API: TREE}
    web.crawl(f"{HOME}/")
    assert web.urls == [f"{HOME}/", API]
    check(web)


def test_without_the_api_the_item_page_is_read(web):
    web.pages = {f"{HOME}/": FRONT, ITEM: PAGE}
    assert web.crawl(f"{HOME}/").ok
    check(web)


def test_the_api_completes_an_item_page(web):
    web.pages = {ITEM: PAGE.replace(row(4, 0), ""), API: TREE}
    web.crawl(ITEM)
    check(web)


def test_the_options_of_a_poll_are_no_comments():
    page = PAGE.replace("</table>", '<tr class="athing" id="9"><td>Yes</td></tr></table>', 1)
    assert [post.id for post in read_saved(page.encode(), "a.html").comments] == ["1", "2", "3", "4"]


def test_the_saved_page_of_one_comment():
    head = """<table class="fatitem"><tr class="athing" id="3"><td><a href="item?id=2">parent</a>
        <span class="onstory"><a href="item?id=1">Wipers</a></span><div class="commtext">Mine</div></table>"""
    batch = read_saved(f"{head}<table>{row(5, 0)}{row(6, 1)}</table>".encode(), "a.html")
    assert [post[:3] for post in batch.comments] == [("1", "3", "2"), ("1", "5", "3"), ("1", "6", "5")]
    assert batch.threads[0].complete is False


def test_an_api_that_lags_neither_completes_a_thread_nor_hides_a_comment(web):
    web.pages = {ITEM: PAGE, API: TREE}
    web.crawl(ITEM)
    web.pages = {ITEM: PAGE.replace(row(4, 0), "").replace("3&nbsp;", "4&nbsp;"), API: item(1, item(2))}
    assert web.crawl(ITEM).incomplete == 1
    assert [post.moderation for post in web.only()[1].values()] == [None] * 4


def test_a_members_comments_are_not_taken_for_one_thread():
    listed = row(5, 0).replace("<div", '<span class="onstory"><a href="item?id=1">Wipers</a></span><div')
    assert read_saved(f"<table>{listed}{row(6, 0)}</table>".encode(), "a.html") is None
