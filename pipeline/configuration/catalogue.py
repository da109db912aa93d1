"""Every setting there is: for printing the defaults, and for catching a misspelt one."""

import dataclasses
import difflib
import importlib
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pipeline.configuration.files import Sections
from pipeline.configuration.values import field_name, open_field
from schemas.errors import ChaintreeError

_HEADER = """\
# The default settings, as `chaintree settings` prints them. To change one, put it under its [section]
# in the luigi.cfg of your workspace. Paths are relative to the file that names them.
"""


def groups_by_section() -> dict[str, list[type]]:
    """The groups declared in the `*settings.py` module of any sub-package."""
    groups: dict[str, list[type]] = {}
    for path in sorted(Path(__file__).parents[1].glob("*/*settings.py")):
        module = importlib.import_module(f"pipeline.{path.parent.name}.{path.stem}")
        for group in vars(module).values():
            if isinstance(group, type) and hasattr(group, "SECTION") and group.__module__ == module.__name__:
                groups.setdefault(group.SECTION, []).append(group)
    return dict(sorted(groups.items()))


def default_file() -> str:
    lines = [_HEADER]
    for section, groups in groups_by_section().items():
        lines.append(f"[{section}]")
        for group in groups:
            for field in dataclasses.fields(group):
                comment = field.metadata["comment"]
                if "paper" in field.metadata:
                    comment += f" Paper preset: {_spell(field.metadata['paper']) or 'none'}."
                lines += textwrap.wrap(comment, 108, initial_indent="# ", subsequent_indent="# ")
                if field.name != open_field(group):
                    lines.append(f"{field.name} = {_spell(field.default)}".rstrip())
        lines.append("")
    return "\n".join(lines)


def _spell(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_spell, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def refuse_misspelt(sections: Sections) -> None:
    """A setting that nothing reads would silently leave its default in force."""
    known = groups_by_section()
    names = {
        section: {field.name for group in groups for field in dataclasses.fields(group)}
        - set(map(open_field, groups))
        for section, groups in known.items()
    }
    for section, entries in sections.items():
        is_open = any(open_field(group) for group in known.get(section, []))
        for key, entry in entries.items():
            name = field_name(key)
            if section == "default" and (homes := [home for home in names if name in names[home]]):
                raise ChaintreeError(f"{entry.file}: put `{key}` under [{homes[0]}], where it is read.")
            if section in known and name not in names[section]:
                # Where users name their own keys, only a near miss is refused.
                hint = _nearest(name, names[section], 0.85 if is_open else 0.6)
                if hint or not is_open:
                    hint = hint or "`chaintree settings` lists them"
                    raise ChaintreeError(f"{entry.file}: [{section}] has no setting `{key}`; {hint}.")
            # Other sections may be Luigi's own or a user's, so only a near miss of ours is refused.
            if section not in known and (near := _nearest(section, known, cutoff=0.8)):
                raise ChaintreeError(f"{entry.file}: there is no section [{section}]; {near}.")


def _nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    matches = difflib.get_close_matches(word, list(choices), n=1, cutoff=cutoff)
    return f"write `{matches[0]}`" if matches else None
