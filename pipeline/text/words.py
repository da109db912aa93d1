"""What can be said of each word type from its spelling and from the lexicon."""

import string
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial

import numpy as np

from pipeline.text.chunks import code_points
from pipeline.text.lexicon import Lexicon, normal_form
from pipeline.text.strings import Strings
from pipeline.text.tokens import Tokens
from pipeline.text.windows import Attribute

_LONGEST = 40  # characters of a token that are looked at
_SHAPES = np.arange(128, dtype=np.uint32)
_SHAPES[code_points(string.ascii_letters + string.digits)] = code_points("x" * 26 + "X" * 26 + "d" * 10)
_GRADES = Strings.of(["never", "seldom", "sometimes", "mostly", "always", "rare", "unknown"])


def word_attributes(tokens: Tokens, lexicon: Lexicon, names: Collection[str] = ()) -> dict[str, Attribute]:
    """Those named, else all: lower, shape, case, prefix1 to 4, suffix1 to 5, capitals, relatives, and
    cluster64, 256 and 1024."""
    half = _LONGEST // 2
    words = [word if len(word) <= _LONGEST else word[:half] + word[-half:] for word in tokens.types]
    lower = Strings.of(list(map(normal_form, words)))
    rows = lexicon.normal_rows(lower)
    recipes: dict[str, Callable[[], Sequence[str | None]]] = {
        "lower": lambda: lower,
        "shape": lambda: Strings.of(_shapes(words)),
        "case": lambda: Strings.of(list(map(_case, words))),
        "capitals": lambda: _look_up(lexicon.capitals, rows, _GRADES),
        "relatives": lambda: _look_up(lexicon.relatives, rows, _numerals(32)),
        **{f"prefix{size}": partial(lower.prefixes, size) for size in range(1, 5)},
        **{f"suffix{size}": partial(lower.suffixes, size) for size in range(1, 6)},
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
    codes = code_points("\n".join(plain))
    codes = np.where(codes < len(_SHAPES), _SHAPES.take(codes, mode="clip"), codes)
    thirds = 2 + np.flatnonzero((codes[2:] == codes[1:-1]) & (codes[2:] == codes[:-2]))
    return np.delete(codes, thirds).tobytes().decode("utf-32-le", "surrogatepass").split("\n")[: len(words)]


def _plain_letter(character: str) -> str:
    return "X" if character.isupper() else "x" if character.isalpha() else normal_form(character)


def _look_up(codes: np.ndarray, rows: np.ndarray, names: Strings) -> Strings:
    """The name of each row's code; the last name is for words that the lexicon lacks."""
    return names.take(np.where(rows < 0, -1, codes[rows]))
