"""What each imported file holds: so that an unchanged one is skipped, and a changed one can be replaced."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import orjson
from sqlalchemy import Connection

from schemas import ranges
from schemas.bulk import Bulk, Row
from schemas.counts import Counts
from schemas.database import StorageError
from schemas.merging import storable
from schemas.openings import STAND_IN
from schemas.privacy import likeness
from schemas.records import Batch, Comment
from schemas.tables import read_time
from schemas.writing import Writer
from schemas.writing_threads import ThreadWriter

Held = dict[str, ranges.Ranges]
_TABLES = ("reviews", "comments", "threads")


@dataclass(frozen=True)
class Origin:
    path: str
    named_site: str  # from --site, or ""
    digest: str  # of the file's bytes, then a space, then of how it is read


@dataclass
class Outcome:
    counts: Counts = field(default_factory=Counts)
    site: str | None = None
    unchanged: bool = False
    forgotten: bool = False  # the file belongs to a forgotten source
    missing: int = 0  # earlier rows of this file that it no longer holds
    dropped: int = 0
    has_rejected: bool = False  # then nothing is dropped: a mistyped row is not a removed one
    resembles: tuple[str, int] | None = (
        None  # a file that this one mostly repeats, and the rows that it lacks
    )


def write_file(
    connection: Connection, batches: Iterable[Batch], origin: Origin, drop_missing: bool
) -> Outcome:
    """`batches` is not read if the file is as it was, unless it is to replace what it held."""
    writer = Writer(connection)
    bulk, privacy = writer.upserts.bulk, writer.upserts.privacy
    if privacy.is_forgotten("file", origin.digest.partition(" ")[0]):
        return Outcome(forgotten=True)
    key = origin.path, origin.named_site
    rows = bulk.rows("SELECT site, digest, held, former FROM files WHERE path = ? AND named_site = ?", *key)
    site, digest, *lists = before = rows[0] if rows else (None, None, "{}", "{}")
    held, former = map(orjson.loads, lists)
    outcome = Outcome(writer.counts, site, unchanged=digest == origin.digest and not drop_missing)
    earlier = {table: held.get(table, []) + former.get(table, []) for table in _TABLES}
    if drop_missing and any(earlier.values()):
        writer.upserts.replaceable = _held_by_no_other(bulk, key, earlier)

    if not outcome.unchanged:
        for batch in batches:
            if batch.site_guessed:
                if privacy.is_forgotten("path", origin.path):
                    return Outcome(forgotten=True)
                outcome.site = outcome.site or _choose_site(bulk, batch)
                batch = replace(batch, site=outcome.site)
            elif origin.named_site:
                outcome.site = origin.named_site
            outcome.has_rejected |= bool(batch.rejected)
            writer.add(batch)
        _refuse_reused_ids(writer.threads, origin.path)
        held = {table: ranges.union(writer.upserts.held[table]) for table in _TABLES}
        former = {table: ranges.difference(earlier[table], held[table]) for table in _TABLES}
        outcome.resembles = None if rows else _earlier_version(bulk, held["reviews"], writer.counts)

    if drop_missing and not outcome.has_rejected and any(former.values()):
        own = writer.upserts.replaceable
        outcome.dropped = _drop(writer, {table: ranges.difference(own[table], held[table]) for table in own})
        former = {}
    writer.finish()
    outcome.missing = sum(
        bulk.value(f"SELECT count(*) FROM {table} WHERE number BETWEEN ? AND ?", *span)
        for table in ("reviews", "comments")
        for span in former.get(table, [])
    )
    after = outcome.site, origin.digest, orjson.dumps(held).decode(), orjson.dumps(former).decode()
    if after != before:
        bulk.run("DELETE FROM files WHERE path = ? AND named_site = ?", *key)
        bulk.run("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", *key, *after)
    return outcome


def _refuse_reused_ids(threads: ThreadWriter, path: str) -> None:
    """Replies name their parents by id, so two posts cannot be kept side by side as two reviews can."""
    if (post := threads.first_stranger) and 2 * threads.strangers > threads.known_again:
        raise StorageError(
            f"{path} gives stored ids to other posts, such as post {post.id} of thread {post.thread_id}. "
            "To keep both, give it a source of its own with --site NAME. If it corrects an earlier version "
            "of itself, add --replace."
        )


def _earlier_version(bulk: Bulk, reviews: ranges.Ranges, counts: Counts) -> tuple[str, int] | None:
    """Nothing is dropped on this evidence, since two exports may simply overlap."""
    if not counts.reviews.unchanged:
        return None
    for path, held in bulk.rows("SELECT path, held FROM files ORDER BY path"):
        theirs = orjson.loads(held)["reviews"]
        lacking = ranges.size(ranges.difference(theirs, reviews))
        if 0 < lacking < ranges.size(theirs) / 2:
            return path, lacking
    return None


def _held_by_no_other(bulk: Bulk, key: tuple[str, str], rows: Held) -> Held:
    """A file of the same name that is no longer there is this one, before it was moved."""
    others = bulk.rows("SELECT path, held FROM files WHERE NOT (path = ? AND named_site = ?)", *key)
    name = Path(key[0]).name
    lists = [orjson.loads(held) for path, held in others if Path(path).name != name or Path(path).exists()]
    return {
        table: ranges.difference(rows[table], [span for held in lists for span in held[table]])
        for table in _TABLES
    }


def _drop(writer: Writer, rows: Held) -> int:
    bulk, dropped = writer.upserts.bulk, 0
    for span in rows["reviews"]:
        dropped += bulk.run("DELETE FROM reviews WHERE number BETWEEN ? AND ?", *span)
    for span in rows["comments"]:
        touched = bulk.rows("SELECT DISTINCT thread FROM comments WHERE number BETWEEN ? AND ?", *span)
        writer.threads.unsettled.update(thread for (thread,) in touched)
        # An erased post stays: it is what keeps its text from coming back.
        dropped += bulk.run("DELETE FROM comments WHERE number BETWEEN ? AND ? AND NOT forgotten", *span)
    for span in rows["threads"]:
        bulk.run(
            f"""DELETE FROM threads WHERE number BETWEEN ? AND ? AND NOT EXISTS
            (SELECT 1 FROM comments WHERE thread = threads.number AND NOT forgotten AND NOT {STAND_IN})""",
            *span,
        )
    return dropped


def _choose_site(bulk: Bulk, batch: Batch) -> str:
    """The source of a new file that names none.

    A renamed copy or a later version joins the source that holds its records. Any other file with ids gets a
    name of its own, since two files called reviews.csv may both count from 1.
    """
    (name,) = storable([batch.site])
    identified = {f"id:{review.id}": review.text for review in batch.reviews if review.id is not None}
    if not (identified or batch.comments):
        return name
    site = "(SELECT site FROM sources WHERE sources.number = source)"
    wanted: list[Row] = [(key,) for key in storable(list(identified))]
    votes: dict[str, int] = {}
    for found, key, text in bulk.matching("reviews", f"{site}, key, text", ["key"], wanted):
        votes[found] = votes.get(found, 0) + (1 if text == identified.get(key) else -1)

    firsts = {comment.thread_id: comment for comment in reversed(batch.comments)}
    wanted = list(zip(storable(list(firsts)), storable([post.id for post in firsts.values()]), strict=True))
    joined = "threads CROSS JOIN comments"
    columns = f"{site}, threads.id, comments.id, created, comments.title, text"
    keys = ["threads.id", "thread = threads.number AND comments.id"]
    for found, thread_id, id, created, title, text in bulk.matching(joined, columns, keys, wanted):
        stored = likeness(Comment(thread_id, id, created=read_time(created), title=title, text=text))
        if stored and thread_id in firsts:
            votes[found] = votes.get(found, 0) + (1 if stored == likeness(firsts[thread_id]) else -1)

    if votes and max(votes.values()) >= 0:
        return max(sorted(votes), key=votes.__getitem__)
    taken = {site for (site,) in bulk.rows("SELECT site FROM sources")}
    names = (name if attempt == 1 else f"{name}-{attempt}" for attempt in count(1))
    return next(free for free in names if free not in taken)
