"""Sets of row numbers as ranges. A file's rows mostly arrive in a run, so these stay small."""

from bisect import bisect
from collections.abc import Iterable

Ranges = list[list[int]]  # each is [first, last]


def add(ranges: Ranges, first: int, last: int) -> None:
    if ranges and ranges[-1][0] <= first <= ranges[-1][1] + 1:
        ranges[-1][1] = max(ranges[-1][1], last)
    elif first <= last:
        ranges.append([first, last])


def union(*sets: Iterable[list[int]]) -> Ranges:
    """Sorted, and with no overlap."""
    joined: Ranges = []
    for first, last in sorted(span for ranges in sets for span in ranges):
        add(joined, first, last)
    return joined


def difference(ranges: Ranges, unwanted: Ranges) -> Ranges:
    left: Ranges = []
    gaps, place = union(unwanted), 0
    for first, last in union(ranges):
        while place < len(gaps) and gaps[place][1] < first:
            place += 1
        while place < len(gaps) and gaps[place][0] <= last:
            add(left, first, gaps[place][0] - 1)
            first = gaps[place][1] + 1
            if first > last:
                break
            place += 1
        add(left, first, last)
    return left


def holds(ordered: Ranges, number: int) -> bool:
    place = bisect(ordered, number, key=lambda span: span[0])
    return place > 0 and number <= ordered[place - 1][1]


def size(ranges: Ranges) -> int:
    return sum(last - first + 1 for first, last in ranges)
