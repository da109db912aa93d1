"""Settings of the tagger's training."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from pipeline.settings import setting


@dataclass(frozen=True)
class TaggerSettings:
    SECTION: ClassVar[str] = "tagger_training"

    features: Literal["context", "word"] = setting(
        "context", "context: spelling, neighbours and word statistics. word: the word alone.", paper="word"
    )
    c1: float = setting(0.0, "Weight of the L1 penalty.")
    c2: float = setting(0.5, "Weight of the L2 penalty.", paper=0.05)
    max_iterations: int = setting(10, "Most steps of the optimiser.", paper=100)
    optimiser: Literal["fast", "published"] = setting(
        "fast", "published: plain L-BFGS with a memory of 10 and steps that halve.", paper="published"
    )
    prune: float = setting(0.03, "Weights smaller than this are left out of the model.", paper=0.0)
    network_epochs: int = setting(
        12, "Passes that train the small network whose scores the CRF adds to its own; 0 for none.", paper=0
    )
