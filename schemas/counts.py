"""What a write did."""

from dataclasses import dataclass, field
from operator import add


@dataclass
class Tally:
    new: int = 0
    updated: int = 0
    unchanged: int = 0  # stored by an earlier write
    repeated: int = 0  # given twice in this write
    forgotten: int = 0  # kept out, at a user's wish

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(add, vars(self).values(), vars(other).values()))

    @property
    def total(self) -> int:
        return self.new + self.updated + self.unchanged + self.repeated + self.forgotten


@dataclass
class Counts:
    threads: Tally = field(default_factory=Tally)
    openings: Tally = field(default_factory=Tally)
    comments: Tally = field(default_factory=Tally)  # without opening posts
    reviews: Tally = field(default_factory=Tally)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(add, vars(self).values(), vars(other).values()))

    @property
    def changed(self) -> int:
        tallies = (self.threads, self.openings, self.comments, self.reviews)
        return sum(tally.new + tally.updated for tally in tallies)
