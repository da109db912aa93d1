"""Shows the answers to people at a terminal."""

import sys
from collections.abc import Iterable
from itertools import groupby

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from pipeline.answers.digest import byline, title_of
from pipeline.answers.intervals import Share
from pipeline.answers.payloads import Row
from pipeline.answers.quotes import Quote
from pipeline.answers.review_index import Car
from pipeline.answers.tables import for_people
from pipeline.terminal import counted, inert, print_table, say

STYLES = {
    "": "",
    "aspect": "bold",
    "keyword": "bold yellow",
    "praise": "underline cyan",
    "complaint": "underline red",
}
KIND_NAMES = {"overall": "verdict", "topic": "topic", "term": "part or feature"}
FOR_FILES_ONLY = ("kind", "about", "difference", "difference_low", "difference_high", "adjusted_p")


def print_figures(rows: list[Row], title: str, headings: dict[str, str], top: int, by_subject: bool) -> None:
    """A table for each kind of subject, of at most `top` rows. Without `by_subject` all rows share one."""
    if not rows:
        say(f"{title}: there are none.")
        return
    left_out = 0
    for place, (kind, group) in enumerate(groupby(rows, lambda row: row["kind"])):
        cells = [
            ({KIND_NAMES[kind]: row["about"]} if by_subject else {}) | _cells(row, headings) for row in group
        ]
        print_table(cells[:top], None if place else title)
        left_out += len(cells[top:])
    more = f" {counted(left_out, 'more row')}: raise --top." if left_out else ""
    say(f"Shares of reviews, with 95% intervals. `chaintree quotes` gives the words behind them.{more}")


def _cells(row: Row, headings: dict[str, str]) -> Row:
    return {
        headings.get(name, name): for_people(value) if isinstance(value, Share) else value
        for name, value in row.items()
        if name not in FOR_FILES_ONLY
    }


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
    return Console(width=min(Console().width, 110) if sys.stdout.isatty() else 110)
