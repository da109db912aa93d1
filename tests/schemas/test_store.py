from datetime import timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas import ranges
from schemas.counts import Tally
from schemas.merging import content_key, merge_comments, merge_reviews
from schemas.records import Batch, Comment, Discussion, Review, Thread
from tests.schemas.samples import NOON, contents, forum, parents


def posts(*comments):
    return [Batch("forum", comments=list(comments))]


def test_records_come_back_as_they_went_in(store):
    batch = forum()
    counts = store.write([batch])
    assert (counts.threads, counts.comments, counts.reviews) == (Tally(new=1), Tally(new=2), Tally(new=2))
    assert list(store.discussions()) == [Discussion("forum", batch.threads[0], batch.comments)]
    assert list(store.reviews()) == [(1, "forum", batch.reviews[0]), (2, "forum", batch.reviews[1])]
    assert [number for number, _, _ in store.reviews(2, 2)] == [2]
    assert store.discussion("forum", "t").comments == batch.comments
    assert store.discussion("other", "t") is None
    assert store.totals() == {"reviews": 2, "threads": 1, "comments": 2}

    again = store.write([forum()])
    assert (again.changed, again.comments, again.reviews) == (0, Tally(unchanged=2), Tally(unchanged=2))
    assert store.write([forum("other")]).reviews.new == 2
    assert store.sites() == ["forum", "other"]


def test_repeats_are_stored_once_and_edits_replace(store):
    twice = [Review("Fine."), Review("Fine."), Review("Fine.", rating=3)]
    assert store.write([Batch("s", reviews=twice)] * 2).reviews == Tally(new=2, repeated=4)
    store.write([forum()])
    edited = Batch(
        "forum", [Thread("t", "Solved")], [Comment("t", "a", text="Pads.", score=0)], [Review("Quiet.", "r2")]
    )
    assert store.write([edited]).changed == 3
    (found,) = store.discussions()
    assert found.thread == forum().threads[0]._replace(title="Solved")
    assert found.comments[1] == forum().comments[1]._replace(text="Pads.", score=0)
    assert list(store.reviews())[-1].review == Review("Quiet.", "r2", author="thaddeus")


def test_text_stays_text_and_times_become_utc(store):
    hostile = "'); DROP TABLE comments; -- %s ? :name \\N \\.\t\r\n\x1b[2J 😀"
    time = NOON.astimezone(timezone(timedelta(hours=5)))
    comment = Comment(hostile, hostile, None, hostile, time, hostile, "a\0b\ud83dc")
    review = Review(hostile, hostile, hostile, date=time, details={hostile: "x\ud83d"})
    for expected in (3, 0):
        assert store.write([Batch(hostile, [], [comment], [review])]).changed == expected
    (stored,), (found,) = contents(store)
    assert found.comments == [comment._replace(text="a\ufffdb\ufffdc")]
    assert stored.review == review._replace(details={hostile: "x\ufffd"})
    assert (
        stored.review.date.isoformat() == found.comments[0].created.isoformat() == "2024-03-31T12:00:00+00:00"
    )


def test_a_write_that_fails_stores_nothing(store):
    def failing():
        yield forum()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.write(failing())
    assert contents(store) == ([], [])


def test_cut_and_missing_never_replace_full_in_either_order(store):
    full = Comment("t", "a", "t", "ann", NOON, text="The whole story.", markup="html")
    cut = Comment("t", "a", "t", text="The whole", score=4, markup="plain", cut=True)
    store.write(posts(full, cut, cut._replace(id="b"), full._replace(id="b")))
    assert store.write(posts(cut, cut._replace(id="b"))).changed == 0
    assert next(store.discussions()).comments[1:] == [full._replace(id=id, score=4) for id in "ab"]


@pytest.mark.parametrize("poorer", [None, "", " ", "[deleted]", "The whole…", "The who... Read more"])
def test_what_counts_as_cut_or_missing(poorer):
    old = Comment("t", "a", "t", created=NOON, text="The whole story.")
    assert merge_comments(old, Comment("t", "a", text=poorer)) == old
    review = Review("The whole story.", "r", date=NOON)
    assert merge_reviews(review, Review(poorer or "", "r")) == review


def test_an_edit_may_shorten_and_a_longer_cut_wins():
    old = Comment("t", "a", text="The whole story.")
    assert merge_comments(old, old._replace(text="The whole")).text == "The whole"
    short, long = old._replace(text="The", cut=True), old._replace(text="The whole", cut=True)
    assert merge_comments(short, long) == merge_comments(long, short) == long


def test_the_content_key_never_changes():
    assert content_key(forum().reviews[0]) == "a54dfce9feb4c4179dea52dbd46c8951"
    assert content_key(Review(" a\r\nb", rating=4)) == content_key(Review("a\nb", rating=4.0))


def test_a_stand_in_opens_a_thread_until_its_first_post_comes(store):
    late = Comment("t", "c", "t", text="Page two.")
    store.write(posts(late))
    assert parents(store) == {"t": None, "c": "t"}
    store.write(posts(Comment("t", "first", text="Page one.")))
    store.write(posts(late._replace(id="d")))
    assert list(parents(store).items()) == [("first", None), ("c", "first"), ("d", "first")]
    assert store.write(posts(late)).changed == 0


def test_one_of_several_parentless_posts_opens_the_thread(store):
    later = NOON + timedelta(hours=1)
    flat = [Comment("1", "b", created=later), Comment("1", "a", created=NOON)]
    undated = [Comment("2", "c", text="x"), Comment("2", "d", "", text="y")]
    story = [Comment("3", "e", created=NOON), Comment("3", "3", "3", created=later)]
    cycle = [Comment("4", "4", "f"), Comment("4", "f", "4")]
    for changed in (12, 0):
        assert store.write(posts(*flat, *undated, *story, *cycle)).changed == changed
        assert parents(store) == {
            "a": None,
            "b": "a",
            "c": None,
            "d": "c",
            "3": None,
            "e": "3",
            "4-opening": None,
            "4": "f",
            "f": "4",
        }


def test_pages_add_up_to_a_complete_thread(store):
    thread = Thread("t", stated_total=2, complete=False)
    opening, first, second = forum().comments
    for comments, complete in [([opening, first], False), ([second], True), ([first], True)]:
        store.write([Batch("forum", [thread], comments)])
        assert next(store.discussions()).thread.complete is complete
    store.write([Batch("forum", [thread._replace(stated_total=3)])])
    assert next(store.discussions()).thread.complete is False


def test_digests_show_an_edit_made_with_sql(store):
    store.write([forum()])
    seen = [(list(store.review_digests()), list(store.thread_digests()))]
    assert [digest[:2] for digests in seen[0] for digest in digests] == [(1, 1), (2, 1), (1, 3)]
    for edit in (
        "comments SET score = 9",
        "threads SET section = 'x'",
        "vehicles SET year = 1",
        "sources SET site = 'y'",
    ):
        with store.writing() as writer:
            writer.connection.exec_driver_sql(f"UPDATE {edit}")
        digests = list(store.review_digests()), list(store.thread_digests())
        assert digests not in seen
        seen.append(digests)


SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 8)).map(lambda span: [span[0], sum(span)]))


@given(SPANS, SPANS)
def test_ranges_behave_as_sets(left, right):
    def members(spans):
        return [number for first, last in spans for number in range(first, last + 1)]

    assert members(ranges.union(left, right)) == sorted({*members(left), *members(right)})
    assert members(ranges.difference(left, right)) == sorted(set(members(left)) - set(members(right)))
