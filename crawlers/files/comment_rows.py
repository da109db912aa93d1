"""Threads and comments from the rows of a table."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from operator import itemgetter
from typing import Any, get_args

from crawlers.files import cells
from crawlers.files.fields import Fields, Source
from crawlers.files.grid import Chunk, bare_name
from crawlers.files.hidden_posts import hidden_rows
from schemas.merging import digest_of, storable
from schemas.records import GONE, Batch, Comment, Markup, RatingSystem, Thread

_NO_PARENT = {"0", "-1"}
_SYSTEM_BY_COLUMN = dict.fromkeys(("likes", "likecount", "reactions", "reactionscore"), "likes") | {
    "stars": "stars"
}
_NUMBERING = {"id", "thread_id", "post_number", "reply_to_post_number"}


class CommentRows:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._titled: set[tuple[str, str]] = set()

    def batches(self, chunk: Chunk) -> Iterator[Batch]:
        fields = Fields(self._source, chunk)
        comments = self._comments(fields)
        hidden = hidden_rows(fields)
        for row in hidden or ():
            comments[row] = comments[row]._replace(moderation=GONE)
        threads = _ThreadFields(fields)
        for batch, kept in fields.batches():
            batch.comments = comments if len(kept) == len(comments) else [comments[row] for row in kept]
            # A thread is described by its opening post's row, else by its first.
            thread_ids = list(map(itemgetter(0), batch.comments))
            rows = dict.fromkeys(thread_ids, 0) | dict(zip(reversed(thread_ids), reversed(kept), strict=True))
            titled = set()
            for row in [row for row in kept if comments[row].parent_id is None]:
                thread_id, id = comments[row][:2]
                if id == thread_id or (comments[row].title and (batch.site, thread_id) not in self._titled):
                    rows[thread_id] = row
                    titled.add(thread_id)
                    self._titled.add((batch.site, thread_id))
            batch.threads = [threads.at(row, comments[row], id in titled) for id, row in rows.items()]
            if _has_only_comments(fields):
                batch.comments = _under_articles(batch.comments)
            batch.note = fields.unread(["id", "created", "score"])
            if hidden is not None:
                batch.shown = [comments[row][:2] for row in kept if comments[row].moderation != GONE]
            if hidden:
                batch.note = "holds spam, deleted or hidden posts, which are stored but not shown"
            yield batch

    def _comments(self, fields: Fields) -> list[Comment]:
        ids, parents = _without_kinds(fields.ids("id")), self._parents(fields)
        if "thread_id" in fields.columns or "parent_id" not in fields.columns:
            thread_ids = _without_kinds(fields.ids("thread_id"))
        else:
            thread_ids = [self._roots.get(id) for id in ids]
        if None in thread_ids:
            thread_ids = [
                thread or (id if parent is None else None)
                for thread, id, parent in zip(thread_ids, ids, parents, strict=True)
            ]
            fields.faults |= {row: "it has no thread_id" for row, id in enumerate(thread_ids) if id is None}
        authors, times, texts = fields.labels("author"), fields.dates("created"), fields.texts()
        if "selftext" in fields.columns:
            texts = [text or story for text, story in zip(texts, fields.texts("selftext"), strict=True)]
        if "time" in fields.columns and not any(time and (time.hour or time.minute) for time in times):
            pairs = zip(times, fields.read("time", cells.read_time_of_day), strict=True)
            times = [day + clock if day and clock else day for day, clock in pairs]
        if None in ids:
            blank = [row for row, id in enumerate(ids) if not (id or texts[row].strip())]
            fields.faults |= dict.fromkeys(blank, "it has no id and no text")
            contents = zip(parents, storable(authors), times, storable(texts), strict=True)
            ids = [id or digest_of(content)[:16] for id, content in zip(ids, contents, strict=True)]
        scores = fields.numbers("score")
        if "downvotes" in fields.columns and bare_name(fields.columns.get("score")) in ("upvotes", "ups"):
            votes = zip(scores, fields.numbers("downvotes"), strict=True)
            scores = [None if up is None else up - abs(down or 0) for up, down in votes]
        rows = zip(
            thread_ids,
            ids,
            parents,
            authors,
            times,
            fields.labels("title"),
            texts if all(texts) else [text or None for text in texts],
            scores,
            fields.labels("url"),
            fields.labels("moderation"),
            fields.read("markup", _one_of(Markup)),
            map(bool, fields.read("cut", cells.read_flag)),
            strict=True,
        )
        return list(map(tuple.__new__, repeat(Comment), rows))  # three times as fast as Comment(*row)

    def _parents(self, fields: Fields) -> Sequence[Any]:
        if "parent_id" not in fields.columns and fields.columns.keys() >= _NUMBERING:
            targets = zip(fields.ids("thread_id"), fields.ids("reply_to_post_number"), strict=True)
            return list(map(self._ids_by_number.get, targets))
        parents = _without_kinds(fields.ids("parent_id"))
        if _NO_PARENT.isdisjoint(parents):
            return parents
        return [None if parent in self._marks_of_no_parent else parent for parent in parents]

    @cached_property
    def _ids_by_number(self) -> dict[tuple[str, str], str]:
        ids: dict[tuple[str, str], str] = {}
        for chunk in self._source.table.chunks():
            fields = Fields(self._source, chunk)
            rows = zip(*map(fields.ids, ("thread_id", "post_number", "id")), strict=True)
            ids |= {(thread, number): id for thread, number, id in rows if number}
        return ids

    @cached_property
    def _marks_of_no_parent(self) -> set[str]:
        """Some programs write 0 or -1 for none; others count their posts from 0."""
        return _NO_PARENT.difference(cells.as_text(id).strip() for id in self._source.whole_column("id"))

    @cached_property
    def _roots(self) -> dict[str, str]:
        """For a table without threads: each post's topmost ancestor, whose id names the thread."""
        parents: dict[str, str | None] = {}
        for chunk in self._source.table.chunks():
            fields = Fields(self._source, chunk)
            ids = _without_kinds(fields.ids("id"))
            parents.update(pair for pair in zip(ids, self._parents(fields), strict=True) if pair[0])
        roots: dict[str, str] = {}
        for post in parents:
            path = {post: None}
            while post not in roots and (parent := parents.get(post)) and parent not in path:
                post = parent
                path[post] = None
            roots |= dict.fromkeys(path, roots.get(post, post))
        return roots


