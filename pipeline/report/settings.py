"""What the report's overview shows."""

from dataclasses import dataclass
from typing import ClassVar

from pipeline.settings import setting


@dataclass(frozen=True)
class ReportSettings:
    SECTION: ClassVar[str] = "report"

    keywords: tuple[str, ...] = setting(
        ("transmission",), "The overview shows what owners say about any of these words. Plurals count too."
    )
    leading_threads: int = setting(5, "How many of the largest threads the overview shows.")
    notice: str = setting("", "A line at the top of every page, such as where the data came from.")
