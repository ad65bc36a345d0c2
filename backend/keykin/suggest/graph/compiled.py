"""How this package's loops are compiled. They allocate nothing, so they run without reference counts or the GIL."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def entry(function: Function) -> Function:
    """Compile a function that Python calls, once for each installation."""
    function.__qualname__ += f"_{_SOURCES:x}"  # Numba's cache misses edits to helpers in other files
    return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, njit(**_HELPER_OPTIONS)(function))
