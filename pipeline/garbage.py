"""Python's search for reference cycles, which finds next to nothing among rows."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARE = (200_000, 2, 2)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Rows are many and short-lived, and searching them as often as Python does takes a fifth of the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(*_RARE)
    try:
        yield
    finally:
        if thresholds != _RARE:  # else whoever set them, in any thread, puts them back
            gc.set_threshold(*thresholds)
