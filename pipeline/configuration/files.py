"""The luigi.cfg files, as raw text values."""

import configparser
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from schemas.errors import ChaintreeError

# configparser would take an indented setting or section for more of the value above it.
_INDENT_OF_NAME = re.compile(r"^[^\S\n]+(?=[\w-]+ *=(?!>)|\[[\w: -]+\] *$)", re.MULTILINE)


class Entry(NamedTuple):
    text: str
    file: Path


Sections = dict[str, dict[str, Entry]]


def read_sections(paths: Iterable[Path]) -> Sections:
    """Later files win. Names are folded to lower case, and `%` is an ordinary character."""
    sections: Sections = {}
    for path in paths:
        if path.is_file() and path.stat().st_size:
            parser = _parse(path)
            for name in [*parser.sections(), *["DEFAULT"] * bool(parser.defaults())]:
                entries = sections.setdefault(name.strip().lower(), {})
                entries.update({key: Entry(text, path) for key, text in parser.items(name)})
    return sections


def _parse(path: Path) -> configparser.ConfigParser:
    from crawlers.files.text import read_text

    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(_INDENT_OF_NAME.sub("", re.sub(r"\r\n?", "\n", read_text(path))), source=str(path))
    except configparser.Error as error:
        raise ChaintreeError(
            f"{' '.join(str(error).split())}. Write each setting once, as `name = value` under its "
            "[section]; `chaintree settings` prints an example."
        ) from error
    return parser
