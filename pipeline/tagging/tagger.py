"""A trained tagger, and the one file that holds all it needs."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np

import crf
from crf.options import count_threads
from pipeline.tagging.features import describe
from pipeline.tagging.network import Adviser, Network
from pipeline.text.lexicon import Lexicon
from pipeline.text.lookup import SparseRows, close_calls
from pipeline.text.tokens import Tokens
from pipeline.text.windows import FeatureIndex, WindowScorer, blocks
from schemas.errors import ChaintreeError

SHIPPED_TAGGER = Path(__file__).parents[1] / "models" / "tagger.crf"
_VERSION = 1
_MOST_THREADS = 4
# The costlier scores are left out where the best tag already leads by this much, which changes about
# three tags in 10,000.
_LEAD_FOR_COMBINATIONS, _LEAD_FOR_NETWORK = 5.0, 4.0


@dataclass(frozen=True, eq=False)
class Tagger:
    model: crf.TreeCRF  # its attributes are the features of `index`, in order
    index: FeatureIndex
    lexicon: Lexicon | None = None  # None where the word is the only feature
    network: Network | None = None

    @cached_property
    def labels(self) -> list[str]:
        return self.model.classes_

    @cached_property
    def _weights(self) -> SparseRows:
        return SparseRows.of(self.model.state_weights())

    def tag(self, tokens: Tokens, most_threads: int = _MOST_THREADS) -> np.ndarray:
        """For each token, its tag's place in `labels`."""
        tags, bounds = np.zeros(len(tokens.ids), np.int32), tokens.sentence_bounds
        if not len(tags):
            return tags
        description = describe(tokens, self.lexicon)
        scorer = WindowScorer(self.index, description.attributes, self._weights)
        words = self.network.embed(description, self.lexicon) if self.network and self.lexicon else None

        def tag_blocks(share: list[np.ndarray]) -> None:
            adviser = (
                Adviser(self.network, description, words) if self.network and words is not None else None
            )
            for block in share:
                scores = scorer.singles(block)
                doubts = close_calls(scores, _LEAD_FOR_COMBINATIONS)
                reconsidered = scores.take(doubts, axis=0)
                scorer.add_combinations(reconsidered, block, doubts)
                scores[doubts] = reconsidered
                if adviser:
                    adviser.add(scores, block, doubts[close_calls(reconsidered, _LEAD_FOR_NETWORK)])
                forest = crf.Forest(None, np.diff(block), scores=scores)
                tags[block[0] : block[-1]] = self.model.predict(forest)

        work = blocks(bounds)
        threads = min(count_threads(-1), most_threads, len(work))
        with ThreadPoolExecutor(threads) as pool:
            others = pool.map(tag_blocks, [work[thread::threads] for thread in range(1, threads)])
            tag_blocks(work[::threads])
            list(others)
        return tags

    def tag_sentences(self, tokens: Tokens) -> list[list[str]]:
        return list(tokens.by_sentence(self.labels, self.tag(tokens)))

    def save(self, path: Path) -> None:
        self.model.metadata.update(kind="tagger", version=_VERSION)
        parts = [part.to_arrays() for part in (self.index, self.lexicon, self.network) if part is not None]
        self.model.arrays = {name: array for part in parts for name, array in part.items()}
        self.model.save(path, half=True)

    @staticmethod
    def load(path: Path = SHIPPED_TAGGER) -> "Tagger":
        try:
            return _load(path, sha256(path.read_bytes()).digest())
        except OSError as error:
            raise ChaintreeError(
                f"Cannot read the tagger {path}: {error.strerror}. Check the path."
            ) from error
        except crf.ModelFileError as error:
            raise ChaintreeError(f"Cannot open the tagger: {error}") from error


@lru_cache(maxsize=2)
def _load(path: Path, digest: bytes) -> Tagger:
    """The digest keeps a file that has changed from being served from the cache."""
    model = crf.load(path)
    about, arrays = model.metadata, model.arrays
    if not isinstance(about, dict) or about.get("kind") != "tagger":
        raise ChaintreeError(f"{path} is a model, but no tagger. Make one with `chaintree train tagger`.")
    if about.get("version") != _VERSION:
        raise ChaintreeError(f"{path} was made by a newer release. Upgrade chaintree, or train it again.")
    return Tagger(
        model,
        FeatureIndex.from_arrays(arrays),
        Lexicon.from_arrays(arrays) if "lexicon_words" in arrays else None,
        Network.from_arrays(arrays) if "network_window" in arrays else None,
    )
