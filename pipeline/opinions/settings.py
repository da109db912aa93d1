"""Settings of the opinions stage."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pipeline.settings import setting

MODELS = Path(__file__).parents[1] / "models"
SHIPPED_MODEL = MODELS / "opinions.crf"
SHIPPED_VOCABULARY = MODELS / "opinions-vocabulary.csv"


@dataclass(frozen=True)
class OpinionSettings:
    SECTION: ClassVar[str] = "opinions"

    model: Path | None = setting(None, "A model from `chaintree train opinions`. Empty: the shipped one.")
    vocabulary: Path | None = setting(
        None, "Your own terms and topics; start from `chaintree vocabulary -o FILE`. Empty: those for cars."
    )
