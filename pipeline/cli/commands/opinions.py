"""Finding opinions in a file, and correcting, retraining and scoring the opinion model."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.file_options import with_file_options
from pipeline.cli.options import with_output, with_workspace

if TYPE_CHECKING:
    from crawlers.files.options import ReadOptions
    from pipeline.opinions.examples import Example
    from pipeline.opinions.finder import OpinionFinder
    from pipeline.workspace import Workspace

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def with_model(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--vocabulary", type=_FILE, help="Your own terms and topics.")(command)
    return click.option("--model", type=_FILE, help="A model from `chaintree train opinions`.")(command)


def _finder(workspace: "Workspace", model: Path | None, vocabulary: Path | None) -> "OpinionFinder":
    from pipeline.opinions.finder import OpinionFinder
    from pipeline.opinions.model import OpinionModel
    from pipeline.opinions.settings import OpinionSettings
    from pipeline.opinions.vocabulary import Vocabulary
    from pipeline.text.settings import CleanSettings

    settings = workspace.settings(OpinionSettings)
    return OpinionFinder(
        OpinionModel.load(model or settings.model),
        Vocabulary.load(vocabulary or settings.vocabulary),
        workspace.settings(CleanSettings),
    )


def _labelled(files: tuple[Path, ...], finder: "OpinionFinder") -> "list[Example]":
    from pipeline.opinions.corrections import read_corrections
    from pipeline.terminal import counted, say
    from schemas.errors import ChaintreeError

    examples: dict[str, Example] = {}
    for file in files:
        corrections = read_corrections(file)
        examples |= {example.text: example for example in corrections.examples}  # the later file wins
        left_out = f"; {corrections.unchecked:,} not marked as checked are left out" * bool(
            corrections.unchecked
        )
        say(f"{file.name}: {counted(len(corrections.examples), 'labelled text')}{left_out}.")
    unread = [row["text"] for row in finder.rows(examples) if row["level"] is None]
    for text in unread:
        del examples[text]
    if unread:
        say(f"Left out, as empty or not in English: {counted(len(unread), 'text')}.")
    if not any(example.triplets for example in examples.values()):
        raise ChaintreeError(
            "No opinion is labelled. `chaintree sentences -o FILE` writes a sheet to correct."
        )
    return list(examples.values())


@click.command()
@click.argument("file", type=_FILE)
@click.option("--tags", is_flag=True, help="Add each token and its hybrid tag.")
@with_model
@with_file_options
@with_output
@with_workspace
def opinions(
    file: Path,
    tags: bool,
    model: Path | None,
    vocabulary: Path | None,
    read_options: "ReadOptions",
    output_format: str | None,
    output: Path | None,
    workspace: "Workspace",
) -> None:
    """Find what each review in a file praises and complains of. Needs no database.

    \b
    Example:
      chaintree opinions reviews.csv --format jsonl
    """
    from crawlers.reading import read_reviews
    from pipeline.opinions.showing import show_rows, with_their_fields
    from pipeline.terminal import track

    finder = _finder(workspace, model, vocabulary)
    reviews = list(read_reviews(file, read_options))
    texts = [review.text for review in reviews]
    rows = finder.rows(track(texts, "Finding opinions") if output else texts, tags)
    show_rows(with_their_fields(rows, reviews), finder.vocabulary.topics, output_format, output)


@click.command()
@click.argument("file", type=_FILE, required=False)
@click.option("--count", type=click.IntRange(1), default=200, show_default=True, help="How many sentences.")
@with_model
@with_file_options
@with_output
@with_workspace
def sentences(
    file: Path | None,
    count: int,
    model: Path | None,
    vocabulary: Path | None,
    read_options: "ReadOptions",
    output_format: str | None,
    output: Path | None,
    workspace: "Workspace",
) -> None:
    """Export the sentences that the opinion model is least sure of, to correct in a spreadsheet.

    They come from FILE, or else from the reviews in the database.

    \b
    Example:
      chaintree sentences reviews.csv -o sentences.xlsx
    """
    from crawlers.reading import read_reviews
    from pipeline.opinions.corrections import sheet_rows
    from pipeline.opinions.doubts import least_certain
    from pipeline.opinions.showing import refuse_to_replace, show_table
    from pipeline.terminal import counted, say, track
    from schemas.errors import ChaintreeError

    refuse_to_replace(output)
    finder = _finder(workspace, model, vocabulary)
    if file:
        texts = [review.text for review in read_reviews(file, read_options)]
    else:
        with workspace.store() as store:
            texts = [stored.review.text for stored in store.reviews()]
    chosen = least_certain(finder, track(texts, "Reading reviews"), count)
    if not chosen:
        raise ChaintreeError(f"{file or 'The database'} holds no English sentences. Name a file of reviews.")
    show_table(sheet_rows(finder.rows(chosen)), output_format, output)
    if output:
        say(
            f"Wrote {counted(len(chosen), 'sentence')}, least certain first. Correct them, put an x under"
            f" `checked`, then run: chaintree train opinions {output}"
        )


@click.command()
@with_output
def vocabulary(output_format: str | None, output: Path | None) -> None:
    """Export the shipped terms and topics, to edit.

    \b
    Example:
      chaintree vocabulary -o vocabulary.xlsx
    """
    from pipeline.opinions.showing import refuse_to_replace, show_table
    from pipeline.opinions.vocabulary import Vocabulary

    refuse_to_replace(output)
    show_table(Vocabulary.load().rows, output_format, output)


@click.command()
@click.argument("files", type=_FILE, nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Else opinions.crf in the workspace.",
)
@click.option("--fresh", is_flag=True, help="Learn spans from FILES alone. Needs a thousand sentences or so.")
@click.option("--vocabulary", type=_FILE, help="Your own terms and topics.")
@click.option("--model", type=_FILE, help="The model to start from. Else the shipped one.")
@with_workspace
def train_opinions(
    files: tuple[Path, ...],
    output: Path | None,
    fresh: bool,
    model: Path | None,
    vocabulary: Path | None,
    workspace: "Workspace",
) -> None:
    """Train your own opinion model on corrected sentences, and show its scores before and after.

    \b
    Example:
      chaintree train opinions sentences.xlsx -o mine.crf
    """
    from pipeline.opinions.adapting import adapt_model
    from pipeline.opinions.comparing import FOLDS, before_and_after
    from pipeline.opinions.settings import SHIPPED_MODEL
    from pipeline.opinions.showing import refuse_to_replace
    from pipeline.opinions.training import train_model
    from pipeline.terminal import print_table, say

    if output and output.suffix != ".crf":
        refuse_to_replace(output)
    finder = _finder(workspace, model or SHIPPED_MODEL, vocabulary)
    examples = _labelled(files, finder)

    def train(some: "list[Example]") -> Any:
        return (train_model if fresh else adapt_model)(finder.model, some, finder.vocabulary)

    output = output or workspace.root / "opinions.crf"
    trained = train(examples)
    output.parent.mkdir(parents=True, exist_ok=True)
    trained.save(output)
    if len(examples) >= 2 * FOLDS:
        scores = before_and_after(finder, examples, train)
        print_table(scores, f"On your sentences, in {FOLDS}-fold cross-validation")
        if scores[0]["after"] < scores[0]["before"]:
            say(
                "The new model does worse here. Rows accepted as they came teach it its own mistakes: "
                "check each sentence, and add the opinions that were missed, before you use it."
            )
    else:
        say(f"Scores before and after need {2 * FOLDS} sentences or more.")
    say(f"To use it, add `--model {output}`, or `model = {output.resolve()}` under [opinions] in luigi.cfg.")
    click.echo(output)


@click.command()
@click.argument("files", type=_FILE, nargs=-1, required=True)
@with_model
@with_output
@with_workspace
def evaluate_opinions(
    files: tuple[Path, ...],
    model: Path | None,
    vocabulary: Path | None,
    output_format: str | None,
    output: Path | None,
    workspace: "Workspace",
) -> None:
    """Score an opinion model on a corrected sheet, or on labelled lines in a .txt file.

    \b
    Example:
      chaintree evaluate opinions sentences.xlsx --model mine.crf
    """
    from pipeline.opinions.measures import triplet_scores
    from pipeline.opinions.showing import show_table

    finder = _finder(workspace, model, vocabulary)
    examples = _labelled(files, finder)
    scores = triplet_scores(list(finder.rows(example.text for example in examples)), examples)
    show_table(
        [{"measure": name, **score._asdict()} for name, score in scores.items()], output_format, output
    )


COMMANDS = {
    "opinions": opinions,
    "sentences": sentences,
    "vocabulary": vocabulary,
    "train opinions": train_opinions,
    "evaluate opinions": evaluate_opinions,
}
