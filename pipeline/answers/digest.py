"""A thread in brief: its best comments, and the good ones that voters passed over."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from pipeline.answers.payloads import Row
from pipeline.answers.settings import DigestSettings
from pipeline.answers.wording import chance
from pipeline.answers.words import distinct_words, excerpt

COMMENT_WORDS = 100
PARENT_WORDS = 25
FEWEST_WORDS = 12  # A comment is not cut shorter than this to fit the budget.
MOST_OVERLOOKED = 10


def digest(thread: Row, settings: DigestSettings) -> list[Row]:
    """Entries for the best comments of a row of rankings, best first, within the budget of words.

    An entry has the comment's `position` in the thread and its `text`, perhaps cut. If it answers another
    comment, `parent` is that one's position and `parent_text` its opening.
    """
    comments = thread["comments"]
    entries: list[Row] = []
    left = settings.words
    # Merit alone would open a digest with late comments that the model itself has little faith in.
    positions = sorted(_best_first(comments, settings.order), key=lambda at: not comments[at]["good"])
    for entry in _distinct_entries(comments, _repetitive_last(comments, positions), settings.overlap):
        if len(entries) >= settings.comments or left <= 0:
            break
        room = left - len(entry["parent_text"].split())
        words = len(entry["text"].split())
        if words > room:
            if room < FEWEST_WORDS:
                if entries:
                    break
                # The budget is tiny, and is better spent on the best comment than on its parent.
                entry["parent_text"], room = "", left
            entry["text"] = excerpt(entry["text"], room)
        entries.append(entry)
        left = room - min(words, room)
    return entries


def overlooked(thread: Row, settings: DigestSettings) -> list[Row]:
    """Entries for comments not rated good, yet with more merit than three in four of those that were."""
    comments = thread["comments"]
    rewarded = [comment["merit"] for comment in comments[1:] if comment["label"]]
    if not rewarded:
        return []
    bar = float(np.quantile(rewarded, 0.75))
    passed_over = [
        position
        for position in _best_first(comments, "merit")
        if comments[position]["label"] is False and comments[position]["merit"] > bar
    ]
    return list(islice(_distinct_entries(comments, passed_over, settings.overlap), MOST_OVERLOOKED))


def _best_first(comments: list[Row], order: str) -> list[int]:
    readable = (
        position for position in range(1, len(comments)) if (comments[position]["text"] or "").strip()
    )
    return sorted(readable, key=lambda position: -comments[position][order])


def _repetitive_last(comments: list[Row], positions: list[int]) -> Iterator[int]:
    """Length counts with the ranker, even where it is a few words over and over."""
    put_off = []
    for position in positions:
        words = comments[position]["text"].split(None, COMMENT_WORDS)[:COMMENT_WORDS]
        if len(words) >= FEWEST_WORDS and 4 * len(set(words)) <= len(words):
            put_off.append(position)
        else:
            yield position
    yield from put_off


def _distinct_entries(comments: list[Row], positions: Iterable[int], overlap: float) -> Iterator[Row]:
    position_of = {comment["id"]: position for position, comment in enumerate(comments)}
    seen: list[set[str]] = []
    for position in positions:
        comment = comments[position]
        words = distinct_words(comment["text"]) or {comment["text"]}
        if any(_shared(words, other) >= overlap for other in seen):
            continue
        seen.append(words)
        parent = position_of.get(comment["parent_id"]) or None  # The opening post heads the digest anyway.
        yield {
            "position": position,
            "text": excerpt(comment["text"], COMMENT_WORDS),
            "parent": parent,
            "parent_text": excerpt(comments[parent]["text"] or "", PARENT_WORDS) if parent else "",
        }


def _shared(first: set[str], second: set[str]) -> float:
    common = len(first & second)
    return common / (len(first) + len(second) - common)


def title_of(thread: Row) -> str:
    """The thread's title, else its first words."""
    opening = thread["comments"][0]["text"] or ""
    return excerpt(thread.get("title") or "", 60) or excerpt(opening, 12) or f"Thread {thread['thread_id']}"


def byline(comment: Row) -> str:
    score = None if comment["score"] is None else f"score {comment['score']:g}"
    parts = (
        comment["author"],
        f"probability {chance(comment['probability'])}",
        f"merit {comment['merit']:+.2f}",
        score,
    )
    return " · ".join(filter(None, parts))


def entry_row(thread: Row, place: int, entry: Row) -> Row:
    """An entry for a spreadsheet, with the comment's whole text."""
    comment = thread["comments"][entry["position"]]
    fields = ("id", "author", "created", "probability", "merit", "score", "text", "url")
    return (
        {"site": thread["site"], "thread_id": thread["thread_id"], "title": title_of(thread), "place": place}
        | {name: comment.get(name) for name in fields}
        | {"in_reply_to": entry["parent_text"] or None}
    )
