"""Intervals for shares of reviews. The page's copy is scripts/intervals.js, and a test holds them equal."""

from math import hypot, sqrt
from typing import NamedTuple

Z_95 = 1.959964
Z_999 = 3.290527  # Strict enough for a table of fifty comparisons to hold a false one only 1 time in 20.


class Share(NamedTuple):
    reviews: int
    total: int

    @property
    def value(self) -> float:
        return self.reviews / self.total if self.total else 0.0

    def interval(self, z: float = Z_95) -> tuple[float, float]:
        """Wilson's score interval, which stays honest for few reviews and for shares near 0."""
        if not self.total:
            return 0.0, 1.0
        centre = self.reviews + z * z / 2
        reach = z * sqrt(self.reviews * (1 - self.value) + z * z / 4)
        return max(0.0, (centre - reach) / (self.total + z * z)), min(
            1.0, (centre + reach) / (self.total + z * z)
        )


def difference_interval(first: Share, second: Share, z: float = Z_95) -> tuple[float, float]:
    """Newcombe's interval for the first share less the second, built from their Wilson intervals."""
    (first_low, first_high), (second_low, second_high) = first.interval(z), second.interval(z)
    difference = first.value - second.value
    return (
        difference - hypot(first.value - first_low, second_high - second.value),
        difference + hypot(first_high - first.value, second.value - second_low),
    )


def judge(first: Share, second: Share) -> str:
    """Whether the first share is more or fewer than the second, and how sure that is."""
    for z, sureness in ((Z_999, "clearly"), (Z_95, "probably")):
        low, high = difference_interval(first, second, z)
        if low > 0 or high < 0:
            return f"{sureness} {'more' if low > 0 else 'fewer'}"
    return "no clear difference"
