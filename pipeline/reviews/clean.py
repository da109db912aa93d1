"""The clean stage of reviews."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.jsonl import write_jsonl
from pipeline.reviews.reading import clean_text
from pipeline.reviews.rules import REVIEW_RULES
from pipeline.reviews.signatures import sign
from pipeline.reviews.vehicles import normalise_vehicle
from pipeline.text.rules import Cleaner
from pipeline.text.settings import CleanSettings
from schemas.records import StoredReview

_OWNER_FIELDS = ("make", "model", "year", "date", "rating", "author")


def clean_reviews(
    reviews: Iterable[StoredReview], destination: Path, settings: CleanSettings
) -> dict[str, int]:
    """Write reviews.jsonl, a row for every review, and signatures.npz for finding duplicates.

    `text` is as given. `cleaned` is null where cleaning changed nothing, and `edits` leads from its
    offsets back. `skipped` says why a review will get no sentences.
    """
    cleaner = Cleaner(REVIEW_RULES, settings)
    rows = [_clean_review(stored, cleaner) for stored in reviews]
    write_jsonl(destination / "reviews.jsonl", rows)

    readable = [row for row in rows if not row["skipped"]]
    signatures, words = sign([row["cleaned"] or row["text"] for row in readable])
    np.savez(
        destination / "signatures.npz",
        numbers=np.array([row["number"] for row in readable], np.int64),
        signatures=signatures,
        words=words,
        owners=np.frombuffer(b"".join(map(_owner, readable)), np.int64),
    )
    skipped = Counter(row["skipped"] for row in rows)
    return {
        "reviews": len(rows),
        "skipped_empty": skipped["empty"],
        "skipped_other_language": skipped["other_language"],
        **{f"rule_{name}": count for name, count in cleaner.counts.items()},
    }


def _clean_review(stored: StoredReview, cleaner: Cleaner) -> dict[str, Any]:
    review = stored.review
    cleaned = clean_text(review.text, cleaner)
    make, model = normalise_vehicle(review.make, review.model)
    return {
        "number": stored.number,
        "site": stored.site,
        "id": review.id,
        "make": make,
        "model": model,
        "year": review.year,
        "date": review.date.isoformat() if review.date else None,
        "rating": review.rating,
        "title": review.title,
        "author": review.author,
        "url": review.url,
        "text": review.text,
        "cleaned": None if cleaned.text == review.text else cleaned.text,
        "edits": cleaned.edits,
        "skipped": cleaned.skipped,
    }


def _owner(row: dict[str, Any]) -> bytes:
    """A digest of who wrote about what, and when."""
    return blake2b(ascii([row[name] for name in _OWNER_FIELDS]).encode(), digest_size=8).digest()
