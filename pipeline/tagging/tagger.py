"""A chain CRF over window features, with all that it needs in one file."""

from functools import lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np

import crf
from pipeline.tagging.features import describe
from pipeline.text.lexicon import Lexicon
from pipeline.text.tokens import Tokens
from pipeline.text.windows import FeatureIndex
from schemas.errors import ChaintreeError

SHIPPED_TAGGER = Path(__file__).parents[1] / "models" / "tagger.crf"
_VERSION = 1


class Tagger:
    def __init__(self, model: crf.TreeCRF, index: FeatureIndex, lexicon: Lexicon | None) -> None:
        self.model, self.index, self.lexicon = model, index, lexicon
        self.labels: list[str] = model.classes_
        self._weights = model.state_weights()

    def tag(self, tokens: Tokens) -> np.ndarray:
        """For each token, its tag's place in `labels`."""
        if not len(tokens.ids):
            return np.zeros(0, np.int32)
        scores = self.index.scores(describe(tokens, self.lexicon), tokens.sentence_bounds, self._weights)
        return self.model.predict(crf.Forest(None, tokens.sizes, scores=scores))

    def save(self, path: Path) -> None:
        self.model.metadata.update(kind="tagger", version=_VERSION)
        self.model.arrays = self.index.to_arrays() | (self.lexicon.to_arrays() if self.lexicon else {})
        self.model.save(path, half=True)

    @staticmethod
    def load(path: Path = SHIPPED_TAGGER) -> "Tagger":
        try:
            return _load(path, sha256(path.read_bytes()).digest())
        except (OSError, crf.ModelFileError) as error:
            raise ChaintreeError(f"Cannot open the tagger: {error}") from error


@lru_cache(maxsize=2)
def _load(path: Path, digest: bytes) -> Tagger:
    model = crf.load(path)
    lexicon = Lexicon.from_arrays(model.arrays) if "lexicon_words" in model.arrays else None
    return Tagger(model, FeatureIndex.from_arrays(model.arrays), lexicon)
