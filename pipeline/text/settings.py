"""Settings of cleaning, for reviews and threads alike."""

from dataclasses import dataclass
from typing import ClassVar

from pipeline.settings import setting
from schemas.errors import ChaintreeError

BUILT_IN_RULES = """html_breaks html_cells html_tags entities misread_utf8 control_characters
    invisible_characters odd_spaces curly_apostrophes curly_quotes hyphens dashes ellipses urls
    email_addresses lost_apostrophes escaped_quotes""".split()


@dataclass(frozen=True)
class CleanSettings:
    SECTION: ClassVar[str] = "clean"

    skip: tuple[str, ...] = setting((), "Names of built-in cleaning rules to leave out.")
    rules: dict[str, str] = setting(
        {}, "Any other key adds a rule: NAME = REGEX => REPLACEMENT. With no =>, matches become a space."
    )

    def __post_init__(self) -> None:
        if unknown := [name for name in self.skip if name.lower() not in BUILT_IN_RULES]:
            raise ChaintreeError(
                f"skip under [clean] names {unknown[0]!r}. Choose from: {', '.join(BUILT_IN_RULES)}."
            )
