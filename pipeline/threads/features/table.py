"""The features of many threads, as the features stage stores them: NumPy arrays and one JSON file."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.jsonl import read_json, write_json
from pipeline.text.tokens import bounds_of, intern, ranges
from pipeline.threads.split import is_held_out, thread_key

_INDEX_FILE = "features.json"
_VOCABULARY_FILE = "vocabulary.json"
_BY_POST = ("parents", "authors", "scores", "moderation", "lengths")
MODERATION = (
    "none", "insightful", "interesting", "informative", "funny", "offtopic", "flamebait", "troll", "redundant"
)  # fmt: skip
WHOLE_THREAD = "the thread as a whole"  # the subject of features that all posts of a thread share


class Feature(NamedTuple):
    name: str
    group: str
    subject: str
    published: bool


class ThreadInfo(NamedTuple):
    site: str
    id: str
    size: int  # posts, the opening post included
    section: str | None = None
    rating_system: str | None = None

    @property
    def key(self) -> int:
        return thread_key(self.id)

    @property
    def held_out(self) -> bool:
        return is_held_out(self.id)


@dataclass
class FeatureTable:
    """A row for each post, opening posts included."""

    features: list[Feature]
    threads: list[ThreadInfo]
    vocabulary: list[str]
    values: np.ndarray  # posts x features; NaN where unknown
    parents: np.ndarray  # a place within the thread; -1 for the opening post
    authors: np.ndarray  # a hash of the name; 0 for none
    scores: np.ndarray  # with `moderation`, what labels are made of; NaN where unrated
    moderation: np.ndarray  # a place in MODERATION
    lengths: np.ndarray  # tokens in each post
    words: np.ndarray  # all posts' tokens in lower case, as places in the vocabulary

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([thread.size for thread in self.threads], np.int64)

    @cached_property
    def bounds(self) -> np.ndarray:
        return bounds_of(self.sizes)

    @cached_property
    def word_bounds(self) -> np.ndarray:
        return bounds_of(self.lengths)

    @cached_property
    def thread(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.threads)), self.sizes)

    @cached_property
    def parent_rows(self) -> np.ndarray:
        return np.where(self.parents < 0, -1, self.parents + self.bounds[self.thread])

    @cached_property
    def keys(self) -> np.ndarray:
        return np.array([thread.key for thread in self.threads], np.int64)

    @cached_property
    def fingerprints(self) -> np.ndarray:
        """Tells a thread from another site's of the same id, and stays the same as it grows."""
        return self.keys << 24 | self.lengths[self.bounds[:-1]]

    @cached_property
    def word_hashes(self) -> np.ndarray:
        return np.fromiter(map(zlib.crc32, map(str.encode, self.vocabulary)), np.uint64, len(self.vocabulary))

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def column(self, name: str) -> np.ndarray:
        return self.values[:, self.names.index(name)]

    def columns(self, features: Sequence[Feature]) -> np.ndarray:
        names = self.names
        places = [names.index(feature.name) for feature in features]
        return self.values if places == list(range(len(names))) else self.values.take(places, axis=1)

    def take(self, wanted: Sequence[bool] | np.ndarray) -> "FeatureTable":
        """The threads that are marked, with only their own words in the vocabulary."""
        chosen = np.flatnonzero(wanted)
        if len(chosen) == len(self.threads):
            return self
        words = self.words[np.repeat(np.asarray(wanted, bool), np.diff(self.word_bounds[self.bounds]))]
        used = np.zeros(len(self.vocabulary), bool)
        used[words] = True
        rows = ranges(self.bounds[chosen], self.sizes[chosen])
        return replace(
            self,
            threads=[self.threads[thread] for thread in chosen],
            vocabulary=list(compress(self.vocabulary, used.tolist())),
            words=(np.cumsum(used, dtype=np.int32) - 1)[words],
            **{name: getattr(self, name)[rows] for name in ("values", *_BY_POST)},
        )

    def with_features(self, features: Sequence[Feature]) -> "FeatureTable":
        return replace(self, features=list(features), values=self.columns(features))

    def save(self, folder: Path) -> None:
        index = {"features": list(map(tuple, self.features)), "threads": list(map(tuple, self.threads))}
        write_json(folder / _INDEX_FILE, index)
        write_json(folder / _VOCABULARY_FILE, self.vocabulary)
        columns = [_narrowest(column) for column in np.ascontiguousarray(self.values.T)]
        np.save(folder / "values.npy", np.rec.fromarrays(columns, names=self.names))  # type: ignore[call-overload]
        np.save(folder / "words.npy", self.words.astype(np.min_scalar_type(len(self.vocabulary))))
        for name in _BY_POST:
            np.save(folder / f"{name}.npy", getattr(self, name))

    @classmethod
    def load(cls, folder: Path) -> "FeatureTable":
        features = [Feature(*feature) for feature in read_json(folder / _INDEX_FILE)["features"]]
        columns = np.load(folder / "values.npy", max_header_size=2**20)  # it names every feature
        return cls(
            features,
            list_threads(folder),
            read_json(folder / _VOCABULARY_FILE),
            values=np.array([columns[feature.name] for feature in features], np.float32).T.copy(),
            words=np.load(folder / "words.npy").astype(np.int32),
            **{name: np.load(folder / f"{name}.npy") for name in _BY_POST},
        )


def _narrowest(column: np.ndarray) -> np.ndarray:
    """In the smallest type that loses nothing. Most features are small counts."""
    for kind in (np.uint8, np.float16):
        with np.errstate(invalid="ignore", over="ignore"):
            narrow = column.astype(kind)
        if np.array_equal(narrow, column, equal_nan=True):
            return narrow
    return column


def hash_names(names: Sequence[str]) -> np.ndarray:
    """0 for an empty name."""
    digests = [blake2b(name.encode(), digest_size=8).digest() if name else bytes(8) for name in names]
    return np.frombuffer(b"".join(digests), "<i8")


def list_threads(folder: Path) -> list[ThreadInfo]:
    return [ThreadInfo(*thread) for thread in read_json(folder / _INDEX_FILE)["threads"]]


def concatenate(tables: Sequence[FeatureTable]) -> FeatureTable:
    vocabulary, numbers = intern(word for table in tables for word in table.vocabulary)
    starts = bounds_of([len(table.vocabulary) for table in tables])
    words = [numbers[start:].take(table.words) for start, table in zip(starts, tables, strict=False)]
    return FeatureTable(
        tables[0].features,
        [thread for table in tables for thread in table.threads],
        vocabulary,
        words=np.concatenate(words),
        **{
            name: np.concatenate([getattr(table, name) for table in tables]) for name in ("values", *_BY_POST)
        },
    )
