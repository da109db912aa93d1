"""Removing an author, a thread or a source for good, and replacing authors' names by pseudonyms."""

from collections import Counter

import orjson
from sqlalchemy import Connection

from schemas import crawl_state, reading
from schemas.bulk import Bulk
from schemas.database import StorageError
from schemas.merging import content_key
from schemas.privacy import EVERY_SITE, likeness
from schemas.upserting import Upserts
from schemas.writing_threads import erase_comments

_SOURCES = "source IN (SELECT number FROM sources WHERE ? IN (site, ''))"


def forget_author(connection: Connection, author: str, site: str | None) -> Counter[str]:
    upserts, where = Upserts(connection), site or EVERY_SITE
    pseudonym = upserts.privacy.pseudonym(author)
    upserts.privacy.forget("author", where, pseudonym)
    values = author, pseudonym, where
    threads = f"thread IN (SELECT number FROM threads WHERE {_SOURCES})"
    return Counter(
        reviews=upserts.bulk.run(f"DELETE FROM reviews WHERE author IN (?, ?) AND {_SOURCES}", *values),
        comments=erase_comments(upserts, f"author IN (?, ?) AND {threads}", *values),
    )


def forget_thread(connection: Connection, thread: str, site: str | None) -> Counter[str]:
    """`thread` is an id or an address."""
    upserts = Upserts(connection)
    bulk, privacy = upserts.bulk, upserts.privacy
    query = f"SELECT number FROM threads WHERE ? IN (id, url) AND {_SOURCES}"
    numbers = [number for (number,) in bulk.rows(query, thread, site or EVERY_SITE)]
    found = [discussion for number in numbers for discussion in reading.discussions(bulk, number, number)]
    sites = sorted({discussion.site for discussion in found})
    if len(sites) > 1:
        raise StorageError(f"Thread {thread} is in {' and in '.join(sites)}. Choose one with --site.")
    removed: Counter[str] = Counter()
    for number, discussion in zip(numbers, found, strict=True):
        privacy.forget("thread", discussion.site, discussion.thread.id)
        for alike in filter(None, map(likeness, discussion.comments[:1])):
            privacy.forget("opening", *alike)
        crawl_state.forget(connection, discussion.site, list(filter(None, [discussion.thread.url])))
        bulk.run("DELETE FROM threads WHERE number = ?", number)
        bulk.run(
            "DELETE FROM crawl_pages WHERE site = ? AND thread_id = ?", discussion.site, discussion.thread.id
        )
        removed.update(threads=1, comments=len(discussion.comments) - 1)
    return removed


def forget_source(connection: Connection, site: str) -> Counter[str]:
    upserts = Upserts(connection)
    bulk, privacy = upserts.bulk, upserts.privacy
    privacy.forget("source", site)
    for path, digest in bulk.rows("SELECT path, digest FROM files WHERE site = ?", site):
        privacy.forget("path", path)
        privacy.forget("file", digest.partition(" ")[0])
    threads = f"thread IN (SELECT number FROM threads WHERE {_SOURCES})"
    removed = Counter(
        comments=bulk.run(f"DELETE FROM comments WHERE parent_id IS NOT NULL AND {threads}", site),
        threads=bulk.run(f"DELETE FROM threads WHERE {_SOURCES}", site),
        reviews=bulk.run(f"DELETE FROM reviews WHERE {_SOURCES}", site),
    )
    crawl_state.forget(connection, site, None)
    for table in ("sources", "files"):
        bulk.run(f"DELETE FROM {table} WHERE site = ?", site)
    bulk.run(
        "DELETE FROM vehicles WHERE number NOT IN (SELECT vehicle FROM reviews WHERE vehicle IS NOT NULL)"
    )
    _reread_files_that_shared_rows(bulk)
    return removed


def require_match(connection: Connection, removed: Counter[str], *request: str | None) -> None:
    """A mistyped name must neither pass for a removal nor be banned. A met request may be repeated."""
    upserts = Upserts(connection)
    if not (removed or upserts.privacy.is_forgotten("request", *request)):
        sites = ", ".join(
            site for (site,) in upserts.bulk.rows("SELECT site FROM sources ORDER BY site LIMIT 20")
        )
        raise StorageError(
            "Nothing stored has that name, so nothing was forgotten. It must be exact, in letter case too: "
            f"`chaintree export` shows authors and thread ids, and the sources are: {sites or 'none'}."
        )
    upserts.privacy.forget("request", *request)


def _reread_files_that_shared_rows(bulk: Bulk) -> None:
    """A review that two files hold is stored once, and has gone with the first one's source."""
    for path, named_site, held in bulk.rows("SELECT path, named_site, held FROM files"):
        for first, last in orjson.loads(held)["reviews"]:
            if (
                bulk.value("SELECT count(*) FROM reviews WHERE number BETWEEN ? AND ?", first, last)
                <= last - first
            ):
                bulk.run("UPDATE files SET digest = '' WHERE path = ? AND named_site = ?", path, named_site)
                break


def adopt_pseudonyms(connection: Connection) -> None:
    """Renames the stored authors. From then on every write does so, whoever makes it."""
    upserts = Upserts(connection)
    bulk, pseudonym = upserts.bulk, upserts.privacy.pseudonym
    bulk.set_property("pseudonyms", "on")
    last = 0
    query = """SELECT author, number FROM comments WHERE number > ? AND author IS NOT NULL
        ORDER BY number LIMIT 5000"""
    while page := bulk.rows(query, last):
        bulk.update("comments", ["author"], [(pseudonym(author), number) for author, number in page])
        last = page[-1][1]
    for number, _, review in reading.reviews(bulk, None, None):
        if review.author:
            renamed = review._replace(author=pseudonym(review.author))
            bulk.update("reviews", ["author", "key"], [(renamed.author, content_key(renamed), number)])
