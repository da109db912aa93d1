"""Turning the text of a section into a typed group of settings."""

import configparser
import dataclasses
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from pipeline.configuration.files import Entry
from schemas.errors import ChaintreeError

Group = TypeVar("Group")

_TRAILING_COMMENT = re.compile(r"(?:^|\s)[#;](?:\s.*)?$", re.MULTILINE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,. ]\d{3})+")


def field_name(key: str) -> str:
    return re.sub(r"[-\s]+", "_", key)


def open_field(group: type) -> str | None:
    """The field that takes the keys which users name themselves, if the group has one."""
    return next((name for name, kind in get_type_hints(group).items() if get_origin(kind) is dict), None)


def fill(group: type[Group], entries: Mapping[str, Entry], preset: str) -> Group:
    """The group's defaults, under the entries, under the preset."""
    fields = {field.name: field for field in dataclasses.fields(group)}  # type: ignore[arg-type]
    kinds, rest = get_type_hints(group), open_field(group)
    values: dict[str, Any] = {}
    for key, entry in entries.items():
        name = field_name(key)
        if name in fields and name != rest:
            try:
                values[name] = _convert(bare(entry.text), kinds[name], entry.file.parent)
            except ValueError as error:
                raise ChaintreeError(f"{entry.file}: `{key} = {entry.text}` should be {error}.") from error
        elif rest:
            values.setdefault(rest, dict(getattr(group(), rest)))[key] = _unquoted(entry.text)
    values.update(
        {name: field.metadata[preset] for name, field in fields.items() if preset in field.metadata}
    )
    return group(**values)


def bare(text: str) -> str:
    return _unquoted(_TRAILING_COMMENT.sub("", text).strip())


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r"[\"“]([^\"“”]*)[\"”]|['‘]([^'‘’]*)['’]", text)
    return quoted[1] or quoted[2] or "" if quoted else text


def _convert(text: str, kind: Any, folder: Path) -> Any:
    options = get_args(kind)
    if type(None) in options:
        present = next(option for option in options if option is not type(None))
        return None if text.lower() in ("", "none") else _convert(text, present, folder)
    if get_origin(kind) is Literal:
        for option in options:
            if str(option).lower() == text.lower():
                return option
        raise ValueError(f"one of {', '.join(map(str, options))}")
    if get_origin(kind) is tuple:
        parts = filter(None, map(bare, re.split(r"[,;\n]", text)))
        return tuple(_convert(part, options[0], folder) for part in parts)
    if kind is bool:
        if text.lower() not in configparser.ConfigParser.BOOLEAN_STATES:
            raise ValueError("true or false")
        return configparser.ConfigParser.BOOLEAN_STATES[text.lower()]
    if kind is Path:
        path = folder / Path(text).expanduser()
        if not path.exists():
            raise ValueError(f"a file that exists, and there is none at {path}")
        return path
    return _number(text, kind) if kind in (int, float) else text


def _number(text: str, kind: type) -> float:
    if _THOUSANDS.fullmatch(text):
        if kind is int:
            return int(re.sub(r"\D", "", text))
        if "," in text:
            raise ValueError("a number with a decimal point and no comma, as this one reads two ways")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise ValueError("a whole number" if kind is int else "a number")
    return kind(number)
