"""The vocabulary file: which words name which term, and the topic and kind of each term."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from crawlers.files.tables import read_table
from pipeline.opinions.phrases import Phrases, singular
from pipeline.opinions.settings import SHIPPED_VOCABULARY
from pipeline.text.tokens import tokenise
from schemas.errors import ChaintreeError

COLUMNS = ("term", "topic", "kind", "names", "cues", "overrides")
KINDS = ("component", "feature")


class Term(NamedTuple):
    name: str
    topic: str | None
    kind: str
    general: bool  # such as the car as a whole: the opinion's own words may give it a topic


class Vocabulary:
    """`names` name a term. `cues` imply it when the aspect has no topic, and `overrides` always do."""

    def __init__(self, rows: Iterable[tuple[int, Mapping[str, str]]], source: str) -> None:
        self.terms: list[Term] = []
        self.rows: list[dict[str, str]] = []
        listed: dict[str, list[tuple[str, int, int]]] = {"names": [], "cues": [], "overrides": []}
        for line, row in rows:
            cells = {column: _tidy(row.get(column) or "") for column in COLUMNS}
            topic = None if cells["topic"] in ("", "none") else cells["topic"]
            term = Term(cells["term"], topic, cells["kind"] or KINDS[0], general=not cells["topic"])
            if not term.name:
                raise ChaintreeError(f"{source}, line {line}: the column `term` is empty.")
            if term.kind not in KINDS:
                raise ChaintreeError(
                    f"{source}, line {line}: the kind {term.kind!r} is not component or feature."
                )
            listed["names"].append((term.name, len(self.terms), line))
            for column, phrases in listed.items():
                phrases += [(p, len(self.terms), line) for p in re.split("[|,;]", cells[column]) if p.strip()]
            self.terms.append(term)
            self.rows.append(cells)
        if not self.terms:
            raise ChaintreeError(f"{source} has no terms. It needs the columns {', '.join(COLUMNS)}.")

        self._names = self._index(listed["names"], source)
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
                f"{path.name} has no column `{missing[0]}`. `chaintree vocabulary -o FILE` writes a sample."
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


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).lower().split())


def _split(phrases: Sequence[str]) -> list[tuple[str, ...]]:
    tokens = tokenise(phrases)
    words, bounds = [singular(tokens.types[code]) for code in tokens.ids], tokens.token_bounds
    return [tuple(w for w in words[bounds[at] : bounds[at + 1]] if w != "-") for at in range(len(phrases))]
