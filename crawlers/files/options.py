"""What a user may say about a file, where the file itself does not."""

from dataclasses import dataclass, field
from typing import Literal

from schemas.errors import ChaintreeError

DateOrder = Literal["dmy", "mdy", "ymd"]


class FileError(ChaintreeError):
    pass


class UnknownLayoutError(FileError):
    """The file may be sound, but it holds no reviews or comments that we know how to find."""


@dataclass(frozen=True)
class ReadOptions:
    site: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # our name for a column, and the file's
    encoding: str | None = None
    date_order: DateOrder | None = None
    rating_scale: float | None = None
    sheet: str | None = None


AS_FOUND = ReadOptions()
