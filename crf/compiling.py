"""The one way loops are compiled: without the GIL, cached on disk where that is possible."""

import contextlib
import gc
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numba
from llvmlite.binding import Linkage
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

# Sums may be reordered and fused, which lets them vectorise. Infinities and NaN keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}


class _LightCache(FunctionCache):
    """Loads compiled code without first importing the whole compiler, which takes half a second.

    That is enough for kernels on numbers and arrays. One that hashed strings would need more.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs only the next process's time
            super().save_overload(signature, compiled)


class _InnerCode(JITCodeLibrary):
    """Stays LLVM text, to be optimised and made machine code once, as part of the kernel that calls it."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # it has no globals in memory to be set


class _WholeCode(JITCodeLibrary):
    """Keeps the functions that it calls to itself, so that LLVM may drop their unused arguments.

    Numba passes a tuple of arrays as hundreds of numbers.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and function.name.startswith("_ZN"):
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _Compiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        code = _InnerCode if state.flags.no_cpython_wrapper else _WholeCode
        state.library = code(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # or it would search all the user's data for garbage, again and again
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


def kernel(
    function: Callable[..., Any] | None = None,
    *,
    reorder: bool = False,
    allocates: bool = True,
    inner: bool = False,
    gil: bool = False,
    includes: tuple[ModuleType, ...] = (),
) -> Any:
    """Compile a function with Numba, as `@kernel` or with options, as `@kernel(reorder=True)`.

    `allocates=False` promises that no array is created or returned, which spares all reference counting.
    `inner=True` marks a function that only other kernels call, which compiles faster.
    Numba's cache sees edits to the function's own file only: `includes` names the others it is built from.
    """
    if function is None:
        return partial(kernel, reorder=reorder, allocates=allocates, inner=inner, gil=gil, includes=includes)
    if includes:  # the cache's files are named after the function
        sources = b"".join(Path(str(module.__file__)).read_bytes() for module in includes)
        function.__qualname__ += f"_{zlib.crc32(sources):08x}"
    options: dict[str, Any] = {
        "nogil": not gil,
        "error_model": "numpy",
        "fastmath": _REORDER if reorder else False,
        "_nrt": allocates,
        "no_cpython_wrapper": inner,
        "no_cfunc_wrapper": True,
        "pipeline_class": _Compiler,
    }
    dispatcher: Any = numba.njit(**options)(function)
    if not inner:
        with contextlib.suppress(RuntimeError):  # neither the package nor the home folder is writable
            dispatcher._cache = _LightCache(function)
    return dispatcher
