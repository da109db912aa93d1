"""A run's results as rows."""

from collections.abc import Iterable, Iterator
from typing import Any

_COMMENT_FIELDS = (
    "probability",
    "good",
    "merit",
    "reasons",
    "parent_id",
    "author",
    "created",
    "score",
    "text",
    "url",
)


def opinion_rows(reviews: Iterable[dict[str, Any]], flat: bool) -> Iterator[dict[str, Any]]:
    """A row for each review. `flat`, for spreadsheets, gives topics columns and opinions words."""
    for review in reviews:
        row = {name: value for name, value in review.items() if name != "number"}
        if flat:
            topics = row.pop("topics")
            row["opinions"] = "; ".join(_in_words(opinion, row["text"]) for opinion in row["opinions"])
            row |= {f"topic_{topic}": verdict for topic, verdict in topics.items()}
        yield row


def _in_words(opinion: dict[str, Any], text: str) -> str:
    words = f"{text[slice(*opinion['opinion'])]} ({opinion['polarity']})"
    return f"{opinion['term']}: {words}" if opinion["term"] else words


def ranking_rows(
    threads: Iterable[dict[str, Any]], flat: bool, order: str = "probability"
) -> Iterator[dict[str, Any]]:
    """A row for each comment but the opening post, best first within its thread."""
    for thread in threads:
        for comment in sorted(thread["comments"][1:], key=lambda comment: -comment[order]):
            row = {"site": thread["site"], "thread_id": thread["thread_id"], "id": comment["id"]}
            row |= {name: comment[name] for name in _COMMENT_FIELDS}
            row |= {"class": comment["class"]} if "class" in comment else {}
            yield row | {"reasons": "; ".join(row["reasons"])} if flat else row
