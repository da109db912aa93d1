"""The review report in headless Chromium. Any console message or network request fails a test."""

from urllib.parse import urlencode

import pytest

from tests.pipeline.report.samples import HOSTILE, Folders, fleet, review

VIEWS = ["summary", "cars", "compare", "trends", "standouts", "search"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Folders(tmp_path_factory.mktemp("site")).report(fleet())


def test_an_analyst_learns_that_the_camry_was_worse_until_2009(site, visitor):
    visitor.open(site, "index.html")
    visitor.click("text=two cars side by side")
    visitor.choose(make="", model="Camry", make2="Honda", model2="Accord")

    assert visitor.texts(".answer") == [
        "Toyota Camry: clearly more complaints about transmission than Honda Accord."
    ]
    assert visitor.texts(".change") == [
        "Toyota Camry: complaints clearly fell in 2009, from 38.0% to 8.0%.",
        "Honda Accord: no clear change in complaints.",
    ]
    assert visitor.texts(".verdict")[:3] == ["clearly more", "clearly more", "no clear difference"]

    visitor.click(".chart .first circle")
    assert visitor.texts(".panel h2") == ["Complaints about transmission: 2007 Toyota Camry"]
    assert visitor.texts(".panel .quote:first-child mark") == [
        "transmission",
        "jerks",
        "transmission",
        "awful",
    ]


@pytest.mark.parametrize(
    "address",
    [
        "index.html",
        "reviews.html#make=Toyota&model=Camry",
        "reviews.html#view=cars&about=topic:safety&by=make",
        "reviews.html#view=trends&about=term:transmission&by=quarter&model=Malibu",
        "reviews.html#view=compare&about=term:transmission&by=date&side=praise",
        "reviews.html#view=standouts&level=year",
    ],
)
def test_figures_open_as_many_quotes_as_they_count(site, visitor, address):
    visitor.open(site, address)
    figures = visitor.page.locator("a:has(.count), .companions a").evaluate_all(
        "all => all.map((link) => [link.href, link.querySelector('.count, bdi + span').textContent])"
    )
    assert len(figures) >= 4
    for link, count in figures[:4] + figures[4::3]:
        visitor.open(site, link.rpartition("/")[2])
        assert visitor.texts(".panel[open] header .aside")[0].split()[0] == count.split()[0], link


@pytest.mark.parametrize("view", VIEWS)
def test_every_control_changes_the_view(site, visitor, view):
    start = f"reviews.html#view={view}&search=transmission&about=term:transmission"
    visitor.open(site, start)
    names = visitor.page.locator("select").evaluate_all("all => all.map((select) => select.id)")
    assert names
    for name in names:
        visitor.open(site, start)
        before = visitor.texts("main > :not(.controls)")
        options = visitor.page.locator(f"#{name} option:not(:checked)")
        value = options.first.get_attribute("value")
        visitor.choose(**{name: value})
        assert visitor.page.input_value(f"#{name}") == value
        assert visitor.texts("main > :not(.controls)") != before, name


def test_tabs_keep_the_car_and_back_returns(site, visitor):
    visitor.open(site, "reviews.html")
    visitor.choose(model="Camry")
    assert visitor.page.input_value("#make") == "Toyota"
    visitor.click("#tab-trends")
    assert visitor.page.input_value("#model") == "Camry"
    visitor.choose(make="Ford")
    assert visitor.page.input_value("#model") == ""
    for _ in range(2):
        visitor.page.go_back()
        visitor.settle()
    assert visitor.texts("h1") == ["What owners say about the Toyota Camry"]


def test_quotes_come_a_page_at_a_time_and_unfold(site, visitor):
    visitor.open(
        site, "reviews.html#" + urlencode({"quotes": "model=Camry&year=2008&about=term:transmission"})
    )
    assert len(visitor.texts(".panel .quote")) == 20
    visitor.click(".panel .more")
    visitor.page.locator(".panel .more").wait_for(state="hidden")
    assert len(visitor.texts(".panel .quote")) == 38

    assert "seats" not in visitor.texts(".panel blockquote")[0]
    visitor.click(".panel button.link")
    assert visitor.texts(".panel blockquote")[0].endswith("The seats are great.")
    visitor.click(".panel button.link")
    assert "seats" not in visitor.texts(".panel blockquote")[0]
    visitor.click("text=Close")
    assert not visitor.texts(".panel[open]")
    assert "quotes" not in visitor.page.url


def test_the_keyboard_alone_reaches_the_quotes_and_returns(site, visitor):
    visitor.open(site, "reviews.html")
    visitor.press(*["Tab"] * 9)
    assert visitor.focused() == "make"
    visitor.press("ArrowDown", "ArrowDown")
    assert (visitor.focused(), visitor.texts("h1")) == ("make", ["What owners say about Ford"])

    visitor.press(*["Tab"] * 5)
    figure = visitor.focused()
    visitor.press("Enter")
    assert visitor.focused() == "Close"
    visitor.press("Escape")
    assert (visitor.texts(".panel[open]"), visitor.focused()) == ([], figure)
    visitor.press("Enter")
    assert visitor.texts(".panel[open] h2") == ["Praise overall: Ford"]


def test_search(site, visitor):
    visitor.open(site, "reviews.html#view=search")
    for words, count in [("Brake", 80), ("jerk* brakes", 14), ("awful, squeal", 183), ("sunroof", 0)]:
        visitor.page.fill("#search", words)
        visitor.press("Enter")
        assert visitor.texts(".answer strong") == [f"{count} reviews"]
    visitor.page.fill("#search", "smooth")
    visitor.click("#find")
    visitor.choose(show="summaries")
    assert visitor.texts("blockquote")[0] == "smooth transmission"


def test_marks_stay_in_place_after_emoji(folders, visitor):
    site = folders.report([review("🚗🚗 Wow 𝒳. The 🙂 transmission 👎🏽 jerks.")])
    visitor.open(site, "index.html")
    visitor.click(".headline.complaint")
    assert visitor.texts(".panel mark") == ["transmission", "jerks"]
    visitor.open(site, "reviews.html#view=search&search=jerks")
    assert visitor.texts("main mark") == ["jerks"]


def test_one_review_with_no_car_or_date_offers_only_what_it_can(folders, visitor):
    site = folders.report([review("The seats are great.")])
    visitor.open(site, "reviews.html#view=compare")
    assert visitor.texts(".tabs a") == ["Summary", "Search"]
    assert visitor.texts("label") == ["Sort by"]
    assert visitor.texts(".figure.praise")[0] == "100.0% 1 review 20.7–100.0%"


def test_a_trend_says_how_many_reviews_have_no_date(folders, visitor):
    site = folders.report(
        [review("Fine.", date=date) for date in ("2001-01-01", "2002-01-01", "2005-01-01", None)]
    )
    visitor.open(site, "reviews.html#view=trends")
    assert visitor.texts(".ungrouped")[0].startswith("all cars: 1 of 4 reviews left out")
    assert [point.get_attribute("cx") for point in visitor.page.locator("circle").all()] == [
        "10%",
        "30%",
        "90%",
    ]


def test_a_slow_drift_is_a_change(folders, visitor):
    reviews = [
        review("The brakes squeal." if at < complaints else "Fine.", year=year)
        for year, complaints in {2001: 30, 2002: 22, 2003: 14, 2004: 7}.items()
        for at in range(60)
    ]
    visitor.open(folders.report(reviews), "reviews.html#view=trends&about=term:brakes")
    assert visitor.texts(".answer") == [
        "all cars: complaints clearly fell between 2001 and 2004, from 50.0% to 11.7%."
    ]


def test_a_huge_review_is_quoted_briefly_and_unfolds_whole(folders, visitor):
    text = "The transmission jerks. " * 600 + "The end."
    visitor.open(folders.report([review(text)]), "reviews.html#quotes=about%3Dterm:transmission")
    assert visitor.texts(".panel blockquote") == [" … ".join(["The transmission jerks."] * 6)]
    visitor.click(".panel button.link")
    assert visitor.texts(".panel blockquote") == [text]


def test_a_strange_address_shows_a_page(site, visitor):
    for view in VIEWS:
        for names in (
            ["by", "side", "about", "level", "kind", "show", "search"],
            ["make", "period", "others"],
        ):
            state = dict.fromkeys(names, "__proto__")
            visitor.open(
                site, "reviews.html#" + urlencode({"view": view, **state, "quotes": urlencode(state)})
            )
            assert visitor.texts("h1"), (view, names)


def test_hostile_text_stays_text_and_fits_a_phone(folders, visitor):
    long = HOSTILE + "W" * 200
    fields = {"title": long, "author": long, "url": "javascript:alert(1)", "date": "2009-01-01"}
    text = f"The transmission jerks {long}"
    site = folders.report([*fleet(), *[review(text, long, "__proto__", 2001, **fields)] * 30])
    visitor.page.set_viewport_size({"width": 340, "height": 700})

    car = {"make": long, "model": "__proto__", "about": "term:transmission"}
    states = [{"view": view, "search": "jerks", **car} for view in VIEWS] + [{"quotes": urlencode(car)}]
    for address in ["index.html", *(f"reviews.html#{urlencode(state)}" for state in states)]:
        visitor.open(site, address)
        assert "<img src=x onerror=alert(1)>" in visitor.page.inner_text("body")
        assert not visitor.page.locator("img, b, [href^=javascript]").count()
        assert not visitor.overflows(), address


def test_a_missing_data_file_is_named(folders, visitor):
    site = folders.report(fleet()[:5])
    next(site.glob("data/columns-*")).unlink()
    visitor.open(site, "reviews.html")
    assert "Could not read data/columns-" in visitor.texts(".notice")[0]
    visitor.faults.clear()
