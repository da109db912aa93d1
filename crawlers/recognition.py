"""Telling a page's platform, and reading the page with that platform's module."""

import importlib
import pkgutil
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import crawlers.platforms
from crawlers.findings import Findings, Outcome, PageError, layout_changed
from crawlers.markup import words
from crawlers.page import Page
from schemas.errors import ChaintreeError

ENTRY_POINTS = "chaintree.platforms"
SAVE_IT = "chaintree never works around a block: save the pages from a browser, then `chaintree import` them."

_CHALLENGE_IDS = {
    "challenge-error-text",
    "challenge-form",
    "cf-error-details",
    "px-captcha",
    "anubis_challenge",
}
_CHALLENGE_TITLES = {"just a moment...", "attention required! | cloudflare"}


@cache
def platforms() -> dict[str, Any]:
    """The modules by name, in the order they are asked: by `ORDER` (0 if unset), other packages' first."""
    modules = []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            module = entry.load()
            modules.append((module.NAME, module))
        except Exception as error:
            message = f"The platform plug-in {entry.value} does not load ({error}). Repair or uninstall it."
            raise ChaintreeError(message) from error
    for found in pkgutil.iter_modules(crawlers.platforms.__path__, "crawlers.platforms."):
        module = importlib.import_module(found.name)
        if module.NAME not in dict(modules):
            modules.append((module.NAME, module))
    return dict(sorted(modules, key=lambda named: getattr(named[1], "ORDER", 0)))


def read_page(page: Page, platform: str | None = None) -> Findings | None:
    """None where no platform, or not the one named, knows the page."""
    if is_challenge(page):
        raise PageError(Outcome.BLOCKED, f"the site sent a bot check in place of the page. {SAVE_IT}")
    for name in [platform] if platform else platforms():
        try:
            findings: Findings | None = platforms()[name].read(page)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            # Modules trust a reply's shape once they have recognised it; this is the one check of that.
            raise layout_changed(name, f"a part of it is not as expected ({error!r:.80})") from error
        if findings is not None:
            findings.platform = name
            if not page.is_whole:
                findings.threads = [thread._replace(complete=False) for thread in findings.threads]
            return findings
    return None


def is_challenge(page: Page) -> bool:
    """By element, since ordinary pages mention challenges in their scripts."""
    title = (words(next(page.html.iter("title"), None)) or "").lower()
    # A thread may well bear such a title, but a challenge has no address of its own.
    is_bare = "canonical" not in page.meta and "og:url" not in page.meta
    return is_bare and (title in _CHALLENGE_TITLES or not _CHALLENGE_IDS.isdisjoint(page.ids))


def no_comments() -> PageError:
    return PageError(
        Outcome.NO_COMMENTS,
        "there are no comments or reviews on this page in any layout that chaintree knows. "
        "If a browser shows some, give the address of the thread itself, or save the page once they show.",
    )
