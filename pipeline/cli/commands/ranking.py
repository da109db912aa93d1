"""Ranks the comments of a file or a page."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.file_options import with_file_options
from pipeline.cli.options import with_output, with_workspace

if TYPE_CHECKING:
    from crawlers.files.options import ReadOptions
    from pipeline.workspace import Workspace


@click.command()
@click.argument("source")
@click.option(
    "--order",
    type=click.Choice(["probability", "merit"], case_sensitive=False),
    default="probability",
    show_default=True,
    help="The chance of being rated good, or merit: quality with the advantage of time and place taken out.",
)
@click.option(
    "--top", type=click.IntRange(1), help="Comments for each thread: 10 for people, all with --format."
)
@click.option(
    "--model", type=click.Path(path_type=Path), help="A ranker from `chaintree train`, not the shipped one."
)
@with_output
@with_file_options
@with_workspace
def rank(
    workspace: Workspace,
    read_options: ReadOptions,
    source: str,
    order: str,
    top: int | None,
    model: Path | None,
    output_format: str | None,
    output: Path | None,
) -> None:
    """Order a thread's comments, best first, with reasons.

    SOURCE is a thread file, a saved page, a folder or a URL. No votes are read, and nothing is stored.

    \b
    Example:
      chaintree rank thread.jsonl
      chaintree rank threads.csv --order merit -o ranking.xlsx
    """
    from itertools import islice

    from pipeline.terminal import track
    from pipeline.threads.printing import print_ranking
    from pipeline.threads.ranking import rank_discussions
    from pipeline.threads.sources import read_source

    discussions = read_source(source, read_options, workspace)
    watched = track(discussions, "Ranking") if output else discussions  # a bar would garble printed results
    threads = rank_discussions(watched, model, workspace)
    if output_format:
        from pipeline.export.results import ranking_rows
        from pipeline.export.rows import write_rows

        flat = output_format != "jsonl"
        rows = (row for thread in threads for row in islice(ranking_rows([thread], flat, order), top))
        write_rows(rows, output_format, output)
    else:
        for thread in threads:
            print_ranking(thread, order, top or 10)


COMMANDS = {"rank": rank}
