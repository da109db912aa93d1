"""Choosing the rows of an export, and where they go."""

import textwrap
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pipeline.export.records import comment_rows, review_rows
from pipeline.export.results import opinion_rows, ranking_rows
from pipeline.export.rows import write_rows
from pipeline.terminal import counted, print_table, say, track
from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError
from schemas.store import Store

_PREVIEW_ROWS = 20
_PREVIEW_COLUMNS = {
    "reviews": ("make", "model", "year", "rating", "text"),
    "comments": ("thread_id", "id", "author", "score", "text"),
    "opinions": ("make", "model", "year", "level", "opinions"),
    "ranking": ("thread_id", "id", "probability", "text"),
}


def export_rows(
    workspace: Workspace, what: str, site: str | None, output_format: str | None, output: Path | None
) -> None:
    stored = "reviews" if what in ("reviews", "opinions") else "comments"
    advice = "Add some with `chaintree import PATH` or `chaintree crawl URL`."
    file = workspace.database_file
    if file and not file.exists():
        raise ChaintreeError(f"The database in {workspace.root} is empty: it has no {stored}. {advice}")
    if file and output and output.resolve() == file.resolve():
        raise ChaintreeError(f"{output} is the database itself. Name another file with -o.")
    with workspace.store() as store:
        if not store.last_numbers()["reviews" if stored == "reviews" else "threads"]:
            raise ChaintreeError(f"The database {store.database.name} has no {stored}. {advice}")
        with closing(_rows(workspace, store, what, flat=output_format != "jsonl")) as every_row:  # type: ignore[type-var]
            rows = (row for row in every_row if site in (None, row["site"]))
            first = list(islice(rows, 1))
            if site and not first:
                raise ChaintreeError(
                    f"The source {site!r} has no {stored}. The sources are: {', '.join(store.sites())}."
                )
            if output:
                count = write_rows(track(chain(first, rows), "Exporting"), output_format, output)
                say(f"Wrote {counted(count, 'row')} to {output}.")
            elif output_format:
                write_rows(chain(first, rows), output_format, None)
            else:
                _preview(chain(first, rows), _PREVIEW_COLUMNS[what])


def _rows(workspace: Workspace, store: Store, what: str, flat: bool) -> Iterator[dict[str, Any]]:
    if what == "reviews":
        return review_rows(store.reviews())
    if what == "comments":
        return comment_rows(store.discussions())

    from pipeline.results import Results

    results = Results(workspace)
    return (
        opinion_rows(results.opinions(), flat)
        if what == "opinions"
        else ranking_rows(results.rankings(), flat)
    )


def _preview(rows: Iterator[dict[str, Any]], columns: tuple[str, ...]) -> None:
    def shown(value: Any) -> Any:
        return textwrap.shorten(value[:1000], 160, placeholder="…") if isinstance(value, str) else value

    print_table({name: shown(row[name]) for name in columns} for row in islice(rows, _PREVIEW_ROWS))
    if next(rows, None):
        say(f"These are the first {_PREVIEW_ROWS} rows. For all of them, add --format jsonl or -o FILE.xlsx.")
