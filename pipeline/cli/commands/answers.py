"""What the review report shows, for the terminal and for spreadsheets."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.options import with_output, with_workspace

if TYPE_CHECKING:
    from pipeline.answers.review_index import Car, ReviewIndex
    from pipeline.workspace import Workspace

TIMES = {"year": "model year", "date": "year written", "quarter": "quarter written"}

car_argument = click.argument("car", nargs=-1, callback=lambda context, parameter, words: " ".join(words))
about_option = click.option("--about", metavar="SUBJECT", help="A topic, a part or feature, or `overall`.")
top_option = click.option(
    "--top", type=click.IntRange(1), help="Only so many rows. [default: 20 for people, all for a file]"
)
side_option = click.option(
    "--praise",
    "side",
    is_flag=True,
    callback=lambda context, parameter, praise: 0 if praise else 1,
    help="Praise in place of complaints.",
)


@click.command()
@car_argument
@about_option
@click.option("--by", type=click.Choice(["make", "model", "year"]), help="One subject, for each of these.")
@side_option
@top_option
@with_output
@with_workspace
def complaints(
    workspace: Workspace, car: str, about: str | None, by: str | None, side: int, **output: Any
) -> None:
    """What owners complain about and praise. CAR is any of a year, a make and a model.

    \b
    Example:
      chaintree complaints 2009 camry
      chaintree complaints --about transmission --by model -o transmission.xlsx
    """
    from pipeline.answers.printing import figure_title, give_figures, say_ungrouped
    from pipeline.answers.tables import group_rows, subject_rows

    index = _reviews(workspace)
    chosen = _car(index, car)
    if by:
        subject = _subject(workspace, index, about)
        rows = group_rows(index, chosen, subject, by, side)
        say_ungrouped(index, by, chosen)
        give_figures(
            rows, f"{figure_title(subject, side)} by {by}: {chosen}", {"cars": str(chosen)}, **output
        )
    else:
        rows = subject_rows(index, chosen, about and _subject(workspace, index, about), side)
        give_figures(rows, f"What owners say: {chosen}", {"cars": str(chosen)}, by_subject=True, **output)


@click.command()
@click.argument("first")
@click.argument("second")
@about_option
@click.option(
    "--by", type=click.Choice(list(TIMES)), help="One subject by model year, or year or quarter written."
)
@side_option
@top_option
@with_output
@with_workspace
def compare(
    workspace: Workspace, first: str, second: str, about: str | None, by: str | None, side: int, **output: Any
) -> None:
    """Two cars side by side, and whether chance explains the difference.

    \b
    Example:
      chaintree compare camry accord --about transmission --by year
      chaintree compare "2007 camry" "2009 camry"
    """
    from pipeline.answers.printing import SIDE_NAMES, figure_title, give_figures, say_ungrouped
    from pipeline.answers.tables import comparison_rows, comparison_rows_by_time

    index = _reviews(workspace)
    cars = _car(index, first), _car(index, second)
    one, other = map(str, cars)
    if by:
        subject = _subject(workspace, index, about)
        rows, title = comparison_rows_by_time(index, cars, subject, by, side), figure_title(subject, side)
        say_ungrouped(index, by, *cars)
    else:
        rows = comparison_rows(index, cars, about and _subject(workspace, index, about), side)
        title = SIDE_NAMES[side]
    context = {"first_car": one, "second_car": other, "counted": SIDE_NAMES[side].lower()}
    headings = TIMES | {
        "first": one,
        "second": other if other != one else "again",
        "verdict": "the first has",
    }
    give_figures(rows, f"{title}: {one} against {other}", context, headings, by_subject=not by, **output)


@click.command()
@car_argument
@about_option
@click.option(
    "--by",
    type=click.Choice(list(TIMES)),
    help="Model year (if the reviews give it), or year or quarter written.",
)
@side_option
@top_option
@with_output
@with_workspace
def trend(
    workspace: Workspace, car: str, about: str | None, by: str | None, side: int, **output: Any
) -> None:
    """Complaints over time, each period against the one before and the first.

    \b
    Example:
      chaintree trend camry --about transmission
    """
    from pipeline.answers.printing import figure_title, give_figures, say_ungrouped
    from pipeline.answers.tables import trend_rows

    index = _reviews(workspace)
    chosen, subject = _car(index, car), _subject(workspace, index, about)
    by = by or ("year" if any(vehicle.year for vehicle in index.cars()) else "date")
    rows = list(trend_rows(index, chosen, subject, by, side))
    if not rows:
        raise click.ClickException(f"None of these reviews gives its {TIMES[by]}. Try another --by.")
    say_ungrouped(index, by, chosen)
    rows = rows[-(output.pop("top") or len(rows)) :]
    headings = TIMES | {"verdict": "against the one before"}
    give_figures(
        rows,
        f"{figure_title(subject, side)}: {chosen}",
        {"cars": str(chosen)},
        headings,
        top=len(rows),
        **output,
    )


@click.command()
@car_argument
@click.option(
    "--level",
    type=click.Choice(["make", "model", "year"]),
    help="List makes, models (the default) or model years.",
)
@top_option
@with_output
@with_workspace
def standouts(workspace: Workspace, car: str, level: str | None, **output: Any) -> None:
    """Complaints that a car draws far more often than other cars, beyond what chance explains.

    \b
    Example:
      chaintree standouts toyota
    """
    from pipeline.answers.printing import give_figures
    from pipeline.answers.tables import standout_rows

    index = _reviews(workspace)
    chosen = _car(index, car)
    rows = standout_rows(index, chosen, level or ("year" if chosen.year else "model"))
    give_figures(
        rows, f"Complaints that stand out: {chosen}", {}, {"others": "other cars"}, by_subject=True, **output
    )


@click.command()
@car_argument
@about_option
@side_option
@click.option(
    "--search",
    metavar="WORDS",
    help="Reviews with all these words. Commas part alternatives; jerk* is a prefix.",
)
@click.option("--summaries", is_flag=True, help="With --search: only each sentence's nouns and adjectives.")
@top_option
@with_output
@with_workspace
def quotes(
    workspace: Workspace,
    car: str,
    about: str | None,
    side: int,
    search: str | None,
    summaries: bool,
    top: int | None,
    output_format: str | None,
    output: Path | None,
) -> None:
    """The owners' words behind a figure, or around a keyword, newest first.

    \b
    Example:
      chaintree quotes 2007 camry --about transmission
      chaintree quotes --search "transmission, gearbox" --summaries
    """
    from pipeline.answers.printing import ROWS_FOR_PEOPLE, print_quotes
    from pipeline.answers.quotes import quote_of, quote_row
    from pipeline.answers.words import parse_query
    from pipeline.export.rows import write_rows
    from pipeline.terminal import counted, say

    query = parse_query(search or "")
    if not query and (summaries or search is not None):
        raise click.UsageError("Give --search a word to look for.")
    index = _reviews(workspace)
    mask = index.of_car(_car(index, car))
    subject = None if query and not about and side else _subject(workspace, index, about)
    if subject:
        mask &= index.saying(subject, side)
    if query:
        mask &= index.matching(query)
    positions = index.newest_first(mask)
    shown = positions[: top or (None if output_format else ROWS_FOR_PEOPLE)]
    found = (quote_of(review, subject, side, query) for review in index.rows.take(shown))
    if output_format:
        write_rows(map(quote_row, found), output_format, output)
    else:
        print_quotes(found, summaries)
    more = f", of which these are the newest {len(shown):,}; --top gives more" if shown != positions else ""
    say(f"{counted(len(positions), 'review')}{more}.")


def _reviews(workspace: Workspace) -> ReviewIndex:
    from pipeline.answers.review_index import ReviewIndex
    from pipeline.results import Results

    parts, (duplicates,) = Results(workspace).several("review-report", "review-duplicates")
    return ReviewIndex(parts, duplicates)


def _car(index: ReviewIndex, typed: str) -> Car:
    from pipeline.answers.naming import find_car, variants_of
    from pipeline.terminal import say

    car = find_car(index, typed)
    if variants := variants_of(index, car):
        say(f"Counted apart from {car}: {', '.join(variants[:8])}.")
    return car


def _subject(workspace: Workspace, index: ReviewIndex, about: str | None) -> str:
    from pipeline.answers.naming import find_subject
    from pipeline.opinions.settings import OpinionSettings
    from pipeline.opinions.vocabulary import Vocabulary

    return find_subject(index, about or "", Vocabulary.load(workspace.settings(OpinionSettings).vocabulary))


COMMANDS = {
    "complaints": complaints,
    "compare": compare,
    "trend": trend,
    "standouts": standouts,
    "quotes": quotes,
}
