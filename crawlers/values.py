"""Times, numbers and names as pages write them. What cannot be read is None."""

import re
from datetime import UTC, datetime, tzinfo
from typing import Any

from dateutil import parser as dates

_COUNT = re.compile(r"\d{1,3}(?:[,.\u00a0\u202f]\d{3}){1,3}(?!\d)|\d{1,15}")
_NUMBER = re.compile(r"-?\d{1,12}(?:[.,]\d{1,6})?")
_NO_YEAR = datetime(1, 1, 1)  # noqa: DTZ001


def moment(value: Any, zone: tzinfo = UTC) -> datetime | None:
    """An ISO or English date, month first, in `zone` unless it names its own."""
    if not isinstance(value, str):
        return None
    try:
        try:
            parsed = datetime.fromisoformat(value.strip())
        except ValueError:
            parsed = dates.parse(value[:80], default=_NO_YEAR, tzinfos=_named_zone)
        if parsed.year == _NO_YEAR.year:
            return None
        return (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _named_zone(name: str | None, offset: int | None) -> int | None:
    # Left to itself, dateutil would read a zone's name by this machine's settings.
    return offset


def unix_time(seconds: Any) -> datetime | None:
    try:
        return datetime.fromtimestamp(float(seconds), UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def count(value: Any) -> int | None:
    """The first whole number, with or without thousands separators."""
    found = _COUNT.search(str(value))
    return int(re.sub(r"\D", "", found[0])) if found else None


def number(value: Any) -> float | None:
    """The first number, with a decimal point or comma."""
    found = _NUMBER.search(str(value)) if isinstance(value, str | int | float) else None
    return float(found[0].replace(",", ".")) if found else None


def string(value: Any) -> str | None:
    """A JSON field that should be text, or an id."""
    return str(value) if type(value) in (str, int) and str(value).strip() else None


def matched(pattern: str, text: str | None) -> str | None:
    """The pattern's first group."""
    found = re.search(pattern, text or "")
    return found[1] if found else None
