"""What the two engines have in common."""

import mmap
import sys
from abc import ABC, abstractmethod
from array import array
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

from rulekit.errors import ChanceError, RuleError, RulekitError
from rulekit.program import abi
from rulekit.program.model import Fault, Program
from rulekit.program.types import INT
from rulekit.source import Diagnostic

Words: TypeAlias = "array[int]"


def blank_words(count: int) -> Words:
    return array("q", bytes(8 * count))


def work_area(words: int) -> memoryview:
    """Zeros that take no memory until they are used."""
    pages = mmap.mmap(-1, 8 * words, access=mmap.ACCESS_COPY)
    # Memos follow the usual words. They are touched all over, and threads queue for each small page's faults.
    start = 8 * abi.WORK_WORDS // mmap.PAGESIZE * mmap.PAGESIZE
    if sys.platform == "linux" and words > abi.WORK_WORDS:
        with suppress(OSError):  # a kernel may have no huge pages
            pages.madvise(mmap.MADV_HUGEPAGE, start)
    return memoryview(pages).cast("q")


def error_for(fault: Fault, detail: int) -> RulekitError:
    message = fault.message.replace("{value}", INT.show(detail))
    if fault.kind == "chance":
        return ChanceError(message)
    return RuleError(Diagnostic(message, fault.span, fault.hint, discreet=fault.message.replace("{value}", "?")))


class Machine(ABC):
    """An engine with a work area. Use each machine from one thread at a time."""

    def __init__(self, program: Program, work_words: int = abi.WORK_WORDS) -> None:
        self.program = program
        self.work = work_area(work_words)

    @abstractmethod
    def attempt(self, entry: abi.Entry, state: Words, a: int = 0, b: int = 0) -> int:
        """Run an entry point. A rule error is left in the work area."""

    def run(self, entry: abi.Entry, state: Words, a: int = 0, b: int = 0) -> int:
        """Run an entry point, and raise any rule error."""
        result = self.attempt(entry, state, a, b)
        if self.work[abi.ERROR]:
            raise self.error()
        return result

    def error(self) -> RulekitError:
        """The rule error of the last call."""
        return error_for(self.program.faults[self.work[abi.ERROR] - 1], self.work[abi.DETAIL])

    def legal_codes(self, state: Words) -> list[int]:
        return self.work[abi.MOVES : abi.MOVES + self.run(abi.Entry.LIST, state)].tolist()

    def observation(self, state: Words, seat: int) -> tuple[int, ...]:
        self.run(abi.Entry.OBSERVE, state, seat)
        return tuple(self.work[abi.OBSERVATION : abi.OBSERVATION + self.program.observation_words])

    def seen_bits(self, before: Words, after: Words, code: int, seat: int) -> int:
        """The bits of a move's code that a seat saw."""
        self.run(abi.Entry.WATCH, before, code, 1 << seat)
        return self.run(abi.Entry.SEEN_BITS, after, seat)

    def heard(self, state: Words, events: Sequence[int], seat: int) -> tuple[int, ...]:
        """Those of a move's events that reached a seat."""
        if not events:
            return ()
        self.work[abi.EVENTS : abi.EVENTS + len(events)] = array("q", events)
        self.work[abi.EVENT_END] = len(events)
        length = self.run(abi.Entry.HEARD, state, seat)
        return tuple(self.work[abi.HEARD : abi.HEARD + length])

    def events(self) -> tuple[int, ...]:
        """The events of the last START or APPLY."""
        return tuple(self.work[abi.EVENTS : abi.EVENTS + self.work[abi.EVENT_END]])
