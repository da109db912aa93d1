"""The register of feature groups. A group is a function from `Posts` to named columns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pipeline.threads.features.posts import Posts

Columns = dict[str, np.ndarray]
Compute = Callable[[Posts], Columns]


class Group(NamedTuple):
    name: str  # what the study's ablation leaves out together
    subject: str  # what a reason calls it: a key of reasons.PHRASES, or the words themselves
    published: bool
    compute: Compute


GROUPS: list[Group] = []


def feature_group(name: str, subject: str, *, published: bool = False) -> Callable[[Compute], Compute]:
    def register(compute: Compute) -> Compute:
        GROUPS.append(Group(name, subject, published, compute))
        return compute

    return register
