"""The records that readers produce, the database stores and the pipeline reads.

Times are timezone-aware UTC. What a source does not say is None, never 0 or "".
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

Markup = Literal["html", "markdown", "plain"]
RatingSystem = Literal["votes", "likes", "stars", "slashdot"]
# Starts the id of a post known only by the place that ends its URL. It gives way to one with a real id.
BY_PLACE = "place:"
GONE = "gone"  # the moderation of a post that its site has taken down


class Thread(NamedTuple):
    id: str
    title: str | None = None
    url: str | None = None
    section: str | None = None
    rating_system: RatingSystem | None = None
    stated_total: int | None = None  # comments the site says there are, without the opening post
    complete: bool | None = None


class Comment(NamedTuple):
    """One post of a thread. Only the opening post has no parent."""

    thread_id: str
    id: str
    parent_id: str | None = None
    author: str | None = None
    created: datetime | None = None
    title: str | None = None
    text: str | None = None
    score: float | None = None
    url: str | None = None
    moderation: str | None = None
    markup: Markup | None = None
    cut: bool = False  # the text may be only the start of the comment


class Review(NamedTuple):
    text: str
    id: str | None = None  # the site's own; a review without one is keyed by its content
    make: str | None = None
    model: str | None = None
    year: int | None = None
    date: datetime | None = None
    rating: float | None = None  # out of five
    title: str | None = None
    author: str | None = None
    url: str | None = None
    details: dict[str, str | float] | None = None  # sub-ratings and any further columns


class Rejected(NamedTuple):
    """A row of a file that could not be read."""

    line: int
    reason: str
    cells: dict[str, str]


@dataclass
class Batch:
    """What one page, or one stretch of a file, holds."""

    site: str
    threads: list[Thread] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    site_guessed: bool = False  # `site` is only the file's name
    note: str | None = None  # what it lacks, for the user: "holds 12 of the 173 reviews that the site has"
    gone: list[tuple[str, str]] = field(default_factory=list)  # the thread and id of posts taken down
    shown: list[tuple[str, str]] = field(default_factory=list)  # and of posts known not to be


class Discussion(NamedTuple):
    """A thread with all its posts, in the order they arrived."""

    site: str
    thread: Thread
    comments: list[Comment]


class StoredReview(NamedTuple):
    number: int  # order of arrival; unique in a database
    site: str
    review: Review
