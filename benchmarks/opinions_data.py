"""The shared corpora that the opinion model is built from and measured on."""

import csv
import gzip
from collections.abc import Iterable
from typing import NamedTuple

from benchmarks.measuring import SHARED
from crawlers.reading import read_reviews
from pipeline.opinions.examples import Example, read_labelled_lines
from pipeline.opinions.settings import MODELS
from schemas.records import Review

DATA = SHARED / "data"
DOMAINS = ("beauty", "electronics", "fashion", "home")
TOPICS = (
    "value",
    "space",
    "comfort",
    "interior",
    "exterior",
    "performance",
    "safety",
    "economy",
    "reliability",
)


class LabelledReview(NamedTuple):
    text: str
    stars: float
    topics: dict[str, int]


def dmaste(part: str, domains: Iterable[str] = DOMAINS) -> list[Example]:
    return [
        e for domain in domains for e in read_labelled_lines(DATA / f"opinions/dmaste/{domain}/{part}.txt")
    ]


def aste(name: str, part: str) -> list[Example]:
    return read_labelled_lines(DATA / f"opinions/aste-v2/{name}/{part}_triplets.txt")


def car_sentences() -> list[Example]:
    return read_labelled_lines(MODELS / "opinions-sentences.txt")


def labelled_cars() -> list[LabelledReview]:
    with (DATA / "opinions/car-aspects-300.csv").open(encoding="utf-8", newline="") as lines:
        _, *rows = csv.reader(lines)
    return [
        LabelledReview(
            text,
            float(stars),
            {t: int(float(v)) for t, v in zip(TOPICS, verdicts, strict=True) if float(v or 0)},
        )
        for text, stars, *verdicts in rows
    ]


def opinrank() -> list[dict[str, str]]:
    with gzip.open(DATA / "reviews/opinrank-cars.csv.gz", "rt", encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def owner_ratings() -> dict[str, dict[str, str]]:
    with (DATA / "reviews/opinrank-car-ratings.csv").open(encoding="utf-8", newline="") as lines:
        return {row["docid"]: row for row in csv.DictReader(lines)}


def starred() -> list[Review]:
    return [review for review in read_reviews(DATA / "reviews/edmunds-lexus.csv.gz") if review.rating]
