"""A short random play-test: does every game go on, end, and use all its clauses?"""

import time
from contextlib import suppress

from attrs import evolve, frozen

from rulekit import limits
from rulekit.engine.machine import Machine, blank_words
from rulekit.errors import RuleError
from rulekit.lab.coverage import Coverage, Idle
from rulekit.play import Game
from rulekit.play.tape import load_tape
from rulekit.program import abi
from rulekit.program.abi import Entry
from rulekit.source import Diagnostic

SECONDS = 0.35
MOST_GAMES = 1000
_FUEL = 20_000  # loop rounds that the interpreter gives one call. Native code takes over what needs more
_LONG_GAME = 1500  # moves, after which native code takes over, to see whether the game ever ends
_OVERTIME = 6  # times the budget, for the first game to get to its end
_NATIVE_SECONDS = 10


@frozen
class Finding:
    """A fault, with the moves and the chance outcomes that lead to it."""

    diagnostic: Diagnostic
    moves: tuple[str, ...]
    chance: tuple[str, ...]


@frozen
class PlayTest:
    games: int  # that were played to an end
    moves: int
    findings: tuple[Finding, ...]
    idle: tuple[Idle, ...]  # the clauses that made no difference


def playtest(game: Game, seconds: float = SECONDS, seed: int = 0) -> PlayTest:
    """Play random games for about `seconds` of processor time. One seed always gives the same games."""
    tester = _Tester(game, seconds, seed)
    while tester.started < MOST_GAMES * max(1, seconds) and (not tester.started or tester.left() > 0):
        tester.play_one()
    idle = () if tester.findings else tuple(tester.coverage.idle(ended=tester.games > 0))
    return PlayTest(tester.games, tester.moves, tuple(tester.findings.values()), idle)


class _Abandoned(Exception):
    """This game costs too much to go on with. That is no fault of the rules."""


class _Tester:
    def __init__(self, game: Game, seconds: float, seed: int) -> None:
        self.game, self.seconds, self.seed = game, seconds, seed
        self.coverage = Coverage(game)
        self.findings: dict[object, Finding] = {}
        self.started = self.games = self.moves = 0
        self.native: Machine | None = None
        self.deadline = time.process_time() + seconds
        self.machine: Machine = game.interpreter
        self.words = blank_words(game.program.state_words)
        self.codes: list[int] = []
        self.chance: list[str] = []

    def left(self) -> float:
        return self.deadline - time.process_time()

    def play_one(self) -> None:
        interpreter = self.machine = self.game.interpreter
        self.words[:] = blank_words(len(self.words))
        self.codes, self.chance = [], []
        load_tape(interpreter, (abi.stream_key(self.seed, self.started, None), 0), ())
        self.started += 1
        fuel, interpreter.fuel = interpreter.fuel, _FUEL
        try:
            with interpreter.watched(self.coverage.watcher(interpreter, self.words)), suppress(_Abandoned):
                self._play()
        except RuleError as error:
            self._note(error.diagnostics[0])
        finally:
            interpreter.fuel = fuel
            self.moves += len(self.codes)

    def _play(self) -> None:
        key = abi.stream_key(self.seed, self.started - 1, 0)
        self._advance(Entry.START)
        while self.words[abi.PLAYER] >= 0:
            count = len(self.codes)
            if self.machine is self.game.interpreter:
                self._examine(count, key)
            if count >= limits.GAME_MOVES or self._out_of_time(count):
                self._note(self._endless())
                self.deadline = 0
                return
            self.codes.append(self._draw(abi.mix(key, count)))
            self._advance(Entry.APPLY, self.codes[-1])
        self.games += 1
        self.coverage.ended(self.words)
        for metric in range(len(self.game.program.metrics)):
            self._ask(Entry.METRIC, metric)
        for seat in range(self.game.seats):
            self._ask(Entry.PAYOFF, seat)

    def _out_of_time(self, count: int) -> bool:
        """Whether a game has had every chance to end. One that is merely slow is given up."""
        if self.machine is self.native:
            return self.left() < -_NATIVE_SECONDS
        if count >= _LONG_GAME:
            self._go_native()
        elif self.left() < (0 if self.games or self.findings else -_OVERTIME * self.seconds):
            raise _Abandoned
        return False

    def _examine(self, count: int, key: int) -> None:
        """Now and then, do all else that the rules can be asked to: list the moves, score, and refuse."""
        if count % 8 != self.started % 8:
            return
        if count % 32 < 8 and self._ask(Entry.LIST) is not None:
            self.game.state_from(self.words).legal_moves()  # which also finds two moves that print alike
            for score in range(len(self.game.program.scores)):
                self._ask(Entry.SCORE, score, self.words[abi.PLAYER])
            if self.game.program.has_secrets:
                self._ask(Entry.OBSERVE, self.words[abi.PLAYER])
        self.coverage.probe(self.words, abi.mix(key, -1 - count))

    def _draw(self, word: int) -> int:
        for attempt in range(3):
            if (code := self._ask(Entry.DRAW, abi.mix(word, attempt))) is not None:
                return code
        raise _Abandoned

    def _ask(self, entry: Entry, a: int = 0, b: int = 0) -> int | None:
        """The answer to a question about the position, or None if it costs too much."""
        try:
            return self.machine.run(entry, self.words, a, b)
        except RuleError:
            if self.machine is self.native or self.game.program.faults[self.machine.work[abi.ERROR] - 1].kind != "loop":
                raise
        return None

    def _advance(self, entry: Entry, code: int = 0) -> None:
        before, drawn = self.words[:], self.machine.work[abi.CHANCE_COUNT]
        self.coverage.begin()
        try:
            if self._ask(entry, code) is None:
                self.words[:], self.machine.work[abi.CHANCE_COUNT] = before, drawn
                self._go_native()
                self.machine.run(entry, self.words, code)
        finally:
            events = self.machine.events()
            self.chance += self.game.notation.outcomes(events)
        self.coverage.played(code if entry is Entry.APPLY else None, events)

    def _go_native(self) -> None:
        from rulekit.engine.native import NativeMachine

        self.native = self.native or NativeMachine(self.game.program, fast=False)
        load_tape(self.native, (self.machine.work[abi.CHANCE_KEY], self.machine.work[abi.CHANCE_COUNT]), ())
        self.machine = self.native

    def _endless(self) -> Diagnostic:
        ask, count = self.game.program.asks[self.words[abi.ASK] - 1], len(self.codes)
        hint = "Check that some `ending` can hold, or add one with a limit on turns."
        found = Diagnostic(f"A random game has not ended after {count:,} moves. It waits here.", ask.span, hint)
        return found if count >= limits.GAME_MOVES else evolve(found, severity="warning")

    def _note(self, diagnostic: Diagnostic) -> None:
        """Keep the shortest way to each fault."""
        known = self.findings.get(diagnostic.span)
        if known is None or len(self.codes) < len(known.moves):
            moves = tuple(str(self.game.notation.move(code)) for code in self.codes)
            self.findings[diagnostic.span] = Finding(diagnostic, moves, tuple(self.chance))
