from itertools import pairwise

import pytest

from crawlers.findings import Outcome
from tests.crawlers import forum

HOME = "https://forum.example"
THREAD, ROBOTS = f"{HOME}/threads/topic.1/", f"{HOME}/robots.txt"
CHALLENGE = '<html><head><title>Just a moment...</title></head><span id="challenge-error-text"></span>'


def first(reply, then):
    replies = [reply]
    return lambda request: replies.pop() if replies else then


@pytest.fixture(autouse=True)
def one_thread(web):
    web.pages = forum.forum(1, 3, 2, HOME)


def gaps(web):
    return [later.at - earlier.at for earlier, later in pairwise(web.asked)]


@pytest.mark.parametrize("agent", ["*", "chaintree"])
def test_robots_refusal(web, agent):
    web.pages[ROBOTS] = f"\ufeffUser-agent: {agent}\nDisallow: /threads/"
    assert web.crawl(THREAD).outcome == Outcome.ROBOTS
    assert web.urls == []


def test_robots_also_rules_where_a_redirect_leads(web):
    web.pages |= {ROBOTS: "User-agent: *\nDisallow: /threads/", f"{HOME}/t": (301, {"location": THREAD}, "")}
    assert web.crawl(f"{HOME}/t").outcome == Outcome.ROBOTS
    assert web.urls == [f"{HOME}/t"]


@pytest.mark.parametrize("status", [500, 503, 505])
def test_nothing_is_fetched_while_robots_fails(web, status):
    web.pages[ROBOTS] = (status, {}, "")
    result = web.crawl(THREAD)
    assert not result.ok
    assert "robots.txt" in result.detail
    assert web.urls == []


def test_crawl_delay_spaces_all_requests(web):
    web.pages = forum.forum(3, 1, 2, HOME) | {ROBOTS: "User-agent: *\nCrawl-delay: 0.1"}
    assert web.crawl(f"{HOME}/forums/").ok
    assert len(gaps(web)) == 4
    assert min(gaps(web)) >= 0.1


def test_a_public_host_is_throttled_by_default(web):
    web.pages = forum.forum(1, 1, 2, HOME)
    web.crawl(THREAD, delay=None)
    assert gaps(web)[0] >= 1


@pytest.mark.parametrize(
    "headers",
    [
        {"retry-after": "1"},
        {"retry-after": "Mon, 01 Jan 2024 00:00:01 GMT", "date": "Mon, 01 Jan 2024 00:00:00 GMT"},
    ],
)
def test_retry_after_is_waited_out(web, headers):
    web.pages[THREAD] = first((429, headers, ""), web.pages[THREAD])
    assert web.crawl(THREAD).new == 6
    assert gaps(web)[1] >= 1


def test_a_long_retry_after_ends_the_crawl(web):
    web.pages[THREAD] = (503, {"retry-after": "7200"}, "")
    result = web.crawl(THREAD)
    assert (result.outcome, web.urls) == (Outcome.BLOCKED, [THREAD])
    assert result.retry_at


@pytest.mark.parametrize(
    "reply",
    [
        CHALLENGE,
        (403, {}, CHALLENGE),
        (503, {}, CHALLENGE),
        (403, {}, "No"),
        (202, {"cf-mitigated": "challenge"}, ""),
    ],
)
def test_a_block_is_reported_and_not_tried_again(web, reply):
    web.pages[THREAD] = reply
    result = web.crawl(THREAD)
    assert (result.outcome, web.urls) == (Outcome.BLOCKED, [THREAD])
    assert "chaintree import" in result.detail


def test_a_block_midway_stops_the_source_and_keeps_what_was_read(web):
    web.pages = forum.forum(20, 1, 2, HOME) | {HOME + forum.thread_path(3): (403, {}, CHALLENGE)}
    assert web.crawl(f"{HOME}/forums/", connections=1).outcome == Outcome.BLOCKED
    assert (len(web.urls), web.store.totals()["threads"]) == (4, 2)


def test_a_page_that_keeps_failing_is_a_failure_and_its_thread_incomplete(web):
    whole = dict(web.pages)
    web.pages[THREAD + "page-2"] = (500, {}, "")
    assert web.crawl(THREAD).outcome == Outcome.FAILED
    assert web.only()[0].complete is False
    web.pages = whole
    assert web.crawl(THREAD).new == 4
    assert web.only()[0].complete is True


def test_a_redirect_loop_ends(web):
    web.pages[THREAD] = (302, {"location": THREAD}, "")
    assert "circle" in web.crawl(THREAD).detail


def test_the_page_limit(web):
    result = web.crawl(THREAD, pages=2)
    assert (len(web.urls), result.incomplete) == (2, 1)
    assert "stopped at 2 pages" in result.detail


def test_the_time_limit(web):
    web.pages[ROBOTS] = "User-agent: *\nCrawl-delay: 3600"
    result = web.crawl(THREAD, minutes=1)
    assert not result.ok
    assert "1 minutes" in result.detail