class _ThreadFields:
    def __init__(self, fields: Fields) -> None:
        self._titles, self._sections = fields.labels("thread_title"), fields.raw("section")
        self._urls = fields.labels("thread_url")
        self._systems = fields.read("rating_system", _one_of(RatingSystem))
        self._usual_system: Any = _SYSTEM_BY_COLUMN.get(bare_name(fields.columns.get("score")))
        self._totals, self._complete = (
            fields.numbers("stated_total"),
            fields.read("complete", cells.read_flag),
        )

    def at(self, row: int, post: Comment, is_opening: bool) -> Thread:
        total = self._totals[row]
        return Thread(
            post.thread_id,
            self._titles[row] or (post.title if is_opening else None),
            self._urls[row] or (post.url if is_opening else None),
            cells.labels([self._sections[row]])[0],
            self._systems[row] or self._usual_system,
            None if total is None else int(total),
            self._complete[row],
        )


def _has_only_comments(fields: Fields) -> bool:
    """WordPress and Disqus keep the articles in another table."""
    return not {"commentpostid", "rawmessage"}.isdisjoint(map(bare_name, fields.chunk.columns))


def _under_articles(comments: list[Comment]) -> list[Comment]:
    """Else the first comment would be taken for the opening post."""
    articles = {
        post.thread_id: Comment(post.thread_id, f"post-{post.thread_id}", cut=True) for post in comments
    }
    placed = (post._replace(parent_id=post.parent_id or articles[post.thread_id].id) for post in comments)
    return [*articles.values(), *placed]


def _without_kinds(ids: Sequence[Any]) -> Sequence[Any]:
    """Reddit writes t1_ or t3_ before the ids of parents and threads, but not before a post's own."""
    joined = "\n".join(filter(None, ids))
    if "t1_" not in joined and "t3_" not in joined:
        return ids
    return [id[3:] if id and len(id) > 7 and id.startswith(("t1_", "t3_")) else id for id in ids]


def _one_of(choices: Any) -> Callable[[Any], str | None]:
    def read(value: Any) -> str | None:
        if cells.is_missing(value):
            return None
        if (choice := cells.as_text(value).strip().lower()) not in get_args(choices):
            raise ValueError(f"is not one of {', '.join(get_args(choices))}")
        return choice

    return read
