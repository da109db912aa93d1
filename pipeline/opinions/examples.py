"""Labelled text, and the two plain-text formats that hold it."""

import ast
import re
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from crawlers.files.text import read_lines
from schemas.errors import ChaintreeError

POLARITIES = ("positive", "negative", "neutral")
Span = tuple[int, int]  # characters, end excluded


class Triplet(NamedTuple):
    aspect: Span | None
    opinion: Span
    polarity: str
    implicit: bool | None = None  # None: the corpus does not say


class Example(NamedTuple):
    text: str
    triplets: list[Triplet]


_MARK = re.compile(r"\[([^\[\]{}]+)\]|\{([-+=])(~?)([\d,]*) ([^\[\]{}]+)\}")
_SIGNS = dict(zip("+-=", POLARITIES, strict=True))
_CODES = dict(zip(("POS", "NEG", "NEU"), POLARITIES, strict=True))
_CLITIC = re.compile(r"n't|'(?:t|s|m|d|re|ve|ll)", re.IGNORECASE)


def read_labelled_lines(path: Path) -> list[Example]:
    """A text a line, in inline markup or in the `text####[triplets]` form of the public corpora."""
    examples = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or (line.startswith("# ") and "####" not in line):
            continue
        try:
            examples.append(parse_triplet_line(line) if "####" in line else parse_markup(line.strip()))
        except ValueError as error:
            raise ChaintreeError(f"{path.name}, line {number}: {error}.") from error
    return examples


def parse_markup(line: str) -> Example:
    """Reads `The [seats] are {+ soft}`. In `{-~2 ...}`, ~ says implicit and 2 names the aspect (0: none)."""
    text, aspects, opinions, position = "", [], [], 0
    for mark in _MARK.finditer(line):
        text += line[position : mark.start()]
        words, position = mark[1] or mark[5], mark.end()
        span = (len(text), len(text) + len(words))
        text += words
        if mark[1]:
            aspects.append(span)
        else:
            opinions.append((span, mark))
    text += line[position:]
    if "{" in text or "}" in text:
        raise ValueError("an opinion is written {+ good}, {- bad} or {= average}, with no brackets inside")

    triplets = []
    for span, mark in opinions:
        numbers = [int(number) for number in mark[4].split(",") if number]
        if max(numbers, default=0) > len(aspects):
            raise ValueError(f"{mark[0]} names an aspect that the line does not have")
        # With no number, an opinion is about the line's first aspect.
        targets = [[None, *aspects][number] for number in numbers or [min(len(aspects), 1)]]
        triplets += [Triplet(target, span, _SIGNS[mark[2]], bool(mark[3])) for target in targets]
    return Example(text, triplets)


def parse_triplet_line(line: str) -> Example:
    """Reads `tokens####[([aspect], [opinion], 'POS')]`, where a span is its first and last token or [-1]."""
    text, *fields = line.split("####")
    words = text.split()
    # The corpora split "don't" in their own ways; joining it again leaves that to our tokeniser.
    pieces = [
        word if not place or _CLITIC.fullmatch(word) else f" {word}" for place, word in enumerate(words)
    ]
    ends = list(accumulate(map(len, pieces)))

    def span(places: list[int]) -> Span | None:
        return None if places[0] < 0 else (ends[places[0]] - len(words[places[0]]), ends[places[-1]])

    try:
        listed = ast.literal_eval(next(field for field in fields if field.startswith("[")))
        triplets = [
            Triplet(span(aspect), said, _CODES[code])
            for aspect, opinion, code in listed
            if (said := span(opinion)) and code in _CODES
        ]
    except (StopIteration, SyntaxError, ValueError, TypeError, LookupError, RecursionError, MemoryError):
        raise ValueError("after #### should come a list such as [([1], [3, 4], 'POS')]") from None
    return Example("".join(pieces), triplets)
