"""The three decorators of kernel code, and the switch that runs it as plain Python.

A `@kernel` is a C function of one struct, compiled on first use and cached on disk. A `@compiled` helper is part of
each kernel that calls it. An `@intrinsic` is written twice, in Python and in LLVM. All take their types from their
annotations. Kernels reach one another by address, so a game compiles only those that its players need.

With `RULEKIT_PLAIN_KERNELS=1`, or inside `with plain_python()`, nothing is compiled: every index is checked, and
debuggers and `print` work. A helper or an intrinsic that Python calls directly always runs in that way.
"""

import ctypes
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from types import FunctionType
from typing import Any, Generic, TypeVar, cast

from rulekit.kernels.markers import EMITTERS, Helper
from rulekit.kernels.markers import Float32 as Float32
from rulekit.kernels.memory import S, Struct

F = TypeVar("F", bound=Callable[..., Any])

C_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)

_is_plain = os.environ.get("RULEKIT_PLAIN_KERNELS", "0") not in ("", "0")
_plain_kernels: dict[int, Callable[[Any], int]] = {}  # by the numbers that stand in for their addresses
_compiling = threading.Lock()


@contextmanager
def plain_python() -> Iterator[None]:
    """Run kernels as plain Python, in all threads. Structs hold kernels' addresses, so build them inside the block."""
    global _is_plain
    before = _is_plain
    _is_plain = True
    try:
        yield
    finally:
        _is_plain = before


def intrinsic(emit: Callable[..., Any]) -> Callable[[F], F]:
    """Have compiled code use `emit(builder, *inputs)`, which writes LLVM, in place of the decorated function.

    An `int` arrives as i64, a `float` as double, a `Float32` as float, and `Floats` as float*, and so on. A struct is a
    pointer to an array of i64. An input that is annotated `Struct` or `Any` keeps the type that the caller gave.
    """

    def register(twin: F) -> F:
        EMITTERS[twin] = emit
        return twin

    return register


def compiled(function: F) -> F:
    return cast(F, Helper(function))


class kernel(Generic[S]):
    """A C function of one struct. Calling it from Python releases the GIL."""

    def __init__(self, function: Callable[[S], int]) -> None:
        self.function = function
        self._native = 0

    @property
    def address(self) -> int:
        """What a struct holds so that another kernel can `call` this one."""
        if _is_plain:
            _plain_kernels[id(self)] = self.function
            return id(self)
        if not self._native:  # a kernel that is ready must not wait while another thread compiles
            with _compiling:
                if not self._native:
                    from rulekit.kernels import bridge  # LLVM is slow to import

                    self._native = bridge.compile_kernel(cast(FunctionType, self.function))
        return self._native

    @cached_property
    def _callable(self) -> Callable[[int], int]:
        return C_FUNCTION(self.address)

    def __call__(self, data: S) -> int:
        return self.function(data) if _is_plain else self._callable(data.address)


def call_from_python(address: int, data: Struct) -> int:
    if address in _plain_kernels:
        return _plain_kernels[address](data)
    return int(C_FUNCTION(address)(data.address))


def address_of(callback: Any) -> int:
    """Where a kernel can call a Python function that `C_FUNCTION` has wrapped."""
    return ctypes.cast(callback, ctypes.c_void_p).value or 0
