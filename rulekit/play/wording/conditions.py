"""Clauses for conditions: "your hand is empty", "the roll is at least 4"."""

from collections.abc import Iterator

from rulekit.i18n import _, ngettext
from rulekit.language import syntax as s
from rulekit.play.wording import grammar
from rulekit.play.wording.things import Scope, Thing
from rulekit.play.wording.vocabulary import Unworded
from rulekit.program.types import Scalar

_MOST_PARTS = 3
_OPPOSITE = {"==": "!=", "<": ">=", ">": "<=", "in": "not in"}
_OPPOSITE |= {after: before for before, after in _OPPOSITE.items()}


def condition(scope: Scope, expr: s.Expr, holds: bool = True) -> str:
    """That it holds, or that it does not."""
    match expr:
        case s.Unary(operator="not"):
            return condition(scope, expr.operand, not holds)
        case s.Former(inputs=()):
            return condition(scope, expr.body, holds)
        case s.Binary(operator="and" | "or"):
            return _joined(scope, expr, holds)
        case s.Comparison(operands=[left, right], operators=[operator]):
            return _comparison(scope, left, operator if holds else _OPPOSITE[operator], right)
        case s.Comparison(operands=[low, middle, high], operators=["<=", "<="]):
            return _between(scope.thing(middle), scope.thing(low), scope.thing(high), holds)
        case s.Can(arguments=None):
            template = _("you can play “{move}”") if holds else _("you cannot play “{move}”")
            return template.format(move=scope.words.word(expr.action.text))
        case s.Name() if scope.is_built_in(expr, "stuck"):
            return _("you have no other move") if holds else _("you have some other move")
        case s.Call(arguments=[argument]) if scope.is_built_in(expr.callee, "any", "no", "all"):
            return _quantified(scope, expr.callee.span.text, argument, holds)
    return _named(scope, expr, holds)


def _joined(scope: Scope, expr: s.Binary, holds: bool) -> str:
    parts = [part for part in _operands(expr, expr.operator) if scope.truth(part) is None]
    if not 0 < len(parts) <= _MOST_PARTS:
        raise Unworded
    clauses = [condition(scope, part, holds) for part in parts]
    both, either = _("{first} and {second}"), _("{first} or {second}")
    template, other = (both, either) if (expr.operator == "and") == holds else (either, both)
    # Words have no brackets, so "and" and "or" do not mix.
    if parts[1:] and any(other.format(first="", second="") in clause for clause in clauses):
        raise Unworded
    text, *rest = clauses
    for clause in rest:
        text = template.format(first=text, second=clause)
    return text


def _operands(expr: s.Expr, operator: str) -> Iterator[s.Expr]:
    if isinstance(expr, s.Binary) and expr.operator == operator:
        yield from _operands(expr.left, operator)
        yield from _operands(expr.right, operator)
    else:
        yield expr


def _comparison(scope: Scope, left: s.Expr, operator: str, right: s.Expr) -> str:
    if operator in ("in", "not in"):
        return _membership(scope, left, right, operator == "in")
    if isinstance(left, s.Binary) and left.operator == "%" and operator in ("==", "!="):
        return _remainder(scope, left, scope.number(right), operator == "==")
    a = scope.thing(left)
    if scope.is_built_in(right, "none") and operator in ("==", "!="):
        return _existence(a, operator == "!=")
    b = scope.thing(right)
    if a.is_set or b.is_set:
        raise Unworded
    if a.is_seat and b.members and scope.number(right) is not None:
        b = Thing(_("seat {seat}").format(seat=scope.number(right)))
    elif _is_piece_kind(scope, a, b) and operator in ("==", "!="):
        b = Thing(grammar.indefinite(b.text))
    elif b.is_you:
        a, b = b, a
        if operator not in ("==", "!="):
            raise Unworded
    return _compared(operator, a.count).format(a=a.text, b=b.text)


def _compared(operator: str, count: int) -> str:
    return {
        "==": ngettext("{a} is {b}", "{a} are {b}", count),
        "!=": ngettext("{a} is not {b}", "{a} are not {b}", count),
        "<": ngettext("{a} is less than {b}", "{a} are fewer than {b}", count),
        "<=": ngettext("{a} is at most {b}", "{a} are at most {b}", count),
        ">": ngettext("{a} is more than {b}", "{a} are more than {b}", count),
        ">=": ngettext("{a} is at least {b}", "{a} are at least {b}", count),
    }[operator]


def _is_piece_kind(scope: Scope, piece: Thing, kind: Thing) -> bool:
    is_piece = any(piece.type in (pieces.type, pieces.kinds) for pieces in scope.words.program.pieces)
    is_row = isinstance(kind.type, Scalar) and kind.type.labels is not None
    return is_piece and is_row and bool(kind.members) and not grammar.is_plural(kind.text)


