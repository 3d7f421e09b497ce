"""Which clauses made a difference in a play-test."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from random import Random

from attrs import frozen

from rulekit.engine.machine import Machine, Words
from rulekit.errors import RulekitError
from rulekit.language import is_file_param
from rulekit.language import syntax as s
from rulekit.language.trees import keyword
from rulekit.play import Game
from rulekit.program import abi
from rulekit.program.model import Action, Named, Offer
from rulekit.source import Span

_TRIES = 12  # made-up moves for each action at one position
_PROBES = 40  # positions at which one action's conditions are tried, for each game


@frozen
class Idle:
    """A clause that made no difference."""

    kind: str
    path: str
    reason: str
    span: Span

    def __str__(self) -> str:
        return f"{self.span.source.path}:{self.span.line}: {self.kind} {self.path} {self.reason}"


class Coverage:
    def __init__(self, game: Game) -> None:
        self.game, self.program = game, game.program
        self.nodes = [node for clause in game.rules.clauses for node in s.walk(clause)]
        self.ran: set[str] = set()  # paths: of actions played, steps run, reports made, conditions that refused
        steps = (node for node in self.nodes if isinstance(node, s.Step))
        self.inert = {
            step.path for step in steps if not any(isinstance(part, s.Ask | s.Finish | s.Do) for part in s.walk(step))
        }
        self.probes: dict[int, int] = {}
        self._open: list[tuple[str, object]] = []

    def watcher(self, machine: Machine, words: Words) -> Callable[[str, Named], None]:
        def moment() -> object:
            return words[:], machine.work[abi.EVENT_END]

        def watch(kind: str, clause: Named) -> None:
            if kind in ("step", "ending"):
                self.ran.add(clause.name)
            if clause.name not in self.inert:
                return
            if kind == "step":
                self._open.append((clause.name, moment()))
            elif kind == "leave" and self._open and self._open.pop() != (clause.name, moment()):
                self.inert.discard(clause.name)
                self._open = [entry for entry in self._open if entry[0] in self.inert]

        return watch

    def begin(self) -> None:
        self._open.clear()

    def played(self, code: int | None, events: Sequence[int]) -> None:
        if code is not None:
            self.ran.add(self.program.actions[code & abi.ACTION_MASK].name)
        self.ran.update(event.name for event, _ in self.game.notation.records(events) if event.kind == "report")

    def ended(self, words: Words) -> None:
        self.ran.add(self.program.endings[words[abi.ENDING] - 1].name)
        self.probes.clear()

    def probe(self, words: Words, seed: int) -> None:
        """Make up moves, to see whether each condition ever refuses one."""
        for offer in self.program.asks[words[abi.ASK] - 1].offers:
            waiting = any(test.argument is None and test.name not in self.ran for test in offer.tests)
            if waiting and self.probes.setdefault(offer.action, 0) < _PROBES:
                self.probes[offer.action] += 1
                with suppress(RulekitError):  # a fault that matters is met by the moves that are played
                    self._try_moves(words, offer, Random(seed))

    def _try_moves(self, words: Words, offer: Offer, random: Random) -> None:
        action, state = self.program.actions[offer.action], self.game.state_from(words)
        arguments = {test.name: test.argument for test in offer.tests if test.argument is not None}
        values = [random.randint(argument.low, argument.high) for argument in action.arguments]
        for _ in range(_TRIES if values else 1):
            refusal = state.why_not(self.game.notation.move(_code(offer.action, action, values)))
            if refusal and refusal.clause and refusal.clause != action.name:
                self.ran.add(refusal.clause)
            if values:  # an argument outside its set is drawn again, and the others are kept
                index = arguments.get(refusal.clause or "" if refusal else "", random.randrange(len(values)))
                values[index] = random.randint(action.arguments[index].low, action.arguments[index].high)

    def idle(self, ended: bool) -> Iterator[Idle]:
        """Of an idle clause, the members are not named too. A library offers more than any one game needs."""
        offered = {file.source for file in self.game.rules.files if file.kind in ("library", "map")}
        mentioned = {node.text for node in self.nodes if isinstance(node, s.Name)}
        mentioned |= {
            name
            for node in self.nodes
            if isinstance(node, s.Clause)
            for name in re.findall(r"\{(\w+)\}", node.sentence or "")
        }
        named: list[str] = []
        for node in self.nodes:
            if not isinstance(node, s.Clause) or node.span.source in offered:
                continue
            reason = self._reason(node, mentioned, ended)
            if reason and not any(node.path == path or node.path.startswith(f"{path}.") for path in named):
                named.append(node.path)
                yield Idle(keyword(node), node.path, reason, node.span)

    def _reason(self, clause: s.Clause, mentioned: set[str], ended: bool) -> str | None:
        if isinstance(clause, s.Param | s.Def | s.Var | s.Zone):
            used = clause.path.rpartition(".")[2] in mentioned or (
                isinstance(clause, s.Param) and is_file_param(clause)
            )
            return None if used else "is never used"
        if clause.path in self.ran:
            return "never changed anything" if clause.path in self.inert else None
        match clause:
            case s.Action():
                return "was never played"
            case s.Require() if "." in clause.path:
                return "never refused a move"
            case s.Step():
                return "never ran"
            case s.Report():
                return "was never made"
            case s.Ending() if ended:
                return "never ended a game"
        return None


def _code(index: int, action: Action, values: list[int]) -> int:
    return index + sum(
        value - argument.low << argument.shift for argument, value in zip(action.arguments, values, strict=True)
    )
