"""Why a move is refused."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from attrs import field, frozen

from rulekit.errors import RuleError
from rulekit.i18n import paragraph
from rulekit.play.explaining.working import worded_failure
from rulekit.play.notation import Move
from rulekit.play.position import Hidden, Position
from rulekit.play.witness import witnesses
from rulekit.program import abi
from rulekit.program.ir import Local
from rulekit.program.model import Action, Ask, Offer, Test
from rulekit.source import Span, printable


@frozen
class Refusal:
    message: str  # the clause's own sentence, if a clause refused
    clause: str | None = None  # its path, such as `fire.in_range`
    span: Span | None = field(default=None, repr=False)
    witness: tuple[tuple[str, str], ...] = ()  # the names and values at which an `all` or a `no` failed
    because: str | None = None  # what the author's `why` says of this very position

    @property
    def file(self) -> str | None:
        return self.span.source.path if self.span else None

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def reason(self) -> str:
        """The message, with the author's reason or else the witness, if there is one."""
        if self.because:
            return paragraph([self.message, self.because])
        found = ", ".join(f"{name} = {value}" for name, value in self.witness)
        return f"{self.message} It fails for {found}." if found else self.message

    def __str__(self) -> str:
        return printable(f"{self.reason} ({self.clause}, {self.file}:{self.line})" if self.span else self.reason)


NOT_LEGAL = Refusal("That move is not legal.")


def refusal(position: Position, move: Move | str) -> Refusal:
    """The reason against a move that is known to be illegal, as far as it can be read from the position."""
    if not isinstance(ask := position.asking, Ask):
        return Refusal("The game is over.")
    program = position.game.program
    index, readings = position.game.notation.read(move)
    action = program.actions[index]
    offer = next((offer for offer in ask.offers if program.actions[offer.action] is action), None)
    if offer is None:
        names = ", ".join(program.actions[offer.action].name for offer in ask.offers)
        return Refusal(f"This is not the time for `{action.name}`. The choice is: {names}.", action.name, action.span)
    try:
        # A name may fit several pieces. The one that gets furthest is the one that the player meant.
        failures = [_failure(position, ask, offer, bound) for bound in _readings(position, action, offer, readings)]
        if not (found := [failure for failure in failures if failure]):
            return NOT_LEGAL
        test, bound = max(found, key=lambda failure: offer.tests.index(failure[0]))
        if test.argument is not None:
            kind = action.arguments[test.argument].type
            value = readings[0][test.argument]
            word = kind.show(value) if value in kind.values else "That set"
            return Refusal(f"{word} is not a choice here: the rule asks for `{test.sentence}`.", test.name, test.span)
        because = worded_failure(position, index, [bound[local] for local in offer.arguments], test.name)
        witness = witnesses(position, test.holds, bound)
        return Refusal(test.sentence or test.name, test.name, test.span, witness, because)
    except Hidden:
        return NOT_LEGAL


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
