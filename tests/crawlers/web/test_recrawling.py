from datetime import UTC, datetime

import pytest

from crawlers.findings import Outcome
from tests.crawlers import forum

HOME = "https://forum.example"
THREAD, FORUM = f"{HOME}/threads/topic.1/", f"{HOME}/forums/"


@pytest.mark.parametrize("etags", [True, False])
def test_an_unchanged_forum_costs_under_a_tenth(web, etags):
    web.pages, web.etags = forum.forum(25, 2, 5, HOME), etags
    whole = web.crawl(FORUM)
    again = web.crawl(FORUM)
    assert (whole.outcome, whole.new, again.outcome) == (Outcome.UPDATED, 250, Outcome.NOTHING_NEW)
    assert again.downloaded < whole.downloaded / 10
    assert web.crawl(FORUM, refresh=True).downloaded == whole.downloaded


def test_a_long_threads_settled_middle_is_not_asked_for_but_its_end_is(web):
    web.pages = forum.forum(1, 80, 2, HOME)
    web.crawl(THREAD)
    web.pages = {url: page.replace('Count": 159', 'Count": 160') for url, page in web.pages.items()}
    web.pages[THREAD + "page-80"] = forum.thread_page(
        1, map(forum.post, range(100_158, 100_161)), 80, total=160
    )
    assert web.crawl(THREAD).new == 1
    assert len(web.urls) == 6
    assert web.only()[0].complete


def test_a_change_behind_an_unchanged_first_page_is_found(web):
    web.pages, web.etags = forum.forum(1, 3, 1, HOME), True
    web.crawl(FORUM)
    web.pages[THREAD + "page-3"] = forum.thread_page(1, [forum.post(100_002, "Edited", likes=9)], 3)
    assert web.crawl(FORUM).changed == 1
    edited = web.only()[1]["100002"]
    assert (edited.text, edited.score, edited.parent_id) == ("Edited", 9, "100000")


def test_a_young_thread_is_revisited_and_an_old_one_when_its_listing_moves(web):
    now = datetime.now(UTC).isoformat()

    def show(likes, replies):
        web.pages[FORUM] = forum.listing({1: 0, 2: replies})
        web.pages[THREAD] = forum.thread_page(1, [forum.post(1, likes=likes, date=now)])
        web.pages[HOME + forum.thread_path(2)] = forum.thread_page(
            2, map(forum.post, range(10, 11 + replies))
        )
        result = web.crawl(FORUM)
        return result.new, result.changed, len(web.urls)

    assert [show(1, 0), show(5, 0), show(5, 1)] == [(2, 0, 3), (0, 1, 2), (1, 0, 3)]


def test_a_thread_that_grew_out_of_reach_is_no_longer_complete(web):
    web.pages = forum.forum(1, 1, 2, HOME)
    web.crawl(THREAD)
    web.pages[THREAD] = forum.forum(1, 2, 2, HOME)[THREAD]
    result = web.crawl(THREAD)
    assert web.only()[0].complete is False
    assert "1 of 3" in result.detail


def test_paging_under_ever_new_addresses_ends(web):
    web.pages[THREAD] = web.pages[f"{THREAD}?*"] = lambda request: forum.thread_page(
        1, [forum.post(1), forum.post(2)], following=f"?session={len(web.asked)}"
    )
    web.pages[FORUM] = web.pages[f"{FORUM}?*"] = lambda request: forum.listing(
        {1: 1}, f"?session={len(web.asked)}"
    )
    assert web.crawl(FORUM).new == 2
    assert len(web.urls) == 4


def test_discovery_stops_at_the_limit(web):
    web.pages = forum.forum(50, 1, 1, HOME)
    result = web.crawl(FORUM, threads=25)
    assert (web.store.totals()["threads"], len(web.urls)) == (25, 27)
    assert "--threads" in result.detail


def test_a_deleted_thread_in_a_listing_is_no_failure(web):
    web.pages = forum.forum(2, 1, 1, HOME)
    del web.pages[THREAD]
    assert web.crawl(FORUM).ok
    assert web.crawl(THREAD).outcome == Outcome.FAILED


def test_a_changed_layout_is_told_from_a_page_without_comments(web):
    plain = "<html><head><title>Hello</title></head><body><p>Words</p></body></html>"
    web.pages = forum.forum(1, 1, 1, HOME) | {f"{HOME}/about": plain}
    assert web.crawl(f"{HOME}/about").outcome == Outcome.NO_COMMENTS
    web.crawl(THREAD)
    for changed in (forum.document("<div>Posts</div>"), plain):
        web.pages[THREAD] = changed
        assert web.crawl(THREAD).outcome == Outcome.LAYOUT
