"""Which clauses made a difference in a play-test."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from attrs import frozen

from rulekit.engine.machine import Words
from rulekit.errors import RuleError
from rulekit.language import is_file_param
from rulekit.language import syntax as s
from rulekit.language.syntax.trees import keyword
from rulekit.play import Game
from rulekit.play.tape import load_tape
from rulekit.program import abi
from rulekit.program.abi import Entry
from rulekit.program.ir import Local, Node
from rulekit.program.model import Ask, Named, Offer
from rulekit.program.subsets import NO_SUCH_SET, Subsets
from rulekit.program.types import words_of
from rulekit.source import Span

_FUEL = 5000  # loop rounds that the interpreter is given for one call
_COSTLY = 1_000_000  # a condition that may take more operations than this, such as a proof, is not judged
_PROBING = 0.4  # the share of the time that goes on making up moves
_TRIES = 4  # made-up moves for one action at one position
_DRAWS = 40  # of one argument, to find a value in its set
_REPLAYED = 300  # one move in so many is replayed even if it shows nothing new


def unless_costly(game: Game, entry: Entry, words: Words, a: int = 0, b: int = 0) -> None:
    """Run an entry point on the interpreter, and give up in silence if that would take long."""
    machine = game.interpreter
    fuel, machine.fuel = machine.fuel, _FUEL
    try:
        machine.run(entry, words, a, b)
    except RuleError:
        if game.program.faults[machine.work[abi.ERROR] - 1].kind != "loop":
            raise
    finally:
        machine.fuel = fuel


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
        self.inert = {  # steps that are there only to change things, and have not yet
            step.path
            for step in self.nodes
            if isinstance(step, s.Step) and not any(isinstance(it, s.Ask | s.Finish | s.Do) for it in s.walk(step))
        }
        self._regions = [
            slice(variable.address, variable.address + variable.instances * words_of(variable.type))
            for variable in self.program.variables
            if variable.address is not None
        ]
        self._known: set[object] = set()
        self._moves = 0
        tests = [test for ask in self.program.asks for offer in ask.offers for test in offer.tests]
        self._costly = {test.name for test in tests if test.holds.cost > _COSTLY}
        self.ran |= self._costly
        self._unsure = {ask: [offer for offer in ask.offers if self._waits(offer)] for ask in self.program.asks}
        self._random = Random(0)
        self._began = time.process_time()
        self._spent = defaultdict[Offer, float](float)

    # Actions, reports, endings and steps

    def played(
        self, before: Words, code: int | None, stream: tuple[int, int], after: Words, events: Sequence[int]
    ) -> bool:
        """Take note of the set-up or a move, and say whether it was the first of its kind."""
        made = (
            frozenset([event.name for event, _ in self.game.notation.records(events) if event.kind == "report"])
            if events
            else ()
        )
        changed = tuple([before[region] != after[region] for region in self._regions])
        action = None if code is None else code & abi.ACTION_MASK
        kind = (action, before[abi.ASK], after[abi.ASK], after[abi.ENDING], made, changed)
        self._moves += 1
        novel = kind not in self._known
        if novel or self._moves % _REPLAYED == 0:
            self._known.add(kind)
            self.ran.update(made, [] if action is None else [self.program.actions[action].name])
            if after[abi.ENDING]:
                self.ran.add(self.program.endings[after[abi.ENDING] - 1].name)
            self._replay(before, code, stream)
        return novel

    def _replay(self, words: Words, code: int | None, stream: tuple[int, int]) -> None:
        machine = self.game.interpreter
        entered: dict[str, object] = {}

        def watch(kind: str, clause: Named) -> None:
            if kind in ("step", "ending"):
                self.ran.add(clause.name)
            if clause.name in self.inert:
                moment = (words[:], machine.work[abi.EVENT_END])
                if kind == "step":
                    entered[clause.name] = moment
                elif kind == "leave" and entered.get(clause.name) != moment:
                    self.inert.remove(clause.name)

        load_tape(machine, stream, ())
        with machine.watched(watch):
            unless_costly(self.game, Entry.START if code is None else Entry.APPLY, words, code or 0)

    # Conditions

    def _waits(self, offer: Offer) -> bool:
        return any(test.argument is None and test.name not in self.ran for test in offer.tests)

    def probe(self, words: Words) -> None:
        """Now and then make up a move, to see whether a condition refuses it. The actions share the time evenly."""
        ask = self.program.asks[words[abi.ASK] - 1]
        if not self._unsure[ask] or self._random.random() > 0.25:
            return
        offer, now = self._random.choice(self._unsure[ask]), time.process_time()
        if self._spent[offer] * sum(map(len, self._unsure.values())) > _PROBING * (now - self._began):
            return
        with suppress(RuleError):  # a fault that matters is met by the moves that are played
            for _ in range(_TRIES if offer.arguments else 1):
                self._try(words, ask, offer)
        # The first go is free, since it mostly compiles.
        self._spent[offer] = self._spent[offer] + time.process_time() - now if self._spent[offer] else 1e-9
        if not self._waits(offer):
            self._unsure[ask].remove(offer)

    def _try(self, words: Words, ask: Ask, offer: Offer) -> None:
        bound: dict[Local, int] = {}

        def value(node: Node) -> int:
            for local in node.free - bound.keys():
                bound[local] = value(ask.frame[local])
            return self.game.interpreter.evaluate(self.game.program.code.function(node), words, bound)

        for test in offer.tests:
            if test.argument is None:
                if test.name not in self._costly and not value(test.holds):
                    self.ran.add(test.name)
                    return
                continue
            local = offer.arguments[test.argument]
            values: Sequence[int] = range(local.sort.low, local.sort.high + 1)
            if isinstance(sets := self.program.actions[offer.action].arguments[test.argument].type, Subsets):
                values = self._likely_sets(sets, words, offer.action, test.argument)
            for bound[local] in self._random.sample(values, min(_DRAWS, len(values))):
                if value(test.holds):
                    break
            else:
                return

    def _likely_sets(self, sets: Subsets, words: Words, action: int, position: int) -> list[int]:
        """Few of all sets are in a hand, so these are made of what some legal moves hold."""
        argument = self.program.actions[action].arguments[position]
        codes = [code for code in self.game.machine.legal_codes(words) if code & abi.ACTION_MASK == action]
        some = self._random.choices(codes, k=4) if codes else []
        pool = [member for code in some for member in sets.members(argument.value(code))]
        pool += range(sets.first, sets.first + len(sets.copies)) if not pool else ()
        sizes = self._random.choices(range(min(len(pool), sets.most) + 1), k=_DRAWS)
        return [number for size in sizes if (number := sets.number(self._random.sample(pool, size))) != NO_SUCH_SET]

    # The verdict

    def idle(self) -> Iterator[Idle]:
        """Of an idle clause, the members are not named too. A library offers more than any one game needs."""
        offered = {file.source for file in self.game.rules.files if file.kind in ("library", "map")}
        mentioned = {node.text for node in self.nodes if isinstance(node, s.Name)}
        mentioned |= {
            name
            for node in self.nodes
            if isinstance(node, s.Clause)
            for name in re.findall(r"\{([\w・]+)\}", node.sentence or "")
        }
        named: list[str] = []
        for node in self.nodes:
            if not isinstance(node, s.Clause) or node.span.source in offered:
                continue
            reason = self._reason(node, mentioned)
            if reason and not any(node.path == path or node.path.startswith(f"{path}.") for path in named):
                named.append(node.path)
                yield Idle(keyword(node), node.path, reason, node.span)

    def _reason(self, clause: s.Clause, mentioned: set[str]) -> str | None:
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
            case s.Ending():
                return "never ended a game"
        return None
