"""Sources as users give them: addresses, cars, and the [source:NAME] sections of luigi.cfg."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlsplit

from crawlers.findings import Link
from crawlers.sites import web_url
from crawlers.web.job import Source
from pipeline.configuration.values import bare
from pipeline.gathering.crawl_settings import CrawlSettings
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError

KEYS = ("url", "every", "threads", "make", "model", "years")

_UNITS = {
    "s(?:ec(?:ond)?s?)?": 1,
    "m(?:in(?:ute)?s?)?": 60,
    "h(?:(?:ou)?rs?)?": 3600,
    "d(?:ays?)?": 86400,
    "w(?:eeks?)?": 7 * 86400,
}
_NAMED = {"hourly": "1h", "daily": "1d", "weekly": "1w"}


class Scheduled(NamedTuple):
    source: Source
    every: timedelta


def checked_url(given: str) -> str:
    typed = given.strip()
    has_scheme = re.match(r"[A-Za-z][\w+.-]*:(?!\d+(?:/|$))", typed)
    looks_like_host = re.match(r"(?:[\w-]+(?:\.[\w-]+)+|localhost)(?::\d+)?(?:[/?]|$)", typed)
    url = (
        web_url(None, typed if has_scheme else f"https://{typed}") if has_scheme or looks_like_host else None
    )
    if url is None:
        raise ChaintreeError(
            f"{given!r} is not a web address, like https://slashdot.org/. "
            "For a file, give its path to `run`, `import` or `rank`."
        )
    if urlsplit(url).username is not None:
        raise ChaintreeError(
            "chaintree does not log in to sites: take the name and password out of the address."
        )
    return url


def url_source(url: str, threads: int, name: str | None = None) -> Source:
    url = checked_url(url)
    return Source(name or url, [Link(url, "thread")], threads)


def car_source(
    makes: Iterable[str],
    models: Iterable[str],
    years: str | None,
    site: str | None = None,
    name: str | None = None,
) -> Source:
    """Every model year's reviews on Cars.com. Without models, each make's page is asked for them."""
    from crawlers.platforms import cars_com

    makes, models = _listed(makes), _listed(models)
    if not makes or not years:
        raise ChaintreeError("Cars are named by make and years, as in `--make Toyota --years 2018-2024`.")
    origin = checked_url(site).rstrip("/") if site else cars_com.ORIGIN
    chosen = _years(years)
    if models:
        cars = [(make, model, year) for make in makes for model in models for year in chosen]
        links = [Link(cars_com.research_url(*car, origin=origin), "thread") for car in cars]
    else:
        links = [cars_com.models_link(make, chosen, origin) for make in makes]
    return Source(name or f"Cars.com {', '.join(makes + models)} {years}", links, threads=10**6)


def _listed(values: Iterable[str]) -> list[str]:
    parts = (
        part.strip()
        for value in values
        for part in re.split(r"[,;\n]|\s+and\s+(?!country)", value, flags=re.I)
    )
    return list(dict.fromkeys(filter(None, parts)))


def _years(text: str) -> Sequence[int]:
    years: list[int] = []
    for part in _listed([text]):
        span = re.fullmatch(r"(\d{4})(?:\s*(?:[-–—:]|\.\.|to)\s*(\d{4}))?", part)
        ends = sorted(int(year) for year in span.groups() if year) if span else []
        if not ends or ends[0] < 1900 or ends[-1] > datetime.now(UTC).year + 2:
            raise ChaintreeError(f"{part!r} names no model years. Write 2020, or 2018-2024.")
        years += range(ends[0], ends[-1] + 1)
    return list(dict.fromkeys(years))


def interval(text: str) -> timedelta:
    """Such as "6h", "2 days", "1h 30m" or "daily"."""
    spelt = text.strip().lower().removeprefix("every").strip()
    spelt = _NAMED.get(spelt, spelt)
    seconds, part = 0.0, r"(\d{1,6}(?:[.,]\d{1,2})?)?\s*([a-z]++)\s*"
    for amount, unit in re.findall(part, spelt) if re.fullmatch(f"(?:{part})+", spelt) else [("", "")]:
        size = next((size for pattern, size in _UNITS.items() if re.fullmatch(pattern, unit)), None)
        if size is None:
            raise ChaintreeError(f"{text!r} is not an interval. Give it a unit: 30 minutes, 6 hours, 1 day.")
        seconds += float(amount.replace(",", ".") or 1) * size
    return timedelta(seconds=min(seconds, 100 * 365 * 86400))


def scheduled_sources(workspace: Workspace) -> dict[str, Scheduled | ChaintreeError]:
    """By name. A faulty section gives its error, so that it does not stop the others."""
    default = workspace.settings(CrawlSettings).threads
    found: dict[str, Scheduled | ChaintreeError] = {}
    for section, entries in workspace.sections("source").items():
        name = re.sub(r"^sources?[\s:._-]*", "", section) or section
        try:
            found[name] = _scheduled(name, {key: bare(text) for key, text in entries.items()}, default)
        except ChaintreeError as error:
            found[name] = ChaintreeError(f"in luigi.cfg, under [{section}]: {error}")
    return found


def _scheduled(name: str, entries: dict[str, str], threads: int) -> Scheduled:
    if unknown := sorted(set(entries) - set(KEYS)):
        raise ChaintreeError(f"`{unknown[0]}` is not one of {', '.join(KEYS)}. A source is a [source:NAME].")
    limit = entries.get("threads") or str(threads)
    if not limit.isdecimal() or not int(limit):
        raise ChaintreeError("`threads` should be a whole number above 0.")
    if entries.keys() & {"make", "model", "years"}:
        makes, models = [entries.get("make", "")], [entries.get("model", "")]
        source = car_source(makes, models, entries.get("years"), entries.get("url"), name)
    elif len(entries.get("url", "").split()) == 1:
        source = url_source(entries["url"], int(limit), name)
    else:
        raise ChaintreeError("give one `url`, or `make` and `years`.")
    return Scheduled(source, interval(entries.get("every") or "1 day"))
