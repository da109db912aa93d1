"""Invented records."""

from datetime import UTC, datetime

from schemas.records import Batch, Comment, Review, Thread

NOON = datetime(2024, 3, 31, 12, tzinfo=UTC)


def forum(site="forum"):
    return Batch(
        site,
        [Thread("t", "Squealing brakes", "https://forum.example/t/squealing", "Repairs", "likes", 2, True)],
        [
            Comment("t", "t", None, "marguerite", NOON, "Squealing brakes", "They squeal at dawn.", 1.0),
            Comment("t", "a", "t", "thaddeus", NOON, None, "Glazed pads, surely.", 5.0, markup="plain"),
            Comment("t", "b", "a", "marguerite", NOON.replace(microsecond=431000), None, "Cured by sanding."),
        ],
        [
            Review(
                "Roomy boot.",
                None,
                "Honda",
                "Fit",
                2009,
                NOON,
                4.5,
                "Good",
                "marguerite",
                None,
                {"value": 5.0},
            ),
            Review("Noisy cabin.", "r2", author="thaddeus"),
        ],
    )


def contents(store):
    return list(store.reviews()), list(store.discussions())


def parents(store):
    return {comment.id: comment.parent_id for found in store.discussions() for comment in found.comments}
