"""Cars.com: owners' reviews on listings and research pages, in the layouts of 2025 and 2026."""

import hashlib
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from w3lib.url import add_or_replace_parameter, url_query_parameter

from crawlers.findings import Findings, Link, Outcome, PageError, layout_changed
from crawlers.markup import Element, attribute, drop, first, paragraphs, select, words
from crawlers.page import Page
from crawlers.values import count, matched, moment, number
from schemas.records import Review

NAME = "Cars.com"
HOME = "cars.com"
ORIGIN = "https://www.cars.com"

_REVIEWS = re.compile(r"/research/(\w+)-(\w+)-(\d{4})/consumer-reviews")
_RESEARCH = re.compile(r"/research/(\w+)-(\w+)-(\d{4})\b")
_FACTS = {
    "condition": r"Purchased an? (.+?) car",
    "use": r"Used for (.+)",
    "recommends": r"(Does(?: not)?) rec",
}

Vehicle = tuple[str, str, str]  # make, model and year, as in an address


def research_url(
    make: str, model: str | None = None, year: int | str | None = None, origin: str = ORIGIN
) -> str:
    """The reviews of one model year or, with only a make, the page that lists its models."""
    slugs = [re.sub(r"[^a-z0-9]+", "_", str(part).lower()).strip("_") for part in (make, model, year) if part]
    return f"{origin}/research/{'-'.join(slugs)}/{'consumer-reviews/' if year else ''}"


def models_link(make: str, years: Iterable[int], origin: str = ORIGIN) -> Link:
    """A request for a make's page, which leads on to these years of each model that it lists."""
    url = research_url(make, origin=origin)
    return Link(url, "listing", step=" ".join(["models", url.split("/")[-2], *map(str, years)]))


def read(page: Page) -> Findings | None:
    if page.step.startswith("models "):
        return _read_models(page)
    scope = _scope(page)
    is_index = "/research/" in (page.address or "") and _REVIEWS.search(page.text)
    is_ours = is_index or page.meta.get("og:site_name") == NAME or page.site("") == HOME
    if page.is_json or not (is_ours or first(scope, "div.consumer-review-container") is not None):
        return None
    own = _RESEARCH.search(page.address or "") or _RESEARCH.search(page.url or "")
    if scope is None and own and "/consumer-reviews" in own.string:
        scope = page.html if select(page.html, "div.consumer-review-container") else None
    if scope is None:
        return _read_other(page, own)
    links = [href for href in scope.xpath(".//@href") + page.html.xpath("//@href") if _REVIEWS.search(href)]
    named = own or (_REVIEWS.search(links[0]) if links else None)
    vehicle = (named[1], named[2], named[3]) if named else _vehicle_in_heading(page, scope)
    containers = [box for box in select(scope, "div.consumer-review-container") if not _is_dealers(box)]
    total = count(matched(r"(?:Based on |\()([\d,]+) reviews?", " ".join(" ".join(scope.itertext()).split())))
    make, model = _spelling(page, vehicle)
    url = page.permalink(research_url(*vehicle, origin=""))
    blank = Review("", make=make, model=model, year=int(vehicle[2]), url=url)
    reviews = [review for box in containers if (review := _review(box, vehicle, blank))]
    if not reviews and (containers or (total and not page.notes)):
        raise layout_changed(NAME, "none of its reviews could be read")
    findings = Findings(page.site(HOME), reviews=reviews, stated_reviews=total if reviews else total or 0)
    is_research = bool(own and "/consumer-reviews" in own.string) or "vehicle-reviews-page" in scope.get(
        "class", ""
    )
    if is_research or page.step:
        findings.links = _next_page(page, len(reviews), total)
    elif len(reviews) != total and (everything := page.link(research_url(*vehicle, origin=""))):
        findings.links = [Link(everything, step="research")]
    return findings


def _scope(page: Page) -> Element:
    """Reviews of the dealer use the same classes, outside this."""
    for name in ("consumer-reviews", "vehicle-reviews"):
        if name in page.ids and page.ids[name].tag in ("section", "div"):
            return page.ids[name]
    return first(page.html, "div.vehicle-reviews-page") if "vehicle-reviews-page" in page.text else None


def _is_dealers(container: Element) -> bool:
    return any("reviews-tab" in above.get("class", "").split() for above in container.iterancestors("div"))


