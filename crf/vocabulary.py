"""Numbers for attribute names: UTF-8 bytes in one array and a hash table, at a quarter of a dict's size."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from crf import rows, simd
from crf.compiling import kernel
from crf.errors import InputError

# Names are read this many bytes at a time, so every text ends with as many spare ones. Most names then take
# one round of a loop, and the processor need not guess their length.
SLACK = 24


class Names(NamedTuple):
    """Name i is text[bounds[i]:bounds[i + 1]]."""

    text: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, names: Sequence[str]) -> "Names":
        try:
            encoded = [str.encode(name, "utf-8", "surrogatepass") for name in names]
        except TypeError:
            odd = next(name for name in names if not isinstance(name, str))
            raise InputError(f"feature names must be strings, but one is {odd!r}") from None
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls.from_lengths(np.frombuffer(b"".join(encoded), np.uint8), lengths)

    @classmethod
    def from_lengths(cls, text: np.ndarray, lengths: np.ndarray) -> "Names":
        bounds = np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])
        return cls(np.concatenate([text, np.zeros(SLACK, np.uint8)]), bounds)

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def name(self, index: int) -> str:
        return self.text[self.bounds[index] : self.bounds[index + 1]].tobytes().decode("utf-8", "replace")

    def strings(self) -> list[str]:
        text = self.text.tobytes()
        return [text[a:b].decode("utf-8", "surrogatepass") for a, b in pairwise(self.bounds.tolist())]

    def select(self, kept: np.ndarray) -> "Names":
        lengths = np.diff(self.bounds)
        return Names.from_lengths(self.text[: self.bounds[-1]][np.repeat(kept, lengths)], lengths[kept])


def _declare_word(_: Any, text: Any, offset: Any) -> Any:
    """Eight bytes from any offset."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(context.make_array(text)(context, builder, arguments[0]).data, [arguments[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(text, types.int64), generate


_word: Any = intrinsic(_declare_word)


@kernel(allocates=False, inner=True)
def _part(text: np.ndarray, offset: int, remaining: int) -> np.uint64:
    """The next eight bytes of a name, with zeros past its end."""
    half = np.uint64(4 * max(min(remaining, 8), 0))  # one shift by 64 bits would be undefined
    return _word(text, offset) & ~(np.uint64(0xFFFFFFFFFFFFFFFF) << half << half)


@kernel(allocates=False, inner=True)
def _parts(text: np.ndarray, at: int, left: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    return _part(text, at, left), _part(text, at + 8, left - 8), _part(text, at + 16, left - 16)


@kernel(allocates=False, inner=True)
def _mix(code: np.uint64) -> np.uint64:
    code *= np.uint64(0x9E3779B97F4A7C15)
    return code ^ code >> np.uint64(29)


@kernel(allocates=False, includes=(simd, rows))
def _number(names: Names, ids: np.ndarray, known: Names, size: int, table: np.ndarray, grow: bool) -> int:
    """Looks names up, adding new ones if `grow`. An entry is 32 bits of the hash, then the id + 1."""
    text, bounds = names
    mask = len(table) - 1
    for i in range(len(ids)):  # hashing first lets the lookups below see what they will need
        length = bounds[i + 1] - bounds[i]
        code = np.uint64(length)
        for done in range(0, length, SLACK):
            a, b, c = _parts(text, bounds[i] + done, length - done)
            code = _mix(_mix(_mix(code ^ a) ^ b) ^ c)
        ids[i] = (code * np.uint64(0xD6E8FEB86659FD93)) >> np.uint64(33)
    last = len(ids) - 1
    for i in range(len(ids)):
        # Each of these is found through the one before, and would otherwise be waited for.
        rows.prefetch(table, ids[min(i + 24, last)] & mask)
        rows.prefetch(known.bounds, table[ids[min(i + 16, last)] & mask] & 0xFFFFFFFF)
        rows.prefetch(known.text, known.bounds[table[ids[min(i + 8, last)] & mask] & 0xFFFFFFFF] - 8)
        begin, length, tag = bounds[i], bounds[i + 1] - bounds[i], np.int64(ids[i])
        place, found = tag & mask, -1
        while table[place]:
            if table[place] >> 32 == tag:
                candidate = (table[place] & 0xFFFFFFFF) - 1
                other = known.bounds[candidate]
                if known.bounds[candidate + 1] - other == length:
                    found = candidate
                    for done in range(0, length, SLACK):
                        a, b, c = _parts(text, begin + done, length - done)
                        x, y, z = _parts(known.text, other + done, length - done)
                        if a ^ x | b ^ y | c ^ z:
                            found = -1
                    if found >= 0:
                        break
            place = (place + 1) & mask
        if found < 0 and grow:
            found, end = size, known.bounds[size]
            for done in range(length):
                known.text[end + done] = text[begin + done]
            size += 1
            known.bounds[size] = end + length
            table[place] = tag << 32 | size
        ids[i] = found
    return size


def _with_room(array: np.ndarray, size: int) -> np.ndarray:
    if len(array) >= size:
        return array
    larger = np.zeros(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    return larger


class Vocabulary:
    """Numbers names from 0, in order of first appearance."""

    def __init__(self, names: Names | None = None) -> None:
        self._known = Names.of([])
        self._size = 0
        self._table = np.zeros(16, np.int64)
        if names is not None:
            self.add(names)

    def __len__(self) -> int:
        return self._size

    @property
    def names(self) -> Names:
        bounds = self._known.bounds[: self._size + 1]
        return Names(self._known.text[: bounds[-1] + SLACK], bounds)

    def find(self, names: Names) -> np.ndarray:
        """The id of each name, or -1."""
        ids = np.empty(names.size, np.int32)
        _number(names, ids, self._known, self._size, self._table_for(self._size), False)
        return ids

    def add(self, names: Names) -> np.ndarray:
        most = self._size + names.size
        table = self._table_for(most)
        text, bounds = self._known
        needed = bounds[self._size] + names.bounds[-1] + SLACK
        self._known = Names(_with_room(text, needed), _with_room(bounds, most + 1))
        ids = np.empty(names.size, np.int32)
        self._size = _number(names, ids, self._known, self._size, table, True)
        return ids

    def shrink(self) -> None:
        """Gives back the spare room and the table, which is made again when it is next needed."""
        self._table = np.zeros(1, np.int64)
        self._known = Names(*(array.copy() for array in self.names))

    def _table_for(self, count: int) -> np.ndarray:
        table = self._table
        if 3 * count > 2 * len(table):  # each name is added again, and written over itself
            table = np.zeros(1 << (3 * count // 2).bit_length(), np.int64)
            _number(self.names, np.empty(self._size, np.int32), self._known, 0, table, True)
            self._table = table
        return table
