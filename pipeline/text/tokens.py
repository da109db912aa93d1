"""The tokens of many texts as columns: each distinct word is stored, split and described once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from pathlib import Path

import numpy as np
import orjson

from pipeline.text.chunks import expand_chunks, find_chunks
from pipeline.text.sentences import sentence_starts
from pipeline.text.splitting import split_chunk

_COLUMNS = ("ids", "starts", "ends", "sentence_bounds", "text_bounds")


@dataclass(frozen=True, eq=False)
class Tokens:
    types: list[str]  # the distinct tokens, case kept
    ids: np.ndarray  # for each token, its place in `types`
    starts: np.ndarray  # for each token, offsets in its own text
    ends: np.ndarray
    sentence_bounds: np.ndarray  # sentence s holds tokens sentence_bounds[s]:sentence_bounds[s + 1]
    text_bounds: np.ndarray  # text t holds sentences text_bounds[t]:text_bounds[t + 1]

    @classmethod
    def from_sentences(cls, sentences: Sequence[Sequence[str]]) -> "Tokens":
        """Ready tokens. Each sentence is a text, with offsets as if its tokens were joined by spaces."""
        types, ids = intern(chain.from_iterable(sentences))
        sizes = np.fromiter(map(len, sentences), np.int64, len(sentences))
        bounds = bounds_of(sizes)
        lengths = _lengths(types)[ids]
        positions = bounds_of(lengths + 1)
        starts = (positions[:-1] - np.repeat(positions[bounds[:-1]], sizes)).astype(np.int32)
        return cls(types, ids, starts, starts + lengths, bounds, np.arange(len(sentences) + 1))

    @property
    def sizes(self) -> np.ndarray:
        """The number of tokens in each sentence."""
        return np.diff(self.sentence_bounds)

    @property
    def token_bounds(self) -> np.ndarray:
        """Text t holds tokens token_bounds[t]:token_bounds[t + 1]."""
        return self.sentence_bounds[self.text_bounds]

    def sentences(self) -> list[list[str]]:
        return list(self.by_sentence(self.types, self.ids))

    def by_sentence(self, values: Sequence[str], ids: np.ndarray) -> Iterator[list[str]]:
        """`values[id]` for each token, as a list for each sentence."""
        flat = np.array(values, dtype=object)[ids].tolist()
        return (flat[start:end] for start, end in pairwise(self.sentence_bounds.tolist()))

    def save(self, folder: Path) -> None:
        (folder / "types.json").write_bytes(orjson.dumps(self.types))
        for name in _COLUMNS:
            np.save(folder / f"{name}.npy", getattr(self, name))

    @classmethod
    def load(cls, folder: Path) -> "Tokens":
        types = orjson.loads((folder / "types.json").read_bytes())
        return cls(types, *(np.load(folder / f"{name}.npy") for name in _COLUMNS))


def intern(values: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The distinct values in order of first sight, and each value's place among them."""
    places: dict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(places.__getitem__, values), np.int32)
    return list(places), ids


def bounds_of(sizes: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where each of these consecutive runs starts, then where the last ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The concatenation of arange(start, start + size) for each pair."""
    bounds = bounds_of(sizes)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes)


def tokenise(texts: Sequence[str]) -> Tokens:
    """Split texts into sentences and tokens. Every character but white space lands in one token."""
    chunks = find_chunks(" ".join(texts))
    pieces = list(map(split_chunk, chunks.distinct))
    types, piece_ids = intern(chain.from_iterable(pieces))
    type_lengths = _lengths(types)
    ids, starts, breaks = expand_chunks(chunks, bounds_of(_lengths(pieces)), piece_ids, type_lengths)

    text_starts = bounds_of(_lengths(texts) + 1)
    token_bounds = np.searchsorted(starts, text_starts)
    firsts = token_bounds[token_bounds < len(ids)]
    sentence_bounds = np.append(sentence_starts(types, ids, breaks, firsts), len(ids))

    starts = (starts - np.repeat(text_starts[:-1], np.diff(token_bounds))).astype(np.int32)
    text_bounds = np.searchsorted(sentence_bounds, token_bounds)
    return Tokens(types, ids, starts, starts + type_lengths.take(ids), sentence_bounds, text_bounds)


def _lengths(items: Sequence[Sequence[str]]) -> np.ndarray:
    return np.fromiter(map(len, items), np.int32, len(items))
