from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pipeline.settings import setting
from schemas.errors import ChaintreeError


@dataclass(frozen=True)
class RunSettings:
    SECTION: ClassVar[str] = "run"

    retrain_share: float = setting(
        0.2,
        "Retrain once the comments that are new, changed or gone reach this share of those the model was "
        "trained on. 0 retrains on every change.",
    )
    workers: int = setting(0, "Processes that `chaintree` builds with. 0 is one a core, up to four.")
    reviews_per_shard: int = setting(2500, "Reviews in one unit of work. Results do not depend on it.")
    threads_per_shard: int = setting(128, "Threads in one unit of work. Results do not depend on it.")

    def __post_init__(self) -> None:
        least = {"retrain_share": 0, "workers": 0, "reviews_per_shard": 1, "threads_per_shard": 1}
        for name, bound in least.items():
            if getattr(self, name) < bound:
                raise ChaintreeError(f"[run] {name} is {getattr(self, name)}; it should be {bound} or more.")


@dataclass(frozen=True)
class TaggerChoice:
    SECTION: ClassVar[str] = "tagger"

    corpus: Path | None = setting(None, "A tagged corpus for the train stage to build the tagger from.")
    model: Path | None = setting(None, "A trained tagger to use. With no corpus or model, the shipped one.")
