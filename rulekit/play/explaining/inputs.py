"""Reading what a person gives as the inputs of a question."""

import re
from collections.abc import Mapping, Sequence

from attrs import frozen

from rulekit.compiler.checker.entities import Slot
from rulekit.errors import RulekitError
from rulekit.i18n import _, paragraph, suggested
from rulekit.play.position import Position, Value
from rulekit.play.runtime import Runtime
from rulekit.play.words import typeable
from rulekit.program import abi
from rulekit.program.types import BOOL, Scalar, SetType
from rulekit.source import printable

_TRUTHS = {"yes": "true", "no": "false", "はい": "true", "いいえ": "false"}


@frozen
class Input:
    name: str
    slot: Slot

    @property
    def member(self) -> Scalar:
        return self.slot.type.member if isinstance(self.slot.type, SetType) else self.slot.type

    @property
    def usual(self) -> int | None:
        """Its value if it is left out: empty, false, `none` or the lowest number. A cell or a piece must be given."""
        if isinstance(self.slot.type, SetType) or self.slot.type is BOOL:
            return 0
        if self.slot.sort.optional:
            return abi.NONE
        return self.slot.sort.low if self.slot.type.labels is None else None


def read_inputs(
    position: Position, question: str, wanted: Sequence[Input], given: Sequence[str], named: Mapping[str, str]
) -> dict[str, Value]:
    inputs = {each.name: each for each in wanted}
    usage = " ".join((question, *(each.name.upper() for each in wanted)))
    if len(given) > len(inputs):
        problem = _("That is too many values. Write `{usage}`, with commas and no blanks inside a list.")
        raise RulekitError(problem.format(usage=usage))
    texts = dict(zip(inputs, given, strict=False))
    for word, text in named.items():
        name = next((name for name in (word, *position.game.rules.glossary.meant(word)) if name in inputs), None)
        if name is None:
            problem = _("`{question}` has no input `{name}`.").format(question=question, name=printable(word[:80]))
            raise RulekitError(paragraph([problem, suggested(word, inputs, _("Its inputs are {names}."))]))
        if name in texts:
            raise RulekitError(_("`{name}` is given twice.").format(name=name))
        texts[name] = text
    values = {}
    taken: dict[Scalar, set[int]] = {pieces.type: set() for pieces in position.game.program.pieces}
    for name, each in inputs.items():
        raw = _read(position.game, each, texts[name], taken) if name in texts else each.usual
        if raw is None:
            raise RulekitError(_("`{name}` is missing. Write `{usage}`.").format(name=name, usage=usage))
        values[name] = position.value(each.slot.type, raw)
    return values


def _read(game: Runtime, given: Input, text: str, taken: Mapping[Scalar, set[int]]) -> int:
    """A piece can lie in only one place, so each name takes a copy that has not been named yet."""
    words = game.notation.in_own_names(re.sub(r"[,，、{}]", " ", str(text))).split()
    kind = given.slot.type
    raws = []
    for word in words:
        readings = given.member.read(_TRUTHS.get(word.casefold(), word) if kind is BOOL else word)
        if not isinstance(kind, SetType):
            readings = [raw for raw in readings if given.slot.sort.low <= raw <= given.slot.sort.high]
        elif given.member.labels is None:
            readings = [raw for raw in readings if 0 <= raw - kind.low < kind.size]
        if not readings:
            raise _unreadable(game, word, given)
        used = taken.get(given.member, set()) if isinstance(kind, SetType) else set()
        if (raw := next((raw for raw in readings if raw not in used), None)) is None:
            problem = _("{piece} is named twice, but it can be in only one place.")
            raise RulekitError(problem.format(piece=game.rules.called(word)))
        used.add(raw)
        raws.append(raw)
    if isinstance(kind, SetType):
        return sum({1 << raw - kind.low for raw in raws})
    if len(raws) != 1:
        problem = _("`{name}` takes one value, and is given {count}.")
        raise RulekitError(problem.format(name=given.name, count=len(raws)))
    return raws[0]


def _unreadable(game: Runtime, word: str, given: Input) -> RulekitError:
    kind = given.member
    choices = ("yes", "no") if kind is BOOL else [typeable(game.rules, label) for label in kind.labels or ()]
    problem = _("`{text}` does not fit `{input}`.").format(
        text=printable(word[:80]), input=f"{given.name}: {given.slot}"
    )
    return RulekitError(paragraph([problem, suggested(word, choices, _("The choices are {names}."))]))
