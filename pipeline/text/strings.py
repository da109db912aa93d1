"""Many short strings as spans of one, so that they can be cut and looked up without being created."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from crf.compiling import kernel
from pipeline.text import hashing, lookup
from pipeline.text.chunks import code_points
from pipeline.text.tokens import bounds_of


@dataclass(frozen=True, eq=False)
class Strings(Sequence[str | None]):
    text: str
    codes: np.ndarray  # of the text's characters
    starts: np.ndarray
    sizes: np.ndarray  # -1 for None

    @classmethod
    def of(cls, values: Sequence[str | None]) -> "Strings":
        """Here None counts as empty."""
        if isinstance(values, Strings):
            return values
        words = [value or "" for value in values]
        text, sizes = "".join(words), np.fromiter(map(len, words), np.int64, len(words))
        return cls(text, code_points(text), bounds_of(sizes)[:-1], sizes)

    def take(self, places: np.ndarray) -> "Strings":
        return replace(self, starts=self.starts[places], sizes=self.sizes[places])

    def prefixes(self, size: int) -> "Strings":
        """None for a string that is no longer than that."""
        return replace(self, sizes=np.where(self.sizes > size, size, -1))

    def suffixes(self, size: int) -> "Strings":
        return replace(self.prefixes(size), starts=self.starts + self.sizes - size)

    @cached_property
    def hashes(self) -> np.ndarray:
        """From 0 to 2**63, or -2 for None. Strings are taken as equal if these are."""
        return _hash(self.codes, self.starts, self.sizes)

    def places(self, sought: Sequence[str | None]) -> np.ndarray:
        """Where each of the sought strings is among these, which must be distinct, or -1."""
        places = np.empty(len(sought), np.int32)
        lookup.find(places, self._table, Strings.of(sought).hashes)
        return places

    @cached_property
    def _table(self) -> np.ndarray:
        return lookup.build_table(self.hashes, 0)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, place: Any) -> Any:
        start, size = self.starts[place], self.sizes[place]
        return None if size < 0 else self.text[start : start + size]

    def __iter__(self) -> Iterator[str | None]:
        for start, size in zip(self.starts.tolist(), self.sizes.tolist(), strict=True):
            yield None if size < 0 else self.text[start : start + size]


@kernel(includes=(hashing,))
def _hash(codes: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(sizes), np.int64)
    for string in range(len(sizes)):
        hashed = hashing.START
        for place in range(starts[string], starts[string] + sizes[string]):
            hashed = hashing.mix(hashed, codes[place])
        hashes[string] = np.int64(hashed) & 0x7FFFFFFFFFFFFFFF if sizes[string] >= 0 else -2
    return hashes
