"""Why a move is refused."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from attrs import field, frozen

from rulekit.errors import RuleError
from rulekit.i18n import _, listed, paragraph
from rulekit.play.explaining.working import worded_failure
from rulekit.play.notation import Move
from rulekit.play.position import Hidden, Position
from rulekit.play.witness import witnesses
from rulekit.play.wording import reasons
from rulekit.program import abi
from rulekit.program.ir import Local
from rulekit.program.model import Action, Ask, Offer, Test
from rulekit.program.subsets import Subsets
from rulekit.source import Span, printable

_MOST_TRIED = 1024  # values of an argument, in listing those that would do
_MOST_LISTED = 10


@frozen
class Refusal:
    message: str  # the clause's own sentence, if a clause refused
    clause: str | None = None  # its path, such as `fire.in_range`
    span: Span | None = field(default=None, repr=False)
    witness: tuple[tuple[str, str], ...] = ()  # the names and values at which an `all` or a `no` failed
    because: str | None = None  # of this very position: what the author's `why` says, or else the witness in words

    @property
    def file(self) -> str | None:
        return self.span.source.path if self.span else None

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def reason(self) -> str:
        """The message, with what there is to say of this position."""
        return paragraph([self.message, self.because or ""])

    def __str__(self) -> str:
        return printable(f"{self.reason} ({self.clause}, {self.file}:{self.line})" if self.span else self.reason)


def _not_legal() -> Refusal:
    return Refusal(_("That move is not legal."))


def refusal(position: Position, move: Move | str) -> Refusal:
    """The reason against a move that is known to be illegal, as far as it can be read from the position."""
    if not isinstance(ask := position.asking, Ask):
        return Refusal(_("The game is over."))
    program = position.game.program
    index, readings = position.game.notation.read(move)
    action = program.actions[index]
    offer = next((offer for offer in ask.offers if program.actions[offer.action] is action), None)
    if offer is None:
        called = position.game.rules.called
        names = listed([called(program.actions[offer.action].name) for offer in ask.offers], either=True)
        message = _("This is not the time for `{move}`. The choice is {moves}.")
        return Refusal(message.format(move=called(action.name), moves=names), action.name, action.span)
    try:
        # A name may fit several pieces. The one that gets furthest is the one that the player meant.
        failures = [_failure(position, ask, offer, bound) for bound in _readings(position, action, offer, readings)]
        if not (found := [failure for failure in failures if failure]):
            return _not_legal()
        test, bound = max(found, key=lambda failure: offer.tests.index(failure[0]))
        if test.argument is not None:
            return Refusal(_no_choice(position, action, offer, test, bound, readings[0]), test.name, test.span)
        because = worded_failure(position, index, [bound[local] for local in offer.arguments], test.name)
        witness = witnesses(position, test.holds, bound)
        message = (test.sentence or "").strip() or reasons.rule_for_condition(position.game, action.name, test.name)
        because = because or reasons.blame(position.game, test.name, witness)
        return Refusal(message, test.name, test.span, witness, because)
    except Hidden:
        return _not_legal()


def _no_choice(
    position: Position, action: Action, offer: Offer, test: Test, bound: Mapping[Local, int], values: Sequence[int]
) -> str:
    """For an argument that is outside its set. If the set has no wording, its members are listed."""
    assert test.argument is not None
    kind = action.arguments[test.argument].type
    if isinstance(kind, Subsets):
        opening = _("That set is not a choice here.")
    else:
        word = reasons.as_written(position.game, kind.show(values[test.argument]))
        opening = _("{value} is not a choice here.").format(value=word)
    rule = reasons.rule_for_argument(position.game, action.name, test.argument)
    if not rule and (members := _members(position, action, offer, test, bound)):
        rule = _("It must be {choice}.").format(choice=listed(members, either=True))
    return paragraph([opening, rule or ""])


def _members(position: Position, action: Action, offer: Offer, test: Test, bound: Mapping[Local, int]) -> list[str]:
    """Those of an argument's set, if they are few and no secret."""
    assert test.argument is not None
    argument = action.arguments[test.argument]
    local = offer.arguments[test.argument]
    if local.sort.span > _MOST_TRIED or not test.holds.free <= bound.keys():
        return []
    kind = argument.pieces.type if argument.pieces else argument.type
    first = 0 if argument.pieces and argument.pieces.has_copies else argument.low
    try:
        fields = range(local.sort.low, local.sort.high + 1)
        found = [position.value(kind, first + n) for n in fields if position._compute(test.holds, {**bound, local: n})]
    except (Hidden, RuleError):
        return []
    names = list(dict.fromkeys(position.game.rules.called(value.text) for value in found))
    return names if len(names) <= _MOST_LISTED else []


def _readings(
    position: Position, action: Action, offer: Offer, readings: Sequence[Sequence[int]]
) -> Iterator[dict[Local, int]]:
    for reading in readings:
        choices = []
        for argument, value in zip(action.arguments, reading, strict=True):
            pieces = argument.pieces
            if pieces and pieces.has_copies:
                names = (position.value(pieces.type, piece) for piece in pieces.type.values)
                choices.append([name.raw for name in names if name.text == pieces.kinds.show(value)] or [abi.NONE])
            else:
                choices.append([value - argument.low])
        yield from (dict(zip(offer.arguments, values, strict=True)) for values in product(*choices))


def _failure(
    position: Position, ask: Ask, offer: Offer, arguments: Mapping[Local, int]
) -> tuple[Test, dict[Local, int]] | None:
    bound = dict(arguments)
    for test in offer.tests:
        if test.argument is not None:
            local = offer.arguments[test.argument]
            if not local.sort.low <= bound[local] <= local.sort.high:
                return test, bound
        for local in test.holds.free - bound.keys():
            bound[local] = position._held(ask.frame[local])
        try:
            if not position._compute(test.holds, bound):
                return test, bound
        except RuleError:
            continue  # the engine refused at a later condition, which it tried first
    return None
