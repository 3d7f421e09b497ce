"""Whether the words for a value still mean that value where it is used, or a change has come between."""

from collections.abc import Iterable, Iterator, Sequence

from rulekit.language import syntax as s
from rulekit.present.rulebook.relevance import Relevance, statements


def goes_stale(relevance: Relevance, name: str, value: s.Expr, block: Sequence[s.Statement]) -> bool:
    """Whether the block reads `name` after it may have changed something on which `value` rests."""
    return _Search(relevance, value).is_stale(block, {name}, is_changed=False)


class _Search:
    def __init__(self, relevance: Relevance, value: s.Expr) -> None:
        self._relevance = relevance
        words = relevance.words
        self._read = words.names_read([value])
        zones = {path.rpartition(".")[2] for path, clause in words.values.items() if isinstance(clause, s.Zone)}
        self._reads_zones = bool(self._read & zones)
        self._entered = set[tuple[s.Step, frozenset[str]]]()

    def is_stale(self, parts: Iterable[s.Node], names: set[str], is_changed: bool) -> bool:
        """`names` are the value's own, and those of the lets and inputs whose words are made from its words."""
        for part in parts:
            if self._is_stale_in(part, names, is_changed):
                return True
            if isinstance(part, s.Let) and _mentions(part.value, names):
                names = names | {part.name.text}
            if isinstance(part, s.Let | s.Loop):
                is_changed = is_changed or self._changes_me(part)
            elif isinstance(part, s.Statement):
                is_changed = is_changed or self._may_change(part)
        return False

    def _is_stale_in(self, part: s.Node, names: set[str], is_changed: bool) -> bool:
        if isinstance(part, s.If):
            tests = [test for test, _body in part.branches]
            bodies = [*(body for _test, body in part.branches), part.otherwise]
            return any(self.is_stale(each, names, is_changed) for each in (tests, *bodies))
        if inside := list(_in_order(part)):
            return self.is_stale(inside, names, is_changed)
        if not _mentions(part, names):
            return False
        return is_changed or (isinstance(part, s.Do) and self._is_stale_as_input(part, names))

    def _is_stale_as_input(self, call: s.Do, names: set[str]) -> bool:
        step = self._relevance.routines.get(call.name.text)
        if not isinstance(step, s.Step):
            return False
        pairs = zip(step.inputs, call.arguments, strict=False)
        inputs = frozenset(given.name.text for given, argument in pairs if _mentions(argument, names))
        if (step, inputs) in self._entered:
            return False
        self._entered.add((step, inputs))
        return self.is_stale(statements(step), set(inputs), is_changed=False)

    def _may_change(self, statement: s.Statement) -> bool:
        return any(map(self._changes, self._relevance.reached_from(statement, with_effects=True)))

    def _changes(self, node: s.Node) -> bool:
        if isinstance(node, s.Put):  # which also takes from whichever zone held the pieces
            return self._reads_zones
        return isinstance(node, s.Assign) and _store(node) in self._read

    def _changes_me(self, binder: s.Let | s.Loop) -> bool:
        """After that, "your coins" are another player's."""
        return binder.name.text == "me" and "me" in self._read


def _mentions(part: s.Node, names: set[str]) -> bool:
    return any(isinstance(node, s.Name) and node.text in names for node in s.walk(part))


def _in_order(part: s.Node) -> Iterator[s.Node]:
    """What a compound statement runs. A loop's body comes twice, as each pass follows the changes of the last."""
    match part:
        case s.For():
            yield from (part.loop, *part.body, *part.body)
        case s.Repeat():
            yield from 2 * [*filter(None, [part.condition]), *part.body]
        case s.Step():
            yield from statements(part)
        case s.DoFormer():
            yield from part.body


def _store(assignment: s.Assign) -> str:
    target = assignment.target.callee if isinstance(assignment.target, s.Call) else assignment.target
    name = target.name if isinstance(target, s.Field) else target
    return name.text if isinstance(name, s.Name) else ""
