"""The clauses that watch a game and never affect it: scores, the payoff, metrics and looks."""

from collections.abc import Iterator, Sequence

from rulekit.compiler.checker.entities import Slot
from rulekit.compiler.checker.environment import Environment
from rulekit.compiler.checker.rounds import Ending
from rulekit.compiler.checker.scope import Scope
from rulekit.compiler.checker.series import Source
from rulekit.compiler.checker.values import Value, converted, mismatch
from rulekit.errors import fault
from rulekit.language import syntax
from rulekit.program import abi
from rulekit.program import build as b
from rulekit.program.ir import Local, Node, Sort, bits
from rulekit.program.model import Look, Named
from rulekit.program.types import BOOL, INT, NOTHING, Scalar, Type, set_of
from rulekit.source import suggest

_TEXT_HINTS = ("glyph", "colour", "fill", "shape", "about", "plays", "figures")
_NUMBER_HINTS = ("length", "pips", "column", "row")
HINTS = ("at", "owner", "side", "label", "name", "note", "dim", "edges", *_NUMBER_HINTS, *_TEXT_HINTS)
_QUESTION_HINTS = ("shade", "height")
_MOST_METRICS = 1024


def payoff(env: Environment, endings: Sequence[Ending], me: Node) -> Node:
    if isinstance(setting := env.symbols.settings.get("payoff"), syntax.Setting):
        return env.scope("the payoff", me).number(setting.value)
    winners = b.load(abi.WINNERS, bits(env.seat.size), abi.WINNERS)
    defeat = b.table([0, *(int(e.is_defeat) for e in endings)], b.load(abi.ENDING, Sort(0, len(endings)), abi.ENDING))
    # With one seat there is no rival to lose to. Saying so keeps the payoff's bounds tight.
    beaten = b.not_empty(winners) if env.seat.size > 1 else b.FALSE
    return b.choose(b.has(winners, me), 1, b.choose(b.any_of(beaten, defeat), -1, 0))


def metrics(env: Environment, clause: syntax.Metric) -> Iterator[tuple[Named, Node]]:
    named = env.named(clause)
    scope = env.scope("a metric")
    subject = env.kinds.subject(clause)
    if subject and subject.size > _MOST_METRICS:
        raise fault(f"A metric can have at most {_MOST_METRICS:,} subjects.", clause.span)
    it = Local("it", Slot.of(subject or BOOL).sort)
    value = (scope.bind("it", Value(subject, b.ref(it), clause.span)) if subject else scope).value(clause.value)
    if not value.is_number and value.type not in (BOOL, NOTHING):
        raise mismatch(value, "a number")
    if subject is None:
        yield named, value.node
        return
    labels = [subject.show(n) for n in subject.values]
    for n, label in zip(subject.values, labels, strict=True):
        unique = label if labels.count(label) == 1 else f"{label}#{labels[: n + 1].count(label)}"
        name = f"{clause.path.partition('.')[2]}@{unique}"
        yield Named(name, named.sentence, named.span), env.definitions.shared(value.node, {it: b.const(n)})


def look(env: Environment, clause: syntax.Look, question: Scope | None = None) -> Look:
    """A look in a question reads its inputs, and has a few more hints."""
    scope = question or env.scope("a look")
    known = HINTS + _QUESTION_HINTS if question else HINTS
    choices = list[tuple[Local, Scalar, Node]]()
    for choice in clause.choices:
        members = Source.of(choice.source, choice.name.text, scope).as_set()
        kind = members.set_type
        local = Local(choice.name.text, Sort(kind.low, kind.low + max(0, kind.size - 1)))
        choices.append((local, kind.member, members.node))
        scope = scope.bind(choice.name.text, Value(kind.member, b.ref(local), choice.span))
    hints: dict[str, tuple[Type, Node]] = {}
    for hint in clause.hints:
        name = hint.name.text
        if name not in known:
            raise fault(f"A look has no hint `{name}`.", hint.name.span, suggest(name, known, "The hints are"))
        slot = _hint_slot(env, hint.name)
        value = scope.value(hint.value, slot.type if slot else None)
        hints[name] = (slot.type, converted(value, slot, env, f"`{name}`")) if slot else (value.type, value.node)
    named = env.named(clause)
    return Look(named.name, named.sentence, named.span, tuple(choices), hints)


def _hint_slot(env: Environment, name: syntax.Name) -> Slot | None:
    """None for a hint that can be any value."""
    if name.text in ("at", "edges"):
        return Slot.of(set_of((env.kinds.cell if name.text == "at" else env.kinds.direction)(name.span)))
    kinds = {"owner": env.seat, "side": env.seat, "dim": BOOL} | dict.fromkeys(_NUMBER_HINTS + _QUESTION_HINTS, INT)
    kind = env.text if name.text in _TEXT_HINTS else kinds.get(name.text)
    return Slot.of(kind, optional=True) if kind else None
