"""A table of reviews or of comments, as batches of records."""

from collections.abc import Iterator
from itertools import chain

from crawlers.files.ahead import chunks_ahead
from crawlers.files.comment_rows import CommentRows
from crawlers.files.fields import Source
from crawlers.files.layouts import Layout
from crawlers.files.options import FileError, ReadOptions, UnknownLayoutError
from crawlers.files.review_rows import ReviewRows
from crawlers.files.tables import Table
from schemas.records import Batch, Rejected


def read_records(table: Table, options: ReadOptions, every_review: bool) -> Iterator[Batch]:
    chunks = chunks_ahead(table)
    first = next(chunks, None)
    if first is None or not (first.columns or first.rejected):
        raise UnknownLayoutError(f"{table.path} is empty. Check that it was saved whole.")
    if not first.columns:
        raise _nothing_read(table, first.rejected[0])
    layout = Layout(table.path, first.columns, options.columns)
    source = Source(table, layout, options, lenient=every_review and not layout.holds_comments)
    rows = CommentRows(source) if layout.holds_comments else ReviewRows(source)
    found, rejected = False, None
    for chunk in chain([first], chunks):
        for batch in rows.batches(chunk) if chunk.lines or chunk.rejected else ():
            found = found or bool(batch.reviews or batch.comments)
            rejected = rejected or next(iter(batch.rejected), None)
            yield batch
    if rejected and not found:
        raise _nothing_read(table, rejected)
    if not found and not every_review:
        raise UnknownLayoutError(f"{table.path} has a header and no rows. Check that it was saved whole.")


def _nothing_read(table: Table, first: Rejected) -> FileError:
    return FileError(
        f"No row of {table.path} can be read. Line {first.line}: {first.reason}. "
        "Mend the file, or choose columns with --column FIELD=NAME; --column FIELD= leaves one unread."
    )
