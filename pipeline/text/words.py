"""What can be said of each word type from its spelling and from the lexicon."""

import re
import string
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial

import numpy as np

from pipeline.text.lexicon import Lexicon, normal_form
from pipeline.text.strings import Strings
from pipeline.text.tokens import Tokens
from pipeline.text.windows import Attribute

_LONGEST = 40  # characters of a token that are looked at
_SHAPES = str.maketrans(string.ascii_letters + string.digits, "x" * 26 + "X" * 26 + "d" * 10)
_RUNS = re.compile(r"(.)(?=\1\1)")
_GRADES = Strings.of(["never", "seldom", "sometimes", "mostly", "always", "rare", "unknown"])


def word_attributes(tokens: Tokens, lexicon: Lexicon, names: Collection[str] = ()) -> dict[str, Attribute]:
    """Those named, else all: lower, shape, case, prefix1 to 4, suffix1 to 5, capitals, relatives, and
    cluster64, 256 and 1024."""
    half = _LONGEST // 2
    words = [word if len(word) <= _LONGEST else word[:half] + word[-half:] for word in tokens.types]
    lower = list(map(normal_form, words))
    rows, spans = lexicon.normal_rows(lower), Strings.of(lower)
    recipes: dict[str, Callable[[], Sequence[str | None]]] = {
        "lower": lambda: lower,
        "shape": lambda: _shapes(words),
        "case": lambda: list(map(_case, words)),
        "capitals": lambda: _look_up(lexicon.capitals, rows, _GRADES),
        "relatives": lambda: _look_up(lexicon.relatives, rows, _numerals(32)),
        **{f"prefix{size}": partial(spans.prefixes, size) for size in range(1, 5)},
        **{f"suffix{size}": partial(spans.suffixes, size) for size in range(1, 6)},
        **{f"cluster{n}": partial(_look_up, ids, rows, _numerals(n)) for n, ids in lexicon.clusters.items()},
    }
    return {name: Attribute(recipes[name](), tokens.ids) for name in names or recipes}


@cache
def _numerals(count: int) -> Strings:
    return Strings.of([*map(str, range(count)), "unknown"])


def _case(word: str) -> str:
    if word.islower():
        return "lower"
    if word.isupper() and len(word) > 1:
        return "upper"
    return "title" if word[:1].isupper() else "other"


def _shapes(words: list[str]) -> list[str]:
    """Xxx for Honda, and d.dX for 2.4L: no more than two of a kind in a row."""
    plain = [word if word.isascii() else "".join(map(_plain_letter, word)) for word in words]
    return _RUNS.sub("", "\n".join(plain).translate(_SHAPES)).split("\n") if words else []


def _plain_letter(character: str) -> str:
    return "X" if character.isupper() else "x" if character.isalpha() else normal_form(character)


def _look_up(codes: np.ndarray, rows: np.ndarray, names: Strings) -> Strings:
    """The name of each row's code; the last name is for words that the lexicon lacks."""
    return names.take(np.where(rows < 0, -1, codes[rows]))
