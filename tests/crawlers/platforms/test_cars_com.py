"""All pages here are invented."""

from datetime import UTC, datetime

from crawlers.findings import Outcome
from crawlers.saved import read_saved
from pipeline.gathering.sources import car_source

RESEARCH = "https://www.cars.com/research/mercedes_benz-c_class-2020/consumer-reviews/"
HEAD = (
    '<html><head><meta property="og:site_name" content="Cars.com"></head><h1>2020 Mercedes-Benz C-Class</h1>'
)


def older(number):
    return f"""<div class="consumer-review-container"><spark-rating rating="4.0"></spark-rating>
        <h3 class="title">Fine</h3>
        <div class="review-byline"><div>April 8, 2021</div><div>By driver{number} from Route 2020</div></div>
        <p class="review-body">Rides   well, {number}.</p>
        <ul class="review-breakdown--list"><li><span>Comfort</span><span>3.0</span></li></ul></div>"""


def newer(number):
    return f"""<div class="consumer-review-container"><div class="review-byline"><div class="author-details">
        <div>By driver{number} from Route 2020</div></div><div class="review-date">04/08/2021</div></div>
        <fuse-rating rating="4.0"></fuse-rating><h3 class="title">Fine</h3>
        <cars-line-clamp> Rides well, {number}.
        <div class="review-feedback"><div class="review-text">Comfort <strong>3.0</strong></div></div>
        </cars-line-clamp></div>"""


def listing(layout, section):
    link = f'<fuse-button href="{RESEARCH}">Based on 5 reviews</fuse-button>'
    return (
        f'{HEAD}<div class="reviews-tab">{layout(99)}</div>'
        f'<section id="{section}">{layout(1)}{layout(2)}{link}</section>'
    )


def research(*numbers):
    return f'{HEAD}<div class="vehicle-reviews-page">(5 reviews){"".join(map(older, numbers))}</div>'


def test_both_layouts_give_the_same_reviews_and_none_of_the_dealer():
    old = read_saved(listing(older, "vehicle-reviews").encode(), "a.html")
    assert old.reviews == read_saved(listing(newer, "consumer-reviews").encode(), "b.html").reviews
    review, _ = old.reviews
    assert review[2:7] == ("Mercedes-Benz", "C-Class", 2020, datetime(2021, 4, 8, tzinfo=UTC), 4)
    assert (review.text, review.author) == ("Rides well, 1.", "driver1")
    assert review.details == {"comfort": 3, "place": "Route 2020"}
    assert "2 of the 5" in old.note


def test_a_listing_leads_to_all_pages_of_reviews_and_a_recrawl_reads_one(web):
    url = "https://www.cars.com/vehicledetail/1/"
    web.pages = {url: listing(newer, "consumer-reviews"), RESEARCH: research(1, 2)}
    web.pages |= {f"{RESEARCH}?page=2": research(3, 4), f"{RESEARCH}?*": research(5)}
    result = web.crawl(url)
    assert (result.new, result.incomplete) == (5, 0)
    assert (web.crawl(url).outcome, web.urls) == (Outcome.NOTHING_NEW, [url])


def test_makes_and_years_find_the_models_and_pass_over_years_not_built(web):
    index = '<a href="/research/mercedes_benz-c_class/">C</a><a href="/research/honda-fit-2020/">Fit</a>'
    web.pages = {
        "https://www.cars.com/research/mercedes_benz/": HEAD + index,
        RESEARCH: research(1, 2, 3, 4, 5),
    }
    assert web.crawl(*car_source(["Mercedes-Benz"], [], "2019–2020").links).new == 5
    assert web.urls[1:] == [RESEARCH.replace("2020", "2019"), RESEARCH]
    assert web.crawl(*car_source(["Mercedes Benz"], ["C-Class"], "2019, 2020").links).ok


def test_a_research_page_that_no_longer_parses(web):
    web.pages[RESEARCH] = research(1).replace("review-body", "words")
    assert web.crawl(RESEARCH).outcome == Outcome.LAYOUT
