"""What is kept when a record arrives a second time, and what makes two records the same."""

import hashlib
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeVar

import orjson

from schemas.records import Comment, Review, Thread

Record = TypeVar("Record", Thread, Comment, Review)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?\s{0,3}(?:(?:read|show|see) more)?\s{0,3}$", re.I)
_REMOVAL_NOTICE = re.compile(
    r"(?:<p>)?(?:\[ ?(?:deleted|removed|dead|flagged|unavailable)(?: by \w+)? ?\]"
    r"|\(post (?:deleted|withdrawn) by author.{0,80}\)"
    r"|This post was flagged by the community and is temporarily hidden\.)(?:</p>)?",
    re.I,
)


def is_removal_notice(text: str | None) -> bool:
    """What a site shows in place of a post."""
    return _REMOVAL_NOTICE.fullmatch(text or "") is not None


def storable(texts: Sequence[Any]) -> Sequence[Any]:
    """NUL and lone surrogates, which databases refuse, become U+FFFD, so that no offset moves."""
    try:
        if not any(texts) or b"\\u0000" not in orjson.dumps(texts):  # the quickest search for both
            return texts
    except TypeError:
        pass
    return [_UNSTORABLE.sub("\ufffd", text) if isinstance(text, str) else text for text in texts]


def content_key(review: Review) -> str:
    """Stored, so it must stay the same in every release."""
    if review.id is not None:
        return f"id:{review.id}"
    rating = None if review.rating is None else float(review.rating)
    details = {name: _plain(value) for name, value in (review.details or {}).items()}
    content = [_plain(review.text), *review[2:6], rating, *map(_plain, review[7:10]), details]
    return digest_of(content)


def digest_of(content: Any) -> str:
    options = orjson.OPT_UTC_Z | orjson.OPT_SORT_KEYS
    return hashlib.sha256(orjson.dumps(content, option=options)).hexdigest()[:32]


def _plain(value: str | float | None) -> str | float | None:
    """Without what saving a file again may change."""
    if isinstance(value, str):
        return value.strip().replace("\r\n", "\n").replace("\r", "\n") if "\r" in value else value.strip()
    return None if value is None else float(value)


def _filled(old: Record, new: Record) -> Record:
    return type(new)._make(
        was if now is None or now == "" else now for was, now in zip(old, new, strict=True)
    )


def _is_poorer(new: str | None, old: str | None) -> bool:
    """Whether a text is missing, or is the old one's start and an ellipsis."""
    if not old:
        return not new
    if not new or not new.strip() or is_removal_notice(new):
        return True
    ellipsis = _ELLIPSIS.search(new, max(0, len(new) - 24))
    return bool(ellipsis and new != old and old.startswith(new[: ellipsis.start()].rstrip()))


def merge_threads(old: Thread, new: Thread) -> Thread:
    merged = _filled(old, new)
    # One page of a thread says nothing against the whole, unless the site now counts more.
    if old.complete and (merged.stated_total or 0) <= (old.stated_total or 0):
        return merged._replace(complete=True)
    return merged


def merge_comments(old: Comment, new: Comment) -> Comment:
    merged = _filled(old, new)
    shorter = new.cut and old.text and (not old.cut or len(new.text or "") < len(old.text))
    if shorter or _is_poorer(new.text, old.text):
        # An empty post that has been read whole is no longer cut.
        cut = old.cut if old.text else old.cut and new.cut
        merged = merged._replace(text=old.text, markup=old.markup if old.text else merged.markup, cut=cut)
    if new.parent_id == new.thread_id and old.parent_id is not None:  # which only says "top level"
        merged = merged._replace(parent_id=old.parent_id)
    return merged


def replace_comment(old: Comment, new: Comment) -> Comment:
    merged = merge_comments(old, new)
    return merged if new.cut else new._replace(parent_id=merged.parent_id)


def are_unlike(old: Review, new: Review) -> bool:
    """Whether they share at most half of the shorter one's word pairs, and no signature joins them."""
    if old.author and old.date and (old.author, old.date) == (new.author, new.date):
        return False
    one, other = (set(pairwise(re.findall(r"\w+", review.text.lower()))) for review in (old, new))
    return 2 * len(one & other) <= min(len(one), len(other)) > 0


def _differ(was: object, now: object) -> bool:
    return bool(was and now) and str(was).casefold() != str(now).casefold()


def disagreements(old: Review, new: Review) -> int:
    """Of the car, the author and the date. An author's own edit may move the date."""
    is_own = bool(old.author) and old.author == new.author
    other_car = any(map(_differ, old[2:5], new[2:5]))
    return other_car + _differ(old.author, new.author) + (_differ(old.date, new.date) and not is_own)


def is_another_post(old: Comment, new: Comment) -> bool:
    """Though it has the same id. An edit keeps the author or the time."""
    pairs = (old.author, new.author), (old.created, new.created)
    known = [was == now for was, now in pairs if was and now]
    return bool(known) and not any(known) and _differ(old.text, new.text)


def without_id(review: Review) -> Review:
    """For a review whose id belongs to another. Its content becomes its key."""
    return review._replace(id=None, details={**(review.details or {}), "id": review.id or ""})


def merge_reviews(old: Review, new: Review) -> Review:
    return _filled(old, new)._replace(
        text=old.text if _is_poorer(new.text, old.text) else new.text,
        details=(old.details or {}) | (new.details or {}) or None,
    )


def replace_review(old: Review, new: Review) -> Review:
    return new if new.id else merge_reviews(old, new)
