"""A shard's piece of the review report: columns to count in, a word index, and the texts to quote."""

from collections import defaultdict
from operator import itemgetter
from pathlib import Path

from pipeline.answers.links import web_address
from pipeline.answers.payloads import Part, Row, write_payload, write_table
from pipeline.answers.subjects import SIDE_OF_POLARITY, verdicts
from pipeline.answers.words import WORD_BUCKETS, bucket_of, distinct_words
from pipeline.jsonl import read_jsonl

SHOWN_FIELDS = ("site", "id", "make", "model", "year", "rating", "title", "author", "text")
_MENTIONED = itemgetter("term", "topic", "sentence", "aspect", "opinion")


def write_part(opinions_dir: Path, tags_dir: Path, destination: Path) -> dict[str, int]:
    reviews = list(read_jsonl(opinions_dir / "opinions.jsonl"))
    summaries = {row["number"]: row["summaries"] for row in read_jsonl(tags_dir / "summaries.jsonl")}
    quotable = (_quotable(review, summaries.get(review["number"], [])) for review in reviews)
    Part.describe(
        destination,
        columns=write_payload(destination, "columns", _columns(reviews)),
        words=[write_payload(destination, "words", bucket) for bucket in _word_index(reviews)],
        chunks=write_table(destination, "reviews", quotable),
    )
    return {"reviews": len(reviews)}


def _columns(reviews: list[Row]) -> Row:
    """A fact is 2 × subject + side, and a review has each at most once. `sizes` counts a review's facts."""
    vehicles: dict[tuple[object, ...], int] = {}
    subjects: dict[str, int] = {}
    facts = [
        sorted({2 * subjects.setdefault(subject, len(subjects)) + side for subject, side in verdicts(review)})
        for review in reviews
    ]
    vehicle = [
        vehicles.setdefault((review.get("make"), review.get("model"), review.get("year")), len(vehicles))
        for review in reviews
    ]
    return {
        "vehicles": list(vehicles),
        "subjects": list(subjects),
        "number": [review["number"] for review in reviews],
        "vehicle": vehicle,
        "date": [int((review.get("date") or "0")[:10].replace("-", "")) for review in reviews],
        "sizes": [len(own) for own in facts],
        "facts": [fact for own in facts for fact in own],
    }


def _word_index(reviews: list[Row]) -> list[list[tuple[str, list[int]]]]:
    positions: defaultdict[str, list[int]] = defaultdict(list)
    for position, review in enumerate(reviews):
        for word in distinct_words(review["text"]):
            positions[word].append(position)
    buckets: list[list[tuple[str, list[int]]]] = [[] for _ in range(WORD_BUCKETS)]
    for word in sorted(positions):
        buckets[bucket_of(word)].append((word, positions[word]))
    return buckets


def _quotable(review: Row, summaries: list[list[str]]) -> Row:
    row = {name: review[name] for name in SHOWN_FIELDS if review.get(name) is not None}
    if review.get("date"):
        row["date"] = review["date"][:10]
    if url := web_address(review.get("url")):
        row["url"] = url
    row["summaries"] = [" ".join(words) for words in summaries if words]
    row["mentions"] = [  # In the order of Mention's fields.
        (side, *_MENTIONED(found), round(100 * found["probability"]))
        for found in review.get("opinions") or ()
        if (side := SIDE_OF_POLARITY.get(found["polarity"])) is not None
    ]
    return row
