"""Tagged text with all that the opinion model knows of each token before it looks for opinions."""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from crf.compiling import kernel
from pipeline.opinions.phrases import singular
from pipeline.opinions.scorer import binned
from pipeline.opinions.vocabulary import Vocabulary
from pipeline.text.lexicon import Lexicon
from pipeline.text.strings import Strings
from pipeline.text.tokens import Tokens
from pipeline.text.windows import Attribute
from pipeline.text.words import word_attributes

_NEGATORS = Strings.of(
    "not n't no never nothing none without hardly barely zero nor neither cannot cant dont doesnt didnt isnt"
    " wasnt wont wouldnt couldnt havent hasnt arent nt lack lacks lacking".split()
)
_WISHES = Strings.of(
    "wish wished could should would needs need if hope hoped hoping expected wanted 'd".split()
)
_CLAUSE_ENDS = Strings.of(", . ; : ! ? ( ) but however although though except yet while".split())
_AMOUNT = re.compile(r"[0-9]{1,2}(\.[0-9]+)?")
_AMOUNTS = (8, 20, 24, 60)
_SPELLING = ("lower", "suffix3", "cluster64", "cluster256", "cluster1024")
_NEGATION_REACH = 5
_FAR = 1000
_DISTANCES = (1, 2, 3, 4, 6, 9, _FAR)
_PLACES = ["O", "B", "M", "E", "S"]


class Words(NamedTuple):
    """What a model knows of words from unlabelled and starred text."""

    lexicon: Lexicon
    signs: Mapping[str, str]  # the sign in the word list (+, - or ?), then the leaning by stars (0-6 or ?)


class Passage:
    def __init__(self, tokens: Tokens, tags: Attribute, vocabulary: Vocabulary, words: Words) -> None:
        self.tokens, self.vocabulary, self.size = tokens, vocabulary, len(tokens.ids)
        sizes, bounds = tokens.sizes, tokens.sentence_bounds
        self.sentence = np.repeat(np.arange(len(sizes)), sizes)
        self.first, self.last = bounds[:-1].take(self.sentence), bounds[1:].take(self.sentence)
        self.text = np.repeat(np.arange(len(tokens.text_bounds) - 1), np.diff(tokens.token_bounds))

        spelling = word_attributes(tokens, words.lexicon, _SPELLING)
        self._lower = Strings.of(spelling["lower"].values)
        self.lower = [word or "" for word in self._lower]
        singulars = Strings.of(list(map(singular, tokens.types)))
        self.names = vocabulary.names.find(tokens, singulars)
        self.cues = vocabulary.cues.find(tokens, singulars)
        self.overrides = vocabulary.overrides.find(tokens, singulars)

        marks = _marks(tokens.types, self.lower, words.signs)
        signs = marks.codes[marks.starts]
        self.sign = np.subtract(signs == ord("+"), signs == ord("-"), dtype=np.int32).take(tokens.ids)
        self.clause_end = self.among(_CLAUSE_ENDS)
        self.since_clause, self.until_clause = self.behind(self.clause_end), self.ahead(self.clause_end)
        self.negator = self.among(_NEGATORS)
        negated = self._after(self.negator, _NEGATION_REACH)
        wished = self._after(self.among(_WISHES), 2 * _NEGATION_REACH)
        self.negated = negated
        cued = (self.cues.spread(self.size) >= 0) + 2 * (self.overrides.spread(self.size) >= 0)
        attributes = {
            **spelling,
            "tag": tags,
            "pos": Attribute([(tag or "")[:2] for tag in tags.values], tags.ids),
            "sign": Attribute(marks.prefixes(1), tokens.ids),
            "leaning": Attribute(marks.suffixes(1), tokens.ids),
            "mood": Attribute(
                ["plain", "negated", "wished", "both"], (negated + 2 * wished).astype(np.int32)
            ),
            "name": Attribute(_PLACES, self._name_places()),
            "cue": Attribute(["none", "cue", "override", "both"], cued.astype(np.int32)),
        }
        self.attributes = {
            name: Attribute(_with_gaps(values), ids) for name, (values, ids) in attributes.items()
        }

    def at(self, name: str, places: np.ndarray, anchors: np.ndarray | None = None) -> Attribute:
        """An attribute at these tokens. One outside the sentence of its anchor has the value <edge>."""
        values, ids = self.attributes[name]
        if anchors is None:
            return Attribute(values, ids[places])
        return Attribute(values, _ids_within(ids, places, anchors, self.sentence, len(values) - 2))

    def behind(self, marked: np.ndarray) -> np.ndarray:
        """How far back in its sentence the nearest marked token is from each token; _FAR if there is none."""
        return _distances(marked, self.sentence, False)

    def ahead(self, marked: np.ndarray) -> np.ndarray:
        return _distances(marked, self.sentence, True)

    @cached_property
    def surroundings(self) -> dict[str, Attribute]:
        """What lies beyond a window's reach."""
        polar = self.sign != 0
        return {
            "polar_behind": binned(self.behind(polar), _DISTANCES),
            "polar_ahead": binned(self.ahead(polar), _DISTANCES),
        }

    def among(self, words: Strings) -> np.ndarray:
        """Whether each token, in lower case, is one of the words."""
        return (words.places(self._lower) >= 0).take(self.tokens.ids)

    def _after(self, marked: np.ndarray, reach: int) -> np.ndarray:
        distance = self.behind(marked)
        return (distance <= reach) & (distance < self.since_clause) & ~self.clause_end

    def _name_places(self) -> np.ndarray:
        starts, ends, _ = self.names
        places = np.where(self.names.spread(self.size) >= 0, _PLACES.index("M"), 0).astype(np.int32)
        places[ends - 1] = _PLACES.index("E")
        places[starts] = np.where(ends - starts == 1, _PLACES.index("S"), _PLACES.index("B"))
        return places


