"""A whole ranker, and its file: a CRF model file that also carries the node scorer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import crf
from pipeline.jsonl import read_json
from pipeline.threads.arrays import logit
from pipeline.threads.features.table import FeatureTable
from pipeline.threads.model import boosted, linear
from pipeline.threads.model.decoding import BINARY, Decoder
from pipeline.threads.model.merit import Usual
from pipeline.threads.model.trees import Trees
from schemas.errors import ChaintreeError

SHIPPED_RANKER = Path(__file__).parents[2] / "models" / "ranker.crf"
TRAINING_FILE = "training.json"
FORMAT = 1
_SCORERS = {"boosted": boosted.BoostedScorer, "linear": linear.LinearScorer}

Scorer = boosted.BoostedScorer | linear.LinearScorer
Reading = boosted.Reading | linear.Reading


class Ranking(NamedTuple):
    """A value for each post of a table; those of opening posts mean nothing."""

    probability: np.ndarray
    good: np.ndarray
    merit: np.ndarray
    shares: dict[str, np.ndarray]  # by subject; they add up to the log-odds of `probability`
    classes: np.ndarray | None  # the likeliest moderation class, from a model of those


@dataclass
class Ranker:
    scorer: Scorer
    decoder: Decoder
    usual: Usual
    seen: np.ndarray  # fingerprints of the threads behind its node scores

    @property
    def needs(self) -> list[str]:
        return [*(feature.name for feature in self.scorer.features), *self.usual.features]

    def require_features(self, table: FeatureTable) -> None:
        if missing := set(self.needs) - set(table.names):
            raise ChaintreeError(
                f"This ranker reads the feature {min(missing)}, which was not computed. "
                "Set groups = all under [thread_features], or train the ranker again."
            )

    def rank(self, table: FeatureTable, reading: Reading | None = None) -> Ranking:
        self.require_features(table)
        reading = self.scorer.read(table) if reading is None else reading
        probability, good, classes = self.decoder.decode(table, reading.nodes)
        shares, logits = reading.explain(self.decoder.crf, self.decoder.is_good)
        shares = {subject: share * self.decoder.calibration[0] for subject, share in shares.items()}
        shares["the comments it answers or that answer it"] = logit(probability) - sum(shares.values())
        names = self.decoder.crf.classes_
        likeliest = None
        if names != BINARY:  # one that agrees with the verdict
            likeliest = np.array(names)[np.argmax(classes + (self.decoder.is_good == good[:, None]), axis=1)]
        return Ranking(probability, good, self.usual.merit(table, logits), shares, likeliest)

    def save(self, path: Path) -> None:
        described, arrays = self.scorer.store()
        kind = next(name for name, scorer in _SCORERS.items() if isinstance(self.scorer, scorer))
        arrays |= {f"usual/{name}": array for name, array in self.usual.trees._asdict().items()} | {
            "seen": self.seen
        }
        about = {"scorer": kind, kind: described, "standing": self.usual.features}
        save_decoder(self.decoder, path, about, arrays)

    @classmethod
    def load(cls, path: Path = SHIPPED_RANKER) -> "Ranker":
        """From a file, or from the folder of the train stage."""
        if (path / TRAINING_FILE).is_file():
            path /= read_json(path / TRAINING_FILE)["file"]
        decoder = load_decoder(path)
        described, arrays = decoder.crf.metadata, decoder.crf.arrays
        try:
            kind, standing = described["scorer"], described["standing"]
            scorer = _SCORERS[kind].restore(described[kind], arrays)  # type: ignore[attr-defined]
            usual = Usual(standing, Trees.restore(arrays, "usual", len(standing)))
            return cls(scorer, decoder, usual, arrays["seen"])
        except (LookupError, TypeError, ValueError) as error:
            raise ChaintreeError(f"{path} is not a whole ranker ({error}). Train it again.") from None


def save_decoder(
    decoder: Decoder,
    path: Path,
    about: dict[str, Any] | None = None,
    arrays: dict[str, np.ndarray] | None = None,
) -> None:
    own = {"shape": decoder.shape, "calibration": decoder.calibration, "threshold": decoder.threshold}
    decoder.crf.metadata, decoder.crf.arrays = {"ranker_format": FORMAT, **own, **(about or {})}, arrays or {}
    decoder.crf.save(path)


def load_decoder(path: Path) -> Decoder:
    if not path.is_file():
        raise ChaintreeError(f"There is no ranker at {path}. Make one with `chaintree train ranker`.")
    try:
        model = crf.load(path)
    except ValueError as error:
        raise ChaintreeError(f"{error}.") from None
    described = model.metadata
    if not isinstance(described, dict) or "ranker_format" not in described:
        raise ChaintreeError(f"{path} is a CRF, but no ranker. Make one with `chaintree train ranker`.")
    if described["ranker_format"] != FORMAT:
        raise ChaintreeError(f"{path} comes from a later release. Upgrade chaintree.")
    return Decoder(model, described["shape"], described["calibration"], described["threshold"])
