"""What a review can praise or complain about: the whole, a topic, or a term such as "transmission"."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pipeline.answers.payloads import Row
from pipeline.answers.words import distinct_words
from pipeline.reviews.vehicles import normalise_make

PRAISE, COMPLAINT = 0, 1
SIDES = ("praise", "complaint")
SIDE_OF_POLARITY = {"positive": PRAISE, "negative": COMPLAINT}
OVERALL = "overall:overall"  # A subject is "kind:name".


class Mention(NamedTuple):
    """An opinion as the report stores it. Spans count code points."""

    side: int
    term: str | None
    topic: str | None
    sentence: list[int]
    aspect: list[int] | None
    opinion: list[int] | None
    certainty: int  # per cent

    def is_about(self, subject: str) -> bool:
        return subject in (OVERALL, f"term:{self.term}", f"topic:{self.topic}")


def kind_of(subject: str) -> str:
    return subject.partition(":")[0]


def name_of(subject: str) -> str:
    return subject.partition(":")[2]


def verdicts(review: Row) -> Iterator[tuple[str, int]]:
    """The subject and side of all that a row of opinions says. A term may be both praised and blamed."""
    level = review.get("level")
    if level is not None and level != 3:
        yield OVERALL, PRAISE if level > 3 else COMPLAINT
    for topic, verdict in (review.get("topics") or {}).items():
        if verdict:
            yield f"topic:{topic}", PRAISE if verdict > 0 else COMPLAINT
    # A car's name is no part of it, and would always stand out: only Camry owners blame "the Camry".
    own = _words_of_car(review.get("make"), review.get("model"))
    for opinion in review.get("opinions") or ():
        term, side = opinion["term"], SIDE_OF_POLARITY.get(opinion["polarity"])
        if term and side is not None and not _words_of_term(term) <= own:
            yield f"term:{term}", side


@lru_cache(maxsize=4096)
def _words_of_car(make: str | None, model: str | None) -> set[str]:
    joined = (model or "").replace("-", "")
    return distinct_words(f"car {make or ''} {model or ''} {joined}")


@lru_cache(maxsize=4096)
def _words_of_term(term: str) -> set[str]:
    """With a make's nickname spelt out."""
    return distinct_words(" ".join(normalise_make(word) or "" for word in term.split()))
