"""The passages of a review that stand behind a figure. The page's copy is scripts/passages.js."""

from itertools import groupby
from typing import NamedTuple

from pipeline.answers.payloads import Row
from pipeline.answers.subjects import SIDES, Mention
from pipeline.answers.words import WORD, Query, has_keyword

CONTEXT = 160  # the most characters shown on each side of a keyword


class Piece(NamedTuple):
    text: str
    mark: str  # "", "aspect", "keyword", "praise" or "complaint"


Passage = list[Piece]
Mark = tuple[int, int, str]


def opinion_passages(review: Row, subject: str, side: int | None) -> list[Passage]:
    """The sentences that say so. A verdict that rests on no one of them gets the nearest thing."""
    about = [mention for mention in map(Mention._make, review["mentions"]) if mention.is_about(subject)]
    mentions = [mention for mention in about if side in (None, mention.side)] or about
    marks = [(*mention.aspect, "aspect") for mention in mentions if mention.aspect]
    marks += [(*mention.opinion, SIDES[mention.side]) for mention in mentions if mention.opinion]
    sentences = [(mention.sentence[0], mention.sentence[1]) for mention in mentions]
    return _passages(review["text"], sentences, marks)  # type: ignore[arg-type]


def keyword_passages(review: Row, query: Query) -> list[Passage]:
    text = review["text"]
    marks = [(*found.span(), "keyword") for found in WORD.finditer(text) if has_keyword(query, found[0])]
    return _passages(text, [_around(text, start, end) for start, end, _ in marks], marks)


def keyword_summaries(review: Row, query: Query) -> list[str]:
    """The nouns and adjectives of each sentence that has a keyword among them."""
    return [summary for summary in review["summaries"] if has_keyword(query, summary)]


def plain(passages: list[Passage]) -> str:
    return " … ".join("".join(piece.text for piece in passage) for passage in passages)


def _around(text: str, start: int, end: int) -> tuple[int, int]:
    """The sentence around a span or, in a run-on, the whole words within reach."""
    first, last = max(0, start - CONTEXT), min(len(text), end + CONTEXT)
    spaces = [at for at in range(first + 1, last) if text[at] in " \n"]
    stops = [at for at in spaces if text[at] == "\n" or text[at - 1] in ".!?"]
    before = [at + 1 for at in stops if at < start][-1:] or [at + 1 for at in spaces if first and at < start]
    after = [at for at in stops if at >= end][:1] or [at for at in spaces if last < len(text) and at >= end]
    return before[0] if before else first, after[-1] if after else last


def _passages(text: str, spans: list[tuple[int, int]], marks: list[Mark]) -> list[Passage]:
    joined: list[list[int]] = []
    for start, end in sorted(spans) or [_around(text, 0, 0)]:
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    painted = [""] * len(text)
    for start, end, mark in marks:
        painted[start:end] = [mark] * (end - start)
    return [
        [
            Piece("".join(text[at] for at in run), mark)
            for mark, run in groupby(range(start, end), painted.__getitem__)
        ]
        for start, end in joined
    ]


class Quote(NamedTuple):
    review: Row
    passages: list[Passage]
    summaries: list[str]


def quote_of(review: Row, subject: str | None, side: int | None, query: Query) -> Quote:
    """Quotes the opinions on the subject if there is one, else the keywords."""
    passages = opinion_passages(review, subject, side) if subject else keyword_passages(review, query)
    return Quote(review, passages, keyword_summaries(review, query))


def quote_row(quote: Quote) -> Row:
    pieces = [piece for passage in quote.passages for piece in passage]
    fields = ("make", "model", "year", "date", "rating", "author")
    return (
        {name: quote.review.get(name) for name in fields}
        | {"quote": plain(quote.passages)}
        | {mark: "; ".join(piece.text for piece in pieces if piece.mark == mark) or None for mark in SIDES}
        | {"summary": " · ".join(quote.summaries) or None}
        | {name: quote.review.get(name) for name in ("title", "text", "url", "site", "id")}
    )
