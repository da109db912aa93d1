"""When a page can go unasked. Where a site gives validators it is always asked, since that costs no bytes."""

import time

from crawlers.findings import Link
from crawlers.web.memory import Trace

DAY = 86400
RECHECK = 30 * DAY  # even what has settled is read again after this long
ALWAYS_READ = 5  # pages at the start of a thread


def _is_settled(newest: float | None, read_at: float, settle_days: float, rest: float = RECHECK) -> bool:
    return newest is not None and read_at - newest > settle_days * DAY and time.time() - read_at < rest


def thread_may_rest(listed: Link, before: Trace, settle_days: float) -> bool:
    """Its scores had settled when it was last read, and the listing shows no change."""
    ending = before.ending
    if ending is None or before.conditions or ending.stamp != listed.stamp:
        return False
    return _is_settled(ending.newest, ending.at, settle_days, RECHECK if listed.stamp else settle_days * DAY)


def page_may_rest(before: Trace, place: int, settle_days: float) -> bool:
    """New posts land on a thread's last page, so its old middle pages stay as they are."""
    is_middle = place >= ALWAYS_READ and any(link.role == "more" for link in before.links)
    return is_middle and not before.conditions and _is_settled(before.newest, before.read_at, settle_days)


def reviews_may_rest(before: Trace, now: Trace) -> bool:
    """Reviews carry no votes, so a first page with the same reviews and total speaks for all the pages."""
    ending = before.ending
    if ending is None or ending.missed or now.conditions or now.thread_id or now.total is None:
        return False
    return (before.whole, before.total) == (now.whole, now.total) and time.time() - ending.at < RECHECK
