"""What every recipe has, and what it may ask of a game."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import ClassVar

from attrs import frozen

from rulekit.editor.analysis import Analysis
from rulekit.errors import RuleError, RulekitError
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.syntax.trees import is_name
from rulekit.play import Game

LARGEST_ANSWER = 9999
_SAMPLE_GAMES = 3
_SAMPLE_MOVES = 120


@frozen
class Option:
    value: str
    text: str
    sentence: str = ""
    usual: int | None = None  # the number that suits it, for the recipe's question that takes one


@frozen
class Question:
    name: str
    text: str
    options: tuple[Option, ...] = ()
    numbers: range | None = None  # in place of options

    def check(self, answer: str) -> None:
        if self.numbers is None and all(option.value != answer for option in self.options):
            raise RulekitError(_("Choose one of the answers that are offered."))
        if self.numbers and not (
            answer.isascii() and answer.isdigit() and len(answer) < 9 and int(answer) in self.numbers
        ):
            message = _("Give a whole number from {low} to {high}.")
            raise RulekitError(message.format(low=self.numbers[0], high=self.numbers[-1]))


@frozen
class Written:
    name: str  # for a file that holds just this
    sentence: str  # for its header
    text: str


class Ingredients:
    def __init__(self, rule: Analysis) -> None:
        self.rule = rule
        self.game = rule.game
        self.rules = self.game.rules
        self.program = self.game.program
        self.actions = {action.path: action for action in self.rules.of(s.Action)}
        self.nodes = [node for clause in self.rules.clauses for node in s.walk(clause)]
        self.routines = {node.path: node for node in self.nodes if isinstance(node, s.Routine)}
        self._taken = set[str]().union(*map(names.mentioned, rule.files))

    def fresh(self, name: str) -> str:
        """A name that no file has used for anything."""
        return next(it for it in (name if n == 1 else f"{name}{n}" for n in count(1)) if it not in self._taken)

    def called(self, name: str) -> str:
        return self.rules.called(name).replace("_", " ")

    def option(self, clause: s.Clause, value: str | None = None, usual: int | None = None) -> Option:
        return Option(value or clause.path, self.called(clause.path), self.program.fill_in(clause.sentence), usual)

    @cached_property
    def has_rounds(self) -> bool:
        return any(isinstance(node, s.Step) and node.afresh for node in self.nodes)

    @cached_property
    def uses(self) -> Counter[str]:
        """How often each action came up in the openings of a few random games."""
        uses = Counter[str]()
        for seed in range(_SAMPLE_GAMES):
            with suppress(RuleError):
                state = self.game.start(seed)
                for number in range(_SAMPLE_MOVES):
                    if state.is_over:
                        break
                    move = state.random_move(seed * _SAMPLE_MOVES + number)
                    uses[move.action] += 1
                    state.play(move)
        return uses

    def uses_by_a_seat(self, action: str) -> float:
        return self.uses[action] / _SAMPLE_GAMES / self.program.seats

    def is_last_resort(self, action: str) -> bool:
        return any(is_name(node, "stuck") for node in s.walk(self.actions[action]))

    def may_run_dry(self, steps: Iterable[str], *, without: str = "") -> list[str]:
        """Those of the steps whose `ask` could be left with no legal move, which would be a rule error."""
        steps = set(steps)
        inline = {path.text for action in self.actions.values() if action.inline for path in action.during}
        dry = []
        for ask in self.program.asks:
            offered = [(self.program.actions[offer.action].name, offer) for offer in ask.offers]
            is_safe = any(self.is_last_resort(name) or not offer.tests for name, offer in offered if name != without)
            if ask.name in steps - inline and not is_safe:
                dry.append(ask.name)
        return list(dict.fromkeys(dry))

    def reach(self, start: s.Statement, owner: str) -> Iterator[s.Routine]:
        """The steps, actions and reports that a statement may run. `owner` is the path of the step round it."""
        seen = set[s.Node]()
        pending = [(start, owner)]
        while pending:
            node, path = pending.pop()
            if node in seen:
                continue
            seen.add(node)
            if isinstance(node, s.Routine):
                path = node.path
                yield node
            inner = [child for child in s.children(node) if isinstance(child, s.Statement)]
            if isinstance(node, s.Do | s.Announce) and node.name.text in self.routines:
                inner = [self.routines[node.name.text]]
            elif isinstance(node, s.Ask):
                inner = [it for it in self.actions.values() if any(during.text == path for during in it.during)]
            pending += [(child, path) for child in reversed(inner)]


class Recipe(ABC):
    name: ClassVar[str]

    def __init__(self, game: Ingredients) -> None:
        self.game = game

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def questions(self) -> list[Question]:
        """The first says what it applies to. If that has no options, the recipe does not fit the game."""

    @abstractmethod
    def write(self, answers: Mapping[str, str]) -> Written: ...

    def objection(self, answers: Mapping[str, str], amended: Game) -> str | None:
        """Why the rule, though it loads and plays, does not do what it says."""
        return None
