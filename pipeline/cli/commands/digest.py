"""A thread's best comments, in the terminal, as Markdown or as rows."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.file_options import with_file_options
from pipeline.cli.options import with_workspace

if TYPE_CHECKING:
    from crawlers.files.options import ReadOptions
    from pipeline.workspace import Workspace
    from schemas.records import Discussion

FORMAT_OF_SUFFIX = {".md": "markdown", ".jsonl": "jsonl", ".csv": "csv", ".xlsx": "xlsx"}


@click.command()
@click.argument("thread", nargs=-1, callback=lambda context, parameter, words: " ".join(words))
@click.option(
    "--top", type=click.IntRange(1), default=5, show_default=True, help="The most threads, largest first."
)
@click.option("--words", type=click.IntRange(1), help="The budget of words for each thread.")
@click.option("--comments", type=click.IntRange(1), help="The most comments for each thread.")
@click.option("--order", type=click.Choice(["merit", "probability"]), help="What makes a comment best.")
@click.option("--overlooked", is_flag=True, help="The good comments that voters passed over, instead.")
@click.option(
    "--format", "output_format", type=click.Choice(list(FORMAT_OF_SUFFIX.values()), case_sensitive=False)
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@with_file_options
@with_workspace
def digest(
    workspace: Workspace,
    thread: str,
    top: int,
    overlooked: bool,
    read_options: ReadOptions,
    output_format: str | None,
    output: Path | None,
    **choices: Any,
) -> None:
    """The best comments of a thread, each with the parent it answers.

    THREAD is the id of a stored thread or words of its title, or else a file or URL, which is ranked and not
    stored. The defaults of --words, --comments and --order are the [digest] settings.

    \b
    Example:
      chaintree digest
      chaintree digest winter tyres --words 200 --format markdown
    """
    from dataclasses import replace

    from pipeline.answers import digest as digests
    from pipeline.answers.markdown import digest_markdown
    from pipeline.answers.printing import print_digest
    from pipeline.answers.settings import DigestSettings
    from pipeline.export.rows import write_rows
    from pipeline.gathering.gather import is_url
    from pipeline.terminal import counted, say
    from pipeline.threads.sources import read_source

    if output and not (output_format := output_format or FORMAT_OF_SUFFIX.get(output.suffix.lower())):
        raise click.UsageError(f"Add --format, or end {output.name} in one of {', '.join(FORMAT_OF_SUFFIX)}.")
    if output_format == "xlsx" and not output:
        raise click.UsageError("An Excel workbook needs a file: add -o FILE.xlsx.")
    given = {name: value for name, value in choices.items() if value is not None}
    settings = replace(workspace.settings(DigestSettings), **given)
    if is_url(thread) or os.path.exists(thread):
        threads, total = _ranked(workspace, read_source(thread, read_options, workspace), top)
    else:
        threads, total = _stored(workspace, thread, top)
    pick = digests.overlooked if overlooked else digests.digest
    picked = [(row, pick(row, settings)) for row in threads]

    if output_format == "markdown":
        text = "\n".join(digest_markdown(row, entries) for row, entries in picked)
        with click.open_file(str(output or "-"), "wb", atomic=bool(output)) as file:
            file.write(text.encode())
    elif output_format:
        rows = (
            digests.entry_row(row, *placed) for row, entries in picked for placed in enumerate(entries, 1)
        )
        write_rows(rows, output_format, output)
    else:
        for row, entries in picked:
            print_digest(row, entries)
    if total > len(threads):
        say(f"The largest {len(threads):,} of {counted(total, 'thread')}; --top gives more.")


def _stored(workspace: Workspace, typed: str, top: int) -> tuple[list[dict[str, Any]], int]:
    """The largest of the threads meant, and how many were."""
    from pipeline.answers.catalogue import Catalogue
    from pipeline.results import Results

    catalogue = Catalogue(Results(workspace).folders("thread-report"))
    positions = catalogue.find(typed)
    if not positions:
        raise click.ClickException(f"No file, thread id or title matches {typed!r}. Try fewer words.")
    return catalogue.largest(positions, top), len(positions)


def _ranked(
    workspace: Workspace, discussions: list[Discussion], top: int
) -> tuple[list[dict[str, Any]], int]:
    from pipeline.threads.ranking import rank_discussions

    largest = sorted(discussions, key=lambda discussion: -len(discussion.comments))[:top]
    return list(rank_discussions(largest, None, workspace)), len(discussions)


COMMANDS = {"digest": digest}
