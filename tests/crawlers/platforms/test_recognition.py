import contextlib
import re
from email.message import EmailMessage
from pathlib import Path
from types import ModuleType

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlers.findings import Outcome, PageError
from crawlers.recognition import platforms
from crawlers.saved import read_saved
from crawlers.values import moment
from tests.crawlers import forum
from tests.crawlers.platforms import (
    test_cars_com,
    test_discourse,
    test_hacker_news,
    test_slashdot,
    test_wordpress,
)

PAGE = forum.thread_page(1, [forum.post(1, "Très bien — “ça”")])
SAMPLES = [
    PAGE,
    test_slashdot.PAGE,
    test_cars_com.listing(test_cars_com.newer, "consumer-reviews"),
    test_wordpress.page(test_wordpress.CLASSIC),
    test_hacker_news.PAGE,
    orjson.dumps(test_hacker_news.TREE).decode(),
    orjson.dumps(test_discourse.topic([1, 2])).decode(),
]
PLUG_IN = """
from crawlers.findings import Findings
from schemas.records import Review

NAME = "Guestbook"

def read(page):
    if "guestbook" in page.ids:
        return Findings(page.site("guestbook"), reviews=[Review(page.ids["guestbook"].text)])
"""


def test_another_package_adds_a_platform(tmp_path, monkeypatch):
    (tmp_path / "guestbook.py").write_text(PLUG_IN, encoding="utf-8")
    (tmp_path / "guestbook-1.dist-info").mkdir()
    (tmp_path / "guestbook-1.dist-info/entry_points.txt").write_text(
        "[chaintree.platforms]\nbook = guestbook", encoding="utf-8"
    )
    monkeypatch.syspath_prepend(tmp_path)
    platforms.cache_clear()
    try:
        assert read_saved(b'<p id="guestbook">Lovely</p>', "a.html").reviews[0].text == "Lovely"
    finally:
        platforms.cache_clear()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_page_saved_in_any_usual_encoding(encoding):
    assert read_saved(PAGE.encode(encoding), "a.html").comments[0].text == "Très bien — “ça”"


def test_a_page_saved_as_a_single_file():
    message = EmailMessage()
    message.add_related(PAGE, subtype="html", cte="quoted-printable")
    assert read_saved(bytes(message), "a.mhtml") == read_saved(PAGE.encode(), "a.html")


@pytest.mark.parametrize(
    "body", [b"", b"text\nGood car", b'[{"text": "Good car"}]', b'{"id": 1}\n{"id": 2}', b"[]"]
)
def test_other_files_are_left_to_other_readers(body):
    assert read_saved(body, "a.json") is None


def test_a_page_too_deep_for_the_parser_is_incomplete():
    page = forum.thread_page(1, [forum.post(1), "<div>" * 3000, forum.post(2)])
    batch = read_saved(page.encode(), "a.html")
    assert batch.threads[0].complete == (len(batch.comments) == 2)


def test_a_thread_may_speak_of_challenges():
    page = PAGE.replace(
        "<head>", '<head><title>Just a moment...</title><script src="challenge-platform"></script>'
    )
    assert read_saved(page.encode(), "a.html").comments


def test_a_reply_of_another_shape_is_a_changed_layout():
    with pytest.raises(PageError) as refusal:
        read_saved(b'{"post_stream": {"posts": 3}}', "a.json")
    assert refusal.value.outcome == Outcome.LAYOUT


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.integers(0, 2000), st.integers(0, 60), st.text(max_size=8))
def test_a_damaged_page_is_read_or_refused(sample, at, length, noise):
    at %= len(sample)
    with contextlib.suppress(PageError):
        batch = read_saved((sample[:at] + noise + sample[at + length :]).encode(), "a.html")
        assert batch is None or all(comment.id and comment.thread_id for comment in batch.comments)


@pytest.mark.parametrize("text", ["Sep 21, 3:05 PM", "3 months ago", "", "9" * 500, "2024-13-45"])
def test_a_date_is_never_guessed(text):
    assert moment(text) is None


def test_the_manuals_example_works(web, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs/adding-a-site.md").read_text(encoding="utf-8")
    module = ModuleType("guestbook")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), vars(module))
    monkeypatch.setitem(platforms(), module.NAME, module)
    module.test_a_guestbook(web)
