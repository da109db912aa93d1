"""Which threads are tested on, and which are trained on. Both follow from the ids alone."""

import zlib
from collections.abc import Sequence


def thread_key(thread_id: str) -> int:
    return zlib.crc32(thread_id.encode())


def is_held_out(thread_id: str) -> bool:
    """A test thread: nothing is fitted on it."""
    return thread_key(thread_id) % 10 < 2


def within_cap(threads: Sequence[tuple[str, int]], max_comments: int) -> list[bool]:
    """Marks a sample of (id, comments). It goes by a hash of the ids, so it changes little as data grows."""
    kept, total = [False] * len(threads), 0
    for place in sorted(range(len(threads)), key=lambda place: thread_key(threads[place][0])):
        kept[place] = total < max_comments
        total += threads[place][1]
    return kept
