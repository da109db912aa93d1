"""Times, numbers and names as pages write them. What cannot be read is None."""

import re
from datetime import UTC, datetime, tzinfo
from typing import Any

from crawlers.spelt_dates import read_date

_COUNT = re.compile(r"\d{1,3}(?:[,.\u00a0\u202f]\d{3}){1,3}(?!\d)|\d{1,15}")
_NUMBER = re.compile(r"-?\d{1,12}(?:[.,]\d{1,6})?")


def moment(value: Any, zone: tzinfo = UTC, day_first: bool = False) -> datetime | None:
    """An ISO or spelt date, in `zone` unless it names its own."""
    if not isinstance(value, str):
        return None
    try:
        try:
            parsed = datetime.fromisoformat(value.strip())
        except ValueError:
            parsed = read_date(value[:80], day_first)
        if parsed.year == 1:  # what some programs write for none
            return None
        return (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, ArithmeticError):
        return None


def unix_time(value: Any) -> datetime | None:
    """In seconds, or in thousandths, millionths or billionths of one."""
    try:
        figure = float(value)
        per_second = next((unit for unit in (1, 1e3, 1e6) if figure / unit < 1e11), 1e9)
        return datetime.fromtimestamp(figure / per_second, UTC)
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
