"""All pages and replies here are invented."""

import pytest

HOME = "https://lemmy.example"
LIST = f"{HOME}/api/v3/comment/list?post_id=7&type_=All&sort=Old&limit=50&page="
POST = {
    "post": {"id": 7, "name": "Wipers"},
    "creator": {"name": "starter"},
    "counts": {"comments": 3, "score": 4},
}


def view(path):
    comment = {
        "id": int(path.rpartition(".")[2]),
        "path": path,
        "content": "Words",
        "published": "2024-01-01T10:00:00",
    }
    return {"comment": comment, "post": POST["post"], "creator": {"name": "reader"}, "counts": {"score": -2}}


@pytest.mark.parametrize("start", ["/post/7", "/c/cars"])
def test_all_pages_of_comments_with_children_before_parents(web, start):
    web.pages = {
        HOME + start: '<div class="lemmy-site"></div>',
        f"{HOME}/api/v3/post?id=7": {"post_view": POST},
    }
    web.pages |= {
        LIST + "1": {"comments": [view("0.7.8"), view("0.7")]},
        LIST + "2": {"comments": [view("0.9")]},
    }
    web.pages |= {LIST + "3": {"comments": []}, f"{HOME}/api/v3/post/list?*": {"posts": [POST]}}
    assert web.crawl(HOME + start).ok
    thread, posts = web.only()
    assert {key: post.parent_id for key, post in posts.items()} == {
        "post-7": None,
        "7": "post-7",
        "8": "7",
        "9": "post-7",
    }
    assert (thread.complete, thread.title, posts["post-7"].author) == (True, "Wipers", "starter")
    assert (posts["8"].score, posts["8"].markup) == (-2, "markdown")
