"""The estimators' settings, and their checks."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Literal

from crf.constraints import Constraints
from crf.errors import InputError

# The optimiser of "A conditional random field framework for language process in product review mining".
PUBLISHED: dict[str, Any] = {
    "c2": 0.05,
    "max_iterations": 100,
    "num_memories": 10,
    "linesearch": "halving",
    "max_linesearch": 20,
    "sufficient_decrease": 0.4,
    "start_stop": True,
    "accelerate": False,
}

_CRFSUITE_SEARCHES = ("MoreThuente", "Backtracking", "StrongBacktracking")
_SWITCHES = ("all_possible_states", "all_possible_transitions", "start_stop", "accelerate", "warm_start")
_CHOICES: dict[str, tuple[Any, ...]] = {
    "algorithm": ("lbfgs", "l2sgd"),
    "linesearch": ("backtracking", "halving", *_CRFSUITE_SEARCHES),
    "order": (1, 2),
    **dict.fromkeys(_SWITCHES, (True, False)),
}
_AMOUNTS = ("c1", "c2", "min_freq", "epsilon", "delta", "sufficient_decrease")
_COUNTS = ("max_iterations", "num_memories", "period", "max_linesearch", "early_stopping")


@dataclass(kw_only=True, eq=False, repr=False)
class Options:
    """The constructor's arguments, stored as given. docs/crf/reference.md explains each."""

    c1: float = 0.0
    c2: float = 1.0
    labels: Sequence[Any] | None = None
    order: Literal[1, 2] = 1
    min_freq: float = 0
    all_possible_states: bool = False
    all_possible_transitions: bool = False
    start_stop: bool = False
    constraints: Constraints | str | None = None
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    algorithm: str = "lbfgs"
    accelerate: bool = True
    warm_start: bool = False
    max_iterations: int | None = None
    epsilon: float = 1e-5
    delta: float = 1e-5
    period: int = 10
    early_stopping: int | None = None
    num_memories: int = 4
    linesearch: str = "backtracking"
    max_linesearch: int = 20
    sufficient_decrease: float = 1e-4
    n_jobs: int | None = -1
    verbose: bool = False


DEFAULTS = {field.name: field.default for field in fields(Options)}


def check_amount(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1e20:
        raise InputError(f"{name} is {value!r}; it must be a number from 0 to 1e20")


def check_count(name: str, value: Any) -> None:
    if not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} is {value!r}; it must be a whole number, 1 or more")


def checked(given: Options) -> Options:
    """A copy in which None, as in sklearn-crfsuite, has become the default."""
    values = {name: getattr(given, name) for name in DEFAULTS}
    options = replace(Options(), **{name: value for name, value in values.items() if value is not None})
    for name, choices in _CHOICES.items():
        if getattr(options, name) not in choices:
            raise InputError(f"{name} is {getattr(options, name)!r}; use one of {choices}")
    for name in _AMOUNTS:
        check_amount(name, getattr(options, name))
    for name in _COUNTS:
        if getattr(options, name) is not None:
            check_count(name, getattr(options, name))
    if isinstance(options.labels, str):
        raise InputError(f"labels is {options.labels!r:.60}; give a list of labels")
    if options.sufficient_decrease >= 1:
        raise InputError(f"sufficient_decrease is {options.sufficient_decrease}; it must be below 1")
    return options


def count_threads(n_jobs: int | None) -> int:
    """As in joblib: -1 is every processor that this process may use, -2 all but one, and None is one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs is {n_jobs!r}; give a number of threads, or -1 for one on each processor")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(n_jobs) if n_jobs > 0 else max(usable + 1 + int(n_jobs), 1)
