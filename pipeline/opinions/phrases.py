"""Finding listed phrases in tokens."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from crf.compiling import kernel
from pipeline.text.strings import Strings
from pipeline.text.tokens import Tokens

_HYPHEN, _OTHER = -1, 0
_NOT_PLURAL = {"gas", "abs", "lines", "trans", "parts", "extras", "gps", "news"}


class Matches(NamedTuple):
    """Phrases found in tokens, in order and without overlap."""

    starts: np.ndarray
    ends: np.ndarray
    terms: np.ndarray  # places in `Vocabulary.terms`

    def spread(self, size: int) -> np.ndarray:
        """For each token, the place of the match that covers it, or -1."""
        steps = np.zeros(size + 1, np.int32)
        numbers = np.arange(1, len(self.starts) + 1, dtype=np.int32)
        steps[self.starts] += numbers
        steps[self.ends] -= numbers
        return np.cumsum(steps[:-1], dtype=np.int32) - 1


def singular(word: str) -> str:
    """The form in which words are compared. It need not be a real word."""
    word = word.lower().replace("’", "'")
    return word[:-1] if len(word) > 3 and word[-1] == "s" != word[-2] and word not in _NOT_PLURAL else word


class Phrases:
    """A trie over words. The longest phrase wins, and hyphens count as spaces."""

    def __init__(self, phrases: Mapping[tuple[str, ...], int]) -> None:
        words = sorted({word for phrase in phrases for word in phrase})
        codes = {"-": _HYPHEN} | {word: code for code, word in enumerate(words, 1)}
        self._words, self._codes = Strings.of(list(codes)), np.array([*codes.values(), _OTHER], np.int32)
        nodes: dict[tuple[str, ...], int] = {(): 0}
        for phrase in phrases:
            for length in range(1, len(phrase) + 1):
                nodes.setdefault(phrase[:length], len(nodes))
        self._terms = np.array([phrases.get(prefix, -1) for prefix in nodes])
        self._openers = np.array([0, *(nodes.get((word,), 0) for word in words)])
        edges = sorted((nodes[p[:-1]] << 32 | codes[p[-1]], node) for p, node in nodes.items() if p[1:])
        self._edges = np.array([*edges, (np.iinfo(np.int64).max, 0)]).T.copy()
        self._first_edges = np.searchsorted(self._edges[0], np.arange(len(nodes)) << 32)

    def find(self, tokens: Tokens, singulars: Sequence[str | None]) -> Matches:
        codes = self._codes[self._words.places(singulars)].take(tokens.ids)
        bounds = np.array(tokens.sentence_bounds, np.int64)
        found = _walk(codes, bounds, self._openers, self._first_edges, *self._edges, self._terms)
        return Matches(*found.T.copy())


@kernel
def _walk(
    codes: np.ndarray,
    bounds: np.ndarray,
    openers: np.ndarray,
    first_edges: np.ndarray,
    keys: np.ndarray,
    children: np.ndarray,
    terms: np.ndarray,
) -> np.ndarray:
    """Rows of (start, end, term). An edge's key is its node and its word's code; node 0 is a dead end."""
    found, count = np.empty((len(codes), 3), np.int64), 0
    for sentence in range(len(bounds) - 1):
        start, last = bounds[sentence], bounds[sentence + 1]
        while start < last:
            node, end, onward = openers[max(codes[start], _OTHER)], start + 1, start + 1
            term = -1
            while node:
                if terms[node] >= 0:
                    term, onward = terms[node], end
                end += end < last and codes[end] == _HYPHEN
                if end == last or codes[end] <= _OTHER:
                    break
                key, edge = node << 32 | codes[end], first_edges[node]
                while keys[edge] < key:
                    edge += 1
                node, end = children[edge] if keys[edge] == key else 0, end + 1
            if term >= 0:
                found[count, 0], found[count, 1], found[count, 2] = start, onward, term
                count += 1
            start = onward
    return found[:count]
