"""Which of the rules matter to a player: not the computer's heuristics, nor the looks, nor what params switch off."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from rulekit.language import syntax as s
from rulekit.play.wording.vocabulary import Vocabulary
from rulekit.program.types import SetType


class Relevance:
    def __init__(self, words: Vocabulary) -> None:
        self.words = words
        rules = words.rules
        program = words.program
        offered = {program.actions[offer.action].name for ask in program.asks for offer in ask.offers}
        self.actions = [action for action in rules.of(s.Action) if action.path in offered]
        self.routines: dict[str, s.Routine] = {r.path: r for r in rules.of(s.Routine) if not isinstance(r, s.Action)}
        self.calls = Counter[str]()  # of each step and report, by statements that can run
        pending: list[s.Routine] = [self.routines["main"], *self.actions]
        self._reached = list(pending)
        while pending:
            routine = pending.pop()
            for statement in self.live(statements(routine), local_names(routine)):
                if isinstance(statement, s.Do | s.Announce) and (name := statement.name.text) in self.routines:
                    self.calls[name] += 1
                    if self.calls[name] == 1:
                        pending.append(self.routines[name])
                        self._reached.append(self.routines[name])

    def live(self, block: Iterable[s.Statement], hidden: Collection[str]) -> Iterator[s.Statement]:
        """The statements of a block and those inside them, but for branches that are never taken."""
        for statement in block:
            yield statement
            if isinstance(statement, s.If):
                for _test, body in self.branches(statement, hidden):
                    yield from self.live(body, hidden)
            elif isinstance(statement, s.Routine):
                yield from self.live(statements(statement), hidden)
            elif isinstance(statement, s.For | s.Repeat | s.DoFormer) and not self.never_runs(statement, hidden):
                yield from self.live(statement.body, hidden)

    def branches(self, statement: s.If, hidden: Collection[str]) -> Iterator[tuple[s.Expr | None, s.Block]]:
        """Those that can be taken. The last has no test."""
        for test, body in statement.branches:
            truth = self.words.truth(test, hidden)
            if truth:
                yield None, body
                return
            if truth is None:
                yield test, body
        yield None, statement.otherwise

    def never_runs(self, statement: s.Statement, hidden: Collection[str]) -> bool:
        test = statement.loop.condition if isinstance(statement, s.For) else getattr(statement, "condition", None)
        return test is not None and self.words.truth(test, hidden) is False

    def is_switched(self, condition: s.Expr | None, to: bool, hidden: Collection[str] = ()) -> bool:
        """Whether a param that is on or off settles a longer condition, as in `not strict or …`."""
        if not isinstance(condition, s.Binary) or condition.operator != ("or" if to else "and"):
            return False
        for part in condition.left, condition.right:
            is_flag = isinstance(part.operand if isinstance(part, s.Unary) else part, s.Name)
            if (is_flag and self.words.truth(part, hidden) is to) or self.is_switched(part, to, hidden):
                return True
        return False

    def does_nothing(self, step: s.Step, hidden: Collection[str]) -> bool:
        """It has a body, but the params have switched all of that off."""
        inside = list(self.live(statements(step), {*hidden, *local_names(step)}))
        return bool(inside) and all(isinstance(each, s.If | s.For | s.Repeat | s.Let) for each in inside)

    def asks(self, statement: s.Statement) -> bool:
        """Whether it leads to a decision."""
        return any(isinstance(node, s.Ask) for node in self.reached_from(statement))

    def reached_from(self, statement: s.Statement, *, with_effects: bool = False) -> list[s.Node]:
        """Its nodes and those of the steps that it does. The effects are those of its reports and of the moves."""
        nodes: list[s.Node] = []
        pending: list[s.Node] = [statement]
        seen = set[s.Routine]()
        while pending:
            found = list(s.walk(pending.pop()))
            nodes += found
            starters = (node for node in found if with_effects or isinstance(node, s.Do))
            started = {routine for node in starters for routine in self._started_by(node)} - seen
            seen |= started
            pending += sorted(started, key=lambda routine: routine.path)
        return nodes

    def _started_by(self, node: s.Node) -> set[s.Routine]:
        if isinstance(node, s.Do | s.Announce) and node.name.text in self.routines:
            return {self.routines[node.name.text]}
        if not isinstance(node, s.Ask):
            return set()
        steps = self._steps_round[node]
        borrowed = {name.text for name in node.borrowed}
        return {a for a in self.actions if a.path in borrowed or any(step.text in steps for step in a.during)}

    @cached_property
    def _steps_round(self) -> dict[s.Ask, set[str]]:
        """For each `ask`, the paths of the routines in which it stands."""
        found = defaultdict[s.Ask, set[str]](set)
        nodes = (node for clause in self.words.rules.clauses for node in s.walk(clause))
        for routine in (node for node in nodes if isinstance(node, s.Routine)):
            for ask in (node for node in s.walk(routine) if isinstance(node, s.Ask)):
                found[ask].add(routine.path)
        return found

    @cached_property
    def names(self) -> set[str]:
        """All that play reads."""
        rules = self.words.rules
        settings = (setting for setting in rules.of(s.Setting) if setting.path != "player")
        roots: list[s.Node] = [*self._reached, *rules.of(s.Ending), *rules.of(s.Secret), *settings]
        roots += [store.seen for store in rules.clauses if isinstance(store, s.Var | s.Zone) and store.seen]
        return {"count"} | self.words.names_read(roots)

    def reads(self, path: str) -> bool:
        return path.rpartition(".")[2] in self.names

    def hides(self, audience: s.Expr, condition: s.Expr | None, hidden: Collection[str] = ("it",)) -> bool:
        """Whether a secret ever keeps anything from anybody."""
        if condition and self.words.truth(condition, hidden) is False:
            return False
        seats = self.words.fixed(audience, hidden)
        is_everyone = seats and isinstance(seats.type, SetType) and seats.raw.bit_count() == self.words.program.seats
        return not is_everyone

    def is_heard(self, report: s.Report) -> bool:
        for secret in self.words.rules.of(s.Secret):
            is_always = secret.condition is None or self.words.truth(secret.condition)
            if is_always and secret.audience.span.text == "nobody" and report.path in [p.text for p in secret.covers]:
                return False
        return report.path in self.calls


def statements(routine: s.Routine) -> s.Block:
    return (*routine.body, *routine.closing)


def local_names(clause: s.Clause) -> set[str]:
    binders = (node for node in s.walk(clause) if isinstance(node, s.Input | s.Choice | s.Let | s.Loop))
    return {"it", *(node.name.text for node in binders)} - {"me"}
