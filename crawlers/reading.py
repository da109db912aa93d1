"""Records from any file or folder that a user names. Nothing here touches a database or the network."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from crawlers.files import bc3, prose, reddit_dumps
from crawlers.files.layouts import KNOWN_NAMES
from crawlers.files.options import AS_FOUND, FileError, ReadOptions, UnknownLayoutError
from crawlers.files.record_tables import read_records
from crawlers.files.tables import read_table
from crawlers.files.unpacking import PACKED_SUFFIXES, read_bytes, read_start, unreadable
from schemas import limits
from schemas.merging import merge_threads
from schemas.records import Batch, Comment, Discussion, Review, Thread

_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson"),
    *(".html", ".htm", ".xhtml", ".mhtml", ".mht", ".xml", "", *PACKED_SUFFIXES),
}


def list_files(path: Path) -> list[Path]:
    """The file itself, or those in the folder that may hold records, in the order of their names."""
    try:
        path.stat()
        if path.is_file():
            return [path]
        if not path.is_dir():
            raise FileError(
                f"{path} is a pipe or a device, which cannot be read twice. Save it to a file first."
            )
        files, folders = [], [path]
        while folders:
            entries = list(folders.pop().iterdir())
            pages = {entry.stem for entry in entries if entry.is_file()}
            for entry in entries:
                if entry.name.startswith((".", "~$", "__MACOSX")):
                    continue
                if entry.is_file() and entry.suffix.lower() in _SUFFIXES:
                    files.append(entry)
                elif entry.is_dir() and not entry.is_symlink() and not _is_not_data(entry, pages):
                    folders.append(entry)
    except OSError as error:
        raise unreadable(Path(error.filename or path), error) from None
    return sorted(files)


def _is_not_data(folder: Path, pages: set[str]) -> bool:
    """Where a browser keeps a saved page's pictures and frames, or a workspace with its own reports."""
    is_workspace = (folder / "chaintree.db").exists() or (
        (folder / "artifacts").is_dir() and (folder / "locks").is_dir()
    )
    return is_workspace or (folder.name.endswith("_files") and folder.name.removesuffix("_files") in pages)


def read_file(
    path: Path, options: ReadOptions = AS_FOUND, every_review: bool = False, in_folder: bool = False
) -> Iterator[Batch]:
    """With `every_review`, no row of a review table is rejected for what its cells hold.

    Plain text `in_folder` is not read, since it is as likely to be a note.
    """
    for batch in _batches(path, options, every_review, in_folder):
        yield replace(batch, site=options.site) if options.site else batch


def _batches(path: Path, options: ReadOptions, every_review: bool, in_folder: bool) -> Iterator[Batch]:
    start = read_start(path).replace(b"\0", b"")  # so that UTF-16 passes for ASCII
    if bc3.is_bc3(start):
        yield bc3.read_bc3(path)
        return
    table = read_table(path, [*KNOWN_NAMES, *options.columns.values()], options.encoding, options.sheet)
    may_be_prose = table.format == "delimited" and not (in_folder or options.columns)
    if may_be_prose and prose.is_prose(path, options.encoding, at_least=1 if every_review else 2):
        yield prose.read_prose(path, options.encoding)
    elif not options.columns and reddit_dumps.is_dump(table, start):
        yield from reddit_dumps.read_dump(table)
    elif (
        table.format in ("markup", "json")
        and not options.columns
        and (saved := _saved_page(path, table.format))
    ):
        yield saved
    elif table.format == "markup":
        raise UnknownLayoutError(
            f"{path} has an unknown layout: it is no page of a supported platform, and has no schema.org "
            "reviews or comments. Put the rows in a CSV file with a column `text`."
        )
    else:
        yield from read_records(table, options, every_review)


def _saved_page(path: Path, format: str) -> Batch | None:
    from crawlers.saved import read_saved

    return read_saved(
        read_bytes(path, limits.PAGE_BYTES if format == "markup" else limits.DOCUMENT_BYTES), path
    )


def read_path(
    path: Path | str, options: ReadOptions = AS_FOUND, every_review: bool = False
) -> Iterator[Batch]:
    """In a folder, files of unknown layout are passed over."""
    path, found = Path(path), False
    for file in list_files(path):
        try:
            yield from read_file(file, options, every_review, in_folder=file != path)
            found = True
        except UnknownLayoutError:
            if file == path:
                raise
    if not found:
        raise nothing_in(path)


def nothing_in(folder: Path) -> FileError:
    return FileError(f"The folder {folder} has no file of reviews or comments. Name one file to see why.")


def _whole(batch: Batch, path: Path | str) -> Batch:
    """Where nothing is stored there is no list of rejected rows, so none may go unnoticed."""
    for line, reason, _ in batch.rejected:
        raise FileError(f"{path}, line {line} cannot be read: {reason}. Mend or remove that row.")
    return batch


def read_reviews(path: Path | str, options: ReadOptions = AS_FOUND) -> Iterator[Review]:
    """A review for every row, in order, empty and repeated ones too. A value that cannot be read is None."""
    found = other = False
    for batch in read_path(path, options, every_review=True):
        found, other = found or bool(batch.reviews), other or bool(batch.comments)
        yield from _whole(batch, path).reviews if not batch.comments else batch.reviews
    if other and not found:
        raise FileError(f"{path} holds comments, not reviews. `chaintree rank` reads those.")


def read_discussions(path: Path | str, options: ReadOptions = AS_FOUND) -> list[Discussion]:
    """As the files have them: repeated ids, missing parents and cycles are left for cleaning to repair."""
    threads: dict[tuple[str, str], Thread] = {}
    comments: dict[tuple[str, str], list[Comment]] = {}
    for batch in read_path(path, options):
        for thread in batch.threads:
            key = batch.site, thread.id
            threads[key] = merge_threads(threads[key], thread) if key in threads else thread
        for comment in _whole(batch, path).comments:
            comments.setdefault((batch.site, comment.thread_id), []).append(comment)
    if not comments:
        raise FileError(
            f"{path} holds no comments. A thread file has the columns thread_id, id, parent_id and text."
        )
    return [
        Discussion(site, threads.get((site, id), Thread(id)), posts) for (site, id), posts in comments.items()
    ]
