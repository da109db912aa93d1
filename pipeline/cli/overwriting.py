"""Keeping -o off a command's own input, and off databases."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click


def refuse_harmful_output(parameters: Mapping[str, Any]) -> None:
    output: Path | None = parameters.get("output")
    if not (output and output.is_file()):
        return
    # A model may be trained further in place.
    spared = {"output", "model"} if output.suffix == ".crf" else {"output"}
    for name in parameters.keys() - spared:
        for value in parameters[name] if isinstance(parameters[name], tuple) else [parameters[name]]:
            if isinstance(value, str | Path) and os.path.isfile(value) and output.samefile(value):
                raise click.UsageError(f"{output} is what this command reads. Name another file with -o.")
    with output.open("rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            raise click.UsageError(f"{output} is a database. Name another file with -o.")
