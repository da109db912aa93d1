"""How a thread's digest is chosen."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from pipeline.settings import setting


@dataclass(frozen=True)
class DigestSettings:
    SECTION: ClassVar[str] = "digest"

    comments: int = setting(10, "The most comments in a thread's digest.")
    words: int = setting(500, "The most words in a digest, counting the excerpts of parents.")
    order: Literal["merit", "probability"] = setting(
        "merit", "Order the likely good comments by probability, or by merit, which discounts being early."
    )
    overlap: float = setting(0.6, "Two comments that share this much of their words are near duplicates.")
