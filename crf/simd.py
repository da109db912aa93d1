"""Writes vector instructions in portable LLVM, and wraps them as Numba intrinsics."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
_TILE = 8  # vectors held in registers at once
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
INTEGERS = ir.VectorType(ir.IntType(32), LANES)
INDEX = ir.IntType(64)


class Code:
    """Writes vector instructions. A Python number stands for a vector full of it."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def vector(self, value: Any, kind: Any = _FLOATS) -> Any:
        if isinstance(value, int | float):
            return ir.Constant(kind, [value] * LANES)
        if isinstance(value.type, ir.VectorType):
            return value
        one = self.builder.insert_element(ir.Constant(kind, ir.Undefined), value, INTEGERS.element(0))
        return self.builder.shuffle_vector(one, one, ir.Constant(INTEGERS, [0] * LANES))

    def load(self, pointer: Any, offset: Any, kind: Any = _FLOATS) -> Any:
        return self.builder.load(self._address(pointer, offset, kind), align=1)

    def store(self, value: Any, pointer: Any, offset: Any) -> None:
        self.builder.store(value, self._address(pointer, offset, value.type), align=1)

    def _address(self, pointer: Any, offset: Any, kind: Any) -> Any:
        offset = INDEX(offset) if isinstance(offset, int) else offset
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
        exponent = builder.shl(builder.bitcast(rounded, INTEGERS), self.vector(23, INTEGERS))
        result = builder.bitcast(builder.add(builder.bitcast(series, INTEGERS), exponent), _FLOATS)
        return self.choose(x, ">", -43.0, result, 0.0)

    def log(self, x: Any) -> Any:
        """Splits x into 2**e * m with m near 1; log m = 2 artanh((m - 1) / (m + 1)). Finite at 0."""
        builder, shift = self.builder, self.vector(23, INTEGERS)
        bits = builder.bitcast(x, INTEGERS)
        exponent = builder.ashr(builder.sub(bits, self.vector(0x3F3504F3, INTEGERS)), shift)  # sqrt(1/2)
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, shift)), _FLOATS)
        ratio = builder.fdiv(self.add(mantissa, -1.0), self.add(mantissa, 1.0))
        series = self.times(ratio, self.polynomial(self.times(ratio, ratio), [2.0, 2 / 3, 2 / 5, 2 / 7]))
        return self.fused(builder.sitofp(exponent, _FLOATS), 0.6931471805599453, series)

    def each_vector(self, row: Any) -> Any:
        return cgutils.for_range_slice(self.builder, INDEX(0), row.nitems, INDEX(LANES))

    def fold(self, row: Any, first: float, combine: Callable[[Any, Any], Any]) -> Any:
        builder = self.builder
        running = cgutils.alloca_once_value(builder, self.vector(first))
        with self.each_vector(row) as (offset, _):
            builder.store(combine(builder.load(running), self.load(row.data, offset)), running)
        result = builder.load(running)
        for distance in (4, 2, 1):
            partners = ir.Constant(INTEGERS, [lane ^ distance for lane in range(LANES)])
            result = combine(result, builder.shuffle_vector(result, result, partners))
        return builder.extract_element(result, INTEGERS.element(0))

    def each_tile(self, row: Any, work: Callable[[Any, range], None]) -> None:
        """Cuts a row into tiles, with a copy of `work` for each size, so that a tile stays in registers."""
        builder = self.builder
        builder.function.attributes.add("noinline")  # it is too long to copy into its callers
        with cgutils.for_range_slice(builder, INDEX(0), row.nitems, INDEX(_TILE * LANES)) as (start, _):
            cases = [builder.append_basic_block() for _ in range(_TILE)]
            done = builder.append_basic_block()
            switch = builder.switch(builder.sub(row.nitems, start), cases[-1])
            for size, case in enumerate(cases, start=1):
                switch.add_case(INDEX(size * LANES), case)
                builder.position_at_end(case)
                work(start, range(0, size * LANES, LANES))
                builder.branch(done)
            builder.position_at_end(done)

    def term(self, table: Any, start: Any, offsets: Any, factors: Any, k: Any) -> tuple[Any, Any]:
        builder = self.builder
        offset = builder.sext(builder.load(builder.gep(offsets.data, [k])), INDEX)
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


def operation(returns: Any = types.void) -> Callable[[Callable[..., Any]], Any]:
    """Makes an intrinsic of a function that writes code. Arrays must be contiguous."""

    def decorate(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            # Unrolling loops this short only adds branches, and doubles the time to compile.
            builder.function.attributes.add("optsize")
            arguments = []
            for kind, value in zip(signature.args[0], cgutils.unpack_tuple(builder, packed[0]), strict=True):
                if isinstance(kind, types.Array):
                    arguments.append(context.make_array(kind)(context, builder, value))
                else:
                    wanted = types.float32 if isinstance(kind, types.Float) else types.int64
                    arguments.append(context.cast(builder, value, kind, wanted))
            result = write(Code(builder), *arguments)
            return context.get_dummy_value() if result is None else result

        def declare(_: Any, *arguments: Any) -> Any:
            return returns(types.StarArgTuple.from_types(arguments)), generate

        declare.__name__, declare.__doc__ = write.__name__, write.__doc__
        return intrinsic(declare)

    return decorate
