"""Figures as people read them. The page's copy is scripts/wording.js."""

from math import floor

from pipeline.answers.intervals import Share


def points(share: float) -> str:
    """A share in percentage points, with one more decimal for the tiny. Halves round up, as in a browser."""
    places = 2 if 1e-9 < abs(share) < 0.001 else 1
    return f"{floor(share * 10 ** (places + 2) + 0.5) / 10**places:.{places}f}"


def percent(share: float) -> str:
    return f"{points(share)}%"


def interval_text(share: Share) -> str:
    low, high = share.interval()
    return f"{points(low)}–{percent(high)}"


def chance(probability: float) -> str:
    """Never 0% or 100%, which would promise too much."""
    return f"{min(99, max(1, floor(probability * 100 + 0.5)))}%"
