"""All pages and replies here are invented."""

import pytest

from crawlers.findings import Outcome

STORY, BASE = "https://www.news.example/stories/1", "https://livecomments.viafoura.co/v4/livecomments/S"
FIRST = f"{BASE}/C/comments?limit=100&reply_limit=5&sorted_by=newest"


def row(name, parent="C", **more):
    fields = {
        "content_uuid": name,
        "parent_uuid": parent,
        "actor_uuid": "U",
        "content": "Words",
        "state": "visible",
    }
    return fields | {"date_created": 1704103200000, "total_likes": 5, "total_dislikes": 2} | more


API = {
    "https://tyrion.viafoura.co/v3/sections/sites/www.news.example": {"uuid": "S"},
    f"{BASE}/contentcontainer/id?container_id=post_9": {
        "content_container_uuid": "C",
        "total_visible_content": 4,
    },
    FIRST: {"contents": [row("a", total_replies=2), row("b", "a")], "more_available": True},
    f"{FIRST}&starting_from=a": {"contents": [row("d"), row("e", state="spam")]},
    f"{BASE}/C/comments/a?*": {"contents": [row("b", "a"), row("c", "b")]},
    "https://iam.viafoura.co/v3/sections/S/users/U": {"preferred_username": "reader"},
}


@pytest.mark.parametrize(
    "page",
    [
        '<vf-conversations vf-container-id="post_9"></vf-conversations>',
        '<meta name="vf:container_id" content="post_9"><div class="viafoura"></div>',
        '<article data-post-id="9"><vf-conversations></vf-conversations></article>',
    ],
)
def test_pages_replies_and_names(web, page):
    web.pages = {STORY: page, **API}
    assert web.crawl(STORY).ok
    thread, posts = web.only()
    assert thread.complete
    assert [
        (key, post.parent_id, post.author, post.score, post.text, post.cut)
        for key, post in sorted(posts.items())
    ][:4] == [
        (key, parent, "reader", 3, "Words", False)
        for key, parent in zip("abcd", ["post_9", "a", "b", "post_9"], strict=True)
    ]
    assert len(web.urls) == len(API) + 1


def test_an_api_that_robots_forbids_or_that_knows_nothing(web):
    web.pages = {STORY: '<vf-conversations vf-container-id="1"></vf-conversations>'}
    result = web.crawl(STORY)
    assert (result.outcome, "Viafoura" in result.detail) == (Outcome.NO_COMMENTS, True)
    web.pages["https://tyrion.viafoura.co/robots.txt"] = "User-agent: *\nDisallow: /"
    assert (web.crawl(STORY).outcome, web.urls) == (Outcome.ROBOTS, [STORY])
