"""The model's side of a generated game: the position, and when steps, rounds and the game end."""

from copy import copy
from fractions import Fraction
from typing import NamedTuple

from tests.fuzzing.terms import Term


class Finished(Exception):
    """Control leaves a step."""


class RoundOver(Exception):
    pass


class Over(Exception):
    pass


class Ending(NamedTuple):
    name: str
    winners: Term
    holds: Term
    in_round: bool


def copied(state):
    return {name: copy(value) for name, value in state.items()}


class Referee:
    def __init__(self, seats):
        self.seats, self.endings = seats, []
        self.state = {}  # each var and zone, by name
        self.said = []  # the reports since the last move
        self.running = []  # the path of each open step, and for an action, the steps to leave once it is done
        self.mover, self.in_round = 0, False
        self.winners, self.ending = frozenset(), None
        self.remembered, self.past = (), []  # the vars that `repeats` looks at, and their values at each decision
        self.tape, self.odds = [], Fraction(1)  # the chance outcomes still to come, and the probability of the others

    def read(self, term, local):
        return term.value({**self.state, **local})

    def draw(self, weights, show=str):
        """The next outcome on the tape, which must be possible."""
        possible = {show(outcome): outcome for outcome, weight in weights.items() if weight}
        assert self.tape and self.tape[0] in possible, f"chance gave {self.tape}, but chooses among {list(possible)}"
        outcome = possible[self.tape.pop(0)]
        self.odds *= Fraction(weights[outcome], sum(weights.values()))
        return outcome

    def position(self):
        return [self.state[name] for name in self.remembered]

    def repeats(self):
        return self.past.count(self.position())

    def foresee(self, run, test, local):
        """Whether a test would hold after some statements."""
        now = self.state, self.said
        self.state, self.said = copied(self.state), []
        list(run(local))
        holds = self.read(test, local)
        self.state, self.said = now
        return holds

    @property
    def is_acting(self):
        return any(leaving is not None for _, leaving in self.running)

    def step(self, path, body):
        depth = len(self.running)
        self.running.append((path, None))
        try:
            yield from body
        except Finished as finished:
            if finished.args[0] != path:
                raise
        finally:
            del self.running[depth:]

    def finish(self, target):
        inside = self.running[[path for path, _ in self.running].index(target) :]
        for _, leaving in inside:
            if leaving is not None:
                return leaving.append(target)
        raise Finished(target)

    def judge(self, *, over=False):
        if self.is_acting:
            return
        for ending in self.endings:
            local = {"me": self.mover, "over": over and ending.in_round == self.in_round}
            if ending.in_round <= self.in_round and self.read(ending.holds, local):
                self.winners, self.ending = self.read(ending.winners, local), ending.name
                raise RoundOver if ending.in_round else Over

    def round(self, initial, body):
        self.judge()
        self.state.update(copied(initial))
        self.in_round, self.past = True, []
        try:
            yield from body
            self.judge(over=True)
            self.winners = frozenset()
        except RoundOver:
            pass
        self.in_round = False
