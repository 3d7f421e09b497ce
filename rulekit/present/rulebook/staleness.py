"""Whether the words for a value still mean that value where it is used, or a change has come between."""

from collections.abc import Iterable, Iterator, Sequence

from rulekit.language import syntax as s
from rulekit.present.rulebook.relevance import Relevance, statements


def goes_stale(relevance: Relevance, name: str, value: s.Expr, block: Sequence[s.Statement]) -> bool:
    """Whether the block reads `name` after it may have changed something on which `value` rests."""
    words = relevance.words
    read = words.names_read([value])
    zones = {path.rpartition(".")[2] for path, clause in words.values.items() if isinstance(clause, s.Zone)}

    def changes(node: s.Node) -> bool:
        # A `put` also takes from whichever zone held the pieces.
        return bool(read & zones) if isinstance(node, s.Put) else isinstance(node, s.Assign) and _store(node) in read

    def is_stale(parts: Iterable[s.Node], is_changed: bool) -> bool:
        for part in parts:
            if isinstance(part, s.If):
                tests = (test for test, _body in part.branches)
                bodies = [*(body for _test, body in part.branches), part.otherwise]
                found = is_stale(tests, is_changed) or any(is_stale(body, is_changed) for body in bodies)
            elif inside := list(_in_order(part)):
                found = is_stale(inside, is_changed)
            else:
                found = is_changed and any(isinstance(node, s.Name) and node.text == name for node in s.walk(part))
            if found:
                return True
            if isinstance(part, s.Statement):
                is_changed = is_changed or any(map(changes, relevance.reached_from(part)))
        return False

    return is_stale(block, False)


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
