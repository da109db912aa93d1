from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pipeline.answers.digest import digest, overlooked, title_of
from pipeline.answers.markdown import digest_markdown
from pipeline.answers.settings import DigestSettings
from pipeline.terminal import inert
from tests.pipeline.report.samples import HOSTILE, comment, thread, tyres


def ids(row, entries):
    return "".join(row["comments"][entry["position"]]["id"] for entry in entries)


def test_the_best_come_first_with_their_parents_and_deleted_ones_never():
    entries = digest(tyres(), DigestSettings(comments=3))
    assert ids(tyres(), entries) == "bad"
    assert [entry["parent_text"] for entry in entries] == ["Are they worth the money?", "", ""]
    assert ids(tyres(), digest(tyres(), DigestSettings(comments=2, order="probability"))) == "ab"


def test_near_duplicates_give_way():
    texts = ["Buy the narrow winter tyres now", "buy the NARROW winter tyres!", "Buy chains"]
    row = thread("t", "", *(comment(id, "t", text) for id, text in zip("abc", texts, strict=True)))
    assert ids(row, digest(row, DigestSettings())) == "ac"


@given(st.lists(st.integers(0, 150), max_size=15), st.integers(1, 400))
def test_a_digest_keeps_to_its_budget_and_is_never_empty(lengths, budget):
    texts = [" ".join(f"w{at}x{word}" for word in range(length)) for at, length in enumerate(lengths)]
    row = thread(
        "0", "", *(comment(str(at), str(at - 1), text, merit=at) for at, text in enumerate(texts, 1))
    )
    entries = digest(row, DigestSettings(words=budget))
    assert sum(len(f"{entry['text']} {entry['parent_text']}".split()) for entry in entries) <= budget
    assert bool(entries) == any(lengths)


def test_a_comment_with_no_spaces_is_cut_too():
    (entry,) = digest(thread("t", "", comment("a", "t", "x" * 1_000_000)), DigestSettings())
    assert entry["text"] == "x" * 2000 + "…"


def test_only_comments_that_voters_saw_and_passed_over_are_overlooked():
    assert ids(tyres(), overlooked(tyres(), DigestSettings())) == "d"
    unrated = thread("t", "", comment("a", "t", "Fine words", 0.9, 2.0))
    assert overlooked(unrated, DigestSettings()) == []


def test_an_untitled_thread_is_known_by_its_first_words():
    assert title_of(thread("t", None)) == "The opening post."


@given(st.just(HOSTILE) | st.text("-+=#>*_`~[]()<>!&|\\1. \nab:/", min_size=1).filter(str.strip))
def test_markdown_renders_what_people_wrote_as_they_wrote_it(text):
    row = thread(
        "t", text, comment("a", "t", text), comment("b", "a", text, merit=1), url="javascript:alert(1)"
    )
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(digest_markdown(row, digest(row, DigestSettings())))
    )
    title, _, parent, body = (token.children for token in tokens if token.type == "inline")
    assert {token.tag for token in tokens} == {"", "h2", "p", "blockquote"}
    for inline in (title, parent, body):
        assert [(token.type, token.content) for token in inline] == [("text", " ".join(inert(text).split()))]


def test_a_few_words_over_and_over_come_last():
    row = thread("t", "", comment("a", "t", "Buy cheap pills " * 20), comment("b", "t", "Buy chains"))
    assert ids(row, digest(row, DigestSettings())) == "ba"
