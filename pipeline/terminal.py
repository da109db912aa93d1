"""What people see in a terminal. Data goes to standard output, all else to standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")

# Escape sequences could rewrite the screen, and direction overrides could reorder the line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_bar_is_showing = False


def inert(text: str) -> str:
    """The text without the characters that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


def say(message: str) -> None:
    print(inert(message), file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_table(rows: Iterable[Mapping[str, Any]], title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    table = Table(
        title=Text(inert(title), "bold") if title else None, title_justify="left", box=box.SIMPLE_HEAD
    )
    for column in columns:
        numeric = any(type(row.get(column)) in (int, float) for row in rows)
        heading = Text(inert(column.replace("_", " ")))
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(row.get(column))) for column in columns))
    # A pipe has no width to wrap to.
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.3f}" if isinstance(value, float) else inert(str(value))


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Shows a bar, and yields `advance(amount=1, description=None)`. Only the outermost bar shows."""
    global _bar_is_showing
    if _bar_is_showing or not sys.stderr.isatty():
        yield lambda amount=1, description=None: None
        return

    import time

    from rich import progress as bars
    from rich.console import Console

    # No refreshing thread: workers are forked while the bar shows, and would inherit its locks.
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn() if total is None else bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar = display.add_task(inert(description), total=total)
    drawn_at = 0.0

    def advance(amount: float = 1, description: str | None = None) -> None:
        nonlocal drawn_at
        display.update(bar, advance=amount, description=description and inert(description))
        if description or time.monotonic() - drawn_at > 0.1:
            display.refresh()
            drawn_at = time.monotonic()

    _bar_is_showing = True
    try:
        with display:
            yield advance
    finally:
        _bar_is_showing = False


def track(items: Iterable[Item], description: str, total: float | None = None) -> Iterator[Item]:
    if total is None and isinstance(items, Sized):
        total = len(items)
    with progress(description, total) as advance:
        for item in items:
            yield item
            advance()
