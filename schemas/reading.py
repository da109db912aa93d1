"""Reading records back, a page at a time and in their order of arrival."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

import orjson

from schemas.bulk import Bulk, Row
from schemas.records import Comment, Discussion, Review, StoredReview, Thread
from schemas.tables import read_time

# Flags are cast, so that both databases give the same values and so the same digests.
THREAD_COLUMNS = "id, title, url, section, rating_system, stated_total, CAST(complete AS INTEGER)"
COMMENT_COLUMNS = (
    "id, parent_id, author, created, title, text, score, url, moderation, markup, CAST(cut AS INTEGER)"
)
REVIEW_COLUMNS = "text, id, make, model, year, date, rating, title, author, url, details"
REVIEW_TABLES = "reviews LEFT JOIN vehicles ON vehicles.number = vehicle"

Digest = tuple[int, int, str]  # a review's or thread's number, its count of rows, and a hash of their content


def review_from(row: Row) -> Review:
    return Review._make((*row[:5], read_time(row[5]), *row[6:10], row[10] and orjson.loads(row[10])))


def _pages(
    bulk: Bulk, table: str, columns: str, first: int | None, last: int | None, size: int
) -> Iterator[list[Row]]:
    """Each row starts with its number and its site."""
    joined = REVIEW_TABLES if table == "reviews" else table
    query = f"""SELECT {table}.number, (SELECT site FROM sources WHERE sources.number = source), {columns}
        FROM {joined} WHERE {table}.number BETWEEN ? AND ? ORDER BY {table}.number LIMIT {size}"""
    while page := bulk.rows(query, first or 0, 2**62 if last is None else last):
        yield page
        first = page[-1][0] + 1


def _review_rows(bulk: Bulk, first: int | None, last: int | None) -> Iterator[Row]:
    for page in _pages(bulk, "reviews", REVIEW_COLUMNS, first, last, 1000):
        yield from page


def _thread_rows(bulk: Bulk, first: int | None, last: int | None) -> Iterator[tuple[Row, list[Row]]]:
    """Each thread with its posts, which start with the thread's number and their own."""
    query = f"SELECT thread, number, {COMMENT_COLUMNS} FROM comments WHERE thread BETWEEN ? AND ?"
    for page in _pages(bulk, "threads", THREAD_COLUMNS, first, last, 16):
        posts = defaultdict(list)
        for row in bulk.rows(query, page[0][0], page[-1][0]):
            posts[row[0]].append(row)
        for thread in page:
            yield thread, sorted(posts[thread[0]], key=_arrival)


def _arrival(post: Row) -> int:
    """The opening post comes first, whenever it arrived."""
    return 0 if post[3] is None else post[1]


def reviews(bulk: Bulk, first: int | None, last: int | None) -> Iterator[StoredReview]:
    for row in _review_rows(bulk, first, last):
        yield StoredReview(row[0], row[1], review_from(row[2:]))


def discussions(bulk: Bulk, first: int | None, last: int | None) -> Iterator[Discussion]:
    for (_, site, *values, complete), posts in _thread_rows(bulk, first, last):
        thread = Thread._make((*values, None if complete is None else bool(complete)))
        comments = [
            Comment(
                thread.id,
                id,
                parent,
                author,
                read_time(time),
                title,
                text,
                score,
                url,
                kind,
                markup,
                cut == 1,
            )
            for _, _, id, parent, author, time, title, text, score, url, kind, markup, cut in posts
        ]
        yield Discussion(site, thread, comments)


def review_digests(bulk: Bulk, first: int | None, last: int | None) -> Iterator[Digest]:
    for row in _review_rows(bulk, first, last):
        yield row[0], 1, _hashed(row)


def thread_digests(bulk: Bulk, first: int | None, last: int | None) -> Iterator[Digest]:
    for thread, posts in _thread_rows(bulk, first, last):
        yield thread[0], len(posts), _hashed((thread, posts))


def _hashed(rows: Row) -> str:
    return hashlib.sha256(orjson.dumps(rows, default=repr, option=orjson.OPT_UTC_Z)).hexdigest()[:32]
