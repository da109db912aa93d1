"""What can be said of each word type from its spelling and from the lexicon."""

import re
import string
from collections.abc import Sequence

import numpy as np

from pipeline.text.lexicon import Lexicon, normal_form
from pipeline.text.tokens import Tokens
from pipeline.text.windows import Attribute

_LONGEST = 40  # characters of a token that are looked at
_SHAPES = str.maketrans(string.ascii_letters + string.digits, "x" * 26 + "X" * 26 + "d" * 10)
_RUNS = re.compile(r"(.)(?=\1\1)")
_GRADES = ("never", "seldom", "sometimes", "mostly", "always", "rare", "unknown")


def word_attributes(tokens: Tokens, lexicon: Lexicon) -> dict[str, Attribute]:
    """lower, shape, prefix1 to 4, suffix1 to 5, case, capitals, relatives, and cluster64, 256 and 1024."""
    words = [
        word if len(word) <= _LONGEST else word[: _LONGEST // 2] + word[-_LONGEST // 2 :]
        for word in tokens.types
    ]
    lower = list(map(normal_form, words))
    rows = lexicon.normal_rows(lower)
    values: dict[str, Sequence[str | None]] = {
        "lower": lower,
        "shape": _shapes(words),
        "case": list(map(case_of, words)),
        "capitals": _look_up(lexicon.capitals, rows, _GRADES),
        "relatives": _look_up(lexicon.relatives, rows, [*map(str, range(32)), "unknown"]),
    }
    for size in range(1, 5):
        values[f"prefix{size}"] = [word[:size] if len(word) > size else None for word in lower]
    for size in range(1, 6):
        values[f"suffix{size}"] = [word[-size:] if len(word) > size else None for word in lower]
    for count, clusters in lexicon.clusters.items():
        values[f"cluster{count}"] = _look_up(clusters, rows, [*map(str, range(count)), "unknown"])
    return {name: Attribute(column, tokens.ids) for name, column in values.items()}


def case_of(word: str) -> str:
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


def _look_up(codes: np.ndarray, rows: np.ndarray, names: Sequence[str]) -> list[str]:
    """The name of each row's code; the last name is for words that the lexicon lacks."""
    return np.array(names, dtype=object)[np.where(rows < 0, -1, codes[rows])].tolist()
