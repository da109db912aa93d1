"""Praise and complaints, as shares of reviews: for each subject, or for one subject in each group."""

from typing import NamedTuple

import numpy as np

from pipeline.answers.intervals import Share
from pipeline.answers.review_index import Car, Mask, ReviewIndex
from pipeline.answers.subjects import COMPLAINT, PRAISE


class Figure(NamedTuple):
    subject: str
    praise: Share
    complaints: Share

    def on(self, side: int) -> Share:
        return self.complaints if side == COMPLAINT else self.praise


def figures_by_subject(index: ReviewIndex, mask: Mask, side: int = COMPLAINT) -> list[Figure]:
    """What these reviews speak of, the subject with most on that side first."""
    total = int(mask.sum())
    figures = [
        Figure(subject, Share(praise, total), Share(complaints, total))
        for subject, (praise, complaints) in zip(index.subjects, index.tally(mask), strict=True)
        if praise or complaints
    ]
    return sorted(
        figures, key=lambda figure: (-figure.on(side).reviews, -figure.on(1 - side).reviews, figure.subject)
    )


def figure_of(index: ReviewIndex, mask: Mask, subject: str) -> Figure:
    shares = (
        Share(int((index.saying(subject, side) & mask).sum()), int(mask.sum()))
        for side in (PRAISE, COMPLAINT)
    )
    return Figure(subject, *shares)


def figures_by_group(index: ReviewIndex, mask: Mask, subject: str, by: str) -> dict[str, Figure]:
    """One subject by make, model, year (of the model), date (year written) or quarter, in order of name.

    Reviews that do not say which group they are in are left out.
    """
    if by in ("date", "quarter"):
        months, keys = np.unique(index.date // 100, return_inverse=True)
        labels = [_period(month, by) for month in months.tolist()]
    else:
        keys, labels = index.vehicle, [_group(vehicle, by) for vehicle in index.vehicles]
    names, group_of_key = np.unique(np.array(labels, object), return_inverse=True)
    groups = group_of_key[keys]
    totals, praise, complaints = (
        np.bincount(groups[mask & among], minlength=len(names)).tolist()
        for among in (mask, index.saying(subject, PRAISE), index.saying(subject, COMPLAINT))
    )
    return {
        name: Figure(subject, Share(praised, total), Share(blamed, total))
        for name, total, praised, blamed in zip(names, totals, praise, complaints, strict=True)
        if name and total
    }


def _period(year_and_month: int, by: str) -> str:
    year, month = divmod(year_and_month, 100)
    if not year:
        return ""
    return str(year) if by == "date" else f"{year} Q{(month + 2) // 3}"


def _group(vehicle: Car, by: str) -> str:
    if getattr(vehicle, by) is None:
        return ""
    return str(vehicle.up_to("model")) if by == "model" else str(getattr(vehicle, by))
