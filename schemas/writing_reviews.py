"""Upserts of reviews and their vehicles."""

from collections.abc import Iterable
from typing import Any

import orjson

from schemas import tables
from schemas.merging import (
    are_unlike,
    content_key,
    disagreements,
    merge_reviews,
    replace_review,
    storable,
    without_id,
)
from schemas.reading import REVIEW_COLUMNS, REVIEW_TABLES, review_from
from schemas.records import Review
from schemas.tables import in_utc
from schemas.upserting import Columns, Upserts, transposed

_MANY_REWRITTEN = 5
_LONG = 150  # characters; an edit of so much keeps most of it


class ReviewWriter:
    def __init__(self, upserts: Upserts) -> None:
        self._upserts, self._bulk, self._tally = upserts, upserts.bulk, upserts.counts.reviews
        self._vehicles: dict[tuple[Any, ...], int | None] = {}

    def add(self, site: str, reviews: list[Review], site_guessed: bool) -> None:
        columns = self._upserts.storable(Review, reviews)
        columns["date"] = [date and in_utc(date) for date in columns["date"]]
        columns["details"] = _storable_details(columns["details"])
        unwanted = self._upserts.privacy.forgotten_authors(site, columns["author"])
        kept = [
            review
            for review in map(Review._make, zip(*columns.values(), strict=True))
            if review.author not in unwanted
        ]
        self._tally.forgotten += len(reviews) - len(kept)
        if not kept:
            return

        source = self._upserts.source(site)
        keys, stored = self._look_up(kept, source, site_guessed)
        known = {
            row: stored[key][1]
            for row, key in enumerate(keys)
            if key in stored and not self._upserts.may_replace("reviews", stored[key][0])
        }
        if strangers := _strangers(kept, known):
            kept = [without_id(review) if row in strangers else review for row, review in enumerate(kept)]
            keys, stored = self._look_up(kept, source, site_guessed)

        given = zip(keys, kept, strict=True)
        new, changed = self._upserts.merge(
            tables.reviews, given, stored, merge_reviews, lambda _: self._tally, replace_review
        )
        self._tally.new += len(new)
        self._upserts.update(tables.reviews, changed, self._rows(changed.values()))
        columns = {"key": list(new), "source": [source] * len(new), **self._rows(new.values())}
        self._upserts.insert(tables.reviews, columns)

    def _look_up(
        self, kept: list[Review], source: int, site_guessed: bool
    ) -> tuple[list[str], dict[str, tuple[int, Review]]]:
        keys = list(map(content_key, kept))
        # A copy of a file, under another name, holds the same reviews.
        anywhere = {key for key, review in zip(keys, kept, strict=True) if site_guessed and review.id is None}
        stored = self._stored(["key"], [(key,) for key in anywhere])
        stored |= self._stored(["key", "source"], [(key, source) for key in set(keys) - anywhere])
        return keys, stored

    def _stored(self, keys: list[str], wanted: list[tuple[Any, ...]]) -> dict[str, tuple[int, Review]]:
        found = sorted(row for row in self._bulk.matching("reviews", "number", keys, wanted))
        selected = f"key, reviews.number, {REVIEW_COLUMNS}"
        rows = self._bulk.matching(REVIEW_TABLES, selected, ["reviews.number"], found)
        return {row[0]: (row[1], review_from(row[2:])) for row in rows}

    def _rows(self, reviews: Iterable[Review]) -> Columns:
        columns = transposed(Review, reviews)
        vehicles = zip(columns.pop("make"), columns.pop("model"), columns.pop("year"), strict=True)
        columns["vehicle"] = list(map(self._vehicle, vehicles))
        columns["date"] = self._bulk.times(columns["date"])
        columns["details"] = [details and orjson.dumps(details).decode() for details in columns["details"]]
        return columns

    def _vehicle(self, vehicle: tuple[Any, ...]) -> int | None:
        if not self._vehicles:
            rows = self._bulk.rows("SELECT number, make, model, year FROM vehicles")
            self._vehicles = {row[1:]: row[0] for row in rows} | {(None, None, None): None}
        if vehicle not in self._vehicles:
            make, model, year = vehicle
            columns: Columns = {"make": [make], "model": [model], "year": [year]}
            (self._vehicles[vehicle],) = self._upserts.insert(tables.vehicles, columns)
        return self._vehicles[vehicle]


def _strangers(given: list[Review], stored: dict[int, Review]) -> set[int]:
    """The rows that are no edits of the stored reviews with their ids, as when each export counts from 1."""
    changed = {row for row, old in stored.items() if old.id and old.text != given[row].text}
    unlike = {row for row in changed if are_unlike(stored[row], given[row])}
    if len(unlike) >= _MANY_REWRITTEN and 2 * len(unlike) > len(stored):
        return changed
    signs = {row: disagreements(stored[row], given[row]) for row in changed}
    for row in unlike:
        old, new = stored[row], given[row]
        signs[row] += 1 + (min(len(old.text), len(new.text)) > _LONG and not (old.author and new.author))
    return {row for row in changed if signs[row] > 1}


def _storable_details(column: Any) -> list[dict[str, Any] | None]:
    try:
        orjson.dumps(column)
    except TypeError:  # a lone surrogate
        column = [
            details and dict(zip(storable(list(details)), storable(list(details.values())), strict=True))
            for details in column
        ]
    return [details or None for details in column]
