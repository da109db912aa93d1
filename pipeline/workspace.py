"""The folder that holds a user's database, settings, artifacts and reports."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from pipeline.configuration.catalogue import refuse_misspelt
from pipeline.configuration.files import Sections, read_sections
from pipeline.configuration.values import Group, fill
from pipeline.terminal import say
from schemas.errors import ChaintreeError

if TYPE_CHECKING:
    from schemas.store import Store


class WorkspaceBusyError(ChaintreeError):
    pass


def sqlite_url(file: Path) -> str:
    return "sqlite:///" + str(file).replace("%", "%25").replace("?", "%3F")


class Workspace:
    def __init__(
        self, root: Path | str | None = None, database_url: str | None = None, preset: str = "default"
    ) -> None:
        self.root = Path(root or os.environ.get("CHAINTREE_WORKSPACE") or "workspace").expanduser().resolve()
        if self.root.is_file():
            raise ChaintreeError(f"The workspace {self.root} is a file. Name a folder with --workspace.")
        self.database_url = (
            database_url or os.environ.get("CHAINTREE_DATABASE") or sqlite_url(self.root / "chaintree.db")
        ).strip()
        if file := self.database_file:  # workers have another current folder
            self.database_url = sqlite_url(file.absolute()) + "".join(self.database_url.partition("?")[1:])
        self.preset = preset
        self.artifacts = self.root / "artifacts"
        self.reports = self.root / "reports"
        self.cache = self.root / "cache"

    def __repr__(self) -> str:
        return f"Workspace({str(self.root)!r})"

    @property
    def database_file(self) -> Path | None:
        """None where the database is a server."""
        scheme, _, path = self.database_url.partition(":///")
        return Path(unquote(path.partition("?")[0])) if path and scheme.lower().startswith("sqlite") else None

    @cached_property
    def _sections(self) -> Sections:
        named = os.environ.get("LUIGI_CONFIG_PATH")
        paths = [
            Path.cwd() / "luigi.cfg",
            *([Path(named).resolve()] if named else []),
            self.root / "luigi.cfg",
        ]
        sections = read_sections(paths)
        if sections:
            refuse_misspelt(sections)
        return sections

    def settings(self, group: type[Group]) -> Group:
        return fill(group, self._sections.get(group.SECTION, {}), self.preset)  # type: ignore[attr-defined]

    def section(self, name: str) -> dict[str, str]:
        return {key: entry.text for key, entry in self._sections.get(name, {}).items()}

    def sections(self, prefix: str) -> dict[str, dict[str, str]]:
        """The sections whose names start with the prefix, by their whole names, in lower case."""
        return {name: self.section(name) for name in self._sections if name.startswith(prefix)}

    def store(self) -> "Store":
        from pipeline.gathering.settings import StorageSettings
        from schemas.store import Store

        self.root.mkdir(parents=True, exist_ok=True)
        return Store(self.database_url, pseudonyms=self.settings(StorageSettings).pseudonyms)

    @contextmanager
    def lock(self, name: str = "workspace", *, wait: bool = True) -> Iterator[None]:
        """Keeps other processes out. The system lets go when the holder dies, however it dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.root / "locks" / f"{name}.lock", is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if not wait:
                raise WorkspaceBusyError(f"Another run is at work in {self.root}.") from None
            say(f"Waiting for another run in {self.root} to finish.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