def only_where(holds: np.ndarray, attribute: Attribute) -> Attribute:
    """An attribute of a passage, with no value in the other rows."""
    return Attribute(attribute.values, np.where(holds, attribute.ids, len(attribute.values) - 1))


def _marks(types: Sequence[str], lower: Sequence[str], signs: Mapping[str, str]) -> Strings:
    """Each word's sign and leaning, as in `Words.signs`."""
    marks = [signs.get(word, "??") for word in lower]
    for place, word in enumerate(types):
        # Whether "gets 16 mpg" is praise hangs on the number.
        if word[0].isdigit() and _AMOUNT.fullmatch(word):
            marks[place] = "?" + "abcde"[bisect(_AMOUNTS, float(word))]
    return Strings.of(marks)


def _with_gaps(values: Sequence[str | None]) -> Strings:
    """The values, then <edge> and None. Every view shares these, so they are hashed only once."""
    strings = Strings.of(values)
    edge, start = Strings.of(["<edge>"]), len(strings.text)
    return Strings(
        strings.text + edge.text,
        np.append(strings.codes, edge.codes),
        np.append(strings.starts, [start, start]),
        np.append(strings.sizes, [len(edge.text), -1]),
    )


@kernel
def _ids_within(
    ids: np.ndarray, places: np.ndarray, anchors: np.ndarray, sentences: np.ndarray, outside: int
) -> np.ndarray:
    found = np.empty(len(places), np.int32)
    for row in range(len(places)):
        place = min(max(places[row], 0), len(ids) - 1)
        inside = (place == places[row]) & (sentences[place] == sentences[anchors[row]])
        found[row] = ids[place] if inside else outside
    return found


@kernel
def _distances(marked: np.ndarray, sentences: np.ndarray, backwards: bool) -> np.ndarray:
    distances, nearest = np.empty(len(marked), np.int32), -1
    for step in range(len(marked)):
        token = len(marked) - 1 - step if backwards else step
        seen = nearest >= 0 and sentences[nearest] == sentences[token]
        distances[token] = abs(token - nearest) if seen else _FAR
        if marked[token]:
            nearest = token
    return distances
