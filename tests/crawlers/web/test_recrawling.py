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


def show_thread(web, ids, total=True):
    pages = [ids[start : start + 10] for start in range(0, len(ids), 10)]
    web.pages = {
        HOME + forum.thread_path(1, page): forum.thread_page(
            1,
            map(forum.post, shown),
            page,
            forum.thread_path(1, page + 1) if page < len(pages) else None,
            len(ids) - 1 if total else None,
        )
        for page, shown in enumerate(pages, 1)
    }


def gone(web):
    return [int(id) for id, post in web.only()[1].items() if post.moderation == "gone"]


@pytest.mark.parametrize("added", [[101], [101, 102, 103, 104, 105]], ids=["a page fewer", "as many pages"])
def test_new_posts_are_found_when_deletions_move_them_to_a_settled_page(web, added):
    show_thread(web, list(range(1, 72)))
    web.crawl(THREAD)
    show_thread(web, [*range(1, 52), *range(55, 72), *added])
    assert web.crawl(THREAD).new == len(added)
    assert gone(web) == [52, 53, 54]
    assert web.crawl(THREAD).outcome == Outcome.NOTHING_NEW


def test_a_post_that_the_site_takes_down_keeps_its_row_and_may_come_back(web):
    for ids, expected in (([1, 2, 3], []), ([1, 3], [2]), ([1, 2, 3], [])):
        show_thread(web, ids)
        assert web.crawl(THREAD).outcome == Outcome.UPDATED
        assert gone(web) == expected
        assert "wiring loom" in web.only()[1]["2"].text


def test_without_a_total_no_post_is_taken_to_be_gone(web):
    for ids in ([1, 2, 3], [1, 3]):
        show_thread(web, ids, total=False)
        web.crawl(THREAD)
    assert gone(web) == []


def test_threads_behind_a_log_in_are_a_block(web):
    web.pages = forum.forum(1, 1, 2, HOME)
    web.crawl(FORUM)
    web.pages[FORUM] = forum.listing({2: 5, 1: 1})
    web.pages[HOME + forum.thread_path(2)] = (303, {"location": "/login/"}, "")
    web.pages[f"{HOME}/login/"] = forum.document("You must be logged in.", template="login")
    result = web.crawl(FORUM)
    assert (result.outcome, "log-in" in result.detail) == (Outcome.BLOCKED, True)


def test_sub_forums_are_read_beside_a_forums_own_threads(web):
    web.pages = forum.forum(2, 1, 1, HOME) | {f"{FORUM}inner/": forum.listing({2: 0})}
    inner = '<div class="node--forum"><h3 class="node-title"><a href="/forums/inner/">Inner</a></h3></div>'
    web.pages[FORUM] = forum.listing({1: 0}).replace("<body>", f"<body>{inner}")
    assert web.crawl(FORUM).new == 2


def test_no_post_is_gone_on_the_word_of_another_address_or_of_pages_that_disagree(web):
    show_thread(web, list(range(1, 16)))
    web.crawl(THREAD)
    first_page = web.pages[THREAD]
    web.pages[f"{THREAD}?old"] = forum.thread_page(1, map(forum.post, (1, 2)), total=1)
    web.crawl(f"{THREAD}?old")
    show_thread(web, [1, *range(3, 16)])
    current, web.pages[THREAD] = web.pages[THREAD], first_page  # as if post 2 went between the two requests
    web.crawl(THREAD)
    assert gone(web) == []
    web.pages[THREAD] = current
    web.crawl(THREAD, refresh=True)
    assert gone(web) == [2]


@pytest.mark.parametrize("notice", ["[deleted]", "[ Removed by Reddit ]", "<p>[flagged]</p>"])
def test_a_removal_notice_hides_a_post_but_does_not_replace_its_text(web, notice):
    for text, outcome in (
        ("Words", Outcome.UPDATED),
        (notice, Outcome.UPDATED),
        (notice, Outcome.NOTHING_NEW),
    ):
        web.pages[THREAD] = forum.thread_page(1, [forum.post(1), forum.post(2, text), forum.post(3, notice)])
        assert web.crawl(THREAD).outcome == outcome
    assert (gone(web), web.only()[1]["2"].text) == ([2], "Words")
