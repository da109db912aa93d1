"""Every thread of a run, known by position, to be found without reading their comments."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pipeline.answers.payloads import Part, Row, Table


class Catalogue:
    def __init__(self, part_folders: Sequence[Path]) -> None:
        self.parts = [Part(folder) for folder in part_folders]
        self.listings: list[Row] = [
            row for part in self.parts for row in part.read(part.contents["catalogue"])
        ]

    def find(self, typed: str) -> list[int]:
        """The threads with this id, else those whose title holds all these words."""
        with_id = [position for position, listing in enumerate(self.listings) if listing["id"] == typed]
        words = typed.lower().split()
        return with_id or [
            position
            for position, listing in enumerate(self.listings)
            if all(word in listing["title"].lower() for word in words)
        ]

    def largest(self, positions: Iterable[int], count: int) -> list[Row]:
        """The whole rows of those with the most comments."""
        ordered = sorted(positions, key=lambda position: -self.listings[position]["comments"])
        return list(Table(self.parts).take(ordered[: max(count, 0)]))
