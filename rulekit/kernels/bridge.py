"""A kernel's machine code: from the cache, or else translated and compiled."""

from types import FunctionType

from rulekit.engine.llvm.compiler import MachineCode, give_notice
from rulekit.i18n import _
from rulekit.kernels.edition import edition
from rulekit.kernels.translation.functions import ENTRY, module_text

_loaded: list[MachineCode] = []  # structs hold its addresses, so it must stay for good


def compile_kernel(function: FunctionType) -> int:
    """The address of its C function."""

    def text() -> str:
        give_notice(_("rulekit: compiling the computer players. This takes some seconds, and is cached."))
        return module_text(function)

    _loaded.append(
        MachineCode(text, fast=True, name=f"{function.__module__}.{function.__qualname__} {edition(function)}")
    )
    return _loaded[-1].address(ENTRY)
