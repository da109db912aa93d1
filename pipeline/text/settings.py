"""Settings of cleaning, for reviews and threads alike."""

from dataclasses import dataclass
from typing import ClassVar

from pipeline.settings import setting


@dataclass(frozen=True)
class CleanSettings:
    SECTION: ClassVar[str] = "clean"

    skip: tuple[str, ...] = setting((), "Names of built-in cleaning rules to leave out.")
    rules: dict[str, str] = setting(
        {}, "Any other key adds a rule: NAME = REGEX => REPLACEMENT. With no =>, matches become a space."
    )
