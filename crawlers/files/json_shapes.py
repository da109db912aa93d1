"""The shapes in which programs write rows as JSON, each made into a plain list."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from crawlers.files.cells import as_text
from crawlers.files.grid import bare_name
from crawlers.files.layouts import COMMENT_NAMES, REVIEW_SIGNS, usual_columns
from crawlers.files.options import UnknownLayoutError
from schemas.merging import digest_of, storable

Object = dict[str, Any]

_OF_ALL_ROWS = {"make", "model", "year", "vehicle", "thread_id"}  # in an object that holds rows
_REPLIES = ("replies", "children", "comments")


def rows_in(document: Any, path: Path) -> list[Any]:
    """The list itself, the one list of objects inside a wrapping object, a table, or a lone object."""
    if isinstance(document, list):
        return [
            inner
            for row in document
            for inner in (_within(row, row["reviews"]) if _holds_reviews(row) else [_as_row(row)])
        ]
    if isinstance(document.get("text"), str) or (_holds_replies(document) and "title" in document):
        return [document]
    if _is_list_of_objects(document.get("posts")) and "title" in document:
        return [document]
    if rows := _as_pandas_writes(document):
        return rows
    levels = [document, *(value for value in document.values() if isinstance(value, dict))]
    lists = {name: value for level in levels for name, value in level.items() if _is_list_of_objects(value)}
    if len(lists) > 1:
        raise UnknownLayoutError(
            f"{path} holds several lists: {', '.join(lists)}. Save the one to read on its own."
        )
    if (
        _holds_replies(document) and len(levels) == 2 and "title" in levels[1]
    ):  # the story, beside its comments
        return [levels[1] | lists]
    if isinstance(document.get("reviews"), list):
        return _within(document, document["reviews"])
    return _within(document, *lists.values()) if lists else [document]


def _as_row(row: Any) -> Any:
    return {"text": row} if isinstance(row, str) else row


def _holds_reviews(row: Any) -> bool:
    return isinstance(row, dict) and isinstance(row.get("reviews"), list) and "text" not in row


def _within(holder: Object, rows: list[Any]) -> list[Any]:
    shared = {name: value for name, value in holder.items() if name.lower() in _OF_ALL_ROWS}
    return [shared | row if isinstance(row, dict) else row for row in map(_as_row, rows)]


def _as_pandas_writes(document: Object) -> list[Any] | None:
    """By row number, as names beside lists of cells, or by column."""
    if all(map(str.isdecimal, document)):
        return list(document.values())
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(as_text, names), row, strict=False)) for row in data]
    columns = [
        list(column.values()) if isinstance(column, dict) and all(map(str.isdecimal, column)) else column
        for column in document.values()
    ]
    if not all(isinstance(column, list) and not _is_list_of_objects(column) for column in columns):
        return None
    if len(set(map(len, columns))) != 1:
        return None
    return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _replies(post: Object) -> list[Object]:
    lists = (post[name] for name in _REPLIES if isinstance(post.get(name), list))
    return [reply for replies in lists for reply in replies if isinstance(reply, dict)]


def _holds_replies(document: Object) -> bool:
    """As against wrapping a table that is whole in itself."""
    replies = _replies(document)
    return bool(replies) and "thread_id" not in replies[0] and not _are_reviews(replies[0])


def _are_reviews(names: Iterable[str]) -> bool:
    return not {*REVIEW_SIGNS, "rating", "stars"}.isdisjoint(map(bare_name, names))


def nests_replies(columns: Mapping[str, Sequence[Any]]) -> bool:
    """Under a review, they are the dealer's answers, and only a further column."""
    lists = (value for name in (*_REPLIES, "posts") for value in columns.get(name, ()))
    return any(map(_is_list_of_objects, lists)) and not _are_reviews(columns)


def unnested(objects: list[Object]) -> Iterator[tuple[int, Object]]:
    """A row for each post and each reply under it, with the place of the object that holds it."""
    tops = [(place, top) for place, holder in enumerate(objects) for top in _posts(holder)]
    used = dict.fromkeys(name for _, top in tops for reply in _replies(top) for name in reply)
    names = _fields(tuple(used)) | {name: name for name in ("thread_id", "id", "parent_id")}
    for place, top in tops:
        waiting: list[tuple[Object, Object | None]] = [(top, None)]
        while waiting:
            post, parent = waiting.pop()
            row = _row(post, parent, names)
            yield place, row
            waiting += [(reply, row) for reply in reversed(_replies(post))]


def _posts(holder: Object) -> list[Object]:
    """An object with `posts` is a thread, and no post itself."""
    if not isinstance(holder.get("posts"), list):
        return [holder]
    own = {field: holder[column] for field, column in _fields(tuple(holder)).items()}
    thread = next(
        (own[field] for field in ("thread_id", "id", "url", "title") if own.get(field) is not None), None
    )
    about = {"thread_id": thread, "thread_title": own.get("title")}
    return [about | post for post in holder["posts"] if isinstance(post, dict)]


@lru_cache(100)
def _fields(columns: tuple[str, ...]) -> dict[str, str]:
    return usual_columns(COMMENT_NAMES, {bare_name(column): column for column in reversed(columns)})


def _row(post: Object, parent: Object | None, names: dict[str, str]) -> Object:
    """A story may call `selftext` what its replies call `body`, so it takes their `names`."""
    own = _fields(tuple(post))
    given = {field: post[column] for field, column in own.items()}
    row = {name: value for name, value in post.items() if name not in (*_REPLIES, *own.values())}
    row |= {names.get(field, own[field]): value for field, value in given.items()}
    thread = parent["thread_id"] if parent else given.get("thread_id")
    above = given.get("parent_id") or (parent["id"] if parent else None)
    if (id := given.get("id")) is None:
        said = [as_text(part) for part in (above, *map(given.get, ("author", "created", "title", "text")))]
        id = (given.get("title") and not parent and thread) or digest_of(storable(said))[:16]
    return row | {"thread_id": id if thread is None else thread, "id": id, "parent_id": above}
