"""Trains and scores comment rankers."""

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
@click.argument("sources", nargs=-1)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Else models/ranker.crf in the workspace.",
)
@click.option(
    "--adapt", is_flag=True, help="Start from the shipped ranker; best for up to some thousand comments."
)
@click.option(
    "--classes",
    type=click.Choice(["good", "moderation"], case_sensitive=False),
    help="Learn GOOD or not, or each of Slashdot's moderation classes.",
)
@click.option(
    "--portable",
    is_flag=True,
    help="For other sites: keep no author records, and learn young and undated threads too.",
)
@click.option("--trees", type=click.IntRange(1), help="More are slower, and a little better.")
@click.option(
    "--all-threads", is_flag=True, help="Train on the test threads too, which leaves none to evaluate on."
)
@with_file_options
@with_workspace
def train_ranker(
    workspace: Workspace,
    read_options: ReadOptions,
    sources: tuple[str, ...],
    output: Path | None,
    adapt: bool,
    classes: str | None,
    portable: bool,
    trees: int | None,
    all_threads: bool,
) -> None:
    """Train a comment ranker on threads that have votes, and print its path.

    SOURCES are files, folders or URLs; without any, the workspace's threads are used. One thread in five is
    held out for `chaintree evaluate ranker`. Defaults come from the [labels] and [ranker] settings.

    \b
    Example:
      chaintree train ranker forum.jsonl --adapt -o forum.crf
      chaintree rank new-thread.jsonl --model forum.crf
    """
    from dataclasses import replace

    from pipeline.terminal import counted, progress, say
    from pipeline.threads.corpus import altered_copies, read_corpus, tabulate
    from pipeline.threads.labels import make_labels
    from pipeline.threads.model.fitting import fit_ranker
    from pipeline.threads.model.ranker import Ranker
    from pipeline.threads.settings import FeatureSettings, LabelSettings, RankerSettings

    settings, rules = workspace.settings(RankerSettings), workspace.settings(LabelSettings)
    settings = replace(
        settings, trees=trees or settings.trees, author_history=settings.author_history and not portable
    )
    moderation = (classes or rules.classes) == "moderation"
    if adapt and (moderation or settings.node_scores != "boosted"):
        raise click.UsageError(
            "--adapt needs boosted node scores: leave out --preset paper and --classes moderation."
        )
    output = output or workspace.root / "models" / "ranker.crf"

    threads = read_corpus(
        sources, read_options, workspace, None if all_threads else False, settings.max_comments
    )
    copies = list(altered_copies(threads)) if portable else []
    table = tabulate(threads + copies, workspace.settings(FeatureSettings))
    labels = make_labels(table, rules)
    with progress("Training"):
        fitted = fit_ranker(
            table, labels, settings, base=Ranker.load() if adapt else None, moderation=moderation
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    fitted.ranker.save(output)
    known = labels.good[: table.bounds[len(threads)]]
    rated, good = int((known >= 0).sum()), int((known == 1).sum())
    say(f"Trained on {counted(len(threads), 'thread')}: {rated:,} rated comments, {good / rated:.0%} GOOD.")
    click.echo(output)


@click.command()
@click.argument("sources", nargs=-1)
@click.option(
    "--model", type=click.Path(path_type=Path), help="A ranker of your own, scored beside the shipped one."
)
@click.option(
    "--all-threads", is_flag=True, help="Score every thread; fair only if the ranker saw none of them."
)
@click.option(
    "--first-minutes",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="Rank each thread as it stood N minutes after its start.",
)
@with_output
@with_file_options
@with_workspace
def evaluate_ranker(
    workspace: Workspace,
    read_options: ReadOptions,
    sources: tuple[str, ...],
    model: Path | None,
    all_threads: bool,
    first_minutes: float | None,
    output_format: str | None,
    output: Path | None,
) -> None:
    """Score a comment ranker against the votes of the test threads.

    SOURCES are files, folders or URLs; without any, the workspace's threads are used.

    \b
    Example:
      chaintree evaluate ranker forum.jsonl --model forum.crf
    """
    from dataclasses import replace

    from pipeline.export.rows import write_rows
    from pipeline.terminal import print_table
    from pipeline.threads.corpus import cut_young, read_corpus, tabulate
    from pipeline.threads.labels import guess_systems, make_labels
    from pipeline.threads.model.ranker import Ranker
    from pipeline.threads.scoring import score_rankers
    from pipeline.threads.settings import FeatureSettings, LabelSettings

    rankers = ({model.name: Ranker.load(model)} if model else {}) | {"Shipped tree CRF": Ranker.load()}
    threads = read_corpus(sources, read_options, workspace, None if all_threads else True)
    threads = list(cut_young(threads, first_minutes)) if first_minutes else threads
    table = tabulate(threads, replace(workspace.settings(FeatureSettings), groups="all"))
    labels = make_labels(table, workspace.settings(LabelSettings), guess_systems(table)).good
    if not (labels >= 0).any():
        dated = " and dates" if first_minutes else ""
        raise click.ClickException(f"No comment here can be scored. Give threads that have votes{dated}.")
    rows = score_rankers(rankers, table, labels)
    if output_format:
        write_rows(rows, output_format, output)
    else:
        print_table(rows, "AUC is within threads; pairs are siblings of about one age")


COMMANDS = {"train ranker": train_ranker, "evaluate ranker": evaluate_ranker}
