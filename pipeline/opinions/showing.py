"""Rows of opinions as JSON Lines, as a spreadsheet, or for people."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pipeline.export.results import opinion_rows
from pipeline.export.rows import write_rows
from pipeline.opinions.rows import Row
from pipeline.terminal import counted, inert, print_table, say
from schemas.errors import ChaintreeError
from schemas.records import Review

_FIELDS = ("id", "make", "model", "year", "date", "rating", "title", "author", "url")
_SIGNS = {"positive": "+", "negative": "-", "neutral": "="}


def show_rows(
    rows: Iterable[Row], topics: Sequence[str], output_format: str | None, output: Path | None
) -> None:
    skipped = 0

    def counting() -> Iterator[Row]:
        nonlocal skipped
        for row in rows:
            skipped += row["level"] is None
            yield row

    if output_format == "jsonl":
        write_rows(counting(), output_format, output)
    elif output_format:
        write_rows(
            opinion_rows((_with_every(topics, row) for row in counting()), flat=True), output_format, output
        )
    else:
        for number, row in enumerate(counting(), 1):
            print(inert("\n".join(_lines(number, row))), end="\n\n")
    if skipped:
        say(f"{counted(skipped, 'review')} got no level or opinions: empty, or not in English.")


def with_their_fields(rows: Iterable[Row], reviews: Sequence[Review]) -> Iterator[Row]:
    """Adds what the file says of each review, so that a spreadsheet can be pivoted by car."""
    given = [name for name in _FIELDS if any(getattr(review, name) is not None for review in reviews)]
    for row, review in zip(rows, reviews, strict=True):
        yield {name: getattr(review, name) for name in given} | row


def show_table(rows: Iterable[Mapping[str, Any]], output_format: str | None, output: Path | None) -> None:
    if output_format:
        write_rows(rows, output_format, output)
    else:
        print_table(rows)


def refuse_to_replace(output: Path | None) -> None:
    """For files that people edit by hand."""
    if output and output.is_file():
        raise ChaintreeError(f"{output} exists and may hold your edits. Choose another name, or delete it.")


def _quote(text: str, opinion: Row) -> str:
    said = [text[slice(*span)] for span in (opinion["aspect"], opinion["opinion"]) if span]
    return " ".join(": ".join(said).split())


def _with_every(topics: Sequence[str], row: Row) -> Row:
    """So that a spreadsheet has the same columns whatever the reviews speak of."""
    spelt_out = {name: " ".join(row[name]) for name in ("tokens", "tags") if name in row}
    return row | spelt_out | {"topics": {topic: row["topics"].get(topic) for topic in topics}}


def _lines(number: int, row: Row) -> Iterator[str]:
    if row["level"] is None:
        yield f"Review {number}: empty, or not in English"
        return
    verdicts = ", ".join(f"{topic} {'+' if verdict > 0 else '-'}" for topic, verdict in row["topics"].items())
    yield f"Review {number}: level {row['level']} of 5" + f"; {verdicts}" * bool(verdicts)
    for opinion in row["opinions"]:
        yield f"  {_SIGNS[opinion['polarity']]} {opinion['topic'] or '':<12} {_quote(row['text'], opinion)}"
    if "tags" in row:
        yield "  " + " ".join(
            w if t == "O" else f"{w}/{t}" for w, t in zip(row["tokens"], row["tags"], strict=True)
        )
