"""The one way loops are compiled: without the GIL, cached on disk where that is possible."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba

# Sums may be reordered and fused, which lets them vectorise. Infinities and NaN keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}


def kernel(
    function: Callable[..., Any] | None = None,
    *,
    reorder: bool = False,
    allocates: bool = True,
    inner: bool = False,
    gil: bool = False,
) -> Any:
    """Compile a function with Numba, as `@kernel` or with options, as `@kernel(reorder=True)`.

    `allocates=False` promises that no array is created or returned, which spares all reference counting.
    `inner=True` marks a function that only other kernels call, which compiles faster.
    Numba's cache misses edits to a kernel called from another file, so keep callers and callees together.
    """
    if function is None:
        return partial(kernel, reorder=reorder, allocates=allocates, inner=inner, gil=gil)
    options: dict[str, Any] = {
        "nogil": not gil,
        "error_model": "numpy",
        "fastmath": _REORDER if reorder else False,
        "_nrt": allocates,
        "no_cpython_wrapper": inner,
        "no_cfunc_wrapper": True,
    }
    try:
        return numba.njit(cache=not inner, **options)(function)
    except RuntimeError:  # neither the package nor the home folder is writable
        return numba.njit(**options)(function)
