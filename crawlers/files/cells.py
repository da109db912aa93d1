"""Texts, ids, numbers and ratings as people write them. Each reader raises ValueError, with the reason."""

import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import date, time, timedelta
from typing import Any

import orjson

from schemas.limits import ID_CHARACTERS

_NULLS = {"", "NULL", "\\N", "#N/A"}  # what databases and spreadsheets write for nothing
_MISSING = {
    "",
    "null",
    "\\n",
    "#n/a",
    "n/a",
    "na",
    "nan",
    "nat",
    "none",
    "nil",
    "-",
    "--",
    "–",
    "—",
    "?",
    "unknown",
    "not sure",
    "unsure",
    "don't know",
}
_UNSHOWN = ("hidden", "Hidden", "[score hidden]", "•")  # where a site keeps a score to itself
_NO_ID = _NULLS | {"null", "None", "NaN", "N/A", "NA", "-"}
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.I)
_DECIMAL = r"(\d+(?:[.,]\d+)?|[.,]\d+)"
_RATING = re.compile(
    rf"(?:rat(?:ed|ing):? ?)?{_DECIMAL} ?(?:stars? ?)?"
    rf"(?:(%)|(?:/|out of|of|von|sur) ?{_DECIMAL})? ?(?:stars?|sterne?|étoiles?|[★⭐*])?"
    r"(?: ?[-–=:(] ?[a-z][a-z ]*\)?)?"  # a survey's "4 - Good"
)
_NUMBER = re.compile(r"([+-]?)(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?([km])?(?:points?|pts|likes?|votes?|upvotes?)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
FLAGS = {
    "true": True,
    "yes": True,
    "1": True,
    "t": True,
    "false": False,
    "no": False,
    "0": False,
    "f": False,
}


def as_text(value: Any) -> str:
    if type(value) is str:
        return value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool | list | dict):
        try:
            return orjson.dumps(value).decode()
        except TypeError:  # nested too deep to be of use
            return ""
    return str(value)


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in _MISSING)


def _distinct_texts(values: Sequence[Any]) -> set[str] | None:
    """None if any value is neither a text nor None."""
    try:
        distinct = set(values)
    except TypeError:  # a list, in JSON
        return None
    distinct.discard(None)
    return distinct if set(map(type, distinct)) <= {str} else None


def labels(values: Sequence[Any]) -> Sequence[str | None]:
    """Short texts such as names and titles."""
    if (texts := _distinct_texts(values)) is None:
        texts = set(values := list(map(as_text, values)))
    changed = {
        text: None if bare in _NULLS else bare
        for text in texts
        if (bare := text.strip()) in _NULLS or bare != text
    }
    return list(map(changed.get, values, values)) if changed else values


def are_plain_ids(values: Sequence[Any]) -> bool:
    """Whether `read_id` would change nothing, found without a call for each."""
    if (texts := _distinct_texts(values)) is None or not texts.isdisjoint(_NO_ID):
        return False
    short = max(map(len, texts), default=0) <= ID_CHARACTERS
    return short and "".join(texts).encode(errors="replace").translate(None, b"-_").isalnum()


def read_id(value: Any) -> str | None:
    text = as_text(value).strip()
    if text in _NO_ID:
        return None
    if len(text) > ID_CHARACTERS:
        raise ValueError(f"is longer than the limit of {ID_CHARACTERS} characters")
    if _ROUNDED_ID.fullmatch(text):
        raise ValueError("was rounded by a spreadsheet; format the column as text")
    # A column of numbers with gaps is often saved as decimals.
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def read_flag(value: Any) -> bool | None:
    if is_missing(value):
        return None
    if (flag := FLAGS.get(as_text(value).strip().lower())) is None:
        raise ValueError("is neither true nor false")
    return flag


def _normal(value: Any) -> str:
    return unicodedata.normalize("NFKC", as_text(value)[:100]).strip().lstrip("'").lower().replace("−", "-")


def decimal_mark(values: Sequence[Any]) -> str | None:
    """The mark that some value of the column plainly uses for decimals."""
    for value in values if str in set(map(type, values)) else ():
        if type(value) is str and (found := re.search(r"\d([.,])(\d{1,2}|\d{4,})\s*$", value[:100])):
            return found[1]
    return None


def read_number(value: Any, mark: str | None = None) -> float | None:
    """For counts such as votes, so that 1,234 and 1.234 are thousands unless `mark` says otherwise."""
    if is_missing(value) or value in _UNSHOWN:
        return None
    number = value if type(value) in (int, float) else _spelt_number(_normal(value), mark)
    if not abs(number) < 1e15:
        raise ValueError("is too large")
    return float(number)


def _spelt_number(text: str, mark: str | None) -> float:
    text = re.sub(r"[\s'’]", "", text)
    text = re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", text)  # as accountants write a minus
    found = _NUMBER.fullmatch(text)
    if not found:
        raise ValueError("is not a number")
    sign, digits, exponent, unit = found.groups("")
    grouped = _GROUPED.fullmatch(digits)
    if grouped and (grouped[2] or not (grouped[1] == mark or exponent or unit)):
        digits = digits.replace(grouped[1], "")
    elif "." in digits and "," in digits:
        digits = digits.replace(min(".,", key=digits.rfind), "")
    try:
        return float(sign + digits.replace(",", ".") + exponent) * {"": 1, "k": 1e3, "m": 1e6}[unit]
    except ValueError:
        raise ValueError("is not a number") from None


def read_year(value: Any) -> int | None:
    if is_missing(value):
        return None
    if isinstance(value, date):
        return value.year
    found = re.fullmatch(r"(?:my ?)?(?:([12])[ ,.]?(\d{3})|’?(\d\d))(?:[.,][05]0*)?", _normal(value))
    if not found:
        raise ValueError("is not a year")
    return full_year(int(found[3])) if found[3] else int(found[1] + found[2])


def read_time_of_day(value: Any) -> timedelta | None:
    if is_missing(value):
        return None
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)? ?([ap]m)?", _normal(value))
    if not found:
        raise ValueError("is not a time such as 17:15 or 5:15 PM")
    hours = int(found[1]) % 12 + 12 * (found[4] == "pm") if found[4] else int(found[1])
    return timedelta(hours=hours, minutes=int(found[2]), seconds=int(found[3] or 0))


def full_year(two_digits: int) -> int:
    return two_digits + (2000 if two_digits < 69 else 1900)


def read_rating(value: Any) -> tuple[float, float | None] | None:
    """The figure, and what it is out of where the cell says so."""
    if is_missing(value) or (text := _normal(value)) in ("unrated", "not rated", "no rating"):
        return None
    if isinstance(value, date):
        raise ValueError("is a date: a spreadsheet may have taken 4/5 for one; format the column as text")
    stars = re.fullmatch(r"([★⭐*]*)(1⁄2)?(☆*)", text.replace("\ufe0f", "").replace(" ", ""))
    if stars:
        return len(stars[1]) + (0.5 if stars[2] else 0), 5
    text = re.sub(r"^[a-z]+", lambda word: _WORDS.get(word[0], word[0]), " ".join(text.split()))
    found = _RATING.fullmatch(text)
    if found:
        scale = 100 if found[2] else float(found[3].replace(",", ".")) if found[3] else None
        return float(found[1].replace(",", ".")), scale
    if re.fullmatch(r"\d[.,]?\d*e[+-]?\d{1,2}", text) and math.isfinite(
        figure := float(text.replace(",", "."))
    ):
        return figure, None
    raise ValueError("is not a rating such as 4, 4.5, 4/5 or 4 stars")
