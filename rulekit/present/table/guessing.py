"""Clicks that lead to no legal move are read as the move most likely meant, so that the rules can say what is wrong."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rulekit.i18n import _, paragraph
from rulekit.play import Refusal
from rulekit.present.table.routes import Routes, follows, is_spelled, length_of
from rulekit.program.model import Action
from rulekit.program.subsets import NO_SUCH_SET, Subsets

_MOST_TRIES = 400  # illegal moves of one action
_MOST_GUESSES = 40  # of those, the ones that get as far as a condition
_MOST_VALUES = 1024  # of one argument

Refused = tuple[str, Refusal]  # the move that was meant, or just its action, and what forbids it


class _Rank(NamedTuple):
    """How likely it is that a move was meant. The first field counts most."""

    is_played_by_the_pick: bool
    is_whole_and_worded: bool  # the picks spell all of it, and a condition with a sentence refuses it
    suits_the_cell: bool  # one steps onto an empty cell, and does other things to an enemy
    has_legal_moves: bool
    is_worded: bool
    brevity: int
    progress: float  # the share of its tests that it passed


def refusal_of(routes: Routes, picks: list[str]) -> Refused | None:
    guesses = {action: list(_Guesser(routes, action, picks).guesses()) for action in routes.offers}
    if out_of_reach := _out_of_reach(routes, picks, [action for action, found in guesses.items() if found]):
        return out_of_reach
    ranked = [guess for found in guesses.values() for guess in found]
    return max(ranked, key=lambda guess: guess[0])[1] if ranked else None


def _is_a_step(action: Action) -> bool:
    return any(argument.type.name == "direction" for argument in action.arguments)


def _out_of_reach(routes: Routes, picks: list[str], guessed: Sequence[Action]) -> Refused | None:
    """No direction leads to a far cell, so no rule can refuse a step there. It is not a shot, unless shots go there."""
    if len(picks) < 2 or not picks[-1].startswith("cell:") or (guessed and picks[-1] in routes.rivals):
        return None
    for _move, action, route in routes.all:
        is_aimed_at_nothing = min(route[-1].spots).startswith("cell:") and not route[-1].spots & routes.rivals
        if action in guessed and is_aimed_at_nothing and not _is_a_step(action):
            return None
    begun = (action for _move, action, route in routes.all if _is_a_step(action) and follows(route, picks[:-1]))
    if (step := next(begun, None)) is None or step in guessed:
        return None
    message = paragraph([_("That cell is out of reach."), step.sentence or ""])
    return step.name, Refusal(message, step.name, step.span)


class _Guesser:
    """For one action."""

    def __init__(self, routes: Routes, action: Action, picks: list[str]) -> None:
        self.routes = routes
        self.action = action
        self.picks = picks
        self._hopeless: set[tuple[int, ...]] = set()  # first values, of which the last is not in its set

    def guesses(self) -> Iterator[tuple[_Rank, Refused]]:
        action = self.action
        tests = {test.name: (n, test) for n, test in enumerate(self.routes.offers[action].tests)}
        guessed = 0
        for values, is_whole in islice(self._meant(()), _MOST_TRIES):
            words = (argument.type.show(value) for argument, value in zip(action.arguments, values, strict=True))
            move = " ".join((action.name, *words))
            if not (reason := self.routes.position.why_not(move)):
                continue
            passed, test = tests.get(reason.clause or "", (0, None))
            is_worded = test is not None and test.argument is None
            if test and test.argument is not None:
                self._hopeless.add(values[: test.argument + 1])
                if not self._is_picked(values[: test.argument + 1]):
                    message = paragraph([_("There is nothing to choose for this move now."), action.sentence or ""])
                    reason = Refusal(message, test.name, test.span)
            else:
                guessed += 1
            rank = self._rank(is_whole, is_worded, passed / max(1, len(tests)))
            yield rank, (move if is_whole else action.name, reason)
            if guessed == _MOST_GUESSES:
                return

    def _rank(self, is_whole: bool, is_worded: bool, progress: float) -> _Rank:
        action = self.action
        return _Rank(
            self.picks[0] in self.routes.openers.get(action.name, ()),
            is_whole and is_worded,
            is_whole
            and is_worded
            and len(self.picks) > 1
            and _is_a_step(action) != (self.picks[-1] in self.routes.rivals),
            bool(self.routes.legal[action]),
            is_worded,
            0 if is_worded else -len(action.arguments),
            progress,
        )

    def _is_picked(self, values: Sequence[int]) -> bool:
        """Whether the player chose all of these, and none is a guess."""
        routes = self.routes.of(self.action, values)
        return any(is_spelled(route, self.picks) and follows(route, self.picks[: length_of(route)]) for route in routes)

    def _meant(self, values: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], bool]]:
        """Moves, legal or not, that open with the picks, and whether the picks spell the whole move."""
        action = self.action
        picks = self.picks
        routes = list(self.routes.of(action, values))
        if len(values) == len(action.arguments):
            if fitting := [route for route in routes if follows(route, picks)]:
                yield values, any(is_spelled(route, picks) for route in fitting)
        elif len(routes) < 2 or any(follows(route, picks[: length_of(route)]) for route in routes):
            for value in self._options(len(values)):
                if any(values[:end] in self._hopeless for end in range(1, len(values) + 1)):
                    return
                yield from self._meant((*values, value))

    def _options(self, n: int) -> Sequence[int]:
        argument = self.action.arguments[n]
        if isinstance(argument.type, Subsets):
            return self._sets_among(n, argument.type)
        forced = self.routes.forced[self.action].get(n)
        return range(argument.low, argument.high + 1)[:_MOST_VALUES] if forced is None else [forced]

    def _sets_among(self, n: int, sets: Subsets) -> list[int]:
        """The sets that the last picks make, the longest run first."""
        values = range(sets.first, sets.first + len(sets.copies))
        by_spot = {place: value for value in values for place in self.routes.member_click(self.action, n, value).spots}
        runs = (self.picks[start:] for start in range(len(self.picks) + 1))
        numbers = (sets.number([by_spot[pick] for pick in run]) for run in runs if set(run) <= by_spot.keys())
        return [number for number in numbers if number != NO_SUCH_SET]
