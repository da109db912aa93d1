"""The code behind a stage: its module, all of ours that it imports, and the data files beside them."""

import re
from functools import cache
from pathlib import Path

from pipeline.artifacts.digests import digest_of, file_digest

ROOT = Path(__file__).parents[2]

# Reading import lines by pattern is a hundred times quicker than parsing, and a test holds it to the parser.
_IMPORT = re.compile(
    r"^[ \t]*(?:from|import)[ \t]+((?:crawlers|crf|pipeline|schemas)\b[\w.]*)"
    r"(?:[ \t]+import[ \t]+(\([^)]*\)|.*))?",
    re.MULTILINE,
)


@cache
def code_digest(module: str) -> str:
    """Taken once in a process, just as the module is imported once."""
    sources = imported_sources(module)
    folders = {source.parent for source in sources} - {ROOT / "pipeline"}
    files = sources.union(*map(_data_files, folders))
    return digest_of(sorted((path.relative_to(ROOT).as_posix(), _digest(path)) for path in files))


def imported_sources(module: str) -> set[Path]:
    found: set[Path] = set()
    waiting = [module]
    while waiting:
        source = _source_of(waiting.pop())
        if source and source not in found:
            found.add(source)
            waiting += _imports(source)
    return found


_digest = cache(file_digest)


@cache
def _source_of(module: str) -> Path | None:
    base = ROOT.joinpath(*module.split("."))
    return next((path for path in (base.with_suffix(".py"), base / "__init__.py") if path.is_file()), None)


@cache
def _imports(source: Path) -> list[str]:
    modules = []
    for module, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        modules.append(module)
        if (origin := _source_of(module)) and origin.name == "__init__.py":
            modules += [f"{module}.{name}" for name in re.findall(r"\w+", names)]
    return modules


@cache
def _data_files(folder: Path) -> list[Path]:
    files = []
    for path in folder.iterdir():
        if path.name.startswith((".", "__")) or path.suffix == ".py":
            continue
        if path.is_file():
            files.append(path)
        elif not (path / "__init__.py").exists():
            files += _data_files(path)
    return files
