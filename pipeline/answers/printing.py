"""Gives the answers out: to people at a terminal, or as rows."""

import sys
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from pipeline.answers.digest import byline, title_of
from pipeline.answers.figures import figures_by_group
from pipeline.answers.intervals import Share
from pipeline.answers.payloads import Row
from pipeline.answers.quotes import Quote
from pipeline.answers.review_index import Car, ReviewIndex
from pipeline.answers.subjects import OVERALL, name_of
from pipeline.answers.tables import first_of_each_kind, for_files
from pipeline.answers.wording import interval_text, percent
from pipeline.export.rows import write_rows
from pipeline.terminal import counted, inert, print_table, say

WIDE = 110  # columns: the longest line of prose, and enough for a figure on one line
STYLES = {
    "": "",
    "aspect": "bold",
    "keyword": "bold yellow",
    "praise": "underline cyan",
    "complaint": "underline red",
}
ROWS_FOR_PEOPLE = 20
SIDE_NAMES = ("Praise", "Complaints")
KIND_NAMES = {"overall": "verdict", "topic": "topic", "term": "part or feature"}
FOR_FILES_ONLY = ("kind", "about", "difference", "difference_low", "difference_high", "adjusted_p")


def figure_title(subject: str, side: int) -> str:
    return SIDE_NAMES[side] + (" overall" if subject == OVERALL else f" about {name_of(subject)}")


def say_ungrouped(index: ReviewIndex, by: str, *cars: Car) -> None:
    """Owns up to reviews that are in none of the groups, as those with no date are in no period."""
    for car in cars:
        mask = index.of_car(car)
        total, groups = int(mask.sum()), figures_by_group(index, mask, OVERALL, by)
        if missing := total - sum(figure.praise.total for figure in groups.values()):
            lacking = by if by in Car._fields else "date"
            say(f"Left out, for lack of a {lacking}: {missing:,} of {counted(total, 'review')} of {car}.")


def give_figures(
    rows: Iterable[Row],
    title: str,
    context: dict[str, str],
    headings: dict[str, str] | None = None,
    *,
    by_subject: bool = False,
    top: int | None,
    output_format: str | None,
    output: Path | None,
) -> None:
    """People get a title and `headings`; a file gets the columns of `context` instead."""
    if output_format:
        write_rows((context | for_files(row) for row in first_of_each_kind(rows, top)), output_format, output)
    else:
        _print_figures(list(rows), title, headings or {}, top or ROWS_FOR_PEOPLE, by_subject)


def _print_figures(rows: list[Row], title: str, headings: dict[str, str], top: int, by_subject: bool) -> None:
    """A table for each kind of subject, of at most `top` rows. Without `by_subject` all rows share one."""
    if not rows:
        say(f"{title}: there are none.")
        return
    left_out, wide = 0, _console().width >= WIDE
    for place, (kind, group) in enumerate(groupby(rows, lambda row: row["kind"])):
        cells = [
            ({KIND_NAMES[kind]: row["about"]} if by_subject else {}) | _cells(row, headings, wide)
            for row in group
        ]
        print_table(cells[:top], None if place else title)
        left_out += len(cells[top:])
    more = f" {counted(left_out, 'more row')}: raise --top." if left_out else ""
    say(f"Shares of reviews, with 95% intervals. `chaintree quotes` gives the words behind them.{more}")


def _cells(row: Row, headings: dict[str, str], wide: bool) -> Row:
    return {
        headings.get(name, name): _share_text(value, wide) if isinstance(value, Share) else value
        for name, value in row.items()
        if name not in FOR_FILES_ONLY
    }


def _share_text(share: Share, wide: bool) -> str:
    if not share.total:
        return "no reviews"
    value, count = f"{percent(share.value):>5}", f"{share.reviews:,}/{share.total:,}"
    return (
        f"{value} ({interval_text(share)}) {count}"
        if wide
        else f"{value} {count}\n      {interval_text(share)}"
    )


def print_quotes(quotes: Iterable[Quote], summaries: bool) -> None:
    console = _console()
    for review, passages, summarised in quotes:
        marked = (
            Text.assemble(*((inert(text), STYLES[mark]) for text, mark in passage)) for passage in passages
        )
        console.print(Text(inert(" · ".join(summarised))) if summaries else Text(" … ").join(marked))
        car = Car(review.get("make"), review.get("model"), review.get("year"))
        source = " · ".join(
            filter(None, (str(car) if any(car) else None, review.get("date"), review.get("url")))
        )
        console.print(Text(inert(f"  — {source or review['site']}\n"), "dim"))


def print_digest(thread: Row, entries: list[Row]) -> None:
    console = _console()
    console.print(Text(inert(title_of(thread)), "bold"))
    size = counted(len(thread["comments"]) - 1, "comment")
    console.print(Text(inert(f"{thread['site']} · {thread['thread_id']} · {size}\n"), "dim"))
    for place, entry in enumerate(entries, 1):
        lines = [Text(inert(entry["text"]))]
        if entry["parent_text"]:
            lines.insert(0, Text(inert(f"> {entry['parent_text']}"), "dim italic"))
        console.print(Text(inert(f"{place:>2}. {byline(thread['comments'][entry['position']])}"), "cyan"))
        console.print(Padding(Text("\n").join(lines), (0, 0, 1, 4), expand=False))


def _console() -> Console:
    return Console(width=min(Console().width, WIDE) if sys.stdout.isatty() else WIDE)
