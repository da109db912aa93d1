"""Every review of a run as columns, to select from and count in."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.answers.payloads import Part, Table
from pipeline.answers.subjects import OVERALL
from pipeline.answers.words import Keyword, Query, bucket_of
from pipeline.jsonl import read_json

Mask = NDArray[np.bool_]


class Car(NamedTuple):
    """A review's vehicle or, where None stands for any, a choice of vehicles."""

    make: str | None = None
    model: str | None = None
    year: int | None = None

    def __str__(self) -> str:
        return " ".join(str(part) for part in (self.year, self.make, self.model) if part) or "all cars"

    def up_to(self, field: str) -> "Car":
        """The wider choice that keeps only this field and those before it."""
        return Car(self.make, None if field == "make" else self.model, self.year if field == "year" else None)

    def covers(self, other: "Car") -> bool:
        return all(mine is None or mine == theirs for mine, theirs in zip(self, other, strict=True))


class ReviewIndex:
    """Reviews are known by position. Duplicates keep theirs, but no selection holds them."""

    def __init__(self, part_folders: Sequence[Path], duplicates_dir: Path | None) -> None:
        self.parts = [Part(folder) for folder in part_folders]
        self.rows = Table(self.parts)
        vehicles: dict[Car, int] = {}
        subjects = {OVERALL: 0}
        pieces: dict[str, list[NDArray[np.int64]]] = {
            name: [np.zeros(0, np.int64)] for name in ("number", "vehicle", "date", "sizes", "facts")
        }
        for part in self.parts:
            columns = part.read(part.contents["columns"])
            arrays = {name: np.array(columns[name], np.int64) for name in pieces}
            arrays["vehicle"] = _renumber(vehicles, map(Car._make, columns["vehicles"]))[arrays["vehicle"]]
            subject, side = np.divmod(arrays["facts"], 2)
            arrays["facts"] = 2 * _renumber(subjects, columns["subjects"])[subject] + side
            for name, array in arrays.items():
                pieces[name].append(array)
        self._starts = np.cumsum([len(piece) for piece in pieces["number"]])[:-1]
        number, self.vehicle, self.date, sizes, self.facts = map(np.concatenate, pieces.values())
        self.fact_review = np.repeat(np.arange(len(sizes)), sizes)
        self.vehicles, self.subjects = list(vehicles), list(subjects)
        duplicates = read_json(duplicates_dir / "duplicates.json") if duplicates_dir else []
        self.kept: Mask = ~np.isin(number, duplicates)

    def cars(self) -> list[Car]:
        """The vehicles that have a review."""
        return [self.vehicles[vehicle] for vehicle in np.unique(self.vehicle[self.kept])]

    def of_car(self, car: Car) -> Mask:
        return self.kept & np.array([car.covers(vehicle) for vehicle in self.vehicles], bool)[self.vehicle]

    def saying(self, subject: str, side: int) -> Mask:
        mask = np.zeros_like(self.kept)
        if subject in self.subjects:
            mask[self.fact_review[self.facts == 2 * self.subjects.index(subject) + side]] = True
        return mask & self.kept

    def matching(self, query: Query) -> Mask:
        mask = np.zeros_like(self.kept)
        for keywords in query:
            mask |= np.logical_and.reduce([self._holding(keyword) for keyword in keywords])
        return mask & self.kept

    def _holding(self, keyword: Keyword) -> Mask:
        mask = np.zeros_like(self.kept)
        for start, part in zip(self._starts, self.parts, strict=True):
            for word, positions in part.read(part.contents["words"][bucket_of(keyword.typed)]):
                if word[0] == keyword.typed[0] and keyword.matches(word):
                    mask[start + np.array(positions)] = True
        return mask

    def tally(self, mask: Mask) -> list[list[int]]:
        """counts[subject][side]: how many of these reviews say so."""
        counts = np.bincount(self.facts[mask[self.fact_review]], minlength=2 * len(self.subjects))
        return counts.reshape(-1, 2).tolist()

    def newest_first(self, mask: Mask) -> list[int]:
        positions = np.flatnonzero(mask)
        return positions[np.argsort(-self.date[positions], kind="stable")].tolist()


def _renumber(known: dict, keys: Iterable[object]) -> NDArray[np.int64]:
    """From a part's own numbers for these keys to the run's, which grow as needed."""
    return np.array([known.setdefault(key, len(known)) for key in keys], np.int64)
