"""Hard rules on which labels may follow which."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crf.errors import InputError


@dataclass(frozen=True)
class Constraints:
    """Pairs (parent's label, child's label) that may not occur, and labels barred from roots and leaves."""

    forbidden: Sequence[tuple[Any, Any]] = ()
    not_first: Sequence[Any] = ()
    not_last: Sequence[Any] = ()


def split_tag(label: Any) -> tuple[str, str]:
    """The place in a span and the span's kind: "B-PER" gives ("B", "PER"), "Opinion-E-P" ("E", "Opinion-P").

    Other labels are outside any span, with the place "O".
    """
    parts = str(label).split("-")
    for index, part in enumerate(parts):
        if part in ("B", "I", "M", "E", "L", "S", "U"):
            place = {"M": "I", "L": "E", "U": "S"}.get(part, part)
            return place, "-".join(parts[:index] + parts[index + 1 :])
    return "O", ""


def _of_scheme(scheme: str, labels: Sequence[Any]) -> Constraints:
    tags = {label: split_tag(label) for label in labels}
    if all(place == "O" for place, _ in tags.values()) and set(labels) != {"O"}:
        raise InputError(f"constraints={scheme!r} needs labels such as 'B-PER', but they are {labels!r:.400}")
    # The places after which a span must go on. In BME, a B may stand alone.
    unfinished = {"BIO": (), "BME": ("I",), "BIOES": ("B", "I")}[scheme]

    def allowed(before: tuple[str, str], after: tuple[str, str]) -> bool:
        if after[0] in ("I", "E"):
            return before[0] in ("B", "I") and before[1] == after[1]
        return before[0] not in unfinished

    return Constraints(
        forbidden=[(a, b) for a in labels for b in labels if not allowed(tags[a], tags[b])],
        not_first=[label for label in labels if tags[label][0] in ("I", "E")],
        not_last=[label for label in labels if tags[label][0] in unfinished],
    )


def barred(constraints: Constraints | str | None, labels: Sequence[Any]) -> np.ndarray:
    """Booleans of shape [L + 2, L]: a row for each parent label, then one for roots and one for leaves."""
    if constraints in ("BIO", "BME", "BIOES"):
        constraints = _of_scheme(str(constraints), labels)
    elif constraints is None:
        constraints = Constraints()
    if not isinstance(constraints, Constraints):
        raise InputError(f"constraints is {constraints!r:.60}; use 'BIO', 'BME', 'BIOES' or a Constraints")
    numbers = {label: number for number, label in enumerate(labels)}
    table = np.zeros((len(labels) + 2, len(labels)), np.bool_)
    try:
        for parent, child in constraints.forbidden:
            table[numbers[parent], numbers[child]] = True
        table[-2, [numbers[label] for label in constraints.not_first]] = True
        table[-1, [numbers[label] for label in constraints.not_last]] = True
    except KeyError as error:
        raise InputError(f"constraints name the label {error}, which is not one of {labels!r:.400}") from None
    except (TypeError, ValueError):
        raise InputError(f"{constraints!r:.200} must hold a list of pairs, and two lists of labels") from None
    return table
