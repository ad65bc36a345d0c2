"""A SIMD value for Numba: 16 floats, with `+`, `*` and `max` lane by lane.

Numba unrolls a short loop of fixed length into scalar code, so the kernel states its vectors outright. LLVM maps them
to whatever registers the processor has. No operation is fused or reordered, so every processor gives the same bits.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numpy.typing import NDArray

LANES = 16

# Compiled callers do not pass the typing context that an intrinsic declares, which mypy cannot follow.
_numba: Any = extending
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _numba.intrinsic

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)


class LanesType(types.Type):
    pass


_lanes = LanesType("Lanes")
_numba.register_model(LanesType)(lambda manager, type_: _numba.models.PrimitiveModel(manager, type_, _VECTOR))


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    _numba.type_callable(function)(lambda _: lambda left, right: _lanes if left == right == _lanes else None)
    _numba.lower_builtin(function, _lanes, _lanes)(lambda _, builder, __, values: emit(builder, *values))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


_define(operator.add, lambda builder, left, right: builder.fadd(left, right))
_define(operator.mul, lambda builder, left, right: builder.fmul(left, right))
_define(max, _larger)


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


@_intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """array[start : start + LANES], of a contiguous float32 array."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _lanes(array, types.intp), emit


@_intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, _lanes), emit


@_intrinsic
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INDICES(None))

    return _lanes(types.float32), emit


@_intrinsic
def largest(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        best = values[0]
        for distance in 8, 4, 2, 1:
            partners = _INDICES([lane ^ distance for lane in range(LANES)])
            best = _larger(builder, best, builder.shuffle_vector(best, best, partners))
        return builder.extract_element(best, ir.IntType(32)(0))

    return types.float32(_lanes), emit


@_intrinsic
def at_least(_: Any, value: Any, floor: Any) -> Any:
    """A mask with one bit for each lane that reaches the floor."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(">=", *values), ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_lanes, _lanes), emit


@_intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest bit that is set."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(0))


@_intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


def aligned_zeros(size: int) -> NDArray[np.float32]:
    """An array in which no run of lanes straddles two cache lines."""
    padded = np.zeros(size + LANES, np.float32)
    return padded[-padded.ctypes.data // padded.itemsize % LANES :][:size]
