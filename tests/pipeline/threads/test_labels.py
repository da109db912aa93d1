import pytest

from pipeline.threads.labels import make_labels
from pipeline.threads.settings import LabelSettings
from schemas.errors import ChaintreeError
from tests.pipeline.threads.samples import discussion, table_of


def scored(scores, classes=None, **about):
    posts = [(str(place), "0", "a", place, "text", score) for place, score in enumerate(scores, 1)]
    one = discussion(("0", None, "a", 0, "text", 99), *posts, **about)
    for place, name in enumerate(classes or [], 1):
        one.comments[place] = one.comments[place]._replace(moderation=name)
    return one


def labels(*threads, **settings):
    table = table_of(*threads)
    good = make_labels(table, LabelSettings(**settings)).good
    assert (good[table.parents < 0] == -1).all()
    return good[table.parents >= 0].tolist()


@pytest.mark.parametrize(
    ("system", "expected"),
    [("votes", [0, 0, 0, 1, -1]), ("likes", [0, 1, 1, 1, -1]), ("stars", [0, 0, 1, 1, -1])],
)
def test_each_rating_system_has_its_rule(system, expected):
    assert labels(scored([0, 1, 2, 5, None], rating_system=system)) == expected


def test_slashdot_has_two_rules():
    thread = scored([5, 2, 0, 1, None], ["Informativ", None, "Funny", "Troll", None])
    assert labels(thread) == [1, 0, 1, 0, -1]
    assert labels(thread, slashdot_rule="score") == [1, 1, 0, 1, -1]


def test_votes_and_likes_are_told_apart_by_site():
    votes, likes = scored([1, 1, 2, 5, -3, 0], site="a"), scored([0, 0, 0, 1], site="b")
    all_liked = scored([1, 2], site="b", thread_id="other")
    assert labels(votes, likes, all_liked) == [0, 0, 0, 1, 0, 0, *[0, 0, 0, 1], *[1, 1]]


def test_settings_change_the_rule():
    thread = scored([1, 2, 9], site="Cars", rating_system="votes")
    assert labels(thread, good_votes=2) == [0, 1, 1]
    assert labels(thread, sites={"cars": "Likes"}) == [1, 1, 1]
    assert labels(thread, sites={"cars": "10"}) == [0, 0, 0]
    with pytest.raises(ChaintreeError, match="cars = many"):
        LabelSettings(sites={"cars": "many"})


def test_a_stray_moderation_class_does_not_make_a_site_slashdot():
    assert labels(scored([9, 2, 7], ["Troll"])) == [1, 0, 1]
    assert sum(labels(scored([5, 2] * 20, ["Troll"]))) == 20
