"""Tagging text, and training, scoring and studying taggers."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.options import Command, with_output, with_workspace

if TYPE_CHECKING:
    from pipeline.tagging.tagger import Tagger
    from pipeline.workspace import Workspace

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_with_model = click.option(
    "--model", type=_FILE, help="A trained tagger. Else `model` under [tagger], else the shipped one."
)
_with_encoding = click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252.")


def _with_corpus(command: Command) -> Command:
    """Passes `paths`, `column`, `only` and `encoding`, as `read_corpus` takes them."""
    command = _with_encoding(command)
    command = click.option("--only", metavar="START", help="Keep sentences whose sent_id starts so.")(command)
    command = click.option(
        "--labels", "column", metavar="COLUMN", help="The column of tags: xpos, upos, or its number from 1."
    )(command)
    return click.argument("paths", metavar="CORPUS...", nargs=-1, required=True, type=_FILE)(command)


def _load(model: Path | None, workspace: "Workspace") -> "Tagger":
    from pipeline.plan.settings import TaggerChoice
    from pipeline.tagging.tagger import SHIPPED_TAGGER, Tagger

    return Tagger.load(model or workspace.settings(TaggerChoice).model or SHIPPED_TAGGER)


@click.command()
@click.argument("file", type=_FILE)
@_with_model
@click.option(
    "--as",
    "layout",
    type=click.Choice(["text", "lines", "conll", "table"], case_sensitive=False),
    help="How to read FILE, if its name and start mislead. With `lines`, every line ends a sentence.",
)
@_with_encoding
@with_output
@with_workspace
def tag(
    file: Path,
    model: Path | None,
    layout: str | None,
    encoding: str | None,
    workspace: "Workspace",
    output_format: str | None,
    output: Path | None,
) -> None:
    """Give each word its part of speech.

    Plain text and tables of reviews are tokenised. CoNLL-U and CoNLL columns keep their tokens.

    \b
    Example:
      chaintree tag reviews.txt --format jsonl
    """
    from pipeline.tagging.inputs import read_tokens
    from pipeline.terminal import inert

    tagger = _load(model, workspace)

    def sentences() -> Iterator[tuple[list[str], list[str]]]:
        for tokens in read_tokens(file, tagger.labels, layout, encoding):
            columns = (
                tokens.by_sentence(tokens.types, tokens.ids),
                tokens.by_sentence(tagger.labels, tagger.tag(tokens)),
            )
            yield from zip(*columns, strict=True)

    if output_format:
        from pipeline.export.rows import write_rows

        write_rows(({"tokens": words, "tags": tags} for words, tags in sentences()), output_format, output)
    else:
        for words, tags in sentences():
            click.echo(inert(" ".join(map("{}/{}".format, words, tags))))


@click.command()
@_with_corpus
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to save it. Else models/tagger.crf in the workspace.",
)
@with_workspace
def train_tagger(workspace: "Workspace", output: Path | None, **source: Any) -> None:
    """Train a tagger on your own labels, and print its path.

    A corpus is CoNLL-U, or a token a line with its tag in the last column and an empty line after each
    sentence. The settings are under [tagger_training].

    \b
    Example:
      chaintree train tagger train.conllu --labels upos -o upos.crf
    """
    from pipeline.tagging.corpus import read_corpus
    from pipeline.tagging.settings import TaggerSettings
    from pipeline.tagging.training import fit_tagger
    from pipeline.terminal import counted, progress, say

    output = output or workspace.root / "models" / "tagger.crf"
    settings, corpus = workspace.settings(TaggerSettings), read_corpus(**source)
    output.parent.mkdir(parents=True, exist_ok=True)
    labels = corpus.labels
    shown = " ".join(labels[:8]) + " ..." * (len(labels) > 8)
    say(f"Training on {counted(len(corpus), 'sentence')} with {counted(len(labels), 'tag')}: {shown}")
    with progress("Training", 1) as advance:
        fit_tagger(corpus, settings, advance=advance).save(output)
    say("To use it, give its path to --model, or to `model` under [tagger].")
    click.echo(output)


@click.command()
@_with_corpus
@_with_model
@with_output
@with_workspace
def evaluate_tagger(
    workspace: "Workspace", model: Path | None, output_format: str | None, output: Path | None, **source: Any
) -> None:
    """Score a tagger against a tagged corpus.

    Reads the column that holds the tagger's own labels. For labels such as B-PER, it also scores spans.

    \b
    Example:
      chaintree evaluate tagger test.conllu --model upos.crf
    """
    from pipeline.export.rows import write_rows
    from pipeline.tagging.corpus import read_corpus
    from pipeline.tagging.scoring import Comparison
    from pipeline.terminal import counted, print_table
    from pipeline.text.tokens import Tokens

    tagger = _load(model, workspace)
    corpus = read_corpus(**source, expected=set(tagger.labels))
    if not set(corpus.labels).intersection(tagger.labels):
        raise click.UsageError(
            f"The corpus has tags like {corpus.labels[0]!r}, and the tagger like {tagger.labels[-1]!r}; "
            "they share none. Check --model and --labels."
        )
    comparison = Comparison(corpus.tags, tagger.tag_sentences(Tokens.from_sentences(corpus.words)))
    if output_format:
        overall = {"over": "all", "accuracy": comparison.accuracy, "support": comparison.tokens}
        each = [{"over": "tag", **row} for row in comparison.per_tag()]
        write_rows([overall, *comparison.averages(), *each], output_format, output)
    else:
        print_table(comparison.per_tag())
        print_table(comparison.averages())
        click.echo(f"Accuracy {comparison.accuracy:.2%} on {counted(comparison.tokens, 'token')}")


@click.command()
@_with_corpus
@click.option("--folds", type=click.IntRange(2), default=10, show_default=True, help="Of cross-validation.")
@click.option(
    "--repeats", type=click.IntRange(1), default=20, show_default=True, help="Reshuffles of the folds."
)
@click.option(
    "--keyword",
    "keywords",
    multiple=True,
    default=("transmission", "transmissions"),
    show_default=True,
    help="List the summaries of documents that have this word. May be repeated.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results. Else experiments/tagger-PRESET in the workspace.",
)
@with_workspace
def experiment_tagger(
    workspace: "Workspace",
    folds: int,
    repeats: int,
    keywords: tuple[str, ...],
    output: Path | None,
    **source: Any,
) -> None:
    """Run the published tagging study on any tagged corpus.

    Writes a page of tables and plots, and prints its path. It trains a tagger for every fold, so try
    --repeats 1 first.

    \b
    Example:
      chaintree experiment tagger en_ewt-ud-*.conllu --only reviews- --preset paper
    """
    from pipeline.tagging.corpus import read_corpus
    from pipeline.tagging.settings import TaggerSettings
    from pipeline.tagging.study import Design, run_study
    from pipeline.terminal import print_table, progress

    settings, design = workspace.settings(TaggerSettings), Design(folds, repeats, keywords)
    folder = output or workspace.root / "experiments" / f"tagger-{workspace.preset}"
    with progress("Training a tagger for each fold", design.trainings) as advance:
        page, tables = run_study(read_corpus(**source), settings, design, folder, advance)
    for title, rows in tables.items():
        print_table(rows, title)
    click.echo(page)


COMMANDS = {
    "tag": tag,
    "train tagger": train_tagger,
    "evaluate tagger": evaluate_tagger,
    "experiment tagger": experiment_tagger,
}
