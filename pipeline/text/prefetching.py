"""Asking for memory a few steps before a kernel needs it. Tables of words outgrow the nearest caches."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from crf.simd import Code, operation

FLOATS_A_LINE = 16
_READ_SOON = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, into every cache, as data


@operation()
def prefetch(code: Code, array: Any, place: Any) -> None:
    """`place` counts items of the flattened array. It is only a hint, so it may lie outside."""
    builder = code.builder
    arguments = [builder.bitcast(builder.gep(array.data, [place]), cgutils.voidptr_t), *_READ_SOON]
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments)
