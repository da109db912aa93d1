"""What is kept when a record arrives a second time, and what makes two records the same."""

import hashlib
import re
from collections.abc import Sequence
from typing import Any, TypeVar

import orjson

from schemas.records import GONE, Comment, Review, Thread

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
    if old.moderation == GONE and not (
        new.cut or new.text is None or is_removal_notice(new.text)
    ):  # it is back
        merged = merged._replace(moderation=new.moderation)
    if new.parent_id == new.thread_id and old.parent_id is not None:  # which only says "top level"
        merged = merged._replace(parent_id=old.parent_id)
    return merged


def are_unlike(old: Review, new: Review) -> bool:
    """Whether the shorter text has under half of its words in the other, and no signature joins them."""
    if old.author and old.date and (old.author, old.date) == (new.author, new.date):
        return False
    one, other = (set(re.findall(r"\w{4,}", review.text.lower())) for review in (old, new))
    return 2 * len(one & other) < min(len(one), len(other))


def disagree(old: Review, new: Review) -> bool:
    """On the car or the author, which an edit of the text leaves alone."""
    pairs = (old.make, new.make), (old.model, new.model), (old.author, new.author)
    return any(was and now and was.casefold() != now.casefold() for was, now in pairs)


def without_id(review: Review) -> Review:
    """For a review whose id belongs to another. Its content becomes its key."""
    return review._replace(id=None, details={**(review.details or {}), "id": review.id or ""})


def merge_reviews(old: Review, new: Review) -> Review:
    return _filled(old, new)._replace(
        text=old.text if _is_poorer(new.text, old.text) else new.text,
        details=(old.details or {}) | (new.details or {}) or None,
    )
