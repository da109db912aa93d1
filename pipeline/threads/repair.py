"""Makes a tree of whatever a site gave, and counts what had to be put right."""

from collections import Counter
from typing import NamedTuple

from schemas.records import Comment, Discussion


class Placed(NamedTuple):
    comment: Comment
    parent: int
    created: int | None


def repair(discussion: Discussion, counts: Counter[str]) -> list[Placed]:
    """The opening post, then the comments in order of time, each after its parent."""
    latest = {comment.id: comment for comment in discussion.comments}
    counts["repeated_ids"] += len(discussion.comments) - len(latest)
    comments = _with_opening_first(list(latest.values()), discussion.thread.id, counts)
    parents = _find_parents(comments, counts)
    downward = _break_cycles(parents, counts)

    times = [None if comment.created is None else int(comment.created.timestamp()) for comment in comments]
    known = [time for time in times if time is not None]
    counts["undated"] += len(times) - len(known)
    earliest = min(known, default=0)
    if times[0] is not None and times[0] > earliest and times[0] > sorted(known)[(len(known) - 1) // 2]:
        # Later than most replies: this is the date of an edit, and the replies' dates are the good ones.
        times[0] = earliest
        counts["dated_before_parent"] += 1

    # Rows may have been sorted by votes, so their order counts only where dates and ids say too little.
    by_id = 2 * len(set(known)) > len(times) or _ids_rise(comments, parents)
    arrivals = list(range(len(comments)))
    if by_id:
        for arrival, node in enumerate(sorted(arrivals, key=lambda node: _counting_order(comments[node].id))):
            arrivals[node] = arrival
    keys = [(earliest if times[0] is None else times[0], 0, 0)] * len(comments)
    for node in downward:
        parent_time, parent_arrival, parent_depth = keys[parents[node]]
        time = times[node]
        if time is None or time < parent_time:
            if time is not None:
                times[node] = parent_time
                counts["dated_before_parent"] += 1
            time = parent_time
        keys[node] = (time, max(arrivals[node], parent_arrival), parent_depth + 1)
    order = sorted(range(len(comments)), key=lambda node: (keys[node], arrivals[node]))
    place = {node: position for position, node in enumerate(order)}
    return [Placed(comments[node], place.get(parents[node], -1), times[node]) for node in order]


def _counting_order(comment_id: str) -> tuple[int, str]:
    return len(comment_id), comment_id


def _ids_rise(comments: list[Comment], parents: list[int]) -> bool:
    """Whether the ids look like a counter: every reply's is past its parent's, in enough replies to tell."""
    rises = [
        _counting_order(comment.id) > _counting_order(comments[parent].id)
        for comment, parent in zip(comments, parents, strict=True)
        if parent > 0
    ]
    return all(rises) and (len(rises) >= 5 or all(comment.id.isdecimal() for comment in comments))


def _with_opening_first(comments: list[Comment], thread_id: str, counts: Counter[str]) -> list[Comment]:
    candidates = [comment for comment in comments if comment.parent_id is None or comment.id == thread_id]
    if not candidates:
        counts["missing_opening_posts"] += 1
        return [Comment(thread_id, thread_id), *comments]
    opening = min(
        candidates,
        key=lambda comment: (
            comment.parent_id is not None,
            comment.id != thread_id,
            comment.created.timestamp() if comment.created else float("-inf" if comment.title else "inf"),
        ),
    )
    return [opening, *(comment for comment in comments if comment is not opening)]


def _find_parents(comments: list[Comment], counts: Counter[str]) -> list[int]:
    """A comment whose parent is missing answers the opening post."""
    places: dict[str | None, int] = {comments[0].thread_id: 0}
    places |= {comment.id: place for place, comment in enumerate(comments)}
    counts["missing_parents"] += sum(comment.parent_id not in places for comment in comments[1:])
    return [-1, *(places.get(comment.parent_id, 0) for comment in comments[1:])]


def _break_cycles(parents: list[int], counts: Counter[str]) -> list[int]:
    """Hangs each cycle from the opening post. Returns the comments, parents before children."""
    downward: list[int] = []
    settled = [True] + [False] * (len(parents) - 1)
    for start in range(1, len(parents)):
        path: dict[int, None] = {}
        node = start
        while not settled[node] and node not in path:
            path[node] = None
            node = parents[node]
        climbed = list(path)
        if not settled[node]:
            parents[node] = 0
            counts["cycles"] += 1
            cut = climbed.index(node) + 1
            climbed = climbed[cut:] + climbed[:cut]
        for member in reversed(climbed):
            settled[member] = True
            downward.append(member)
    return downward
