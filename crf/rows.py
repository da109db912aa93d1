"""Vector arithmetic on rows of float32, for use inside kernels.

A row holds one number for each label, padded to a multiple of LANES. Left to itself, the compiler treats
loops this short as scalar leftovers, so these Numba intrinsics spell the vectors out. They are portable
LLVM, and check nothing. Numba's cache does not see edits here: touch `inference.py` after one.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
_TILE = 8  # vectors held in registers at once
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_INDEX = ir.IntType(64)
_LOWEST = -3e38


def padded(n_labels: int) -> int:
    return -(-n_labels // LANES) * LANES


class _Code:
    """Writes vector instructions. A Python number stands for a vector full of it."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def vector(self, value: Any, kind: Any = _FLOATS) -> Any:
        if isinstance(value, int | float):
            return ir.Constant(kind, [value] * LANES)
        if isinstance(value.type, ir.VectorType):
            return value
        one = self.builder.insert_element(ir.Constant(kind, ir.Undefined), value, _INTEGERS.element(0))
        return self.builder.shuffle_vector(one, one, ir.Constant(_INTEGERS, [0] * LANES))

    def load(self, pointer: Any, offset: Any, kind: Any = _FLOATS) -> Any:
        return self.builder.load(self._address(pointer, offset, kind), align=1)

    def store(self, value: Any, pointer: Any, offset: Any) -> None:
        self.builder.store(value, self._address(pointer, offset, value.type), align=1)

    def _address(self, pointer: Any, offset: Any, kind: Any) -> Any:
        offset = _INDEX(offset) if isinstance(offset, int) else offset
        return self.builder.bitcast(self.builder.gep(pointer, [offset]), kind.as_pointer())

    def call(self, name: str, *arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)

    def add(self, a: Any, b: Any) -> Any:
        return self.builder.fadd(self.vector(a), self.vector(b))

    def times(self, a: Any, b: Any) -> Any:
        return self.builder.fmul(self.vector(a), self.vector(b))

    def fused(self, a: Any, b: Any, c: Any) -> Any:
        return self.call(f"llvm.fmuladd.v{LANES}f32", *map(self.vector, (a, b, c)))

    def choose(self, a: Any, comparison: str, b: Any, yes: Any, no: Any) -> Any:
        test = self.builder.fcmp_ordered(comparison, self.vector(a), self.vector(b))
        return self.builder.select(test, self.vector(yes), self.vector(no))

    def larger(self, a: Any, b: Any) -> Any:
        return self.choose(a, ">", b, a, b)

    def polynomial(self, x: Any, coefficients: list[float]) -> Any:
        result: Any = coefficients[-1]
        for coefficient in coefficients[-2::-1]:
            result = self.fused(result, x, coefficient)
        return result

    def exp(self, x: Any) -> Any:
        """For x <= 0. Below -43 it gives 0, so that no product of two results is subnormal, and slow."""
        builder, rounder = self.builder, 12582912.0  # adding 1.5 * 2**23 leaves an integer in the low bits
        rounded = self.fused(x, 1.4426950408889634, rounder)
        rest = self.fused(self.add(rounded, -rounder), -0.6931471805599453, x)
        series = self.polynomial(rest, [1.0, 1.0, 1 / 2, 1 / 6, 1 / 24, 1 / 120, 1 / 720])
        exponent = builder.shl(builder.bitcast(rounded, _INTEGERS), self.vector(23, _INTEGERS))
        result = builder.bitcast(builder.add(builder.bitcast(series, _INTEGERS), exponent), _FLOATS)
        return self.choose(x, ">", -43.0, result, 0.0)

    def log(self, x: Any) -> Any:
        """Splits x into 2**e * m with m near 1; log m = 2 artanh((m - 1) / (m + 1)). Finite at 0."""
        builder, shift = self.builder, self.vector(23, _INTEGERS)
        bits = builder.bitcast(x, _INTEGERS)
        exponent = builder.ashr(builder.sub(bits, self.vector(0x3F3504F3, _INTEGERS)), shift)  # sqrt(1/2)
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, shift)), _FLOATS)
        ratio = builder.fdiv(self.add(mantissa, -1.0), self.add(mantissa, 1.0))
        series = self.times(ratio, self.polynomial(self.times(ratio, ratio), [2.0, 2 / 3, 2 / 5, 2 / 7]))
        return self.fused(builder.sitofp(exponent, _FLOATS), 0.6931471805599453, series)

    def each_vector(self, row: Any) -> Any:
        return cgutils.for_range_slice(self.builder, _INDEX(0), row.nitems, _INDEX(LANES))

    def fold(self, row: Any, first: float, combine: Callable[[Any, Any], Any]) -> Any:
        builder = self.builder
        running = cgutils.alloca_once_value(builder, self.vector(first))
        with self.each_vector(row) as (offset, _):
            builder.store(combine(builder.load(running), self.load(row.data, offset)), running)
        result = builder.load(running)
        for distance in (4, 2, 1):
            partners = ir.Constant(_INTEGERS, [lane ^ distance for lane in range(LANES)])
            result = combine(result, builder.shuffle_vector(result, result, partners))
        return builder.extract_element(result, _INTEGERS.element(0))

    def each_tile(self, row: Any, work: Callable[[Any, range], None]) -> None:
        """Cuts a row into tiles, with a copy of `work` for each size, so that a tile stays in registers."""
        builder = self.builder
        with cgutils.for_range_slice(builder, _INDEX(0), row.nitems, _INDEX(_TILE * LANES)) as (start, _):
            cases = [builder.append_basic_block() for _ in range(_TILE)]
            done = builder.append_basic_block()
            switch = builder.switch(builder.sub(row.nitems, start), cases[-1])
            for size, case in enumerate(cases, start=1):
                switch.add_case(_INDEX(size * LANES), case)
                builder.position_at_end(case)
                work(start, range(0, size * LANES, LANES))
                builder.branch(done)
            builder.position_at_end(done)

    def term(self, table: Any, start: Any, offsets: Any, factors: Any, k: Any) -> tuple[Any, Any]:
        builder = self.builder
        offset = builder.sext(builder.load(builder.gep(offsets.data, [k])), _INDEX)
        factor = self.vector(builder.load(builder.gep(factors.data, [k])))
        return builder.gep(table.data, [builder.add(offset, start)]), factor

    def gather(self, out: Any, table: Any, terms: tuple[Any, Any, Any], combine: Callable[..., Any]) -> None:
        builder, (offsets, factors, count) = self.builder, terms

        def work(start: Any, places: range) -> None:
            tile = builder.gep(out.data, [start])
            sums = {place: cgutils.alloca_once_value(builder, self.load(tile, place)) for place in places}
            with cgutils.for_range(builder, count) as loop:
                source, factor = self.term(table, start, offsets, factors, loop.index)
                for place, running in sums.items():
                    builder.store(combine(factor, self.load(source, place), builder.load(running)), running)
            for place, running in sums.items():
                self.store(builder.load(running), tile, place)

        self.each_tile(out, work)

    def assign(self, out: Any, expression: Callable[..., Any], *rows: Any) -> None:
        with self.each_vector(out) as (offset, _):
            self.store(expression(*(self.load(row.data, offset) for row in rows)), out.data, offset)


