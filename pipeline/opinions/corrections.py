"""The sheet of sentences that a user corrects: a row for each opinion, with its words copied out."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from crawlers.files.tables import read_table
from pipeline.opinions.examples import POLARITIES, Example, Span, Triplet, read_labelled_lines
from schemas.errors import ChaintreeError

COLUMNS = ("checked", "sentence", "aspect", "opinion", "polarity", "implicit")
_POLARITIES = {
    spelling: polarity
    for polarity, spellings in zip(
        POLARITIES, ("pos + 1 +1 1.0", "neg - -1 -1.0", "neu = 0 0.0"), strict=True
    )
    for spelling in (polarity, *spellings.split())
}
_NO = ("", "no", "n", "false", "0", "0.0")
_PLAIN = str.maketrans("‘’“”", "''\"\"")
_MOST_REPEATS = 20


class Corrections(NamedTuple):
    examples: list[Example]
    unchecked: int  # sentences left out


def sheet_rows(rows: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, str]]:
    """From rows of opinions, each for one sentence. A sentence without opinions gets one row too."""
    for row in rows:
        text = row["text"]
        blank = dict.fromkeys(COLUMNS, "") | {"sentence": text}
        if not row["opinions"]:
            yield blank
        for opinion in row["opinions"]:
            yield blank | {
                "aspect": text[slice(*opinion["aspect"])] if opinion["aspect"] else "",
                "opinion": text[slice(*opinion["opinion"])],
                "polarity": opinion["polarity"],
                "implicit": "yes" if opinion["implicit"] else "no",
            }


def read_corrections(path: Path) -> Corrections:
    """A sheet, or labelled lines in a .txt file. Once any row is checked, only checked sentences count."""
    if path.name.lower().removesuffix(".gz").endswith(".txt"):
        return Corrections(read_labelled_lines(path), 0)
    table = read_table(path, expected=COLUMNS)
    if missing := [
        column for column in ("sentence", "aspect", "opinion", "polarity") if column not in table.columns
    ]:
        raise ChaintreeError(
            f"{path.name} has no column `{missing[0]}`. `chaintree sentences -o FILE` writes one to correct."
        )
    sentences: dict[str, list[tuple[int, dict[str, str]]]] = {}
    sentence = ""
    for line, row in table.numbered():
        cells = {column: " ".join((row.get(column) or "").split()) for column in COLUMNS}
        sentence = cells["sentence"] or sentence  # a row added below need not repeat it
        if sentence:
            sentences.setdefault(sentence, []).append((line, cells))
        elif cells["opinion"]:
            raise ChaintreeError(f"{path.name}, line {line}: the column `sentence` is empty.")

    checked = [
        text for text, rows in sentences.items() if any(row["checked"].lower() not in _NO for _, row in rows)
    ]
    examples = []
    for text in checked or sentences:
        triplets = []
        for line, cells in sentences[text]:
            try:
                triplets += _triplets(text, cells)
            except ValueError as error:
                raise ChaintreeError(f"{path.name}, line {line}: {error}.") from error
        examples.append(Example(text, list(dict.fromkeys(triplets))))
    return Corrections(examples, len(sentences) - len(examples))


def _triplets(text: str, cells: Mapping[str, str]) -> list[Triplet]:
    if not cells["opinion"]:
        return []
    polarity = _POLARITIES.get(cells["polarity"].lower())
    if not polarity:
        raise ValueError(f"the polarity {cells['polarity']!r} is not positive, negative or neutral")
    opinions = _places(text, cells["opinion"])
    implicit = cells["implicit"].lower() not in _NO if cells["implicit"] else None
    if not cells["aspect"]:
        return [Triplet(None, opinions[0], polarity, implicit)]
    # Of words that occur twice, the pair that lies closest is meant.
    aspect, opinion = min(
        product(_places(text, cells["aspect"]), opinions),
        key=lambda pair: abs(max(pair[0][0] - pair[1][1], pair[1][0] - pair[0][1])),
    )
    return [Triplet(aspect, opinion, polarity, implicit)]


def _places(text: str, words: str) -> list[Span]:
    """Whole words if there are any; "mpg" may also be the end of "35mpg"."""
    pattern, plain = re.escape(words.translate(_PLAIN)), text.translate(_PLAIN)
    for attempt in (rf"(?<!\w){pattern}(?!\w)", pattern):
        if spans := [match.span() for match in re.finditer(attempt, plain, re.IGNORECASE)]:
            return spans[:_MOST_REPEATS]
    raise ValueError(f"{words!r} is not in the sentence. Copy the words as they stand there")
