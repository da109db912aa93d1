"""All objects here are invented."""

from crawlers.platforms import reddit

COMMENT = {
    "id": "c2",
    "link_id": "t3_p1",
    "parent_id": "t1_c1",
    "created_utc": "1704103200",
    "body": "&gt; a &copy=2",
}


def test_a_dumps_lines():
    post = {"id": "p1", "title": "Q&amp;A", "subreddit": "cars", "created_utc": 1, "num_comments": 2}
    batch = reddit.read_objects([post, COMMENT, {"id": "x"}])
    opening, comment = batch.comments
    assert (batch.threads[0].title, batch.threads[0].stated_total, opening.parent_id) == ("Q&A", 2, None)
    assert (comment.thread_id, comment.parent_id, comment.text, comment.score) == (
        "p1",
        "c1",
        "> a &copy=2",
        None,
    )
    assert comment.created.isoformat() == "2024-01-01T10:00:00+00:00"


def test_raw_text_is_left_alone():
    assert reddit.read_object(COMMENT | {"body_html": "<div>"})[1].text == "&gt; a &copy=2"


def test_a_parent_given_as_a_number():
    assert reddit.read_object(COMMENT | {"parent_id": int("c1", 36)})[1].parent_id == "c1"
