"""What reading a page gives: records and further requests, or the reason why there are none."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from schemas.errors import ChaintreeError
from schemas.records import Batch

INSTEAD = "instead"  # the step of a page that is read because an API is off


class Outcome(StrEnum):
    UPDATED = "updated"
    NOTHING_NEW = "nothing new"
    BLOCKED = "blocked"
    ROBOTS = "refused by robots.txt"
    LAYOUT = "layout not understood"
    UNSUPPORTED = "unsupported platform"
    NO_COMMENTS = "no comments"
    FAILED = "failed"


class PageError(ChaintreeError):
    def __init__(self, outcome: Outcome, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


class Link(NamedTuple):
    """A further request.

    `more` goes on with the same thread, and `fill` fetches what this very page left out. `thread` starts
    another thread, and `listing` is the next page of a list of them.
    """

    url: str
    role: Literal["more", "fill", "thread", "listing"] = "more"
    step: str = ""  # handed back as `page.step`
    api: bool = False  # the site may well have turned it off, which is no failure
    form: str | None = None  # an encoded form to POST
    stamp: str | None = None  # what a listing shows of a thread's activity, such as its reply count
    instead: str | None = None  # the page to read where this API is off


@dataclass
class Findings(Batch):
    """`Thread.complete` is False where the page shows a gap that no count reveals; else leave it unset."""

    links: list[Link] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)  # JSON, for the thread's later pages: `page.notes`
    stated_reviews: int | None = None
    provisional: bool = False  # these comments count only where the API that is linked gives no others
    platform: str = ""


def layout_changed(platform: str, what: str) -> PageError:
    return PageError(
        Outcome.LAYOUT,
        f"this is a {platform} page, but {what}. Its layout may have changed: update chaintree, "
        "or report it with a saved copy of the page.",
    )
