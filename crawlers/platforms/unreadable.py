"""Platforms that can be told from the page but not read, so that the message can name them."""

from crawlers.findings import Outcome, PageError
from crawlers.markup import first
from crawlers.page import Page

NAME = "an unsupported platform"
ORDER = 100

_EXPORT = "If you run the site, export them to a table and `chaintree import` that."
_PLATFORMS = {
    "Disqus": ("#disqus_thread, script[src*='.disqus.com/']", f"Its API needs the site's own key. {_EXPORT}"),
    "OpenWeb": ("[data-spot-id], script[src*='launcher.spot.im']", _EXPORT),
    "Coral": ("#coral_thread", _EXPORT),
    "Facebook": ("div.fb-comments", _EXPORT),
    "phpBB": ("body#phpbb", _EXPORT),
    "vBulletin": ("meta[name=generator][content^=vBulletin]", _EXPORT),
    "bbPress": ("#bbpress-forums", _EXPORT),
    "MyBB": ("script[src*='jscripts/general.js']", _EXPORT),
    "Simple Machines": ("#forumposts", _EXPORT),
    "Flarum": ("#flarum-loading", _EXPORT),
    "XenForo 1": ("html#XenForo", _EXPORT),
    "a XenForo widget that gives no ids, authors or dates": (
        "li.xenforo-comment",
        "Use the thread on the site's forum, such as https://forums.androidcentral.com/.",
    ),
    "Reddit's web pages": (
        "shreddit-app, .commentarea .sitetable",
        "Add .json to the thread's address, save that, and `chaintree import` it.",
    ),
}


def named_in(page: Page) -> str | None:
    return next((name for name, (css, _) in _PLATFORMS.items() if first(page.html, css) is not None), None)


def read(page: Page) -> None:
    if name := named_in(page):
        message = f"its comments are in {name}, which chaintree cannot read. {_PLATFORMS[name][1]}"
        raise PageError(Outcome.UNSUPPORTED, message)
