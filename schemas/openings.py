"""Gives every thread exactly one opening post, whatever has arrived of it so far."""

from collections import defaultdict
from collections.abc import Iterable

from schemas.bulk import Bulk, Row
from schemas.records import BY_PLACE, GONE
from schemas.tables import comments, read_time

STAND_IN = "(parent_id IS NULL AND cut AND coalesce(author, text) IS NULL AND created IS NULL)"


def drop_doubles(bulk: Bulk, threads: Iterable[int]) -> list[Row]:
    """Of posts known by their place, those also stored by id. Returns each one's number and parent."""
    wanted = [(number,) for number in sorted(threads)]
    placed = f"(SELECT * FROM comments WHERE substr(id, 1, {len(BY_PLACE)}) = '{BY_PLACE}') AS placed"
    dropped: list[Row] = []
    for thread in {thread for (thread,) in bulk.matching(placed, "thread", ["thread"], wanted)}:
        posts = bulk.rows("SELECT number, id, parent_id, url FROM comments WHERE thread = ?", thread)
        real = {
            BY_PLACE + url.rpartition("/")[2]: id
            for _, id, _, url in posts
            if url and not id.startswith(BY_PLACE)
        }
        for number, id, parent, _ in posts:
            if id in real:
                bulk.run("DELETE FROM comments WHERE number = ?", number)
                _reparent(bulk, thread, id, real[id])
                dropped.append((number, parent))
    return dropped


def settle_openings(bulk: Bulk, threads: Iterable[int]) -> list[int]:
    """Returns the numbers of the parentless posts that turned out to be top-level comments."""
    wanted = [(number,) for number in sorted(threads)]
    roots: dict[int, list[Row]] = defaultdict(list)
    parentless = "(SELECT * FROM comments WHERE parent_id IS NULL) AS roots"
    columns = f"thread, number, id, {STAND_IN}, title IS NULL, created"
    for thread, *root in bulk.matching(parentless, columns, ["thread"], wanted):
        roots[thread].append(tuple(root))

    demoted: list[int] = []
    for thread, thread_id in bulk.matching("threads", "number, id", ["number"], wanted):
        if len(roots[thread]) == 1 and roots[thread][0][1] == thread_id:
            continue
        if not roots[thread]:
            _add_stand_in(bulk, thread, thread_id)
            continue
        opening, *others = sorted(roots[thread], key=lambda root: _claim(root, thread_id))
        for number, other_id, is_stand_in, *_ in others:
            if is_stand_in:
                bulk.run("DELETE FROM comments WHERE number = ?", number)
                _reparent(bulk, thread, other_id, opening[1])
            else:
                demoted.append(number)
        bulk.update("comments", ["parent_id"], [(opening[1], other[0]) for other in others])
        if not _has_post(bulk, thread, thread_id):  # then the thread's id stands for its opening post
            _reparent(bulk, thread, thread_id, opening[1])
    return demoted


def _claim(root: Row, thread_id: str) -> tuple[object, ...]:
    """Least for the likeliest story: a real post, with the thread's id, with a title, the earliest."""
    number, post_id, is_stand_in, untitled, created = root
    return is_stand_in, post_id != thread_id, untitled, created is None, read_time(created) or 0, number


def _has_post(bulk: Bulk, thread: int, post_id: str) -> bool:
    return bool(bulk.rows("SELECT 1 FROM comments WHERE thread = ? AND id = ?", thread, post_id))


def _reparent(bulk: Bulk, thread: int, old: str, new: str) -> None:
    bulk.run("UPDATE comments SET parent_id = ? WHERE thread = ? AND parent_id = ?", new, thread, old)


def _add_stand_in(bulk: Bulk, thread: int, post_id: str) -> None:
    while _has_post(bulk, thread, post_id):
        post_id += "-opening"
    numbers = bulk.take_numbers("comments", 1)
    bulk.insert(comments, {"number": numbers, "thread": [thread], "id": [post_id], "cut": [True]})


def settle_completeness(bulk: Bulk, threads: Iterable[int]) -> None:
    """A thread gathered a page at a time is complete once it holds all that the site counts, uncut."""
    for thread in sorted(threads):
        bulk.run(
            f"""UPDATE threads SET complete = true WHERE number = ? AND NOT complete AND stated_total <
                (SELECT count(*) FROM comments WHERE thread = ? AND coalesce(moderation, '') != '{GONE}')
            AND NOT EXISTS (SELECT 1 FROM comments WHERE thread = ? AND cut)""",
            *[thread] * 3,
        )
