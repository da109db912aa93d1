from pathlib import Path

import pytest

from schemas.errors import ChaintreeError
from schemas.records import Batch, Comment, Review
from schemas.store import Store
from tests.schemas.samples import contents, forum, parents


def assert_gone(store, *words):
    """From the rows, and from every byte of a SQLite database and its log."""
    found = repr(contents(store)).encode()
    if store.database.is_sqlite:
        file = Path(store.database.name)
        found += b"".join(path.read_bytes() for path in file.parent.glob(f"{file.name}*"))
    assert [word for word in words if word.encode() in found] == []


def test_an_author_stays_forgotten(store):
    store.write([forum()])
    assert store.forget(author="marguerite") == {"reviews": 1, "threads": 0, "comments": 2}
    traces = ("marguerite", "at dawn", "sanding", "Roomy", "quealing")
    assert_gone(store, *traces)

    unsigned = Batch("forum", forum().threads, [Comment("t", "b", "a", text="Cured by sanding.")])
    assert store.write([forum(), unsigned]).changed == 0
    store.write([forum("mirror")])
    assert_gone(store, *traces)
    assert parents(store) == {"t": None, "a": "t", "b": "a"}
    assert next(store.discussions()).comments[1] == forum().comments[1]


def test_an_author_of_one_site(store):
    store.write([forum(), forum("other")])
    store.forget(author="thaddeus", site="other")
    store.write([forum(), forum("other")])
    assert [found.comments[1].author for found in store.discussions()] == ["thaddeus", None]


def test_a_thread_stays_forgotten_under_any_source(store):
    store.write([forum()])
    assert store.forget(thread=forum().threads[0].url) == {"reviews": 0, "threads": 1, "comments": 2}
    namesake = Batch("other", comments=[Comment("t", "t", text="Another thread.")])
    store.write([forum(), forum("renamed"), namesake])
    assert_gone(store, "quealing", "Glazed")
    assert [found.site for found in store.discussions()] == ["other"]


def test_an_id_on_two_sites_needs_the_site(store):
    store.write([forum(), forum("other")])
    with pytest.raises(ChaintreeError, match="--site"):
        store.forget(thread="t")
    assert store.forget(thread="t", site="other")["threads"] == 1


def test_a_source_stays_forgotten_and_numbers_are_not_reused(store):
    store.write([forum("motorheads")])
    assert store.forget(source="motorheads") == {"reviews": 2, "threads": 1, "comments": 2}
    store.write([forum("motorheads"), Batch("other", reviews=[Review("Kept.")])])
    assert_gone(store, "motorheads", "Glazed", "Noisy", "Honda")
    assert contents(store) == ([(3, "other", Review("Kept."))], [])


def test_pseudonyms_cover_old_rows_and_stay_on(url):
    with Store(url) as store:
        store.write([forum()])
    Store(url, pseudonyms=True).close()
    with Store(url) as store:
        assert store.write([forum()]).changed == 0
        assert_gone(store, "marguerite", "thaddeus")
        reviews, (found,) = contents(store)
        first, second, third = (comment.author for comment in found.comments)
        assert reviews[0].review.author == first == third != second
        exported = Batch("forum", [], found.comments, [stored.review for stored in reviews])
        assert store.write([exported]).changed == 0
        assert store.forget(author="thaddeus") == {"reviews": 1, "threads": 0, "comments": 1}


def test_no_reply_keeps_the_address_of_a_forgotten_authors_thread(store):
    batch = forum()
    batch.comments[1] = batch.comments[1]._replace(url=f"{batch.threads[0].url}/2")
    store.write([batch])
    store.forget(author="marguerite")
    assert_gone(store, "quealing")
    assert store.write([Batch("forum", comments=batch.comments[1:2])]).changed == 0
    assert_gone(store, "quealing")
