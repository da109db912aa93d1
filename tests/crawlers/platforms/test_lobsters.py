"""All replies here are invented."""

import pytest

HOME = "https://lobste.rs"
NEWER = [
    {"short_id": "a", "commenting_user": "reader"},
    {"short_id": "b", "parent_comment": "a"},
    {"short_id": "c"},
]
OLDER = [
    {"short_id": name, "indent_level": depth, "commenting_user": {"username": "reader"}}
    for name, depth in (("a", 1), ("b", 2), ("c", 1))
]


@pytest.mark.parametrize("comments", [NEWER, OLDER])
def test_a_list_leads_to_whole_stories(web, comments):
    web.pages[f"{HOME}/hottest.json"] = [{"short_id": "s", "comments_url": f"{HOME}/s/s/wipers"}]
    web.pages[f"{HOME}/s/s.json"] = {"short_id": "s", "comment_count": 3, "comments": comments}
    web.crawl(f"{HOME}/hottest.json")
    thread, posts = web.only()
    assert {key: post.parent_id for key, post in posts.items()} == {"s": None, "a": "s", "b": "a", "c": "s"}
    assert (thread.complete, posts["a"].author, posts["a"].score) == (True, "reader", None)
