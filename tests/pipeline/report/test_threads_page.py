"""The thread report in headless Chromium."""

from urllib.parse import urlencode

import pytest

from tests.pipeline.report.samples import HOSTILE, Folders, comment, thread, tyres

TYRES = "threads.html#site=invented&thread=t"
DEPTH = 5000


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    chain = [comment(str(at), str(at - 1), f"Level {at}", at / DEPTH) for at in range(1, DEPTH + 1)]
    small = [
        thread(f"s{at}", f"Small {at}", comment("a", f"s{at}", "word " * 300), site="other")
        for at in range(40)
    ]
    small[7]["comments"][0]["created"] = "2024-05-01T00:00:00Z"
    return Folders(tmp_path_factory.mktemp("site")).report(
        threads=[*small, tyres(), thread("0", "Deep", *chain)]
    )


def test_the_list_sorts_filters_and_grows(site, visitor):
    visitor.open(site, "threads.html")
    assert visitor.texts(".listings h2")[:2] == ["Deep", "Winter tyres"]
    visitor.click(".more")
    assert len(visitor.texts(".listings h2")) == 42
    for order, first in [("overlooked", "Winter tyres"), ("newest", "Small 7"), ("good", "Deep")]:
        visitor.choose(order=order)
        assert visitor.texts(".listings h2")[0] == first
    visitor.choose(site="invented")
    assert len(visitor.texts(".listings h2")) == 2
    visitor.page.fill("#search", "TYRES")
    visitor.press("Enter")
    visitor.click(".listings a")
    assert visitor.texts("h1") == ["Winter tyres"]
    visitor.click(".back a")
    assert visitor.texts(".listings h2") == ["Winter tyres"]


def test_the_digest_leads_to_the_tree_and_the_overlooked(site, visitor):
    visitor.open(site, TYRES)
    assert visitor.texts(".comment:first-child > p") == [
        "In reply to Are they worth the money?",
        "They halve the stopping distance on snow.",
        "writer-bprobability 70%merit +0.90score 30in context",
        "Why: draws replies",
    ]
    visitor.click("text=in context")
    assert visitor.texts("#target .author") == ["writer-b"]
    visitor.click("#target >> text=parent")
    assert visitor.texts("#target .author") == ["writer-a"]
    visitor.click("#tab-overlooked")
    assert visitor.texts(".comment .text") == ["Store the summer set away from sunlight."]


def test_the_tree_is_shaded_ordered_and_folds_by_keyboard(site, visitor):
    def shown():
        return "".join(name[-1] for name in visitor.texts(".tree .author"))

    visitor.open(site, TYRES + "&view=tree")
    assert shown() == "eabcd"
    shades = visitor.page.locator(".comment").evaluate_all(
        "all => all.map((one) => getComputedStyle(one).backgroundColor)"
    )
    assert len(set(shades)) == 5

    visitor.page.focus("#show")
    visitor.press("Tab", "Enter")
    assert (shown(), visitor.focused()) == ("ead", "show 2 replies")
    visitor.press("Space")
    assert shown() == "eabcd"
    for options, expected in [
        ({"order": "merit"}, "edabc"),
        ({"order": "time"}, "dabce"),
        ({"show": "good"}, "abe"),
        ({"show": "top"}, "dae"),
    ]:
        visitor.choose(**options)
        assert shown() == expected


def test_a_long_comment_unfolds(site, visitor):
    visitor.open(site, "threads.html#site=other&thread=s1")
    for words in (100, 300, 100):
        assert visitor.texts(".comment .text")[0].count("word") == words
        visitor.click(".comment .text button")


def test_a_thread_thousands_deep_is_drawn_a_page_at_a_time(site, visitor):
    visitor.open(site, "threads.html#site=invented&thread=0&view=tree&comment=4000")
    assert visitor.texts("#target .text") == ["Level 4000"]
    visitor.click("text=Show earlier comments")
    visitor.click("text=Show more")
    assert visitor.texts(".tree .text") == [f"Level {at}" for at in range(3800, 4250)]
    assert not visitor.overflows()


def test_an_unknown_thread_says_so(site, visitor):
    visitor.open(site, "threads.html#site=invented&thread=gone")
    assert visitor.texts("h1") == ["No such thread"]


def test_hostile_text_stays_text_and_fits_a_phone(folders, visitor):
    long = HOSTILE + "W" * 200
    fields = {"author": long, "url": " javascript:alert(1)", "reasons": [long]}
    replies = [
        comment("a", long, long, label=True, **fields),
        comment(long + "!", "a", long + " more", merit=1, label=False, **fields),
    ]
    site = folders.report(
        threads=[thread(long, long, *replies, site=long, url="data:text/html,x"), thread("t", None)]
    )
    visitor.page.set_viewport_size({"width": 340, "height": 700})

    states = [
        {},
        *({"site": long, "thread": long, "view": view} for view in ("digest", "tree", "overlooked")),
    ]
    for address in ["index.html", *(f"threads.html#{urlencode(state)}" for state in states)]:
        visitor.open(site, address)
        assert "<img src=x onerror=alert(1)>" in visitor.texts(".text")[0] + visitor.texts(".text")[-1]
        assert not visitor.page.locator("img, b, a[href*='script:'], a[href^=data]").count()
        assert not visitor.overflows(), address
