"""Generated games on both engines, beside a plain Python model of each.

The interpreter plays first. Native code must then give the same words and events, and the model the same game, with
the chance outcomes that the engines drew and the same odds for them.
"""

import random
import threading
from collections import Counter
from contextlib import nullcontext, suppress
from fractions import Fraction
from functools import reduce
from math import prod
from pathlib import Path
from unittest.mock import patch

from attrs import evolve

import rulekit
from rulekit.engine.llvm import body
from rulekit.engine.machine import blank_words
from rulekit.play.tape import load_tape
from rulekit.program import abi
from rulekit.program.abi import Entry
from tests.fuzzing.games import Generated
from tests.fuzzing.referee import Over
from tests.fuzzing.terms import Fault

MOVES = 30
MOST_LISTED = 2000  # legal moves in all, after which a game is left. The model is slow to find them
MOST_OUTCOMES = 50


def outcome(work, *arguments):
    try:
        return work(*arguments)
    except rulekit.RuleError as error:
        return str(error)


def on(game, state):
    """The same position and chance stream, on the engine of `game`."""
    return rulekit.State(evolve(state.last, game=game))


def advanced(game, state, move, chance=()):
    if state is None:
        return game.start(0, chance)
    state = on(game, state)
    state.play(move, chance)
    return state


def odds(game, events):
    """The probability of the chance outcomes among some events."""
    at, found = 0, []
    while at < len(events):
        event, at = game.program.events[events[at]], at + abi.EVENT_HEADER
        if event.kind == "chance":
            found.append(Fraction(events[at + 3], events[at + 1]))
        at += event.words
    return prod(found)