def _remainder(scope: Scope, division: s.Binary, remainder: int | None, holds: bool) -> str:
    a = scope.thing(division.left)
    divisor = scope.number(division.right)
    if divisor == 2 and remainder in (0, 1):
        kind = _("an even number") if (remainder == 0) == holds else _("an odd number")
        return _compared("==", a.count).format(a=a.text, b=kind)
    if divisor is None or remainder != 0:
        raise Unworded
    multiple = _("a multiple of {number}").format(number=divisor)
    return _compared("==" if holds else "!=", a.count).format(a=a.text, b=multiple)


def _between(thing: Thing, low: Thing, high: Thing, holds: bool) -> str:
    numbers = _("between {low} and {high} inclusive").format(low=low.text, high=high.text)
    return _compared("==" if holds else "!=", thing.count).format(a=thing.text, b=numbers)


def _membership(scope: Scope, left: s.Expr, right: s.Expr, holds: bool) -> str:
    a = scope.thing(left)
    if isinstance(right, s.Binary) and right.operator == "..":
        return _between(a, scope.thing(right.left), scope.thing(right.right), holds)
    whole = scope.thing(right)
    if a.is_set:
        raise Unworded
    if whole.is_zone:
        is_kind = a.members and a.type is not scope.member(whole) and not grammar.is_plural(a.text)
        if a.members and not is_kind:
            raise Unworded
        template = _("{a} is in {zone}") if holds else _("{a} is not in {zone}")
        return template.format(a=grammar.indefinite(a.text) if is_kind else a.text, zone=whole.text)
    if _is_piece_kind(scope, a, whole):
        b = grammar.indefinite(whole.text)
    elif not whole.is_set and whole.is_plural | grammar.is_plural(whole.text):
        b = _("one of {things}").format(things=grammar.definite(whole.text))
    else:
        b = scope.one_of(whole) if whole.is_set else whole.text
    return _compared("==" if holds else "!=", a.count).format(a=a.text, b=b)


def _existence(thing: Thing, exists: bool) -> str:
    if thing.is_zone:
        return _compared("!=" if exists else "==", thing.count).format(a=thing.text, b=_("empty"))
    if thing.is_sum and thing.is_plural:
        template = _("there is at least one of {things}") if exists else _("there are none of {things}")
        return template.format(things=thing.text)
    if not thing.bare or thing.is_set != thing.is_plural:
        raise Unworded
    some = _("some {things}").format(things=thing.bare) if thing.is_plural else grammar.indefinite(thing.bare)
    if owner := thing.owner:
        if exists:
            return ngettext("{a} has {some}", "{a} have {some}", owner.count).format(a=owner.text, some=some)
        return ngettext("{a} has no {b}", "{a} have no {b}", owner.count).format(a=owner.text, b=thing.bare)
    if exists:
        return ngettext("there is {some}", "there are {some}", thing.count).format(some=some)
    return ngettext("there is no {thing}", "there are no {thing}", thing.count).format(thing=thing.bare)


def _quantified(scope: Scope, quantifier: str, argument: s.Expr, holds: bool) -> str:
    if quantifier != "all" and not isinstance(argument, s.Generator):
        return _existence(scope.thing(argument), (quantifier == "any") == holds)
    match argument:
        case s.Generator(element=element, loops=[s.Loop(condition=None) as loop]):
            whole = scope.thing(loop.source)
            noun = scope.words.noun(scope.member(whole))
            that = Thing(_("that {thing}").format(thing=noun), scope.member(whole))
            inner = condition(scope.bind(loop.name.text, that), element, (quantifier == "no") != holds)
            is_every = (quantifier == "any") != holds
            template = _("for each of {things}, {condition}") if is_every else _("for one of {things}, {condition}")
            if any(isinstance(node, s.Generator) for node in s.walk(element)):
                raise Unworded
            return template.format(things=scope.members(whole), condition=inner)
    raise Unworded


def _named(scope: Scope, expr: s.Expr, holds: bool) -> str:
    """A def is put in place of its name. Failing that, a flag or a def is taken at its sentence's word."""
    if not (found := scope.called(expr)):
        raise Unworded
    clause, subject, arguments = found
    sentence = grammar.as_clause(scope.words.sentence(clause))
    try:
        if isinstance(clause, s.Def):
            return condition(scope.inside(clause, subject, arguments), clause.value, holds)
    except Unworded:
        pass
    if not sentence or arguments or (subject and not subject.is_you) or any(mark in sentence for mark in ".,:。"):
        raise Unworded
    return sentence if holds else _("it is not the case that {clause}").format(clause=sentence)
