"""The vocabulary file: which words name which term, and the topic and kind of each term."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crawlers.files.tables import read_table
from pipeline.opinions.settings import SHIPPED_VOCABULARY
from pipeline.text.tokens import Tokens, tokenise
from schemas.errors import ChaintreeError

COLUMNS = ("term", "topic", "kind", "names", "cues", "overrides")
KINDS = ("component", "feature")
_IRREGULAR = {"gas", "abs", "lines", "trans", "parts", "extras", "gps", "news"}


class Term(NamedTuple):
    name: str
    topic: str | None
    kind: str
    general: bool  # such as the car as a whole: the opinion's own words may give it a topic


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
    return word[:-1] if len(word) > 3 and word[-1] == "s" != word[-2] and word not in _IRREGULAR else word


class Phrases:
    """A trie over words. The longest phrase wins, and hyphens count as spaces."""

    def __init__(self, phrases: Mapping[tuple[str, ...], int]) -> None:
        self.words = {word: code for code, word in enumerate(sorted({w for p in phrases for w in p}), 1)}
        nodes: dict[tuple[str, ...], int] = {(): 0}
        for phrase in phrases:
            for length in range(1, len(phrase) + 1):
                nodes.setdefault(phrase[:length], len(nodes))
        self.terms = np.array([phrases.get(prefix, -1) for prefix in nodes])
        self.radix = len(self.words) + 1
        edges = sorted(
            (nodes[p[:-1]] * self.radix + self.words[p[-1]], node) for p, node in nodes.items() if p
        )
        self.keys, self.children = np.array([*edges, (np.iinfo(np.int64).max, 0)]).T

    def find(self, tokens: Tokens, singulars: Sequence[str]) -> Matches:
        type_codes = np.array(
            [-1 if word == "-" else self.words.get(word, 0) for word in singulars], np.int64
        )
        places = np.flatnonzero(type_codes[tokens.ids] >= 0)
        codes = np.append(type_codes[tokens.ids[places]], 0)
        live = np.flatnonzero(codes)
        sentence_ends = tokens.sentence_bounds[np.searchsorted(tokens.sentence_bounds, places[live], "right")]
        room = np.searchsorted(places, sentence_ends) - live
        nodes, length = np.zeros(len(live), np.int64), 0
        lengths, terms = np.zeros(len(codes), np.int64), np.zeros(len(codes), np.int64)
        while len(live):
            keys = nodes * self.radix + codes[live + length]
            edges = np.searchsorted(self.keys, keys)
            going = (self.keys[edges] == keys) & (room > length)
            live, room, nodes, length = live[going], room[going], self.children[edges[going]], length + 1
            whole = self.terms[nodes] >= 0
            lengths[live[whole]], terms[live[whole]] = length, self.terms[nodes[whole]]
        firsts = np.flatnonzero(lengths)
        reach = np.maximum.accumulate(firsts + lengths[firsts])
        firsts = firsts[firsts >= np.append(0, reach[:-1])]
        return Matches(places[firsts], places[firsts + lengths[firsts] - 1] + 1, terms[firsts])


class Vocabulary:
    """`names` name a term. `cues` imply it when the aspect has no topic, and `overrides` always do."""

    def __init__(self, rows: Iterable[tuple[int, Mapping[str, str]]], source: str) -> None:
        self.terms: list[Term] = []
        self.rows: list[dict[str, str]] = []
        listed: dict[str, list[tuple[str, int, int]]] = {"names": [], "cues": [], "overrides": []}
        for line, row in rows:
            cells = {column: " ".join((row.get(column) or "").lower().split()) for column in COLUMNS}
            topic = None if cells["topic"] in ("", "none") else cells["topic"]
            term = Term(cells["term"], topic, cells["kind"] or KINDS[0], general=not cells["topic"])
            if not term.name:
                raise ChaintreeError(f"{source}, line {line}: the column `term` is empty.")
            if term.kind not in KINDS:
                raise ChaintreeError(
                    f"{source}, line {line}: the kind {term.kind!r} is not component or feature."
                )
            for column, phrases in listed.items():
                phrases += [(p, len(self.terms), line) for p in re.split("[|,;]", cells[column]) if p.strip()]
            self.terms.append(term)
            self.rows.append(cells)
        if not self.terms:
            raise ChaintreeError(f"{source} has no terms. It needs the columns {', '.join(COLUMNS)}.")

        own_names = _split([term.name for term in self.terms])
        self._names = {words: place for place, words in enumerate(own_names) if words}
        self._names |= self._index(listed["names"], source)
        self.names = Phrases(self._names)
        self.cues = Phrases(self._index(listed["cues"], source))
        self.overrides = Phrases(self._index(listed["overrides"], source))
        self.topics = list(dict.fromkeys(term.topic for term in self.terms if term.topic))

    @classmethod
    def load(cls, path: Path | None = None) -> "Vocabulary":
        path = path or SHIPPED_VOCABULARY
        table = read_table(path, expected=COLUMNS)
        if missing := [column for column in COLUMNS[:2] if column not in table.columns]:
            raise ChaintreeError(
                f"{path.name} has no column `{missing[0]}`. `chaintree vocabulary -o FILE` writes one to edit."
            )
        return cls(table.numbered(), path.name)

    def term_of(self, words: str) -> str | None:
        place = self._names.get(_split([words])[0])
        return None if place is None else self.terms[place].name

    def _index(self, phrases: list[tuple[str, int, int]], source: str) -> dict[tuple[str, ...], int]:
        index: dict[tuple[str, ...], int] = {}
        for words, (phrase, place, line) in zip(_split([p[0] for p in phrases]), phrases, strict=True):
            if words and self.terms[index.setdefault(words, place)] != self.terms[place]:
                raise ChaintreeError(
                    f"{source}, line {line}: {phrase.strip()!r} is already listed under"
                    f" {self.terms[index[words]].name!r}. Keep it under one term."
                )
        return index


def _split(phrases: Sequence[str]) -> list[tuple[str, ...]]:
    tokens = tokenise(phrases)
    words, bounds = [singular(tokens.types[code]) for code in tokens.ids], tokens.token_bounds
    return [tuple(w for w in words[bounds[at] : bounds[at + 1]] if w != "-") for at in range(len(phrases))]
