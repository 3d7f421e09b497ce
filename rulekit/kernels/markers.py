"""What the decorators of `jit` leave on kernel code, for `translation` and `edition` to read."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Annotated, Any, TypeAlias

Float32: TypeAlias = Annotated[float, "float32"]  # as an input or a result; a plain `float` has 64 bits

EMITTERS: dict[Callable[..., Any], Callable[..., Any]] = {}  # for each intrinsic, the function that writes its LLVM


class Helper:
    """A function that is compiled into each kernel that calls it, for the types of its annotations."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *inputs: Any) -> Any:
        return self.function(*inputs)
