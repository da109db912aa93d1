"""Puts the largest shares of a comment's score into plain words."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from pipeline.terminal import counted
from pipeline.threads.features.table import WHOLE_THREAD, FeatureTable

MOST_REASONS = 3
_LEAST_SHARE = 0.1  # of log-odds; the largest share is given whatever its size
_UNITS = ((60, "minute"), (3_600, "hour"), (86_400, "day"))


def _timing(age: float, rank: float) -> str:
    if not age > 0:  # undated, or dated only by the day
        return f"being comment number {rank:,.0f}"
    seconds, unit = _UNITS[(age >= 2 * 3_600) + (age >= 2 * 86_400)]
    return f"coming {counted(round(age / seconds) or 1, unit)} into the thread"


def _replies(direct: float) -> str:
    return (
        "having no replies"
        if not direct
        else "its one reply"
        if direct == 1
        else f"its {direct:,.0f} replies"
    )


def _place(parent: float) -> str:
    return "the comments it stands under" if parent else "its place among the top-level comments"


def _author(by_opener: bool) -> str:
    return "coming from the thread's starter" if by_opener else "its author's part in the thread"


def _enclosures(*amounts: float) -> str:
    present = [
        kind
        for kind, amount in zip(("links", "pictures", "code", "quotations"), amounts, strict=True)
        if amount
    ]
    return f"its {' and '.join(present)}" if present else "having no links, pictures or code"


# Subjects that are told with the comment's own facts. Any other subject is its own phrase.
PHRASES: dict[str, tuple[Callable[..., str], tuple[str, ...]]] = {
    "timing": (_timing, ("TPOS1", "rank")),
    "replies": (_replies, ("NumReplies",)),
    "place": (_place, ("parent",)),
    "author": (_author, ("by_opener",)),
    "enclosures": (_enclosures, ("links", "images", "code", "quoted")),
    "length": (lambda words: f"its length ({counted(int(words), 'word')})", ("WordLength",)),
}


def give_reasons(table: FeatureTable, shares: Mapping[str, np.ndarray]) -> list[list[str]]:
    """For each post, what most sets it apart from the other comments of its thread, the largest first."""
    is_comment = table.parents >= 0
    # A lone comment is set against an empty one, which leaves it something to be told.
    counts = np.maximum(table.sizes - 1, 2)
    apart = np.column_stack(
        [
            share - (np.bincount(table.thread, share * is_comment, len(counts)) / counts)[table.thread]
            for share in shares.values()
        ]
    )
    apart[:, [subject == WHOLE_THREAD for subject in shares]] = 0
    places = np.argsort(-np.abs(apart), axis=1, kind="stable")[:, :MOST_REASONS]
    sizes = np.take_along_axis(apart, places, axis=1)
    told = is_comment[:, None] & ((np.abs(sizes) >= _LEAST_SHARE) | (np.arange(places.shape[1]) == 0))

    facts = {"rank": np.arange(len(table)) - table.bounds[table.thread], "parent": table.parents}
    facts["by_opener"] = (table.authors == table.authors[table.bounds[table.thread]]) & (table.authors != 0)
    phrases = np.empty(places.shape, object)
    for place, subject in enumerate(shares):
        for verb, sign in (("helped by ", sizes >= 0), ("held back by ", sizes < 0)):
            rows, columns = np.nonzero(told & sign & (places == place))
            if subject in PHRASES:
                phrase, names = PHRASES[subject]
                values = [
                    (facts[name] if name in facts else table.column(name))[rows].tolist() for name in names
                ]
                phrases[rows, columns] = [verb + words for words in map(cache(phrase), *values)]
            else:
                phrases[rows, columns] = verb + subject
    return [row[:count] for row, count in zip(phrases.tolist(), told.sum(axis=1).tolist(), strict=True)]
