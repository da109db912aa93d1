"""Files that are imported again, changed, renamed or forgotten."""

from pathlib import Path

import pytest

from schemas.store import Store

THREAD = "thread_id,id,parent_id,text\n"


@pytest.fixture
def imported(chaintree, url):
    def run(name, text, *options):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        result = chaintree("import", name, "--database", url, *options)
        assert result.exit_code == 0, result.output
        return result.stderr

    return run


@pytest.fixture
def texts(url):
    def read():
        with Store(url) as store:
            posts = [post.text for found in store.discussions() for post in found.comments]
            return [stored.review.text for stored in store.reviews()] + posts

    return read


def test_a_changed_file_adds_and_only_replace_drops(imported, texts):
    assert "3 new reviews, 1 repeated" in imported("a.csv", "text\none\ntwo\ntwo\nthree\n")
    imported("b.csv", "text\nthree\n")
    assert "1 new review, 1 already stored (source a). It no longer holds 2 " in imported(
        "a.csv", "text\none\nfour\n"
    )
    assert texts() == ["one", "two", "three", "four"]
    assert "Dropped 1 earlier row " in imported("a.csv", "text\none\nfour\n", "--replace")
    assert texts() == ["one", "three", "four"]  # b.csv still holds "three"


def test_replace_drops_comments_and_emptied_threads(imported, texts):
    imported("t.csv", THREAD + "1,1,,one\n1,a,1,reply\n2,2,,two\n2,b,2,stays\n3,c,3,gone\n")
    assert "Dropped 3 " in imported("t.csv", THREAD + "1,1,,one\n2,b,2,stays\n", "--replace")
    assert texts() == ["one", None, "stays"]


def test_namesakes_keep_their_ids_apart_and_copies_join_their_source(imported, texts):
    imported("2023/r.csv", "id,text\n1,old\n")
    assert "(source r-2)" in imported("2024/r.csv", "id,text\n1,new\n")
    assert "1 already stored (source r)" in imported("copy.csv", "id,text\n1,old\n2,more\n")
    imported("t.csv", THREAD + "1,1,,story\n")
    assert "1 new comment, 0 new threads" in imported("later.csv", THREAD + "1,1,,story\n1,a,1,reply\n")
    assert "1 new thread" in imported("other.csv", THREAD + "1,1,,another\n")
    assert "(source mine)" in imported("t.csv", THREAD + "1,1,,story\n", "--site", "mine")
    assert texts() == ["old", "new", "more", "story", "reply", "another", "story"]


def test_a_forgotten_source_does_not_return_renamed_or_changed(imported, texts, url):
    imported("a.csv", "text\none\ntwo\n")
    imported("b.csv", "text\ntwo\n")
    with Store(url) as store:
        store.forget(source="a")
    assert "forgotten" in imported("renamed.csv", "text\none\ntwo\n")
    assert "forgotten" in imported("a.csv", "text\none\nthree\n")
    imported("b.csv", "text\ntwo\n")
    assert texts() == ["two"]


def test_a_corrected_copy_under_a_new_name_says_what_the_old_file_still_adds(imported, texts):
    imported("a.csv", "text\none\ntwo\nthree\n")
    assert "repeats" not in imported("longer.csv", "text\none\ntwo\nthree\nfour\n")
    assert "a.csv but for 1 row of that file" in imported("b.csv", "text\none\ntwo\n3\n", "--replace")
    assert texts() == ["one", "two", "three", "four", "3"]


def test_replace_drops_nothing_over_a_typing_slip(imported, texts):
    imported("r.csv", "year,text\n2019,one\n2017,two\n")
    for _ in range(2):
        assert "once no row is rejected" in imported("r.csv", "year,text\n2019,one\n2O17,two\n", "--replace")
        assert texts() == ["one", "two"]


def test_only_replace_clears_a_cell(imported, url):
    imported("r.csv", "id,year,rating,text\n1,2019,5,one\n")
    for options, expected in (([], (2019, 5)), (["--replace"], (None, None))):
        imported("r.csv", "id,year,rating,text\n1,,,one\n", *options)
        with Store(url) as store:
            assert [(it.review.year, it.review.rating) for it in store.reviews()] == [expected]


def test_an_id_that_comes_again_with_another_car_overwrites_nothing(imported, texts):
    imported("r.csv", "id,model,text\n1,Camry,Great seats\n2,Camry,Smooth ride\n3,Camy,Quiet cabin\n")
    later = "id,model,text\n1,Accord,Awful brakes\n2,Camry,Rewritten entirely\n3,Camry,Quiet cabin indeed\n"
    for ending in ("", "\n"):
        imported("r.csv", later + ending)
        assert texts() == ["Great seats", "Rewritten entirely", "Quiet cabin indeed", "Awful brakes"]


def test_an_export_that_counts_from_one_again_overwrites_nothing(imported, texts):
    for month in ("January", "February"):
        imported("r.csv", "id,text\n" + "".join(f"{number},{month} {number}\n" for number in range(1, 6)))
    assert len(texts()) == 10


def test_a_like_text_by_another_owner_of_another_car_is_another_review(imported, texts):
    imported("r.csv", "id,model,author,text\n1,Camry,Ann,Love this little car\n")
    imported("r.csv", "id,model,author,text\n1,Civic,Dan,Hate this little car\n")
    assert len(texts()) == 2


SIGNED = "thread_id,id,parent_id,author,text\n"


def test_a_thread_file_that_counts_from_one_again_is_refused(imported, texts, chaintree, url):
    imported("t.csv", SIGNED + "1,1,,Ann,Brakes\n1,2,1,Bob,Pads\n")
    later = SIGNED + "1,1,,Cy,Tyres\n1,2,1,Di,Winter\n"
    Path("t.csv").write_text(later, encoding="utf-8")
    assert "--site NAME" in chaintree("import", "t.csv", "--database", url).stderr
    imported("t.csv", later, "--site", "second")
    assert texts() == ["Brakes", "Pads", "Tyres", "Winter"]


def test_replace_takes_a_redaction_over_even_after_the_file_has_moved(imported, texts):
    imported("old/t.csv", SIGNED + "1,1,,Ann,Brakes\n1,2,1,Bob,My address\n1,3,1,Cy,Me too\n")
    Path("old").rename("new")
    imported("new/t.csv", Path("new/t.csv").read_text(encoding="utf-8"))
    imported("new/t.csv", SIGNED + "1,1,,Ann,Brakes\n1,2,1,,[removed]\n", "--replace")
    assert texts() == ["Brakes", "[removed]"]


def test_only_a_column_that_says_so_shows_a_hidden_post_again(imported, url):
    for column, cell, expected in (
        ("status", "spam", "gone"),
        ("other", "", "gone"),
        ("status", "live", None),
    ):
        imported("t.csv", f"thread_id,id,parent_id,text,{column}\n1,1,,Story,\n1,2,1,Pills,{cell}\n")
        with Store(url) as store:
            assert next(store.discussions()).comments[1].moderation == expected


def test_a_long_text_is_edited_but_not_swapped(imported, texts):
    first, other = "The seats hold up well on long trips. " * 5, "Nothing but trouble from its gearbox. " * 5
    for text in (first, f"{first}Still true.", other):
        imported("r.csv", f"id,text\n1,{text}\n")
    assert texts() == [f"{first}Still true.", other]
