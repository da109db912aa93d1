"""The answers as rows. A cell that holds a Share becomes several columns in a file, and one for people."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from pipeline.answers.figures import Figure, figure_of, figures_by_group, figures_by_subject
from pipeline.answers.intervals import Share, difference_interval, judge
from pipeline.answers.payloads import Row
from pipeline.answers.review_index import Car, ReviewIndex
from pipeline.answers.standouts import find_standouts
from pipeline.answers.subjects import kind_of, name_of

KINDS = ("overall", "topic", "term")


def subject_rows(index: ReviewIndex, car: Car, subject: str | None, side: int) -> list[Row]:
    mask = index.of_car(car)
    figures = [figure_of(index, mask, subject)] if subject else figures_by_subject(index, mask, side)
    return [_about(figure.subject) | _both_sides(figure) for figure in _in_kinds(figures)]


def group_rows(index: ReviewIndex, car: Car, subject: str, by: str, side: int) -> list[Row]:
    """Sorted by the low end of each interval, so that a group of a few reviews does not lead by luck."""
    groups = figures_by_group(index, index.of_car(car), subject, by)
    names = sorted(groups, key=lambda name: -groups[name].on(side).interval()[0])
    return [{by: name} | _about(subject) | _both_sides(groups[name]) for name in names]


def trend_rows(index: ReviewIndex, car: Car, subject: str, by: str, side: int) -> Iterator[Row]:
    """Each period, and how it differs from the one before and, since change may be slow, from the first."""
    first = before = None
    for name, figure in figures_by_group(index, index.of_car(car), subject, by).items():
        share = figure.on(side)
        row = (
            {by: name}
            | _about(subject)
            | {("praise", "complaints")[side]: share}
            | _difference(share, before)
        )
        yield row | {"against_the_first": first and judge(share, first)}
        first, before = first or share, share


def comparison_rows(
    index: ReviewIndex, cars: tuple[Car, Car], subject: str | None, side: int
) -> Iterator[Row]:
    masks = [index.of_car(car) for car in cars]
    tallies = [dict(zip(index.subjects, index.tally(mask), strict=True)) for mask in masks]
    totals = [int(mask.sum()) for mask in masks]
    spoken = (
        figure for figure in figures_by_subject(index, masks[0] | masks[1], side) if figure.on(side).reviews
    )
    for about in [subject] if subject else [figure.subject for figure in _in_kinds(list(spoken))]:
        first, second = (
            Share(tally[about][side], total) for tally, total in zip(tallies, totals, strict=True)
        )
        yield _about(about) | {"first": first, "second": second} | _difference(first, second)


def comparison_rows_by_time(
    index: ReviewIndex, cars: tuple[Car, Car], subject: str, by: str, side: int
) -> Iterator[Row]:
    series = [figures_by_group(index, index.of_car(car), subject, by) for car in cars]
    for name in sorted(series[0] | series[1]):
        first, second = (groups[name].on(side) if name in groups else Share(0, 0) for groups in series)
        yield {by: name} | _about(subject) | {"first": first, "second": second} | _difference(first, second)


def standout_rows(index: ReviewIndex, car: Car, level: str) -> list[Row]:
    """Parts and features, which say the most, then topics and the overall verdict."""
    found = [standout for standout in find_standouts(index, [level]) if car.covers(standout.car)]
    return [
        {"car": str(standout.car)}
        | _about(standout.subject)
        | {"complaints": standout.own, "others": standout.others, "adjusted_p": standout.chance}
        for standout in sorted(found, key=lambda standout: -KINDS.index(kind_of(standout.subject)))
    ]


def _in_kinds(figures: list[Figure]) -> list[Figure]:
    return sorted(figures, key=lambda figure: KINDS.index(kind_of(figure.subject)))


def _about(subject: str) -> Row:
    return {"kind": kind_of(subject), "about": name_of(subject)}


def _both_sides(figure: Figure) -> Row:
    return {"complaints": figure.complaints, "praise": figure.praise}


def _difference(first: Share, second: Share | None) -> Row:
    if not (second and first.total and second.total):
        return dict.fromkeys(("difference", "difference_low", "difference_high", "verdict"))
    low, high = difference_interval(first, second)
    return {
        "difference": round(first.value - second.value, 6),
        "difference_low": round(low, 6),
        "difference_high": round(high, 6),
        "verdict": judge(first, second),
    }


def first_of_each_kind(rows: Iterable[Row], top: int | None) -> Iterator[Row]:
    return (row for _, group in groupby(rows, lambda row: row["kind"]) for row in islice(group, top))


def for_files(row: Row) -> Row:
    flat: Row = {}
    for name, value in row.items():
        if not isinstance(value, Share):
            flat[name] = value
            continue
        flat |= {name: value.reviews, f"{name}_of": value.total}
        for suffix, share in zip(("share", "low", "high"), (value.value, *value.interval()), strict=True):
            flat[f"{name}_{suffix}"] = round(share, 6) if value.total else None
    return flat
