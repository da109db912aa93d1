"""How well rows of opinions agree with labels and with stars."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

from pipeline.opinions.examples import Example

Rows = Sequence[Mapping[str, Any]]


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, found: Set[Hashable], true: Set[Hashable]) -> "Score":
        hits = len(found & true)
        return cls(
            hits / max(len(found), 1), hits / max(len(true), 1), 2 * hits / max(len(found) + len(true), 1)
        )


def triplet_scores(rows: Rows, examples: Sequence[Example]) -> dict[str, Score]:
    """Exact matches of whole triplets, and of their parts."""
    found = {
        (text, opinion["aspect"] and tuple(opinion["aspect"]), tuple(opinion["opinion"]), opinion["polarity"])
        for text, row in enumerate(rows)
        for opinion in row["opinions"]
    }
    true = {(text, *triplet[:3]) for text, example in enumerate(examples) for triplet in example.triplets}

    def part(triplets: Iterable[tuple[Any, ...]], place: int) -> set[Hashable]:
        return {(triplet[0], triplet[place]) for triplet in triplets if triplet[place]}

    return {
        "triplets": Score.of(found, true),
        "aspects": Score.of(part(found, 1), part(true, 1)),
        "opinions": Score.of(part(found, 2), part(true, 2)),
    }


def topic_scores(found: Sequence[Mapping[str, int]], true: Sequence[Mapping[str, int]]) -> dict[str, Score]:
    """Micro scores over (review, topic, verdict)."""

    def verdicts(reviews: Sequence[Mapping[str, int]], signs: tuple[int, ...]) -> set[Hashable]:
        return {
            (at, *item) for at, topics in enumerate(reviews) for item in topics.items() if item[1] in signs
        }

    return {
        name: Score.of(verdicts(found, signs), verdicts(true, signs))
        for name, signs in (("topics", (1, -1)), ("complaints", (-1,)))
    }
