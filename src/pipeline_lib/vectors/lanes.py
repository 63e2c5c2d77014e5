"""Sixteen float32 values as one numba value, for kernels that keep their sums in registers.

numba's own vectorizer sets up each loop anew, which costs more than the work on a row of a hundred
numbers. LLVM maps these lanes onto whatever vector registers the processor has.
"""

import operator
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.kernel import kernel

F = TypeVar("F", bound=Callable[..., Any])
Lanes = Any

WIDTH = 16
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_REVISION = zlib.crc32(Path(__file__).read_bytes())


def lanes_kernel(function: F) -> F:
    """A kernel that uses this module. Its cached machine code is named after this file's text."""
    function.__qualname__ += f"_{_REVISION:x}"
    return kernel(function)


def aligned_zeros(rows: int, columns: int) -> Array:
    """A float32 matrix that starts on a cache line, so that no load straddles two."""
    spare = np.zeros(rows * columns + WIDTH, np.float32)
    start = -spare.ctypes.data // 4 % WIDTH
    return spare[start : start + rows * columns].reshape(rows, columns)


def constant(value: int) -> Array:
    """Carries a positive number in its type, so that a kernel is compiled anew for each value."""
    return np.empty(0, f"S{value}")


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _instruction(typer: Callable[..., Any]) -> Callable[..., Lanes]:
    return cast(Callable[..., Lanes], intrinsic(typer))


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: bool = True) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    address = builder.gep(array.data, [index])
    return builder.bitcast(address, _FLOATS.as_pointer()) if lanes else address


def _each(number: int) -> Any:
    return _INTEGERS([number] * WIDTH)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_FLOATS(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


@_instruction
def value_of(typing: Any, carrier: Any) -> Any:
    """The number in a `constant`, known to the compiler."""
    count = carrier.dtype.count
    return types.intp(carrier), lambda context, *_: context.get_constant(types.intp, count)


@_instruction
def load(typing: Any, array: Any, index: Any) -> Any:
    """The lanes from a flat index on, in a contiguous float32 array."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4, typ=_FLOATS)

    return _LANES(array, index), build


@_instruction
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, index, _LANES), build


@_instruction
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Starts to fetch the cache line at a flat index."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])

    return types.void(array, index), build


@_instruction
def spread(typing: Any, value: Any) -> Any:
    """One number in every lane."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(builder, values[0])

    return _LANES(types.float32), build


@_instruction
def spread_from(typing: Any, array: Any, index: Any) -> Any:
    """The number at a flat index, in every lane."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(builder, builder.load(_address(context, builder, signature, values, False)))

    return _LANES(array, index), build


@_instruction
def fold(typing: Any, left: Any, right: Any) -> Any:
    """The sums of neighbouring lanes: eight from `left`, then eight from `right`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        picks = (_INTEGERS(list(range(first, 2 * WIDTH, 2))) for first in (0, 1))
        return builder.fadd(*(builder.shuffle_vector(*values, pick) for pick in picks))

    return _LANES(_LANES, _LANES), build


@_instruction
def clip(typing: Any, lanes: Any, low: Any, high: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, low, high = values
        value = builder.select(builder.fcmp_ordered(">", value, low), value, low)
        return builder.select(builder.fcmp_ordered("<", value, high), value, high)

    return _LANES(_LANES, _LANES, _LANES), build


@_instruction
def split_exponent(typing: Any, lanes: Any) -> Any:
    """Positive lanes as m * 2**e: m in [1, 2), and e."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], _INTEGERS)
        fraction, one, shift, bias = (_each(n) for n in (0x7FFFFF, 127 << 23, 23, 127))
        mantissa = builder.bitcast(builder.or_(builder.and_(bits, fraction), one), _FLOATS)
        exponent = builder.sitofp(builder.sub(builder.lshr(bits, shift), bias), _FLOATS)
        return context.make_tuple(builder, signature.return_type, [mantissa, exponent])

    return types.UniTuple(_LANES, 2)(_LANES), build


@_instruction
def pack(typing: Any, low: Any, high: Any) -> Any:
    """Two sets of lanes in the space of one, each rounded to its upper 16 bits (bfloat16)."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        low, high = (builder.add(builder.bitcast(x, _INTEGERS), _each(0x8000)) for x in values)
        both = builder.or_(builder.lshr(low, _each(16)), builder.and_(high, _each(-0x10000)))
        return builder.bitcast(both, _FLOATS)

    return _LANES(_LANES, _LANES), build


@_instruction
def unpack(typing: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], _INTEGERS)
        halves = builder.shl(bits, _each(16)), builder.and_(bits, _each(-0x10000))
        lanes = [builder.bitcast(half, _FLOATS) for half in halves]
        return context.make_tuple(builder, signature.return_type, lanes)

    return types.UniTuple(_LANES, 2)(_LANES), build


def _define(symbol: Callable[..., Any], name: str) -> None:
    @_instruction
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            # `contract` lets a product and a sum fuse. Nothing is reordered.
            return getattr(builder, name)(*values, flags=["contract"])

        return _LANES(_LANES, _LANES), build

    def choose(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if left == right == _LANES else None

    overload(symbol)(choose)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
