"""The engine that simulates. A call releases the GIL, so threads with a machine each use every core."""

import ctypes
import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary

from rulekit.engine.llvm.compiler import MachineCode, give_notice, has_quick_deposit
from rulekit.engine.llvm.module import MEMO_WORDS, Memos, Module
from rulekit.engine.machine import Machine, Words
from rulekit.i18n import _
from rulekit.program import abi
from rulekit.program.abi import Entry
from rulekit.program.model import Program

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
_SLOW_LINES = 10_000  # of LLVM, which take a second or two to optimise

# Entry points are compiled when they are first needed, with those that share their code or come with them.
_MODULES = (
    (Entry.START, Entry.APPLY, Entry.LIST, Entry.LEGAL),
    (Entry.OBSERVE, Entry.WATCH, Entry.SEEN_BITS, Entry.HEARD),
    (Entry.INFO_KEY,),
    (Entry.POSITION_KEY,),
    (Entry.OUTCOME,),
    (Entry.SCORE, Entry.PAYOFF, Entry.METRIC),
    (Entry.DRAW,),
    (Entry.PLAYOUT,),
    (Entry.BATCH,),
    (Entry.LOCATE,),
    (Entry.STRATEGY,),
)


class _Library:
    """The machine code of one program, shared by all its machines."""

    def __init__(self) -> None:
        self.memos = Memos()
        self.code: dict[tuple[Entry, bool], MachineCode] = {}


_libraries: WeakKeyDictionary[Program, _Library] = WeakKeyDictionary()
_compiling = threading.Lock()


def module_text(program: Program, entries: tuple[Entry, ...], memos: Memos | None = None) -> str:
    functions = {entry.name: program.entry(entry) for entry in entries}
    return Module(functions, memos or Memos(), deposit=has_quick_deposit()).text()


class NativeMachine(Machine):
    def __init__(self, program: Program, *, fast: bool = True) -> None:
        super().__init__(program, abi.WORK_WORDS + MEMO_WORDS)
        self.fast = fast
        self.work_address = ctypes.addressof(ctypes.c_int64.from_buffer(self.work))
        self._library = _libraries.setdefault(program, _Library())
        self._entries: dict[Entry, Callable[[int, int, int, int], int]] = {}

    def address(self, entry: Entry) -> int:
        """The address of an entry point's C function. It is valid for as long as the program lives."""
        if (entry, self.fast) not in self._library.code:
            self.prepare(*next(entries for entries in _MODULES if entry in entries))
        return self._library.code[entry, self.fast].address(Entry(entry).name)

    def prepare(self, *entries: Entry) -> None:
        """Compile just these, and together, for a caller that knows all that it will need."""
        # Their IR is made first: a thread that holds the IR's lock may be waiting for `_compiling`.
        for entry in entries:
            self.program.entry(entry)
        with _compiling:
            self._compile(entries)

    def _compile(self, entries: tuple[Entry, ...]) -> None:
        # Code that is there already stays, as its addresses may be in use.
        missing = tuple(entry for entry in entries if (entry, self.fast) not in self._library.code)
        if not missing:
            return
        text = module_text(self.program, missing, self._library.memos)

        def uncached() -> str:
            if self.fast and text.count("\n") > _SLOW_LINES:
                give_notice(_("rulekit: compiling the rules. This takes some seconds, and is cached."))
            return text

        code = MachineCode(uncached, fast=self.fast, name=text)
        self._library.code.update({(entry, self.fast): code for entry in missing})

    def attempt(self, entry: Entry, state: Words, a: int = 0, b: int = 0) -> int:
        if len(state) < self.program.state_words:
            raise ValueError("these words are not a state of this game")
        if entry not in self._entries:
            self._entries[entry] = _SIGNATURE(self.address(entry))
        return self._entries[entry](self.work_address, state.buffer_info()[0], a, b)
