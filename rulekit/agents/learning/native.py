"""Machine code that only the learner needs: a game's terms, and the metered build that prices its calls."""

from collections.abc import Mapping

import numpy as np

from rulekit.engine.llvm.compiler import MachineCode
from rulekit.engine.llvm.module import MEMO_WORDS, Memos, Module
from rulekit.engine.machine import work_area
from rulekit.kernels.memory import Words
from rulekit.program import abi
from rulekit.program.ir import Function


def compile_functions(functions: Mapping[str, Function], *, metered: bool) -> MachineCode:
    """It needs a work area of its own, from `new_work`, as its memos do not lie where the game's do."""
    # No instruction may depend on the processor, or the prices would.
    return MachineCode(Module(functions, Memos(), deposit=False, metered=metered).text(), fast=not metered)


def new_work() -> Words:
    return Words(np.frombuffer(work_area(abi.WORK_WORDS + MEMO_WORDS), np.int64))
