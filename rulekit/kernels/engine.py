"""A game's native code, as kernels call it."""

import ctypes
from collections.abc import Iterable
from typing import Any

import numpy as np

from rulekit.engine.native import NativeMachine
from rulekit.kernels.intrinsics import WORD, emit_call
from rulekit.kernels.jit import intrinsic
from rulekit.kernels.memory import Struct, Words, fields_of
from rulekit.kernels.rules import Rules, describe
from rulekit.play import Game
from rulekit.program import abi

ENTRY_POINT = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)


class Engine(Struct):
    rules: Rules
    work: Words
    entries: Words  # the address of each entry point, or 0 if it was not asked for
    calls: int  # the measure of work: `run` adds one, and whoever runs a playout adds its moves


def new_engine(
    game: Game, entries: Iterable[abi.Entry], machine: NativeMachine | None = None
) -> tuple[Engine, NativeMachine]:
    """An engine with just these entry points, and the machine behind it. It is native even if the game is not."""
    machine = machine or NativeMachine(game.program, fast=True)
    work = Words(np.frombuffer(machine.work, np.int64))
    engine = Engine(rules=describe(game), work=work, entries=Words.zeros(max(abi.Entry) + 1))
    add_entries(engine, machine, entries)
    return engine, machine


def add_entries(engine: Engine, machine: NativeMachine, entries: Iterable[abi.Entry]) -> None:
    for entry in entries:
        engine.entries[entry] = machine.address(entry)


def _emit_run(builder: Any, engine: Any, entry: Any, state: Any, a: Any, b: Any) -> Any:
    def field(name: str) -> Any:
        return builder.gep(engine, [WORD(0), WORD(fields_of(Engine)[name].position)])

    def pointer(name: str) -> Any:
        return builder.load(builder.bitcast(field(name), WORD.as_pointer().as_pointer()))

    builder.store(builder.add(builder.load(field("calls")), WORD(1)), field("calls"))
    address = builder.load(builder.gep(pointer("entries"), [entry]))
    return emit_call(builder, address, pointer("work"), state, a, b)


@intrinsic(_emit_run)
def run(engine: Engine, entry: abi.Entry, state: Words, a: int, b: int) -> int:
    """Call an entry point, as `rulekit.program.abi` describes them."""
    if not engine.entries[entry]:
        raise LookupError(f"this engine was made without {abi.Entry(entry).name}")
    state.span(engine.rules.state_words)
    engine.calls += 1
    return int(ENTRY_POINT(engine.entries[entry])(engine.work.address, state.address, a, b))
