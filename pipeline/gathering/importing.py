"""Files and folders into the database."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace as changed
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from crawlers.files.options import AS_FOUND, ReadOptions, UnknownLayoutError
from crawlers.files.unpacking import unreadable
from crawlers.reading import list_files, nothing_in, read_file
from pipeline.garbage import rare_collections
from pipeline.gathering.import_messages import describe, in_all
from pipeline.gathering.rejections import Rejections, remove_cells
from pipeline.terminal import counted, progress
from pipeline.workspace import Workspace
from schemas.bulk import Bulk
from schemas.errors import ChaintreeError
from schemas.holdings import Origin, Outcome, write_file
from schemas.merging import storable
from schemas.privacy import Privacy
from schemas.records import Batch

# Raise it when readers come to get more out of the same bytes, so that files are read again.
_READER_VERSION = 1
_LISTED = 5  # a folder with more files is summed up


class Imported(NamedTuple):
    ok: bool
    message: str


class _Read(NamedTuple):
    outcome: Outcome
    message: str
    needs_attention: bool


def import_paths(
    workspace: Workspace, paths: Iterable[Path | str], options: ReadOptions = AS_FOUND, replace: bool = False
) -> list[Imported]:
    """If a file that is named fails, nothing is stored. One inside a folder fails alone, and is reported."""
    listed = {path: list_files(path) for path in map(Path, paths)}
    results = []
    with (
        workspace.store() as store,
        store.database.writing() as connection,
        progress("Importing") as advance,
        rare_collections(),
    ):
        importer = _Importer(workspace, connection, options, replace, advance)
        for path, files in listed.items():
            results += (
                importer.folder(path, files)
                if path.is_dir()
                else [Imported(True, importer.file(path).message)]
            )
    return results


class _Importer:
    def __init__(
        self,
        workspace: Workspace,
        connection: Connection,
        options: ReadOptions,
        replace: bool,
        advance: Callable[..., None],
    ) -> None:
        self._rejected = workspace.root / "rejected"
        self._connection, self._options, self._replace, self._advance = connection, options, replace, advance
        self._hides_names = Privacy(Bulk(connection)).uses_pseudonyms
        if self._hides_names:
            remove_cells(self._rejected)

    def folder(self, folder: Path, files: list[Path]) -> list[Imported]:
        read, results, unknown = [], [], []
        for file in files:
            try:
                with self._connection.begin_nested():
                    read.append(self.file(file, in_folder=True))
            except UnknownLayoutError:
                unknown.append(str(file.relative_to(folder)))
            except ChaintreeError as error:
                results.append(Imported(False, str(error) if file.name in str(error) else f"{file}: {error}"))
        if not (read or results):
            raise nothing_in(folder)
        results += [
            Imported(True, each.message) for each in read if each.needs_attention or len(read) <= _LISTED
        ]
        if len(read) > _LISTED:
            results.append(Imported(True, f"{folder}: {in_all([each.outcome for each in read])}"))
        if unknown:
            names = ", ".join(unknown[:5]) + (", ..." if len(unknown) > 5 else "")
            results.append(
                Imported(
                    True, f"{folder}: passed over {counted(len(unknown), 'file')} of unknown layout: {names}."
                )
            )
        return results

    def file(self, path: Path, in_folder: bool = False) -> _Read:
        self._advance(0, f"Importing {path.name}")
        name = os.fsencode(path.resolve()).decode(errors="backslashreplace")
        origin = Origin(name, storable([self._options.site or ""])[0], self._digest(path))
        notes: list[str] = []

        def batches() -> Iterator[Batch]:
            for batch in read_file(path, self._options, in_folder=in_folder):
                rejections.add(batch.rejected)
                notes.extend([f"It {batch.note}."] if batch.note and not notes else [])
                self._advance(len(batch.reviews) + len(batch.comments))
                yield batch

        with Rejections(self._rejected, name, with_cells=not self._hides_names) as rejections:
            outcome = write_file(self._connection, batches(), origin, self._replace)
            if not outcome.unchanged:
                rejections.save()
        message = " ".join([f"{path}:", describe(outcome), *notes, *rejections.summary()])
        return _Read(
            outcome,
            message,
            bool(rejections.summary() or outcome.missing or outcome.dropped or outcome.resembles),
        )

    def _digest(self, path: Path) -> str:
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise unreadable(path, error) from None
        reading = ascii((_READER_VERSION, changed(self._options, site=None)))
        return f"{digest[:32]} {hashlib.sha256(reading.encode()).hexdigest()[:16]}"
