"""Dates in words, for files and pages alike."""

import re
from datetime import datetime, timedelta, timezone

from dateutil import parser

_NO_YEAR = datetime(4, 1, 1)  # noqa: DTZ001
_HOURS = {
    "UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
    "AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7,
    "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10,
}  # fmt: skip
# In German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    "januar janvier janv enero gennaio janeiro januari",
    "februar février févr febrero febbraio fevereiro februari",
    "märz mär mrz mars marzo março maart",
    "avril avr abril aprile",
    "mai mayo maggio maio mei",
    "juni juin junio giugno junho",
    "juli juillet juil julio luglio julho",
    "août agosto augustus",
    "septembre septiembre settembre setembro",
    "oktober okt octobre octubre ottobre outubro",
    "novembre noviembre novembro",
    "dezember dez décembre déc diciembre dicembre dezembro",
)


class _Words(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, *others.split()) for english, others in zip(parser.parserinfo.MONTHS, _MONTHS, strict=True)
    ]
    JUMP = [*parser.parserinfo.JUMP, *"@ um uhr le à de las alle às om min".split()]  # noqa: RUF012


_PARSER = parser.parser(_Words())


def read_date(text: str, day_first: bool = False) -> datetime:
    """Naive unless the text names a zone. Raises ValueError, also where it names no year."""
    text = re.sub(r"(?<![\d:])((?:1[3-9]|2[0-3]):\d\d(?::\d\d)?) ?pm\b", r"\1", text, flags=re.I)
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)", "", text)  # dateutil would turn the sign round
    text = re.sub(r"(?<=[+-]\d{4}) \(.*\)$|[()]|\ba(?= las )", " ", text)
    numeric = re.search(r"(?<![\d./-])\d\d?([./-])\d\d?\1\d\d", text)
    day_first = bool(numeric and (day_first or numeric[1] == "."))
    time = _PARSER.parse(text, default=_NO_YEAR, tzinfos=_zone, dayfirst=day_first)
    if time.year < 1900:
        raise ValueError
    return time


def _zone(name: str | None, offset: int | None) -> timezone | None:
    # Left to itself, dateutil would read a zone's name by this machine's settings.
    if offset is None and name and name not in _HOURS:
        raise ValueError
    if offset is None:
        return timezone(timedelta(hours=_HOURS[name])) if name else None
    return timezone(timedelta(seconds=offset))
