"""The published study of threads, and its files for the GRMM toolkit."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.file_options import with_file_options
from pipeline.cli.options import with_workspace

if TYPE_CHECKING:
    from crawlers.files.options import ReadOptions
    from pipeline.workspace import Workspace

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("sources", nargs=-1)
@click.option("-o", "--output", type=FOLDER, help="Else experiments/threads in the workspace.")
@click.option("--folds", type=click.IntRange(2), default=10, show_default=True)
@click.option(
    "--by",
    type=click.Choice(["site", "section"], case_sensitive=False),
    default="site",
    show_default=True,
    help="What counts as one corpus.",
)
@with_file_options
@with_workspace
def experiment_threads(
    workspace: Workspace,
    read_options: ReadOptions,
    sources: tuple[str, ...],
    output: Path | None,
    folds: int,
    by: str,
) -> None:
    """Compare chain and tree CRFs by cross-validation, and print the path of the results' page.

    Includes baselines, paired t-tests, ablations, complexity against gain, and training on one corpus for
    another. `--preset paper` leaves out the boosted model. SOURCES are files, folders or URLs; without any,
    the workspace's threads are used.

    \b
    Example:
      chaintree experiment threads forum.jsonl slashdot/ --preset paper
    """
    from pipeline.terminal import print_table
    from pipeline.threads.corpus import read_corpus, tabulate
    from pipeline.threads.labels import make_labels
    from pipeline.threads.settings import FeatureSettings, LabelSettings, RankerSettings
    from pipeline.threads.study.running import run_study

    table = tabulate(read_corpus(sources, read_options, workspace), workspace.settings(FeatureSettings))
    labels = make_labels(table, workspace.settings(LabelSettings))
    folder = output or workspace.root / "experiments" / "threads"
    page, tables = run_study(table, labels, workspace.settings(RankerSettings), folds, by, folder)
    for title, rows in tables.items():
        print_table(rows, title)
    click.echo(page)


@click.command()
@click.argument("sources", nargs=-1)
@click.option("-o", "--output", type=FOLDER, required=True, help="The folder for the two files.")
@with_file_options
@with_workspace
def grmm(workspace: Workspace, read_options: ReadOptions, sources: tuple[str, ...], output: Path) -> None:
    """Export the published features and the reply structure for the GRMM toolkit.

    SOURCES are files, folders or URLs; without any, the workspace's threads are used.

    \b
    Example:
      chaintree grmm forum.jsonl -o grmm
    """
    from dataclasses import replace

    from pipeline.threads.corpus import read_corpus, tabulate
    from pipeline.threads.grmm import FILES, write_grmm
    from pipeline.threads.labels import make_labels
    from pipeline.threads.settings import FeatureSettings, LabelSettings

    settings = replace(workspace.settings(FeatureSettings), groups="published")
    table = tabulate(read_corpus(sources, read_options, workspace), settings)
    write_grmm(table, make_labels(table, workspace.settings(LabelSettings)).good, output)
    for name in FILES:
        click.echo(output / name)


COMMANDS = {"experiment threads": experiment_threads, "grmm": grmm}
