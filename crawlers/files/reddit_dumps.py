"""Reddit's dump files: JSON Lines of submissions or comments, read as a stream."""

from collections.abc import Iterator
from pathlib import Path

from crawlers.files.cells import as_text
from crawlers.files.json_rows import read_objects
from schemas.records import Batch, Rejected


def is_dump(start: bytes) -> bool:
    """By fields that Reddit's own objects have, and tables made from them seldom keep."""
    line = start.partition(b"{")[2].partition(b"\n")[0]
    is_post = (b'"link_id"' in line and b'"body"' in line) or b'"selftext"' in line
    return is_post and b'"created_utc"' in line and b'"thread_id"' not in line


def read_dump(path: Path, encoding: str | None) -> Iterator[Batch]:
    from crawlers.platforms import reddit

    for lines, objects, rejected in read_objects(path, encoding):
        batch = Batch(reddit.SITE, rejected=rejected)
        for line, found in zip(lines, objects, strict=True):
            try:
                records = reddit.read_object(found)
            except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
                records = None
            if records is None:
                reason = "it is neither a Reddit submission nor a comment"
                batch.rejected.append(Rejected(line, reason, {"whole line": as_text(found)}))
                continue
            thread, comment = records
            batch.threads += [thread] if thread else []
            batch.comments.append(comment)
        yield batch
