import re

import pytest
from lxml import html

from pipeline.answers.review_index import ReviewIndex
from pipeline.report import review_part
from tests.pipeline.report.samples import HOSTILE, comment, fleet, review, thread, tyres


def overview(site):
    return html.fromstring((site / "index.html").read_bytes())


def text_of(page, selector):
    return [" ".join(element.text_content().split()) for element in page.cssselect(selector)]


def test_the_overview_answers_without_a_script(folders):
    page = overview(folders.report(fleet(), [tyres()], notes=["12 threads are newer than the model."]))

    assert not page.cssselect("script")
    assert text_of(page, "#keyword .headline") == [
        "14.6% complain 117 of 800 reviews 12.3–17.2%",
        "85.4% praise it 683 of 800 reviews 82.8–87.7%",
    ]
    assert text_of(page, "#keyword mark.complaint")[0] == "jerks"
    assert text_of(page, ".summaries li p")[0] == "smooth transmission"
    assert text_of(page, ".companions li") == ["smooth 683", "awful 117"]
    assert text_of(page, "#standouts tbody th") == ["Toyota Camry transmission"]
    assert text_of(page, "#threads .text")[0] == "They halve the stopping distance on snow."
    assert text_of(page, "#scores tbody th") == ["Chain CRF", "Tree CRF"]
    assert text_of(page, "#scores td")[:5] == ["0.610", "0.720", "0.660", "0.851", "–"]
    assert text_of(page, ".notice") == ["12 threads are newer than the model."]


def test_the_keyword_is_a_setting(folders):
    page = overview(folders.report(fleet(), keywords=("Brake",)))
    assert text_of(page, "#keyword .count") == ["80 of 800 reviews", "0 of 800 reviews"]

    page = overview(folders.report(fleet(), keywords=("jerks",)))
    assert text_of(page, "#keyword mark") == ["jerks"] * 4

    assert (
        "No review has this word" in overview(folders.report(fleet(), keywords=("sunroof",))).text_content()
    )
    assert not overview(folders.report(fleet(), keywords=())).cssselect("#keyword")


@pytest.mark.parametrize(
    ("reviews", "threads", "pages"),
    [
        ([review("The transmission jerks.")], [], ["index", "reviews"]),
        ([review("", level=None)], [], ["index", "reviews"]),
        ([], [thread("t", None)], ["index", "threads"]),
        ([], [], ["index"]),
    ],
)
def test_every_link_leads_to_a_file_whatever_the_data(folders, reviews, threads, pages):
    site = folders.report(reviews, threads)

    assert sorted(path.stem for path in site.glob("*.html")) == pages
    for path in site.glob("*.html"):
        for _, _, link, _ in html.fromstring(path.read_bytes()).iterlinks():
            assert link == "data:," or (site / link.partition("#")[0]).is_file()


def test_the_notice_heads_every_page(folders):
    site = folders.report([review("Fine.")], [tyres()], notice="All <b>invented</b>.")
    banners = [text_of(html.fromstring(path.read_bytes()), ".banner") for path in site.glob("*.html")]
    assert banners == [["All <b>invented</b>."]] * 3


def test_duplicates_are_not_counted(folders):
    page = overview(folders.report([review("The transmission jerks.")] * 3, duplicates=[2, 3]))
    assert text_of(page, "#keyword .count") == ["1 of 1 review", "0 of 1 review"]


def test_an_empty_shard_is_no_error(folders):
    empty = folders.new()
    review_part.write_part(
        folders.holding("opinions.jsonl", []), folders.holding("summaries.jsonl", []), empty
    )
    index = ReviewIndex([empty, *folders.review_parts([review("Great.")])], None)
    assert [row["text"] for row in index.rows.take(index.newest_first(index.kept))] == ["Great."]


def test_the_same_input_gives_the_same_bytes_under_hashed_names(folders):
    first, second = (
        {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*.*")}
        for site in (folders.report(fleet(), [tyres()]) for _ in range(2))
    )
    assert first == second
    assert all(re.fullmatch(r"\w+\.html|data/\w+-[0-9a-f]{16}\.(js|css)", name) for name in first)


def test_what_people_wrote_stays_text(folders):
    text = f"The transmission jerks {HOSTILE}"
    reviews = [review(text, HOSTILE, HOSTILE, url="javascript:alert(1)")]
    threads = [thread(HOSTILE, HOSTILE, comment("a", HOSTILE, HOSTILE, author=HOSTILE), site=HOSTILE)]
    page = overview(folders.report(reviews, threads, notes=[HOSTILE], keywords=("transmission", HOSTILE)))

    assert not page.cssselect("img, b, script")
    assert not [link for _, _, link, _ in page.iterlinks() if link.startswith("javascript")]
    assert text_of(page, "#threads .text")[0].startswith(
        "</script><img src=x onerror=alert(1)><b>\"'&amp; {{7*7}}"
    )
