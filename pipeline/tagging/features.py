"""What the tagger sees of each token: its word type, and its place in the sentence."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from pipeline.text.lexicon import Lexicon
from pipeline.text.strings import Strings
from pipeline.text.tokens import Tokens, intern
from pipeline.text.windows import Attribute
from pipeline.text.words import word_attributes

TEMPLATES = {
    "word": ["word[0]"],
    "context": [
        *(f"lower[{offset}]" for offset in range(-2, 3)),
        *(f"shape[{offset}]" for offset in (-1, 0, 1)),
        *(f"prefix{size}[0]" for size in range(1, 5)),
        *(f"suffix{size}[0]" for size in range(1, 6)),
        *(f"cluster{count}[{offset}]" for count in (64, 256, 1024) for offset in (-1, 0, 1)),
        *("cluster64[-2]", "cluster64[2]", "suffix3[-1]", "suffix3[1]", "suffix2[1]", "relatives[0]"),
        *("case[0] suffix1[0]", "case[0] lower[0]", "case[1] capitals[1]", "case[-1] case[0] case[1]"),
        *("lower[-1] lower[0]", "lower[0] lower[1]", "lower[-2] lower[-1]"),
        *(
            "cluster64[-1] lower[0]",
            "lower[0] cluster64[1]",
            "lower[-1] cluster64[0]",
            "cluster64[0] lower[1]",
        ),
        *("style[0] case[0] capitals[0]", "quote[0]", "cue[0] suffix2[0]"),
    ],
}

# The nearest of these before a verb tells "has worked" from "it worked", and "to go" from "we go".
_CUES = {
    "none": "",
    "be": "be been being is are was were am 're 'm get got gets",
    "have": "have has had 've having",
    "either": "'s 'd",
    "modal": "will would can could should may might must shall 'll ca wo do does did let please",
    "to": "to",
    "plural": "i we you they",
    "singular": "he she it",
    "relative": "that which who what",
}
_CUE_OF = {word: place for place, words in enumerate(_CUES.values()) for word in words.split()}
_CUE_WORDS, _CUE_KINDS = Strings.of(list(_CUE_OF)), np.array([*_CUE_OF.values(), 0], np.int32)
_CUE_REACH = 8
_STYLES = [f"{style}{first}" for style in ("plain", "lower", "title", "shouted") for first in ("", " first")]
_QUOTES = [None, "opening", "closing", "opening, unpaired", "closing, unpaired"]
_STRAIGHT = -1  # a mark that does not show which it is
_QUOTE_OF = {'"': _STRAIGHT, "“": 1, "``": 1, "«": 1, "„": 1, "”": 2, "''": 2, "»": 2}
_SPELT = dict.fromkeys(_QUOTE_OF, '"') | dict(
    zip(["-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"], "()[]{}", strict=True)
)
SENTENCE_ATTRIBUTES: dict[str, Sequence[str | None]] = {
    "style": _STYLES,
    "quote": _QUOTES,
    "cue": list(_CUES),
}


class Description(NamedTuple):
    tokens: Tokens  # with shouted sentences in their usual case
    attributes: dict[str, Attribute]


def describe(tokens: Tokens, lexicon: Lexicon | None) -> Description:
    if lexicon is None:
        return Description(tokens, {"word": Attribute(tokens.types, tokens.ids)})
    quotes = _quotes(tokens)
    tokens = replace(tokens, types=list(map(_familiar, tokens.types)))
    styles = _styles(tokens)
    tokens = _calm(tokens, styles // 2 == 3, lexicon)
    attributes = word_attributes(tokens, lexicon)
    cues = _CUE_KINDS[_CUE_WORDS.places(attributes["lower"].values)]
    places = {
        "style": styles,
        "quote": quotes,
        "cue": _cues(tokens, cues[tokens.ids]),
    }
    attributes |= {name: Attribute(SENTENCE_ATTRIBUTES[name], ids) for name, ids in places.items()}
    return Description(tokens, attributes)


def _familiar(word: str) -> str:
    """As the treebank would have it: it has emoticons but no emoji, and hardly any currency but dollars."""
    if word[0].isalnum():
        return unicodedata.normalize("NFC", word) if len(word) < 100 else word  # its time is quadratic
    kind = unicodedata.category(word[0])
    if kind == "So" and word >= "\u2600":
        return ":)"
    return "$" if kind == "Sc" and len(word) == 1 and word != "¢" else _SPELT.get(word, word)


def _capitals(word: str) -> int:
    """Bits for: starts with a capital, starts with a small letter, is all in capitals."""
    return 2 if word[0].islower() else word[0].isupper() + 4 * (word.isupper() and len(word) > 1)


def _styles(tokens: Tokens) -> np.ndarray:
    """How each token's sentence uses capitals, and whether the token opens it."""
    firsts = tokens.sentence_bounds[:-1]
    kinds = np.fromiter(map(_capitals, tokens.types), np.int8, len(tokens.types))[tokens.ids]
    capital, small, upper = (np.add.reduceat(kinds >> bit & 1, firsts, dtype=np.int32) for bit in range(3))
    shouted = (upper >= 2) & (upper > 4 * small) & (2 * upper >= capital)
    styles = np.repeat(
        np.select([shouted, capital == 0, capital > small], [6, 2, 4]).astype(np.int32), tokens.sizes
    )
    styles[firsts] += 1
    return styles


def _calm(tokens: Tokens, shouted: np.ndarray, lexicon: Lexicon) -> Tokens:
    """Gives the shouted words the case that they usually have."""
    loud, places = np.unique(tokens.ids[shouted], return_inverse=True)
    words = [tokens.types[word] for word in loud.tolist()]
    rows = lexicon.rows(words)
    is_name = (rows < 0) | (lexicon.capitals[rows] >= 3)
    usual, usual_ids = intern(
        word.capitalize() if name else word.lower() for word, name in zip(words, is_name, strict=True)
    )
    ids = tokens.ids.copy()
    ids[shouted] = len(tokens.types) + usual_ids[places]
    return replace(tokens, types=tokens.types + usual, ids=ids)


def _quotes(tokens: Tokens) -> np.ndarray:
    """Each token's place in _QUOTES."""
    quotes = np.fromiter(map(_QUOTE_OF.get, tokens.types, repeat(0)), np.int32)[tokens.ids]
    places = np.flatnonzero(quotes)
    sentence = np.searchsorted(tokens.sentence_bounds, places, side="right")
    first, last = (np.searchsorted(sentence, sentence, side=side) for side in ("left", "right"))
    by_turn = 1 + (np.arange(len(places)) - first) % 2 + 2 * ((last - first) % 2)
    quotes[places] = np.where(quotes[places] == _STRAIGHT, by_turn, quotes[places])
    return quotes


def _cues(tokens: Tokens, cues: np.ndarray) -> np.ndarray:
    here = np.arange(len(cues), dtype=np.int32)
    latest = np.append(-1, np.maximum.accumulate(np.where(cues > 0, here, -1))[:-1])
    earliest = np.maximum(np.repeat(tokens.sentence_bounds[:-1], tokens.sizes), here - _CUE_REACH)
    return cues[latest] * (latest >= earliest)
