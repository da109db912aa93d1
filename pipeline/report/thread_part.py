"""A shard's piece of the thread report: a catalogue to list and search, and each thread with its digest."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.answers.digest import digest, overlooked, title_of
from pipeline.answers.links import web_address
from pipeline.answers.payloads import Part, Row, write_payload, write_table
from pipeline.answers.settings import DigestSettings
from pipeline.answers.words import excerpt
from pipeline.jsonl import read_jsonl

TEASER_WORDS = 30


def write_part(prediction_dir: Path, destination: Path, settings: DigestSettings) -> dict[str, int]:
    catalogue: list[Row] = []

    def threads() -> Iterator[Row]:
        for thread in read_jsonl(prediction_dir / "ranking.jsonl"):
            for linked in (thread, *thread["comments"]):
                linked["url"] = web_address(linked.get("url"))
            thread["title"] = title_of(thread)
            thread["digest"] = digest(thread, settings)
            thread["overlooked"] = overlooked(thread, settings)
            catalogue.append(_listing(thread))
            yield thread

    chunks = write_table(destination, "threads", threads())
    Part.describe(destination, catalogue=write_payload(destination, "catalogue", catalogue), chunks=chunks)
    return {"threads": len(catalogue)}


def _listing(thread: Row) -> Row:
    opening, *comments = thread["comments"]
    return {
        "site": thread["site"],
        "id": thread["thread_id"],
        "title": thread["title"],
        "date": (opening.get("created") or "")[:10],
        "comments": len(comments),
        "good": sum(1 for comment in comments if comment["good"]),
        "overlooked": len(thread["overlooked"]),
        "teaser": excerpt(thread["digest"][0]["text"], TEASER_WORDS) if thread["digest"] else "",
    }
