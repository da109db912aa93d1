from datetime import UTC, datetime

import pytest

from crawlers.saved import read_saved
from schemas.store import Store
from tests.crawlers import forum

HOME = "https://forum.example"


def test_a_post():
    page = forum.thread_page(1, [forum.post(10), forum.post(11, "Mine", likes=1200, quotes=10)])
    post = read_saved(page.replace("1199", "1,199").encode(), "a.html").comments[1]
    assert (post.text, post.score, post.author) == (
        "<blockquote>Earlier words</blockquote>Mine",
        1200,
        "user4",
    )
    assert post.created == datetime(2020, 3, 1, 9, tzinfo=UTC)


def test_a_quote_from_another_thread_is_no_parent():
    page = forum.thread_page(
        1, [forum.post(10), forum.post(11), forum.post(12, quotes=3), forum.post(13, quotes=11)]
    )
    assert [post.parent_id for post in read_saved(page.encode(), "a.html").comments] == [
        None,
        "10",
        "10",
        "11",
    ]


def test_an_opening_post_repeated_on_later_pages(web):
    first, second = HOME + forum.thread_path(1), HOME + forum.thread_path(1, 2)
    web.pages[first] = forum.thread_page(1, [forum.post(10), forum.post(11)], following=second)
    web.pages[second] = forum.thread_page(1, [forum.post(10), forum.post(12, quotes=11)], 2)
    web.crawl(first)
    assert {key: post.parent_id for key, post in web.only()[1].items()} == {
        "10": None,
        "11": "10",
        "12": "11",
    }


@pytest.mark.parametrize("start", [1, 3])
def test_pages_saved_in_any_order_give_what_a_crawl_from_any_page_does(web, tmp_path, start):
    web.pages = forum.forum(1, 4, 3, HOME)
    web.crawl(HOME + forum.thread_path(1, start))
    with Store(f"sqlite:///{tmp_path}/saved.db") as store:
        for page in (2, 4, 1, 3):
            store.write([read_saved(web.pages[HOME + forum.thread_path(1, page)].encode(), "a.html")])
        (saved,) = store.discussions()
    assert web.only() == (saved.thread, {post.id: post for post in saved.comments})
    assert (len(saved.comments), saved.thread.complete) == (12, True)


@pytest.mark.parametrize(
    ("bar", "score"),
    [
        ("You", 1),
        ("You and <bdi>a</bdi>", 2),
        ("<bdi>You</bdi>", 1),
        ("You, <bdi>a1</bdi> and 1 other person", 3),
    ],
)
def test_a_members_own_reaction_counts(bar, score):
    page = forum.thread_page(1, [forum.post(10, likes=2)]).replace("<bdi>user99</bdi> and 1 others", bar)
    assert read_saved(page.encode(), "a.html").comments[0].score == score


def test_an_answers_votes_count_with_its_reactions():
    vote = '<span class="contentVote-score" data-score="{0}">{0}</span><header'
    answers = [forum.post(n, likes=2).replace("<header", vote.format(v)) for n, v in ((2, 57), (3, -9))]
    page = forum.thread_page(1, [forum.post(1), *answers])
    assert [post.score for post in read_saved(page.encode(), "a.html").comments] == [0, 59, -7]
