import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from pipeline.threads.repair import repair
from tests.pipeline.threads.samples import START, discussion


def repaired(*posts):
    counts = Counter()
    placed = repair(discussion(*posts), counts)
    links = [
        (post.comment.id, placed[post.parent].comment.id if post.parent >= 0 else None) for post in placed
    ]
    return links, +counts, placed


def test_a_sound_thread_is_put_in_order_of_time():
    links, counts, _ = repaired(
        ("b", "a", "x", 9), ("t", None, "x", 0), ("c", "t", "x", 5), ("a", "t", "x", 2)
    )
    assert links == [("t", None), ("a", "t"), ("c", "t"), ("b", "a")]
    assert not counts


def test_each_fault_is_repaired_and_counted():
    links, counts, placed = repaired(
        ("t", None, "x", 0),
        ("orphan", "gone", "x", 1),
        ("twice", "t", "x", 2, "old"),
        ("twice", "t", "x", 2, "new"),
        ("egg", "hen", "x", 3),
        ("hen", "egg", "x", 4),
        ("self", "self", "x", 5),
        ("early", "self", "x", 1),
    )
    assert dict(links) == {
        **dict.fromkeys(["orphan", "twice", "egg", "self"], "t"),
        "t": None,
        "hen": "egg",
        "early": "self",
    }
    assert counts == {"missing_parents": 1, "repeated_ids": 1, "cycles": 2, "dated_before_parent": 1}
    assert placed[2].comment.text == "new"
    assert placed[-1].created == START.timestamp() + 300


def test_a_missing_opening_post_gets_a_stand_in():
    links, counts, _ = repaired(("a", "t", "x", 1), ("b", "a", "x", 2))
    assert links == [("t", None), ("a", "t"), ("b", "a")]
    assert counts["missing_opening_posts"] == 1


def test_an_opening_post_dated_by_its_edit_leaves_the_replies_their_dates():
    _, _, placed = repaired(("t", None, "x", 900), ("a", "t", "x", 1), ("b", "t", "x", 2))
    assert [post.created - START.timestamp() for post in placed] == [60, 60, 120]


def test_without_dates_counting_ids_give_the_order_and_other_ids_do_not():
    assert [own for own, _ in repaired(("1", None), ("10", "1"), ("9", "1"))[0]] == ["1", "9", "10"]
    assert [own for own, _ in repaired(("t", None), ("z", "t"), ("a", "t"))[0]] == ["t", "z", "a"]


def test_the_order_of_dated_rows_does_not_matter():
    posts = [("t", None, "x", 0), *((f"c{number}", "t", "x", 1 + number * 3 // 4) for number in range(12))]
    assert repaired(*posts)[0] == repaired(*random.Random(0).sample(posts, len(posts)))[0]


ids = st.sampled_from("tabcdefg")


@given(st.lists(st.tuples(ids, st.none() | ids, st.none(), st.none() | st.integers(0, 5)), max_size=12))
def test_anything_becomes_a_tree_that_keeps_every_post(posts):
    _, _, placed = repaired(*posts)
    kept = [post.comment.id for post in placed]
    assert len(kept) == len(set(kept))
    assert set(kept) - {"t"} == {post[0] for post in posts} - {"t"}
    assert placed[0].parent == -1
    assert all(0 <= post.parent < place for place, post in enumerate(placed) if place)
    times = [post.created for post in placed if post.created is not None]
    assert times == sorted(times)
