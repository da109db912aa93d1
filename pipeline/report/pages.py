"""Renders a page from its template, with the styles and scripts that it names."""

from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipeline.answers.payloads import write_hashed
from pipeline.answers.review_index import Car
from pipeline.answers.subjects import name_of
from pipeline.answers.wording import chance, interval_text, percent
from pipeline.terminal import counted

FOLDER = Path(__file__).parent


def write_page(destination: Path, name: str, **values: object) -> None:
    def asset(path: str) -> str:
        return write_hashed(destination, Path(path).name, (FOLDER / path).read_bytes())

    page = _templates().get_template(f"{name}.html").render(page=name, asset=asset, **values)
    (destination / f"{name}.html").write_bytes(page.encode())


def _state(**state: object) -> str:
    """The part of an address after the #, which is all that a page's scripts remember."""
    return urlencode({name: value for name, value in state.items() if value is not None})


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        chance=chance, counted=counted, interval=interval_text, percent=percent, name=name_of
    )
    environment.globals.update(state=_state, Car=Car)
    return environment
