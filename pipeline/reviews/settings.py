"""Settings of the search for duplicate reviews."""

from dataclasses import dataclass
from typing import ClassVar

from pipeline.settings import setting
from schemas.errors import ChaintreeError


@dataclass(frozen=True)
class DuplicateSettings:
    SECTION: ClassVar[str] = "duplicates"

    similarity: float = setting(
        0.7, "Reviews that share this much of their three-word runs are one review (0.5 to 1).", paper=1.0
    )
    min_words: int = setting(
        15, "A shorter review repeats another only if car, author, date and rating agree too.", paper=0
    )

    def __post_init__(self) -> None:
        if not 0.5 <= self.similarity <= 1:
            raise ChaintreeError(f"similarity under [duplicates] is {self.similarity}; give 0.5 to 1.")
