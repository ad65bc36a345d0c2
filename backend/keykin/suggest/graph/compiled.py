"""How this package's loops are compiled. They allocate nothing, so they run without reference counts or the GIL."""

import operator
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, njit, types
from numpy.typing import NDArray

WIDTH = 16

# Compiled callers do not pass the typing context that an intrinsic declares, which mypy cannot follow.
_numba: Any = extending
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _numba.intrinsic

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


class SimdType(types.Type):
    pass


_simd = SimdType("Simd")
_numba.register_model(SimdType)(lambda manager, type_: _numba.models.PrimitiveModel(manager, type_, _VECTOR))


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    _numba.type_callable(function)(lambda _: lambda left, right: _simd if left == right == _simd else None)
    _numba.lower_builtin(function, _simd, _simd)(lambda _, builder, __, values: emit(builder, *values))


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
    """array[start : start + WIDTH], of a contiguous float32 array."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _simd(array, types.intp), emit


@_intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, _simd), emit


@_intrinsic
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INDICES(None))

    return _simd(types.float32), emit


@_intrinsic
def largest(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        best = values[0]
        for distance in 8, 4, 2, 1:
            partners = _INDICES([lane ^ distance for lane in range(WIDTH)])
            best = _larger(builder, best, builder.shuffle_vector(best, best, partners))
        return builder.extract_element(best, ir.IntType(32)(0))

    return types.float32(_simd), emit


@_intrinsic
def at_least(_: Any, value: Any, floor: Any) -> Any:
    """A mask with one bit for each lane that reaches the floor."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(">=", *values), ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(_simd, _simd), emit


@_intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest bit that is set."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(0))


@_intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


def aligned_zeros(size: int) -> NDArray[np.float32]:
    """An array in which no run of lanes straddles two cache lines."""
    padded = np.zeros(size + WIDTH, np.float32)
    return padded[-padded.ctypes.data // padded.itemsize % WIDTH :][:size]


def entry(function: Function) -> Function:
    """Compile a function that Python calls, once for each installation."""
    function.__qualname__ += f"_{_SOURCES:x}"  # Numba's cache misses edits to helpers in other files
    return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, njit(**_HELPER_OPTIONS)(function))
