"""Freeing the space of artifacts that are no longer wanted."""

import contextlib
from collections.abc import Collection, Iterable
from pathlib import Path

from pipeline.artifacts.atomic import remove
from pipeline.artifacts.folders import readable_name
from pipeline.workspace import Workspace, WorkspaceBusyError


def unwanted(workspace: Workspace, keep: Collection[str]) -> list[Path]:
    """The artifacts whose names are not given, and the drafts that crashes left."""
    return sorted(path for path in workspace.artifacts.glob("*/*-*") if path.name not in keep)


def size_of(folders: Iterable[Path]) -> int:
    return sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file())


def sweep(workspace: Workspace, folders: Iterable[Path], *, wait: bool = False) -> None:
    """What a worker is building stays, unless we `wait` for it."""
    for folder in folders:
        with contextlib.suppress(WorkspaceBusyError), workspace.lock(readable_name(folder), wait=wait):
            remove(folder)
