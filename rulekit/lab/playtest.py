"""A short random play-test: does every game go on, end, and use all its clauses?

Native code plays the games, since in the same time it gets through fifty times as many as the interpreter, compiling
included. The first games are watched move by move, and the interpreter looks closely at the few moves that did
something new. Watching is slow, so the later games run whole. One of those is played again and watched only if it goes
wrong, or has an action, a report or an ending that is new.
"""

import time
from array import array
from itertools import compress

from attrs import frozen

from rulekit import limits
from rulekit.engine.machine import Words, blank_words
from rulekit.engine.native import NativeMachine
from rulekit.errors import RuleError
from rulekit.lab.running.coverage import Coverage, Idle, unless_costly
from rulekit.play import Game
from rulekit.play.tape import load_tape
from rulekit.program import abi
from rulekit.program.abi import Entry
from rulekit.source import Diagnostic

SECONDS = 0.25
_WATCHING = 0.8  # the share of the time in which every game is watched
_GAMES_PER_SECOND = 4000  # a small game has shown all that it will long before the time is up
_OVERTIME = 10  # seconds, for a game that is still going when the time is up
_LONG_GAME = 5000  # moves, after which all that matters is whether it ends
_CLOSE_LOOKS = 20  # games whose scores, sights, strategies, metrics and payoffs are tried
_MOST_EXAMINED = 500  # legal moves of one position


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
    tester = _Tester(game, seconds)
    numbers = iter(range(max(1, int(seconds * _GAMES_PER_SECOND))))
    for play, share in ((tester.play, _WATCHING), (tester.play_whole, 1 - _WATCHING)):
        until = time.process_time() + share * seconds
        for number in numbers:
            play(seed, number)
            if time.process_time() > until:
                break
        if tester.findings:
            break
    idle = () if tester.findings else tuple(tester.coverage.idle())
    return PlayTest(tester.games, tester.moves, tuple(tester.findings.values()), idle)


class _Tester:
    def __init__(self, game: Game, seconds: float) -> None:
        self.game, self.machine = game, NativeMachine(game.program, fast=False)
        # Compiling is no part of the budget.
        self.machine.prepare(Entry.START, Entry.APPLY, Entry.LIST, Entry.DRAW, Entry.PLAYOUT)
        self.coverage = Coverage(game)
        self.deadline = time.process_time() + seconds
        self.findings: dict[object, Finding] = {}
        self.games = self.moves = 0
        self.codes: list[int] = []
        self.events: list[int] = []

    def play_whole(self, seed: int, number: int) -> None:
        """The same game as `play` gives, at full speed."""
        machine, program = self.machine, self.game.program
        words = blank_words(program.state_words)
        counted = (*program.actions, *program.reports)
        counts = machine.work[abi.COUNTS : abi.COUNTS + len(counted)]
        counts[:] = blank_words(len(counted))
        load_tape(machine, (abi.stream_key(seed, number, None), 0), ())
        machine.work[abi.RECORDING] = 0
        try:
            machine.run(Entry.START, words)
            moves = machine.run(Entry.PLAYOUT, words, abi.stream_key(seed, number, 0), _LONG_GAME)
        except RuleError:
            moves = None
        endings = [program.endings[words[abi.ENDING] - 1]] if words[abi.ENDING] else []
        is_new = any(clause.name not in self.coverage.ran for clause in (*compress(counted, counts), *endings))
        if moves is None or words[abi.PLAYER] >= 0 or is_new:
            self.play(seed, number)
            return
        self.games += 1
        self.moves += moves

    def play(self, seed: int, number: int) -> None:
        self.codes, self.events = [], []
        load_tape(self.machine, (abi.stream_key(seed, number, None), 0), ())
        try:
            self._play(abi.stream_key(seed, number, 0), closely=number < _CLOSE_LOOKS)
        except RuleError as error:
            self._note(error.diagnostics[0])
        self.moves += len(self.codes)

    def _play(self, key: int, closely: bool) -> None:
        program, words = self.game.program, blank_words(self.game.program.state_words)
        novel = self._advance(words, None)
        while words[abi.PLAYER] >= 0:
            count = len(self.codes)
            if count >= limits.GAME_MOVES or (count % 64 == 0 and time.process_time() > self.deadline + _OVERTIME):
                self._note(self._endless(words))
                return
            if count < _LONG_GAME:
                self.coverage.probe(words)
                if novel or (self.moves + count) % 256 == 0:
                    self._examine(words, closely)
            self.codes.append(self.machine.run(Entry.DRAW, words, abi.mix(key, count)))
            novel = self._advance(words, self.codes[-1])
        self.games += 1
        for metric in range(len(program.metrics) * closely):
            unless_costly(self.game, Entry.METRIC, words, metric)
        for seat in range(program.seats * closely):
            unless_costly(self.game, Entry.PAYOFF, words, seat)

    def _advance(self, words: Words, code: int | None) -> bool:
        """Run the set-up or a move, and say whether it did something new."""
        machine, before = self.machine, words[:]
        stream = (machine.work[abi.CHANCE_KEY], machine.work[abi.CHANCE_COUNT])
        try:
            machine.run(Entry.START if code is None else Entry.APPLY, words, code or 0)
        finally:
            self.events += (events := machine.events())
        return (len(self.codes) < _LONG_GAME or words[abi.PLAYER] < 0) and self.coverage.played(
            before, code, stream, words, events
        )

    def _examine(self, words: Words, closely: bool) -> None:
        """Ask of a position what a random player never does, and a person or a better player would."""
        game, seat = self.game, words[abi.PLAYER]
        moves = [game.notation.move(code) for code in self.machine.legal_codes(words)[:_MOST_EXAMINED]]
        if len(set(moves)) < len(moves):
            game.state_from(words).legal_moves()  # which words the error
        for score in range(len(game.program.scores) * closely):
            unless_costly(game, Entry.SCORE, words, score, seat)
        if closely and game.program.has_secrets:
            unless_costly(game, Entry.OBSERVE, words, seat)
        for strategy in range(len(game.program.strategies) * closely):
            self._ask_strategy(strategy, words)

    def _ask_strategy(self, strategy: int, words: Words) -> None:
        """A strategy runs on its seat's observation, and finds the legal moves in the work area."""
        interpreter = self.game.interpreter
        observation = array("q", self.machine.observation(words, words[abi.PLAYER]))
        codes = array("q", self.machine.legal_codes(words)[:_MOST_EXAMINED])
        interpreter.work[abi.MOVES : abi.MOVES + len(codes)] = codes
        interpreter.work[abi.MOVE_COUNT] = len(codes)
        unless_costly(self.game, Entry.STRATEGY, observation, strategy)

    def _endless(self, words: Words) -> Diagnostic:
        count = len(self.codes)
        return Diagnostic(
            f"A random game has not ended after {count:,} moves. It waits here.",
            self.game.program.asks[words[abi.ASK] - 1].span,
            "Check that some `ending` can hold, or add one with a limit on turns.",
            severity="error" if count >= limits.GAME_MOVES else "warning",
        )

    def _note(self, diagnostic: Diagnostic) -> None:
        """Keep the shortest way to each fault."""
        known, notation = self.findings.get(diagnostic.span), self.game.notation
        if known is None or len(self.codes) < len(known.moves):
            moves = tuple(str(notation.move(code)) for code in self.codes)
            self.findings[diagnostic.span] = Finding(diagnostic, moves, notation.outcomes(self.events))