class Trial:
    """`run` raises AssertionError at any disagreement. `tally` says what was compared."""

    def __init__(self, seed, folder, *, optimised=False):
        self.seed, self.rng = seed, random.Random(seed)
        self.model, self.tally = Generated(self.rng), Counter()
        self.referee = self.model.referee
        # Each further entry point has to be compiled, so a game tries one at most.
        self.extra = self.rng.choices(["playout", "batch", "outcomes", None], [2, 2, 1, 11])[0]
        self.key = self.rng.getrandbits(63)
        base, house = Path(folder) / "generated.rk", Path(folder) / "house.rk"
        base.write_text(self.model.text, "utf-8")
        house.write_text(self.model.house_text, "utf-8")
        self.slow = rulekit.load(base, [house] if self.model.house else [], engine="interpreter")
        self.fast = object.__new__(rulekit.Game)
        # The engine has no part in compiling, so one program serves both.
        vars(self.fast).update(vars(self.slow), engine="native", _threads=threading.local())
        self.fast._threads.machine = self.fast.new_machine(fast=optimised)

    def run(self):
        # Only large games reach the limit past which a lazy value becomes a function, so some do without it.
        with patch.object(body, "_REWRITTEN_LINES", -1) if self.seed % 3 == 0 else nullcontext():
            how = self.play()
        self.tally[how] += 1
        if self.tally["positions"]:
            self.tally.update(["compared", *(f"with {feature}" for feature in self.model.features)])
        return self.tally

    def play(self):
        playing, state, move = self.model.play(), None, None
        for _ in range(MOVES):
            before, state = state, outcome(advanced, self.slow, state, move)
            # After a rule error, the work area still holds the events that led to it.
            events = self.slow.machine.events()
            tape = self.slow.notation.outcomes(events)
            native = outcome(advanced, self.fast, before, move)
            legal = state if isinstance(state, str) else outcome(state.legal_moves)
            assert legal == (native if isinstance(native, str) else outcome(native.legal_moves))
            self.referee.said, self.referee.tape, self.referee.odds = [], list(tape), 1
            try:
                mover, expected = playing.send(move and str(move))
            except Over:
                mover, expected = None, set()
            except Fault:
                # The engines may skip a fault in a value that is never needed.
                return "rule error" if isinstance(legal, str) else "fault skipped"
            assert not isinstance(legal, str), legal
            assert (state.words, events) == (native.words, native.last.events)
            assert (state.player, sorted(map(str, legal))) == (mover, sorted(expected))
            self.compare_position(state)
            if tape:
                self.compare_chance(before, move, state)
            if mover is None:
                self.compare_result(state, native)
                return "ended"
            move = self.drawn(state, legal)
            self.tally["legal moves"] += len(legal)
            if self.tally["legal moves"] > MOST_LISTED:
                break
        self.compare_whole_game(state, state.last.number)
        return "went on"

    def compare_position(self, state):
        reports = [str(report) for report in state.last.reports if not report.event.is_move]
        assert reports == [f"said {n}" for n in self.referee.said]
        found = {reading.name: str(reading.value) for reading in state.readings()}
        expected = self.model.readings()
        assert found == {name: expected[name] for name in found}, (found, expected)
        assert (self.referee.tape, self.referee.odds) == ([], odds(self.slow, state.last.events))
        self.tally["positions"] += 1

    def compare_chance(self, before, move, state):
        """The same outcomes lead to the same position from a tape, and are among all that can happen."""
        for game in (self.slow, self.fast):
            assert advanced(game, before, move, state.last.chance).words == state.words
            if self.extra == "outcomes" and before and self.referee.odds * MOST_OUTCOMES > 1:
                try:
                    every = on(game, before).outcomes(move, limit=MOST_OUTCOMES)
                except (rulekit.ChanceError, rulekit.RuleError):  # too many, or a fault on another branch
                    continue
                assert sum(one.probability for one in every) == 1
                assert any(one.state.words == state.words and one.probability >= self.referee.odds for one in every)
                self.tally["lists of outcomes"] += game is self.fast
        self.tally["moves with chance"] += 1

    def drawn(self, state, legal):
        """A random move, which is the one that a playout or a batch would make."""
        key = abi.stream_key(0, 0, state.player) if self.extra == "batch" else self.key
        word = abi.mix(key, state.last.number)
        move = state.random_move(word)
        assert move in legal and move == on(self.fast, state).random_move(word)
        near_miss = move.code ^ 1 << self.rng.randrange(24)
        verdicts = {game.machine.run(Entry.LEGAL, state.words, near_miss) >= 0 for game in (self.slow, self.fast)}
        assert verdicts == {near_miss in {move.code for move in legal}}
        return move

    def compare_result(self, state, native):
        referee = self.referee
        assert (set(state.winners), state.ending.name) == (referee.winners, referee.ending)
        if self.model.payoff:
            with suppress(Fault):
                expected = tuple(referee.read(self.model.payoff, {"me": seat}) for seat in range(referee.seats))
                assert state.payoffs == native.payoffs == expected
                assert self.slow.payoff_bounds[0] <= min(expected) <= max(expected) <= self.slow.payoff_bounds[1]
        self.compare_whole_game(state, MOVES)

    def compare_whole_game(self, state, most):
        """The entry points that play many moves in one call make the game that the model has followed."""
        first, *steps = state.history
        for machine in (self.slow.machine, self.fast.machine):
            if self.extra == "playout":
                load_tape(machine, first.stream, ())
                assert machine.run(Entry.PLAYOUT, words := first.words[:], self.key, most) == len(steps)
                assert words == state.words
            elif self.extra == "batch" and state.is_over and not isinstance(outcome(lambda: state.payoffs), str):
                machine.work[abi.SEED] = 0
                machine.run(Entry.BATCH, blank_words(len(state.words)), 0, 1)
                digest = reduce(abi.mix, (step.move.code for step in steps), 0)
                row = machine.work[abi.ROWS : abi.ROWS + abi.ROW_HEADER].tolist()
                assert row == [len(steps), state.words[abi.WINNERS], state.words[abi.ENDING], digest]
            else:
                return
        self.tally[f"whole games by {self.extra}"] += 1
