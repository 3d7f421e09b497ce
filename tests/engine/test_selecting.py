"""Each native way of finding a set's nth member, on every processor that can run it."""

import ctypes
import random

import pytest

from rulekit.engine.llvm.compiler import MachineCode, has_quick_deposit
from rulekit.engine.llvm.module import Memos, Module
from rulekit.program import abi
from rulekit.program import build as b
from rulekit.program.ir import Local, Sort, bits, function

CALL = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)


@pytest.mark.parametrize("deposit", sorted({False, has_quick_deposit()}))
@pytest.mark.parametrize(("size", "most"), [(64, 1), (64, 3), (64, 8), (64, 9), (64, 64), (150, 5), (150, 150)])
def test_the_nth_member(size, most, deposit):
    unused, n = Local("unused", Sort(0, 0)), Local("n", Sort(-2, 300))
    body = b.nth(b.load(0, bits(size, most=most), 0), b.ref(n))
    text = Module({"nth": function("nth", (unused, n), body)}, Memos(), deposit=deposit).text()
    code = MachineCode(text, fast=True)
    call, work, rng = CALL(code.address("nth")), (ctypes.c_int64 * abi.MOVES)(), random.Random(most)
    for count in [most, *rng.choices(range(most + 1), k=30)]:
        members = sorted(rng.sample(range(size), count))
        state = sum(1 << member for member in members).to_bytes(24, "little")
        found = [call(work, state, 0, rank) for rank in (*range(count), -2, count, 300)]
        assert found == [*members, 0, 0, 0]
