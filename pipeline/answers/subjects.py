"""What a review can praise or complain about: the whole, a topic, or a term such as "transmission"."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.answers.payloads import Row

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
    for opinion in review.get("opinions") or ():
        if opinion["term"] and opinion["polarity"] in SIDE_OF_POLARITY:
            yield f"term:{opinion['term']}", SIDE_OF_POLARITY[opinion["polarity"]]
