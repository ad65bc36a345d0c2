"""How the loops of a round are compiled.

Numba notices a change only in the file of a cached function, so a compiled function calls no function, and reads no
constant, from another file.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Floats = NDArray[np.float32]
Keys = NDArray[np.int64]
# An array with named fields.
Records = NDArray[Any]


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


def float_fields(*names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.float32) for name in names])


def as_matrix(records: Records) -> Floats:
    """Records of `float_fields` as a matrix, without a copy."""
    return records.view(np.float32).reshape(len(records), records.itemsize // 4)


class Scratch(threading.local):
    """Each thread's working space, with an entry for any ad, gist or word. Loops find it zero and leave it zero."""

    def __init__(self, size: int) -> None:
        self.marks = np.zeros(size, np.int32)
        self.sums = np.zeros((size, 2), np.float32)
