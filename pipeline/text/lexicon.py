"""What unlabelled text says about words: the company they keep, and how often they have a capital."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.text.strings import Strings

CLUSTER_COUNTS = (64, 256, 1024)
_PLAIN = str.maketrans("123456789‘’´`“”–—", "000000000''''\"\"--")


def normal_form(word: str) -> str:
    """Lower case, plain quotes and dashes, and every digit a zero."""
    return word.lower() if word.isalpha() else word.lower().translate(_PLAIN)


@dataclass(frozen=True, eq=False)
class Lexicon:
    words: list[str]  # in normal form, sorted
    vectors: np.ndarray  # int8, words by dimensions; alike for words with alike neighbours
    clusters: dict[int, np.ndarray]  # for each number of clusters, each word's cluster
    capitals: np.ndarray  # 0 (never) to 4 (always) has a capital inside a sentence; 5 for too few cases
    relatives: np.ndarray  # a bit for each of -s, -ed, -ing, -ly and -est that the word is also seen with

    @cached_property
    def _strings(self) -> Strings:
        return Strings.of(self.words)

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """The row of each word, or -1."""
        return self.normal_rows(list(map(normal_form, words)))

    def normal_rows(self, words: Sequence[str | None]) -> np.ndarray:
        return self._strings.places(words)

    def to_arrays(self, vectors: bool = True) -> dict[str, np.ndarray]:
        """For a model file. A model keeps its own copy, so that it outlives the shipped lexicon."""
        return {
            "lexicon_words": np.frombuffer("\n".join(self.words).encode(), np.uint8),
            "lexicon_vectors": self.vectors if vectors else self.vectors[:, :0],
            "lexicon_capitals": self.capitals,
            "lexicon_relatives": self.relatives,
            **{f"lexicon_clusters{count}": ids for count, ids in self.clusters.items()},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Lexicon":
        return cls(
            arrays["lexicon_words"].tobytes().decode().split("\n"),
            arrays["lexicon_vectors"],
            {count: arrays[f"lexicon_clusters{count}"] for count in CLUSTER_COUNTS},
            arrays["lexicon_capitals"],
            arrays["lexicon_relatives"],
        )
