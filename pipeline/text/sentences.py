"""Finds where sentences begin, for all the tokens of many texts at once."""

import re
from collections.abc import Sequence

import numpy as np

from pipeline.text.splitting import TITLES

LONGEST_SENTENCE = 100  # tokens; a longer run-on is cut at its best pauses

_STOP, _WEAK_STOP, _UNIT, _CLOSER, _CAPITAL, _LOWER, _LEADS_ON, _PAUSE, _CONJUNCTION, _OPENER, _SHORT_FORM = (
    1 << bit for bit in range(11)
)
_WORDS_BY_FLAG = {
    # Often written with a full stop in mid-sentence.
    _UNIT: "mi hwy cyl yr yrs mo mos lb lbs gal avg min hr hrs sec spd mpg mph hp no pkg trans temp est max",
    _CLOSER: "\" ' ) ] ” ’ ''",
    _LEADS_ON: ", ( - & a an the of to in on at by for from with and or but that as is was my",
    _PAUSE: ", ; : - -- ... ..",
    _CONJUNCTION: "but and however also so i",
    _OPENER: "the it i we they he she this my but however there",
}
_FLAGS: dict[str, int] = {}
for _flag, _words in _WORDS_BY_FLAG.items():
    for _word in _words.split():
        _FLAGS[_word] = _FLAGS.get(_word, 0) | _flag
_TITLES = frozenset(f"{title}." for title in f"{TITLES} e.g i.e".split())
_STOPS = re.compile(r"[.!?。！？]+")


def _flags(word: str) -> int:
    if word.isalpha() and word.islower():  # most words
        return _FLAGS.get(word, 0) | _LOWER
    lower = word.lower()
    flags = _FLAGS.get(lower, 0) | (_CAPITAL if word[0].isupper() else _LOWER if word[0].islower() else 0)
    if word[-1] in ".!?。！？…":
        if word[-1] == "…" or word.endswith("..") or lower == "etc.":
            return flags | _WEAK_STOP
        if _STOPS.fullmatch(word):
            return flags | _STOP
        if lower in _TITLES:
            return flags | _LEADS_ON
        if word[0].isalpha():
            return flags | _SHORT_FORM
    return flags


def sentence_starts(
    types: Sequence[str], ids: np.ndarray, breaks: np.ndarray, firsts: np.ndarray
) -> np.ndarray:
    """Indices of the tokens that begin a sentence.

    `breaks` counts the line breaks before each token, and is -1 where not even a space comes before it.
    `firsts` are the tokens that begin a text.
    """
    flags = np.fromiter(map(_flags, types), np.int16, len(types)).take(ids)
    touching = breaks < 0

    def has(flag: int) -> np.ndarray:
        return (flags & flag) != 0

    def previous(marks: np.ndarray) -> np.ndarray:
        before = np.roll(marks, 1)
        before[firsts] = False
        return before

    capital, stop = has(_CAPITAL), has(_STOP)
    weak = has(_WEAK_STOP) | (stop & previous(has(_UNIT)))
    stop &= ~weak
    # A quote or bracket that touches the stop belongs to the sentence; lower case after it carries on.
    closer = has(_CLOSER) & touching
    for _ in range(2):
        weak |= closer & previous(stop | weak)
    begins = (previous(stop) | (previous(weak) & capital)) & ~closer & ~has(_STOP | _WEAK_STOP)
    begins &= ~(touching & has(_PAUSE))
    begins |= previous(has(_SHORT_FORM)) & capital & has(_OPENER)
    begins |= (breaks > 1) | ((breaks == 1) & ~has(_LOWER) & ~previous(has(_LEADS_ON)))
    begins[firsts] = True

    bounds = np.append(np.flatnonzero(begins), len(ids))
    run_ons = np.flatnonzero(np.diff(bounds) > LONGEST_SENTENCE)
    if len(run_ons):
        pause = 2 * previous(has(_PAUSE)) + has(_CONJUNCTION) + 2 * (capital & has(_OPENER))
        for sentence in run_ons:
            _cut_run_on(begins, pause, bounds[sentence], bounds[sentence + 1])
    return np.flatnonzero(begins)


def _cut_run_on(begins: np.ndarray, pause: np.ndarray, start: int, end: int) -> None:
    margin = LONGEST_SENTENCE // 5
    while end - start > LONGEST_SENTENCE:
        last = min(start + LONGEST_SENTENCE, end - margin)
        start = last - int(pause[last : start + margin : -1].argmax())
        begins[start] = True
