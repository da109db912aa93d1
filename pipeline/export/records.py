"""Stored records as rows, under the names by which they can be imported again."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from crawlers.files.grid import bare_name
from crawlers.files.layouts import KNOWN_NAMES, REVIEW_NAMES
from crawlers.files.review_rows import DETAIL_PREFIX, detail_name
from schemas.records import Discussion, StoredReview

_REVIEW_FIELDS = ("id", "make", "model", "year", "date", "rating", "title", "author", "text", "url")


def review_rows(reviews: Iterable[StoredReview]) -> Iterator[dict[str, Any]]:
    for _, site, review in reviews:
        row = {"site": site} | {name: getattr(review, name) for name in _REVIEW_FIELDS}
        yield row | {_column(name): _plain(value) for name, value in (review.details or {}).items()}


@lru_cache(1000)
def _column(detail: str) -> str:
    """A detail has a column of its own name, unless reading would take that for something else."""
    is_taken = bare_name(detail) in KNOWN_NAMES and detail_name(detail) not in (
        "vehicle",
        *REVIEW_NAMES["vehicle"].split(),
    )
    return DETAIL_PREFIX + detail if is_taken or detail_name(detail) != detail else detail


def comment_rows(discussions: Iterable[Discussion]) -> Iterator[dict[str, Any]]:
    """What describes a thread stands in its opening post's row."""
    for site, thread, comments in discussions:
        for comment in comments:
            about = thread if comment.parent_id is None else None
            yield {
                "site": site,
                "thread_id": comment.thread_id,
                "id": comment.id,
                "parent_id": comment.parent_id,
                "author": comment.author,
                "created": comment.created,
                "title": comment.title or (about and about.title),
                "text": comment.text,
                "score": _plain(comment.score),
                "url": comment.url,
                "moderation": comment.moderation,
                "markup": comment.markup,
                "cut": comment.cut,
                "thread_url": about and about.url,
                "section": about and about.section,
                "rating_system": about and about.rating_system,
                "stated_total": about and about.stated_total,
                "complete": about and about.complete,
            }


def _plain(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
