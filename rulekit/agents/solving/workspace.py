"""What one attempt at solving may use, and the loop that runs its kernels a moment at a time."""

import re
import unicodedata
from collections.abc import Callable
from decimal import ROUND_UP, Context
from numbers import Real
from typing import Final, TypeAlias

import psutil

from rulekit.agents.results import with_remark
from rulekit.errors import RulekitError, fault
from rulekit.kernels.engine import add_entries, new_engine
from rulekit.kernels.jit import kernel
from rulekit.kernels.memory import S, Struct
from rulekit.play import Game
from rulekit.program import abi
from rulekit.program.abi import Entry

USUAL_MEMORY: Final = 2 << 30
USUAL_CALLS: Final = 5_000_000_000  # a few minutes
MOST_OUTCOMES: Final = 10_000_000  # of one move, which is followed without a pause

# What a solving kernel returns, besides abi.FAILED.
DONE: Final = 0
PAUSED: Final = 1  # the engine's calls have reached `Pace.until`. The next call goes on from there
FULL: Final = 2
UNSUITED: Final = 3  # the game is not of the kind that this method can solve

_CALLS_AT_A_TIME: Final = 2_000_000  # after these, Python gets the chance to show progress and to see a Ctrl-C

_UNITS: Final = {"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
_AMBIGUOUS: Final = 100  # a bare number this large is likelier to mean megabytes than gigabytes
_AMOUNT: Final = re.compile(r"\s*(?P<number>\d{1,13}(\.\d*)?|\.\d+)\s*((?P<unit>[kmgt])(i?b)?)?\s*")

Progress: TypeAlias = Callable[[str], None]


class TooLarge(RulekitError):
    """The game cannot be solved within the memory or the effort that was allowed."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.game = "This game"
        self.bounds: tuple[float, float] | None = None  # on seat 0's value
        self.known: list[str] = []  # what was proved on the way
        self.advice = ""

    def __str__(self) -> str:
        lines = [f"{self.game} is too large to solve: {self.reason}.", *self.known, self.advice]
        return "\n".join(filter(None, lines))


class Unsuited(Exception):
    """Another method must take over."""


class Pace(Struct):
    until: int


class Workspace:
    """One engine serves every stage, so its `calls` measure the whole attempt. Other loops charge their work to it."""

    def __init__(self, game: Game, calls: int, memory: int, progress: Progress | None = None) -> None:
        self.game = game
        self.engine, self.machine = new_engine(game, ())
        self.pace = Pace()
        self.allowance = calls
        self.limit = calls
        self.memory = min(memory, psutil.virtual_memory().total * 3 // 4)
        self.progress = progress

    @property
    def calls_left(self) -> int:
        return max(0, self.limit - self.engine.calls)

    def needs(self, *entries: Entry) -> None:
        add_entries(self.engine, self.machine, entries)

    def allow(self, calls: int) -> None:
        """Allow so many calls from now."""
        self.limit = self.engine.calls + calls

    def report(self, news: str) -> None:
        if self.progress:
            self.progress(news)

    def run(self, job: kernel[S], data: S, news: Callable[[], str]) -> None:
        """Run a kernel until it is done. Raises `TooLarge`, `Unsuited` or a rule error."""
        while True:
            self.pace.until = min(self.engine.calls + _CALLS_AT_A_TIME, self.limit)
            status = job(data)
            if status == DONE:
                return
            if status == abi.FAILED:
                raise with_remark(self.machine.error(), "The solver met this in some line of play.")
            if status == UNSUITED:
                raise Unsuited
            if status == FULL:
                raise TooLarge(f"it needs more than {in_bytes(self.memory)} of memory")
            if not self.calls_left:
                raise TooLarge(f"it needs an effort of more than {roughly(self.allowance)} engine calls")
            self.report(news())


def roughly(count: float) -> str:
    """A number to two digits, as people say it."""
    if count >= 1e15:
        return f"10^{len(str(int(count))) - 1}"
    rounded = float(f"{count:.2g}")
    for size, word in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if rounded >= size:
            return f"{rounded / size:g} {word}"
    return f"{rounded:,.0f}"


def rounded_up(bound: float) -> str:
    """A bound to two digits, which is still a bound."""
    return f"{float(Context(prec=2, rounding=ROUND_UP).create_decimal(f'{bound:.12g}')):.2g}"


def read_memory(memory: int | str) -> int:
    """In bytes. A text with no unit is in gigabytes, if it is a small number."""
    size = memory
    if isinstance(memory, str):
        found = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", memory).lower())
        if not found:
            raise fault(f"`{memory[:80]}` is no amount of memory.", hint="Write it as 500MB or 4GB.")
        if not found["unit"] and float(found["number"]) >= _AMBIGUOUS:
            number = found["number"]
            raise fault(f"The memory `{number}` needs a unit.", hint=f"Write it as {number}MB or {number}GB.")
        size = int(float(found["number"]) * _UNITS[found["unit"] or "g"])
    if not isinstance(size, Real) or not _UNITS["m"] <= size <= _UNITS["t"]:
        raise fault(f"The memory must be from 1MB to 1TB, not {memory!r:.80}.", hint="A text with no unit is in GB.")
    return int(size)


def in_bytes(count: float) -> str:
    return f"{count / 2**30:.4g} GB" if count >= 2**30 else f"{count / 2**20:.4g} MB"