def _operation(returns: Any = types.void) -> Callable[[Callable[..., Any]], Any]:
    """Makes an intrinsic of a function that writes code. Arrays must be contiguous."""

    def decorate(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            arguments = []
            for kind, value in zip(signature.args[0], cgutils.unpack_tuple(builder, packed[0]), strict=True):
                if isinstance(kind, types.Array):
                    arguments.append(context.make_array(kind)(context, builder, value))
                else:
                    wanted = types.float32 if isinstance(kind, types.Float) else types.int64
                    arguments.append(context.cast(builder, value, kind, wanted))
            result = write(_Code(builder), *arguments)
            return context.get_dummy_value() if result is None else result

        def declare(_: Any, *arguments: Any) -> Any:
            return returns(types.StarArgTuple.from_types(arguments)), generate

        declare.__name__, declare.__doc__ = write.__name__, write.__doc__
        return intrinsic(declare)

    return decorate


@_operation()
def add_rows(code: _Code, out: Any, table: Any, offsets: Any, factors: Any, count: Any) -> None:
    """out += factors[k] * (the row of the flattened table that begins at offsets[k]), for k < count."""
    code.gather(out, table, (offsets, factors, count), code.fused)


@_operation()
def max_rows(code: _Code, out: Any, table: Any, offsets: Any, addends: Any, count: Any) -> None:
    """out = max(out, addends[k] + the row at offsets[k]), for k < count."""
    code.gather(out, table, (offsets, addends, count), lambda a, row, top: code.larger(top, code.add(a, row)))


@_operation()
def spread_row(code: _Code, row: Any, table: Any, offsets: Any, factors: Any, count: Any) -> None:
    """The row of the table at offsets[k] += factors[k] * row, for k < count: the adjoint of add_rows."""

    def work(start: Any, places: range) -> None:
        values = {place: code.load(code.builder.gep(row.data, [start]), place) for place in places}
        with cgutils.for_range(code.builder, count) as loop:
            target, factor = code.term(table, start, offsets, factors, loop.index)
            for place, value in values.items():
                code.store(code.fused(factor, value, code.load(target, place)), target, place)

    code.each_tile(row, work)


@_operation()
def fill(code: _Code, out: Any, value: Any) -> None:
    code.assign(out, lambda: code.vector(value))


@_operation()
def shift(code: _Code, out: Any, row: Any, amount: Any) -> None:
    """out = row + amount"""
    code.assign(out, lambda x: code.add(x, amount), row)


@_operation()
def scale(code: _Code, out: Any, factor: Any) -> None:
    code.assign(out, lambda x: code.times(x, factor), out)


@_operation()
def add_scaled(code: _Code, out: Any, row: Any, factor: Any) -> None:
    """out += row * factor"""
    code.assign(out, lambda x, y: code.fused(y, factor, x), out, row)


@_operation()
def multiply(code: _Code, out: Any, row: Any) -> None:
    code.assign(out, code.times, out, row)


@_operation()
def variance(code: _Code, out: Any) -> None:
    """p -> p (1 - p)"""
    code.assign(out, lambda p: code.times(p, code.fused(p, -1.0, 1.0)), out)


@_operation()
def exponentiate(code: _Code, out: Any, row: Any, top: Any) -> None:
    """out = exp(row - top), where top is at least the row's largest value."""
    code.assign(out, lambda x: code.exp(code.fused(top, -1.0, x)), row)


@_operation()
def add_log(code: _Code, out: Any, row: Any) -> None:
    """out += log(row)"""
    code.assign(out, lambda x, y: code.add(x, code.log(y)), out, row)


@_operation(types.float32)
def highest(code: _Code, row: Any) -> Any:
    return code.fold(row, _LOWEST, code.larger)


@_operation(types.float32)
def lowest(code: _Code, row: Any) -> Any:
    return code.fold(row, -_LOWEST, lambda a, b: code.choose(a, "<", b, a, b))


@_operation(types.float32)
def total(code: _Code, row: Any) -> Any:
    return code.fold(row, 0.0, code.add)


@_operation(types.int64)
def find_at_least(code: _Code, positions: Any, row: Any, threshold: Any) -> Any:
    """Writes where row >= threshold into the int32 positions, without a branch, and returns how many."""
    builder, byte = code.builder, ir.IntType(8)
    set_bits = [bytes(i for i in range(LANES) if mask >> i & 1).ljust(LANES, b"\0") for mask in range(256)]
    lookup = builder.module.globals.get("set_bits") or cgutils.global_constant(
        builder, "set_bits", cgutils.make_bytearray(b"".join(set_bits))
    )
    count = cgutils.alloca_once_value(builder, _INDEX(0))
    with code.each_vector(row) as (offset, _):
        passed = builder.fcmp_ordered(">=", code.load(row.data, offset), code.vector(threshold))
        mask = builder.zext(builder.bitcast(passed, byte), _INDEX)
        entry = builder.mul(mask, _INDEX(LANES))
        lanes = code.load(builder.bitcast(lookup, byte.as_pointer()), entry, ir.VectorType(byte, LANES))
        first = code.vector(builder.trunc(offset, _INTEGERS.element), _INTEGERS)
        code.store(builder.add(builder.zext(lanes, _INTEGERS), first), positions.data, builder.load(count))
        builder.store(builder.add(builder.load(count), builder.ctpop(mask)), count)
    return builder.load(count)
