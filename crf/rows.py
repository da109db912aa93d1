"""Vector arithmetic on rows of float32, for use inside kernels.

A row holds one number for each label, padded to a multiple of LANES. Left to itself, the compiler treats
loops this short as scalar leftovers, so these Numba intrinsics spell the vectors out. They check nothing.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from crf.simd import INDEX, INTEGERS, LANES, Code, operation

_LOWEST = -3e38


def padded(n_labels: int) -> int:
    return -(-n_labels // LANES) * LANES


@operation()
def add_rows(code: Code, out: Any, table: Any, offsets: Any, factors: Any, count: Any) -> None:
    """out += factors[k] * (the row of the flattened table that begins at offsets[k]), for k < count."""
    code.gather(out, table, (offsets, factors, count), code.fused)


@operation()
def max_rows(code: Code, out: Any, table: Any, offsets: Any, addends: Any, count: Any) -> None:
    """out = max(out, addends[k] + the row at offsets[k]), for k < count."""
    code.gather(out, table, (offsets, addends, count), lambda a, row, top: code.larger(top, code.add(a, row)))


@operation()
def spread_row(code: Code, row: Any, table: Any, offsets: Any, factors: Any, count: Any) -> None:
    """The row of the table at offsets[k] += factors[k] * row, for k < count: the adjoint of add_rows."""

    def work(start: Any, places: range) -> None:
        values = {place: code.load(code.builder.gep(row.data, [start]), place) for place in places}
        with cgutils.for_range(code.builder, count) as loop:
            target, factor = code.term(table, start, offsets, factors, loop.index)
            for place, value in values.items():
                code.store(code.fused(factor, value, code.load(target, place)), target, place)

    code.each_tile(row, work)


@operation(types.uint64)
def look_up(code: Code, offsets: Any, slots: Any, columns: Any, count: Any) -> Any:
    """offsets[k] = max(slots[columns[k]], 0) for k < count <= 64. Returns a bit for each negative one."""
    builder, zero = code.builder, INTEGERS.element(0)
    negative = cgutils.alloca_once_value(builder, INDEX(0))
    with cgutils.for_range(builder, count) as loop:
        slot = builder.load(builder.gep(slots.data, [builder.load(builder.gep(columns.data, [loop.index]))]))
        below = builder.icmp_signed("<", slot, zero)
        builder.store(builder.select(below, zero, slot), builder.gep(offsets.data, [loop.index]))
        bit = builder.shl(builder.zext(below, INDEX), loop.index)
        builder.store(builder.or_(builder.load(negative), bit), negative)
    return builder.load(negative)


@operation()
def prefetch(code: Code, array: Any, index: Any) -> None:
    """Starts to bring array[index] into the cache. Any index is safe."""
    builder, word = code.builder, INTEGERS.element
    address = builder.bitcast(builder.gep(array.data, [index]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, word(0), word(3), word(1)])


@operation(types.uint64)
def lowest_bit(code: Code, bits: Any) -> Any:
    return code.builder.cttz(bits, cgutils.true_bit)


@operation()
def fill(code: Code, out: Any, value: Any) -> None:
    code.assign(out, lambda: code.vector(value))


@operation()
def shift(code: Code, out: Any, row: Any, amount: Any) -> None:
    """out = row + amount"""
    code.assign(out, lambda x: code.add(x, amount), row)


@operation()
def scale(code: Code, out: Any, factor: Any) -> None:
    code.assign(out, lambda x: code.times(x, factor), out)


@operation()
def add_scaled(code: Code, out: Any, row: Any, factor: Any) -> None:
    """out += row * factor"""
    code.assign(out, lambda x, y: code.fused(y, factor, x), out, row)


@operation()
def multiply(code: Code, out: Any, row: Any) -> None:
    code.assign(out, code.times, out, row)


@operation()
def divide(code: Code, out: Any, above: Any, below: Any, least: Any) -> None:
    """out = above / below, or 0 where below < least"""
    code.assign(out, lambda x, y: code.choose(y, "<", least, 0.0, code.builder.fdiv(x, y)), above, below)


@operation()
def variance(code: Code, out: Any) -> None:
    """p -> p (1 - p)"""
    code.assign(out, lambda p: code.times(p, code.fused(p, -1.0, 1.0)), out)


@operation()
def exponentiate(code: Code, out: Any, row: Any, top: Any) -> None:
    """out = exp(row - top), where top is at least the row's largest value."""
    code.assign(out, lambda x: code.exp(code.fused(top, -1.0, x)), row)


@operation()
def add_log(code: Code, out: Any, row: Any) -> None:
    """out += log(row)"""
    code.assign(out, lambda x, y: code.add(x, code.log(y)), out, row)


@operation(types.float32)
def highest(code: Code, row: Any) -> Any:
    return code.fold(row, _LOWEST, code.larger)


@operation(types.float32)
def lowest(code: Code, row: Any) -> Any:
    return code.fold(row, -_LOWEST, lambda a, b: code.choose(a, "<", b, a, b))


@operation(types.float32)
def total(code: Code, row: Any) -> Any:
    return code.fold(row, 0.0, code.add)


@operation(types.int64)
def find_at_least(code: Code, positions: Any, row: Any, threshold: Any) -> Any:
    """Writes where row >= threshold into the int32 positions, without a branch, and returns how many."""
    builder, byte = code.builder, ir.IntType(8)
    set_bits = [bytes(i for i in range(LANES) if mask >> i & 1).ljust(LANES, b"\0") for mask in range(256)]
    lookup = builder.module.globals.get("set_bits") or cgutils.global_constant(
        builder, "set_bits", cgutils.make_bytearray(b"".join(set_bits))
    )
    count = cgutils.alloca_once_value(builder, INDEX(0))
    with code.each_vector(row) as (offset, _):
        passed = builder.fcmp_ordered(">=", code.load(row.data, offset), code.vector(threshold))
        mask = builder.zext(builder.bitcast(passed, byte), INDEX)
        entry = builder.mul(mask, INDEX(LANES))
        lanes = code.load(builder.bitcast(lookup, byte.as_pointer()), entry, ir.VectorType(byte, LANES))
        first = code.vector(builder.trunc(offset, INTEGERS.element), INTEGERS)
        code.store(builder.add(builder.zext(lanes, INTEGERS), first), positions.data, builder.load(count))
        builder.store(builder.add(builder.load(count), builder.ctpop(mask)), count)
    return builder.load(count)


@operation()
def adagrad(
    code: Code, weights: Any, gradient: Any, squares: Any, units: Any, rate: Any, c1: Any, c2: Any
) -> None:
    """squares += units * gradient**2; a proximal step of length rate / sqrt(squares); gradient = 0.

    It runs on to the end of a vector, so the arrays must have that room, as `aligned_zeros` leaves.
    """
    builder, pull = code.builder, code.times(c1, rate)
    with code.each_vector(weights) as (offset, _):
        weight, slope, square, unit = (
            code.load(row.data, offset) for row in (weights, gradient, squares, units)
        )
        square = code.fused(code.times(slope, unit), slope, square)
        root = code.call(f"llvm.sqrt.v{LANES}f32", square)  # all is multiplied by this, to divide only once
        moved = builder.fsub(code.times(weight, root), code.times(slope, rate))
        moved = builder.fsub(
            moved, code.choose(moved, ">", pull, pull, code.larger(moved, builder.fneg(pull)))
        )
        code.store(builder.fdiv(moved, code.fused(code.add(c2, c2), rate, root)), weights.data, offset)
        code.store(square, squares.data, offset)
        code.store(code.vector(0.0), gradient.data, offset)
