"""The xml stage of reviews: sentences and tokens, with their offsets in the text as given.

    <review number="7" make="Honda">
    <sentence starts="0 2 6 9" ends="2 5 9 10">Do n't buy .</sentence>

A sentence holds its tokens, separated by spaces. An element for each token would be five times the size.
"""

import re
from html import escape
from itertools import pairwise
from pathlib import Path

import numpy as np

from pipeline.jsonl import read_jsonl
from pipeline.reviews.reading import Cleaned, tokenise_cleaned
from pipeline.text.tokens import Tokens

_ATTRIBUTES = ("number", "site", "id", "make", "model", "year", "date", "rating", "skipped")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_xml(clean_dir: Path, destination: Path) -> dict[str, int]:
    rows = list(read_jsonl(clean_dir / "reviews.jsonl"))
    tokens = tokenise_cleaned(
        [
            Cleaned(row["text"] if row["cleaned"] is None else row["cleaned"], row["edits"], row["skipped"])
            for row in rows
        ]
    )
    sentences = _sentence_elements(tokens)
    with (destination / "reviews.xml").open("w", encoding="utf-8", newline="\n") as xml:
        xml.write('<?xml version="1.0" encoding="UTF-8"?>\n<reviews>\n')
        for row, (first, last) in zip(rows, pairwise(tokens.text_bounds.tolist()), strict=True):
            known = [f'{name}="{_escape(str(row[name]))}"' for name in _ATTRIBUTES if row[name] is not None]
            xml.write(f"<review {' '.join(known)}>\n{''.join(sentences[first:last])}</review>\n")
        xml.write("</reviews>\n")
    return {"reviews": len(rows), "sentences": len(sentences), "tokens": len(tokens.ids)}


def _sentence_elements(tokens: Tokens) -> list[str]:
    numerals = list(map(str, range(int(np.max(tokens.ends, initial=0)) + 1)))
    columns = (
        map(" ".join, tokens.by_sentence(numerals, tokens.starts)),
        map(" ".join, tokens.by_sentence(numerals, tokens.ends)),
        map(" ".join, tokens.by_sentence(list(map(_escape, tokens.types)), tokens.ids)),
    )
    return [
        f'<sentence starts="{starts}" ends="{ends}">{words}</sentence>\n'
        for starts, ends, words in zip(*columns, strict=True)
    ]


def _escape(text: str) -> str:
    return text if text.isalnum() else escape(_NOT_XML.sub("\ufffd", text))
