"""A column of dates. The order of day and month is decided once, for all of it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

from crawlers.files.cells import as_text, full_year, is_missing
from crawlers.files.options import DateOrder, FileError

_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,4}) ?([./-]) ?(\d{1,2}) ?\2 ?(\d{4}|\d\d?)(?![\d:])\.?")
_LEAD = re.compile(
    r"^(?:(?:posted|reviewed|written|published|updated|date):? )?(?:(?:in [a-z ]+ )?on )?", re.I
)
_SPACED = re.compile(r"^(\d\d?) (\d\d?),? (?=\d\d)")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_SPREADSHEET_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_ZERO = datetime(1970, 1, 1, tzinfo=UTC)


class DateOrderError(FileError):
    pass


class DateColumn:
    """Times without a zone are taken as UTC. `whole_column` is read only if a value is ambiguous."""

    def __init__(
        self, where: str, order: DateOrder | None, whole_column: Callable[[], Iterable[Any]]
    ) -> None:
        self._where, self._order, self._whole_column = where, order, whole_column
        self._is_given = order is not None
        self._evidence = ""
        self._doubt: DateOrderError | None = None

    @staticmethod
    def read_standard(values: Sequence[Any]) -> list[datetime | None] | None:
        """The quick way, for a column that is all in ISO 8601."""
        try:
            if {value[4] for value in values if value} <= {"-"}:
                times = [datetime.fromisoformat(value) if value else None for value in values]
                return [time if time is None or time.tzinfo is UTC else _in_utc(time) for time in times]
        except (TypeError, ValueError, LookupError, OverflowError):
            pass
        return None

    def read(self, value: Any) -> datetime | None:
        if is_missing(value) or value in (0, "0") or as_text(value).startswith("0000-00-00"):
            return None
        try:
            if isinstance(value, datetime):
                return _in_utc(value)
            if isinstance(value, date):
                return datetime(value.year, value.month, value.day, tzinfo=UTC)
            text = _tidy(value)
            return _from_figure(text) if _FIGURE.fullmatch(text) else self._from_text(text)
        except (ValueError, ArithmeticError):
            raise ValueError("is not a date such as 2024-03-31, 31/03/2024 or March 31, 2024") from None

    def _from_text(self, text: str) -> datetime:
        if numeric := _NUMERIC.search(text):
            day = self._day(numeric)
            if numeric[0] == text:
                return day
            text = f"{day.date()} {text[: numeric.start()]} {text[numeric.end() :].lstrip('T,')}"

        from crawlers.spelt_dates import read_date

        return _in_utc(read_date(text))

    def _day(self, numeric: re.Match[str]) -> datetime:
        first, second, third = int(numeric[1]), int(numeric[3]), int(numeric[4])
        order = "ymd" if len(numeric[1]) > 2 else self._order_for(numeric)
        year, month, day = {
            "ymd": (first, second, third),
            "dmy": (third, second, first),
            "mdy": (third, first, second),
        }[order]
        return datetime(year if year > 99 else full_year(year), month, day, tzinfo=UTC)

    def _order_for(self, numeric: re.Match[str]) -> DateOrder:
        shown = _order_shown(numeric)
        if self._order is None and shown:
            self._order, self._evidence = shown, numeric[0]
        elif self._order is None:
            if int(numeric[1]) == int(numeric[3]) and not _may_start_with_year(numeric):
                return "dmy"
            self._order = self._look_ahead(numeric[0])
        elif shown and shown != self._order and not self._is_given:
            raise DateOrderError(
                f"{self._where} has both {self._evidence} and {numeric[0]}, with day and month in opposite "
                "orders. Mend the dates, or choose with --date-order dmy or --date-order mdy."
            )
        return self._order

    def _look_ahead(self, ambiguous: str) -> DateOrder:
        for value in () if self._doubt else self._whole_column():
            numeric = _NUMERIC.search(_tidy(value))
            if numeric and (shown := _order_shown(numeric)):
                self._evidence = numeric[0]
                return shown
        self._doubt = self._doubt or DateOrderError(
            f"{self._where} has the date {ambiguous}, and no date there shows whether the day, the month "
            "or the year comes first. Say which with --date-order dmy, mdy or ymd."
        )
        raise self._doubt.with_traceback(None)


def _may_start_with_year(numeric: re.Match[str]) -> bool:
    """As 24-03-15 may. With slashes or dots, people put a short year last."""
    if numeric[2] != "-" or len(numeric[0]) != 8 or not len(numeric[1]) == len(numeric[4]) == 2:
        return False
    first, second, third = map(int, numeric.group(1, 3, 4))
    return first <= datetime.now(UTC).year % 100 and 0 < second <= 12 and 0 < third <= 31


def _order_shown(numeric: re.Match[str]) -> DateOrder | None:
    if _may_start_with_year(numeric):
        return "ymd" if int(numeric[4]) > datetime.now(UTC).year % 100 else None
    return day_or_month_first(int(numeric[1]), int(numeric[3]))


def day_or_month_first(first: int, second: int) -> DateOrder | None:
    """None where the two numbers do not show it."""
    if 12 < first <= 31 and 0 < second <= 12:
        return "dmy"
    return "mdy" if 12 < second <= 31 and 0 < first <= 12 else None


def _tidy(value: Any) -> str:
    text = " ".join(unicodedata.normalize("NFKC", as_text(value)[:200]).split()).lstrip("'")
    return _SPACED.sub(r"\1/\2/", _LEAD.sub("", text))


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _from_figure(text: str) -> datetime:
    """A year, a spreadsheet's count of days, YYYYMMDD, or Unix time in seconds down to nanoseconds."""
    figure = float(text.replace(",", "."))
    if re.fullmatch(r"(19|20)(\d{2}|\d{6}|\d{12})", text):
        return datetime.strptime(text + "00000101000000"[len(text) :], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    if 20_000 < figure < 80_000:
        return _SPREADSHEET_ZERO + timedelta(seconds=round(figure * 86_400))
    if "e" not in text.lower():  # else a spreadsheet has rounded it
        for per_second in (1, 1e3, 1e6, 1e9):
            if 1e8 <= figure / per_second < 5e9:
                return _UNIX_ZERO + timedelta(seconds=figure / per_second)
    raise ValueError
