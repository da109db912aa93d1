"""Moves offsets in cleaned text back to the text as given."""

from collections.abc import Sequence

import numpy as np

from pipeline.text.rules import Edits


def restore_offsets(starts: np.ndarray, ends: np.ndarray, history: Sequence[Edits]) -> None:
    """Undo the edits in place. A span that touches a replacement covers all that was replaced."""
    for edits in reversed(history):
        new_start, new_end, old_start, old_end = np.array([(0, 0, 0, 0), *edits]).T
        edit = np.searchsorted(new_start, starts, side="right") - 1
        past = starts - new_end[edit]
        starts[:] = np.where(past < 0, old_start[edit], old_end[edit] + past)
        edit = np.searchsorted(new_start, ends, side="left") - 1
        ends[:] = old_end[edit] + np.maximum(ends - new_end[edit], 0)
