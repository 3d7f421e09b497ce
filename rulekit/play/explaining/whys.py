"""An author's words for why a clause holds or fails, with the values of the position filled in."""

import re
from contextlib import suppress

from attrs import frozen

from rulekit import i18n
from rulekit.errors import RulekitError
from rulekit.language import Rules
from rulekit.language import syntax as s
from rulekit.language.syntax.queries import Saying, Why, Wording
from rulekit.play.explaining.frames import Frame
from rulekit.play.position import Value
from rulekit.program.model import PLACEHOLDER
from rulekit.program.types import SetType


@frozen
class Said:
    sentence: str
    cells: tuple[str, ...] = ()  # those that it names


def said_of(frame: Frame, path: str, body: s.Expr, holds: bool) -> Said | None:
    """The first line that fits, from the last file that has one. A `why` lapses when a later file replaces its body."""
    rules = frame.position.game.rules
    for why in reversed(rules.explanations(Why)):
        if why.path.text != path or not rules.visible(body.span.source, why.span):
            continue
        for line in why.lines:
            if isinstance(line, Wording) and line.name.text == ("yes" if holds else "no"):
                # A line may name a loop's variable, or read a field of it, when the loop found nothing.
                with suppress(RulekitError):
                    ready = _with_lets(frame, why, line)
                    if line.condition is None or ready.holds(line.condition):
                        return filled(ready, line.sentence, line)
    return None


def filled(frame: Frame, sentence: str, place: s.Node) -> Said:
    values = {name: frame.value(s.Name(place.span, name)) for name in PLACEHOLDER.findall(sentence)}
    cells = [cell.text for value in values.values() for cell in value.members or [value] if _is_cell(cell)]
    rules = frame.position.game.rules
    return Said(PLACEHOLDER.sub(lambda blank: _in_words(values[blank[1]], rules), sentence), tuple(cells))


def _is_cell(value: Value) -> bool:
    return not isinstance(value.type, SetType) and value.type.name == "cell"


def _in_words(value: Value, rules: Rules) -> str:
    if isinstance(value.type, SetType):
        return i18n.listed([_in_words(member, rules) for member in value.members]) or i18n._("nothing")
    if _is_cell(value) or value.type.labels is None:
        return value.text.replace("-", "−")
    sayings = [saying for saying in rules.explanations(Saying) if saying.table.text == value.type.name]
    words = {line.name.text: line.sentence for saying in sayings for line in saying.lines}
    shown = words.get(value.text) or rules.called(value.text)
    return re.sub(r"(?<=[a-z])(?=\d+$)", " ", shown).replace("_", " ")


def _with_lets(frame: Frame, why: Why, line: Wording) -> Frame:
    """Only those above it that the line needs, as the others may be for the opposite answer."""
    needed = {*PLACEHOLDER.findall(line.sentence), *names_in(line.condition)}
    lets = []
    for let in reversed(why.lines[: why.lines.index(line)]):
        if isinstance(let, s.Let) and let.name.text in needed:
            lets.append(let)
            needed |= names_in(let.value)
    for let in reversed(lets):
        frame = frame.with_let(let)
    return frame


def names_in(tree: s.Node | None) -> set[str]:
    return {node.text for node in s.walk(tree) if isinstance(node, s.Name)} if tree else set()


def is_search(expr: s.Call, frame: Frame) -> bool:
    callee = expr.callee
    return isinstance(callee, s.Name) and callee.text in ("all", "any", "no") and frame.scope.is_built_in(callee)
