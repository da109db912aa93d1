"""Upserts of threads and their comments."""

from operator import eq

from schemas import tables
from schemas.counts import Tally
from schemas.merging import is_another_post, merge_comments, merge_threads, replace_comment, storable
from schemas.openings import drop_doubles, settle_completeness, settle_openings
from schemas.privacy import EVERY_SITE, likeness
from schemas.reading import COMMENT_COLUMNS, THREAD_COLUMNS
from schemas.records import GONE, Comment, Thread
from schemas.upserting import Columns, Upserts, transposed

Place = tuple[int, str]  # a thread's number and a comment's id
ERASED = {name: empty for name, empty in Comment._field_defaults.items() if name != "parent_id"}


class ThreadWriter:
    def __init__(self, upserts: Upserts) -> None:
        self._upserts, self._bulk, self._privacy = upserts, upserts.bulk, upserts.privacy
        self._counts = upserts.counts
        self.unsettled: set[int] = set()  # threads whose opening post may have changed
        self._incomplete: set[int] = set()
        self.known_again = 0  # posts whose ids were stored before this write
        self.strangers = 0  # those of them that are other posts
        self.first_stranger: Comment | None = None

    def add(self, site: str, threads: list[Thread], comments: list[Comment]) -> None:
        if "thread" in self._privacy.kinds:
            threads, comments = self._without_forgotten_threads(site, threads, comments)
        if not (threads or comments):
            return
        columns = self._upserts.storable(Comment, comments)
        ids, parents, thread_ids = columns["id"], columns["parent_id"], columns["thread_id"]
        if "" in parents or any(map(eq, ids, parents)):
            columns["parent_id"] = parents = [
                parent if parent and parent != id else None for id, parent in zip(ids, parents, strict=True)
            ]
        erased = self._erase_forgotten_authors(site, columns)

        # Threads are numbered as they first appear, whether described or only named by a comment.
        described = list(map(Thread, *self._upserts.storable(Thread, threads).values()))
        bare = dict.fromkeys(thread_ids).keys() - {thread.id for thread in described}
        described += [Thread(id) for id in dict.fromkeys(thread_ids) if id in bare]
        untitled = {thread_ids[row] for row in erased if parents[row] is None}
        numbers, known, withheld = self._add_threads(self._upserts.source(site), described, untitled)
        if withheld:
            urls = zip(thread_ids, columns["url"], strict=True)
            columns["url"] = [None if thread in withheld else url for thread, url in urls]

        self._add_comments(columns, numbers, known)
        for row in erased:
            place = numbers[thread_ids[row]], ids[row]
            erase_comments(self._upserts, "thread = ? AND id = ?", *place)

    def mark_gone(self, site: str, gone: list[tuple[str, str]], shown: list[tuple[str, str]]) -> None:
        """Posts that are taken down keep their rows, and may come back."""
        source = self._bulk.value("SELECT number FROM sources WHERE site = ?", site)
        wanted = dict.fromkeys(shown, False) | dict.fromkeys(gone, True)
        thread_ids, ids = map(storable, zip(*wanted, strict=True))
        posts = self._bulk.matching(
            "threads CROSS JOIN comments",
            "comments.number, threads.id, comments.id, moderation",
            ["source", "threads.id", "NOT comments.forgotten AND thread = threads.number AND comments.id"],
            [(source, *post) for post in zip(thread_ids, ids, strict=True)],
        )
        changes = [
            (None if moderation == GONE else GONE, number)
            for number, thread_id, id, moderation in posts
            if wanted.get((thread_id, id)) == (moderation != GONE)
        ]
        self._bulk.update("comments", ["moderation"], changes)
        self._counts.comments.updated += len(changes)

    def finish(self) -> None:
        for number, parent in drop_doubles(self._bulk, self.unsettled):
            if number > self._upserts.last_before["comments"]:
                tally = self._counts.openings if parent is None else self._counts.comments
                tally.new, tally.unchanged = tally.new - 1, tally.unchanged + 1
        demoted = settle_openings(self._bulk, self.unsettled)
        new = sum(number > self._upserts.last_before["comments"] for number in demoted)
        new = min(new, self._counts.openings.new)
        self._counts.openings.new -= new
        self._counts.comments.new += new
        settle_completeness(self._bulk, self._incomplete)
        self.unsettled, self._incomplete = set(), set()

    def _without_forgotten_threads(
        self, site: str, threads: list[Thread], comments: list[Comment]
    ) -> tuple[list[Thread], list[Comment]]:
        for comment in comments:
            alike = comment.parent_id is None and likeness(comment)
            if alike and self._privacy.is_forgotten("opening", *alike):
                self._privacy.forget("thread", site, comment.thread_id)
        unwanted = {
            id
            for id in {thread.id for thread in threads} | {comment.thread_id for comment in comments}
            if any(self._privacy.is_forgotten("thread", where, id) for where in (site, EVERY_SITE))
        }
        kept = [comment for comment in comments if comment.thread_id not in unwanted]
        self._counts.comments.forgotten += len(comments) - len(kept)
        return [thread for thread in threads if thread.id not in unwanted], kept

    def _erase_forgotten_authors(self, site: str, columns: Columns) -> list[int]:
        """Empties their posts before these can reach the disk. Returns those rows."""
        authors = self._privacy.forgotten_authors(site, columns["author"])
        if not authors:
            return []
        rows = [row for row, author in enumerate(columns["author"]) if author in authors]
        for name, empty in ERASED.items():
            columns[name] = values = list(columns[name])
            for row in rows:
                values[row] = empty
        self._counts.comments.forgotten += len(rows)
        return rows

    def _add_threads(
        self, source: int, threads: list[Thread], untitled: set[str]
    ) -> tuple[dict[str, int], dict[int, str], set[str]]:
        """Each thread's number, the ids of those stored before, and of those whose address is withheld."""
        wanted = list({(thread.id, source) for thread in threads})
        rows = self._bulk.matching(
            "threads", f"number, forgotten, {THREAD_COLUMNS}", ["id", "source"], wanted
        )
        stored: dict[str, tuple[int, Thread]] = {}
        withheld = set(untitled)
        for number, forgotten, *values in rows:
            stored[values[0]] = number, Thread(*values)
            if forgotten:
                withheld.add(values[0])

        # The address goes with the title, which it often spells out.
        given = [(t.id, t._replace(title=None, url=None) if t.id in withheld else t) for t in threads]
        tally = self._counts.threads
        new, changed = self._upserts.merge(tables.threads, given, stored, merge_threads, lambda _: tally)
        tally.new += len(new)
        columns = transposed(Thread, changed.values())
        columns["complete"] = [None if value is None else bool(value) for value in columns["complete"]]
        self._upserts.update(tables.threads, changed, columns)
        columns = {**transposed(Thread, new.values()), "source": [source] * len(new)}
        numbers = dict(zip(new, self._upserts.insert(tables.threads, columns), strict=True))
        self.unsettled.update(numbers.values())

        numbers |= {id: number for id, (number, _) in stored.items()}
        self._incomplete.update(numbers[thread.id] for thread in threads if thread.complete is False)
        self._incomplete.update(number for number, thread in stored.values() if thread.stated_total)
        return numbers, {number: id for id, (number, _) in stored.items()}, withheld

    def _add_comments(self, columns: Columns, numbers: dict[str, int], known: dict[int, str]) -> None:
        columns["created"] = self._bulk.times(columns["created"])
        threads = list(map(numbers.__getitem__, columns["thread_id"]))
        self.unsettled.update(
            thread
            for thread, id, parent in zip(threads, columns["thread_id"], columns["parent_id"], strict=True)
            if parent is None or parent == id
        )
        places = list(zip(threads, columns["id"], strict=True))
        stored, closed = self._stored_comments(list({p for p in places if p[0] in known}), known)

        # Most batches hold only new rows, and need no merging.
        if stored or len(set(places)) < len(places):
            given = list(zip(places, map(Comment, *columns.values()), strict=True))
            self._count_strangers(given, stored)
            allowed = ((place, stored[place][1] if place in closed else record) for place, record in given)
            new, changed = self._upserts.merge(
                tables.comments, allowed, stored, merge_comments, self._tally, replace_comment
            )
            self.unsettled.update(place[0] for place, (_, old) in stored.items() if old.parent_id is None)
            columns = transposed(Comment, changed.values())
            del columns["thread_id"], columns["id"]
            self._upserts.update(tables.comments, changed, columns)
            threads, columns = [thread for thread, _ in new], transposed(Comment, new.values())

        openings = columns["parent_id"].count(None)
        self._counts.openings.new += openings
        self._counts.comments.new += len(threads) - openings
        del columns["thread_id"]
        self._upserts.insert(tables.comments, {"thread": threads, **columns})

    def _count_strangers(
        self, given: list[tuple[Place, Comment]], stored: dict[Place, tuple[int, Comment]]
    ) -> None:
        for place, new in given:
            number, old = stored.get(place, (0, None))
            if old and number <= self._upserts.last_before["comments"]:
                self.known_again += 1
                is_other = old.text != new.text and is_another_post(old, new)
                if is_other and (new.cut or not self._upserts.may_replace("comments", number)):
                    self.strangers += 1
                    self.first_stranger = self.first_stranger or new

    def _stored_comments(
        self, wanted: list[Place], ids: dict[int, str]
    ) -> tuple[dict[Place, tuple[int, Comment]], set[Place]]:
        """Their times are left as the driver gives them. Second come those that must stay empty."""
        stored, closed = {}, set()
        selected = f"number, forgotten, thread, {COMMENT_COLUMNS}"
        for row in self._bulk.matching("comments", selected, ["thread", "id"], wanted):
            stored[row[2:4]] = row[0], Comment._make((ids[row[2]], *row[3:-1], bool(row[-1])))
            if row[1]:
                closed.add(row[2:4])
        return stored, closed

    def _tally(self, comment: Comment) -> Tally:
        return self._counts.openings if comment.parent_id is None else self._counts.comments


def erase_comments(upserts: Upserts, condition: str, *values: object) -> int:
    """Empties posts for good. They keep their places, so that replies keep their parents."""
    opened = f"(SELECT thread FROM comments WHERE parent_id IS NULL AND {condition})"
    for change in (
        "threads SET title = NULL, url = NULL, forgotten = true WHERE number",
        "comments SET url = NULL WHERE thread",
    ):
        upserts.bulk.run(f"UPDATE {change} IN {opened}", *values)
    emptied = ", ".join(f"{name} = ?" for name in ERASED)
    statement = f"UPDATE comments SET {emptied}, forgotten = true WHERE {condition}"
    return upserts.bulk.run(statement, *ERASED.values(), *values)
