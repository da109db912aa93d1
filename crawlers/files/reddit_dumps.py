"""Reddit's dump files: submissions or comments as JSON Lines, read as a stream, or as one list."""

import re
from collections.abc import Iterator

from crawlers.files.cells import as_text
from crawlers.files.tables import Table
from schemas.records import Batch, Rejected


def is_dump(table: Table, start: bytes) -> bool:
    """By fields that Reddit's own objects have, and tables made from them seldom keep."""
    if table.format == "json lines":
        line = start.partition(b"{")[2].partition(b"\n")[0]
    elif table.format == "json" and not re.search(rb'"kind":\s*"(?:Listing|t[13])"', start):  # the API's
        line = start
    else:
        return False
    is_post = (b'"link_id"' in line and b'"body"' in line) or b'"selftext"' in line
    return is_post and b'"created_utc"' in line and b'"thread_id"' not in line


def read_dump(table: Table) -> Iterator[Batch]:
    from crawlers.platforms import reddit

    for lines, objects, rejected in table.objects():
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
