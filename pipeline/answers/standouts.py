"""Complaints that a car draws far more often than other cars do.

Of a subject's K complaints, a car with a fraction f of the reviews would draw Binomial(K, f) by chance. That
tail errs on the safe side of Fisher's exact test. Benjamini and Hochberg's procedure then runs over every
pair of car and subject, those with no complaint included, so that few of the pairs listed are flukes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from pipeline.answers.intervals import Share
from pipeline.answers.review_index import Car, ReviewIndex
from pipeline.answers.subjects import COMPLAINT

LEVELS = ("make", "model", "year")
FALSE_DISCOVERY_RATE = 0.01
FEWEST_COMPLAINTS = 5
SMALLEST_RATIO = 1.5


class Standout(NamedTuple):
    level: str
    car: Car
    subject: str
    own: Share
    others: Share
    chance: float  # adjusted for the number of comparisons


def find_standouts(index: ReviewIndex, levels: Sequence[str] = LEVELS) -> list[Standout]:
    """Those of makes, of models and of model years, each level surest first."""
    return [standout for level in levels for standout in _at_level(index, level)]


def _at_level(index: ReviewIndex, level: str) -> list[Standout]:
    cars: dict[Car, int] = {}
    group_of_vehicle = [
        cars.setdefault(vehicle.up_to(level), len(cars)) if _is_named(vehicle, level) else -1
        for vehicle in index.vehicles
    ]
    groups = np.where(index.kept, np.array(group_of_vehicle, np.int64)[index.vehicle], -1)
    reviews = np.bincount(groups[groups >= 0], minlength=len(cars))
    total = int(reviews.sum())
    if np.count_nonzero(reviews) < 2:
        return []

    complaints = index.facts % 2 == COMPLAINT
    group, subject = groups[index.fact_review[complaints]], index.facts[complaints] // 2
    group, subject = group[group >= 0], subject[group >= 0]
    everywhere = np.bincount(subject, minlength=len(index.subjects))
    tests = np.count_nonzero(everywhere >= FEWEST_COMPLAINTS) * np.count_nonzero(reviews)
    pairs, own = np.unique(group * len(everywhere) + subject, return_counts=True)
    group, subject = np.divmod(pairs, len(everywhere))
    size, others = reviews[group], everywhere[subject] - own

    # Pairs too small to matter keep a chance of 1, so they still count against the rest.
    notable = (own >= FEWEST_COMPLAINTS) & (own * (total - size) >= SMALLEST_RATIO * others * size)
    group, subject, own, size, others = (column[notable] for column in (group, subject, own, size, others))
    chances = adjust_for_many(bdtrc(own - 1, own + others, size / total), int(tests))
    named = list(cars)
    found = [
        Standout(
            level,
            named[group[at]],
            index.subjects[subject[at]],
            Share(int(own[at]), int(size[at])),
            Share(int(others[at]), total - int(size[at])),
            float(chances[at]),
        )
        for at in np.flatnonzero(chances <= FALSE_DISCOVERY_RATE)
    ]
    return sorted(found, key=lambda standout: (standout.chance, str(standout.car), standout.subject))


def _is_named(vehicle: Car, level: str) -> bool:
    if level == "year":
        return vehicle.model is not None and vehicle.year is not None
    return getattr(vehicle, level) is not None


def adjust_for_many(chances: np.ndarray, tests: int) -> np.ndarray:
    """Benjamini and Hochberg's adjusted chances, where the tests not given had a chance of 1."""
    order = np.argsort(chances, kind="stable")
    scaled = chances[order] * tests / np.arange(1, len(chances) + 1)
    adjusted = np.empty_like(chances)
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(adjusted, 1.0)