def _read_other(page: Page, own: re.Match[str] | None) -> Findings | None:
    """A page without reviews: a model's overview, a make's or model's index, or search results."""
    path = urlsplit(page.address or "").path
    if own and "/consumer-reviews" in own.string:
        if page.notes or re.search(r"(?i)\b(no|0) (consumer )?reviews|be the first", words(page.html) or ""):
            return Findings(page.site(HOME), stated_reviews=None if page.notes else 0)
        raise layout_changed(NAME, "its reviews could not be found")
    if own:
        targets = [research_url(own[1], own[2], own[3], origin="")]
    elif path.startswith(("/vehicledetail/", "/dealers/")):
        raise PageError(
            Outcome.NO_COMMENTS,
            "this Cars.com page has no owners' reviews. A listing may have been withdrawn: "
            "use /research/MAKE-MODEL-YEAR/consumer-reviews/.",
        )
    else:
        hrefs = page.html.xpath("//@href")
        prefix = matched(r"^(/research/[\w-]+)", path) or "/research/"
        years = [found for href in hrefs if prefix in href and (found := _RESEARCH.search(href))]
        targets = [research_url(found[1], found[2], found[3], origin="") for found in years]
        targets = targets or [href.partition("?")[0] for href in hrefs if "/vehicledetail/" in href]
    urls = filter(None, map(page.link, dict.fromkeys(targets)))
    return Findings(page.site(HOME), links=[Link(url, "thread") for url in urls])


def _read_models(page: Page) -> Findings:
    _, make, *years = page.step.split()
    pattern = rf"/research/{make}-(\w+)(?:-\d{{4}})?(?:/|$)"
    models = dict.fromkeys(filter(None, (matched(pattern, href) for href in page.html.xpath("//@href"))))
    if not models:
        raise PageError(Outcome.LAYOUT, "the make's page names no models. Name them with --model.")
    urls = (page.link(research_url(make, model, year, origin="")) for model in models for year in years)
    return Findings(page.site(HOME), links=[Link(url, "thread") for url in urls if url])


def _vehicle_in_heading(page: Page, scope: Element) -> Vehicle:
    for heading in [*select(scope, ".consumer-reviews-subheading, .subtitle"), *select(page.html, "h1")]:
        found = re.search(
            r"\b(\d{4}) (\S+) (.+?)(?:\.|(?i: consumer)?(?i: reviews).*)?$", words(heading) or ""
        )
        if found and (named := _RESEARCH.search(research_url(found[2], found[3], found[1]))):
            return named[1], named[2], named[3]
    raise layout_changed(NAME, "it does not say which car its reviews are of")


def _spelling(page: Page, vehicle: Vehicle) -> tuple[str, str]:
    """The make and model as the page writes them: "CR-V" for cr_v."""
    make, model = (slug.replace("_", r"[\W_]{1,3}") for slug in vehicle[:2])
    for heading in page.html.iter("h1", "title"):
        if found := re.search(rf"(?i)\b({make}) ({model})\b", words(heading) or ""):
            return found[1], found[2]
    return vehicle[0].replace("_", " ").title(), vehicle[1].replace("_", " ").title()


def _review(container: Element, vehicle: Vehicle, blank: Review) -> Review | None:
    lines = [
        words(line) or ""
        for line in select(container, ".review-byline div, .author-details div, .review-date")
        if line.find("div") is None
    ]
    byline = next((line[3:] for line in lines if line.startswith("By ")), "")
    author, _, place = (
        byline.rpartition(" from ") if " from " in byline else (byline.removesuffix(" from"), "", "")
    )
    date = next(
        filter(None, (moment(line) for line in lines if line[-4:].isdigit() and line[:3] != "By ")), None
    )
    details: dict[str, str | float] = {}
    for line in select(container, ".review-breakdown--list li, .review-text"):
        found = re.fullmatch(r"(\D+?) ?(\d(?:\.\d)?)", words(line) or "")
        if found and float(found[2]):
            details[found[1].split()[0].lower()] = float(found[2])
    facts = "\n".join(
        words(li) or "" for li in select(container, ".review-recommendation li, .review-reasons-wrapper li")
    )
    details |= {name: value for name, pattern in _FACTS.items() if (value := matched(pattern, facts))}
    if "recommends" in details:
        details["recommends"] = "yes" if details["recommends"] == "Does" else "no"
    for name, value in (("place", place), ("ownership", words(first(container, ".review-type")))):
        if value:
            details[name] = value
    title = words(first(container, "h3.title", "h3"))
    body = first(container, "p.review-body", "cars-line-clamp")
    drop(body, ".review-feedback")
    text = paragraphs(body) or (title if body is not None else None)
    if not text:
        return None
    stars = attribute(first(container, "spark-rating, fuse-rating"), "rating")
    # The site gives no id. White space is left out of ours, since the layouts differ in it.
    identity = "|".join([*vehicle, author, str(date), "".join(text.split())])
    return blank._replace(
        text=text,
        id=hashlib.sha256(identity.encode()).hexdigest()[:20],
        date=date,
        rating=number(stars or words(first(container, ".sds-rating__count"))) or None,
        title=title,
        author=author or None,
        details=details or None,
    )


def _next_page(page: Page, found: int, total: int | None) -> list[Link]:
    """The pager's markup is unconfirmed, so pages are counted up until one adds nothing."""
    if not found or not page.url or (total is not None and found >= total):
        return []
    current = count(url_query_parameter(page.url, "page")) or 1
    base = page.url.partition("?")[0]
    pages = [current + 1] if page.notes or current == 1 else [1, current + 1]
    return [Link(add_or_replace_parameter(base, "page", str(n)), step="research") for n in pages]
