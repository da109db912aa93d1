"""Options of the commands that read users' tables."""

import functools
from typing import Any

import click

from pipeline.cli.options import Command

_OPTIONS = [
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=NAME",
        help="The column that holds a field, as in text=Comments. FIELD= leaves it unread.",
    ),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
        help="How to read 01/02/03, where the column does not show it.",
    ),
    click.option(
        "--rating-scale",
        type=click.FloatRange(1, 1000),
        metavar="N",
        help="What ratings are out of, if not 5.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook to read."),
    click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
]


def with_file_options(command: Command) -> Command:
    """Adds them, and passes `read_options`."""

    @functools.wraps(command)
    def with_them(*args: Any, columns: tuple[str, ...], **options: Any) -> Any:
        from crawlers.files.options import ReadOptions

        named = {}
        for column in columns:
            field, equals, name = column.partition("=")
            if not equals:
                raise click.UsageError(f"Write --column FIELD=NAME, as in --column text={column}.")
            named[field.strip().lower()] = name.strip()
        given = {name: options.pop(name) for name in ("date_order", "rating_scale", "sheet", "encoding")}
        return command(*args, read_options=ReadOptions(columns=named, **given), **options)

    return functools.reduce(lambda wrapped, option: option(wrapped), reversed(_OPTIONS), with_them)


replace_option = click.option(
    "--replace", is_flag=True, help="Drop the earlier rows that a changed file no longer holds."
)
