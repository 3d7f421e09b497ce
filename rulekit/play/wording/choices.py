"""What an argument of an action may be: "a card in your hand", "a number from 1 to 4"."""

from collections.abc import Sequence

from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.play.wording import grammar
from rulekit.play.wording.conditions import condition
from rulekit.play.wording.things import Scope, Thing
from rulekit.play.wording.vocabulary import Unworded, Vocabulary
from rulekit.program.model import Action
from rulekit.program.types import INT, Type


def variables(action: Action) -> list[tuple[str, Type | None]]:
    return [(each.name, each.pieces.type if each.pieces else each.type) for each in action.arguments]


def scope_of(words: Vocabulary, action: s.Action) -> Scope:
    """With the action's arguments. Whatever other local names are round it have no wording."""
    compiled = next(each for each in words.program.actions if each.name == action.path)
    heads = {path.text.partition(".")[0] for path in action.during}
    outer = (node for routine in words.rules.of(s.Routine) if routine.path in heads for node in s.walk(routine))
    names = {node.name.text for node in outer if isinstance(node, s.Input | s.Choice | s.Let | s.Loop)} - {"me"}
    return Scope(words, dict.fromkeys(names)).with_variables(variables(compiled))


def is_any(scope: Scope, source: s.Expr) -> bool:
    """Whether it ranges over a whole type of named things, so that there is nothing to say."""
    kind = scope.words.type_named(source.text) if isinstance(source, s.Name) else None
    return scope.is_built_in(source, "bool") or (kind is not None and kind.labels is not None)


def choice(scope: Scope, source: s.Expr) -> str:
    if (numbers := _numbers(scope, source)) is not None:
        return numbers
    match source:
        case s.Former(inputs=()):
            return choice(scope, source.body)
        case s.Call(arguments=[whole, *sizes]) if scope.is_built_in(source.callee, "subsets"):
            things = scope.members(scope.thing(whole))
            return _("{count} of {things}").format(count=_how_many(scope, sizes), things=things)
        case s.Call(arguments=[whole]) if scope.is_built_in(source.callee, "first"):
            return _("the first of {things}").format(things=scope.thing(whole).text)
        case s.Call(arguments=[centre]) if scope.is_built_in(source.callee, "near"):
            around = scope.thing(centre)
            place = scope.one_of(around) if around.is_set else around.text
            is_square = scope.words.program.board and scope.words.program.board.shape == "square"
            template = _("on or next to {place}, diagonals included") if is_square else _("on or next to {place}")
            return template.format(place=place)
        case s.Binary(operator="-", right=right) if scope.is_built_in(right, "me") and source.left.span.text == "seat":
            return _("another player")
        case s.Binary(operator="-") if not isinstance(source.left, s.Binary):
            left_out = scope.thing(source.right)
            barred = scope.one_of(left_out) if left_out.is_set else left_out.text
            return _("{allowed}, but not {barred}").format(allowed=choice(scope, source.left), barred=barred)
        case s.SetBuilder(generator=s.Generator(element=s.Name(text=name), loops=[loop])) if name == loop.name.text:
            return _filtered(scope, loop)
        case s.Name(text=name) if is_any(scope, source) and (kind := scope.words.type_named(name)):
            return grammar.indefinite(scope.words.noun(kind))
    found = scope.called(source)
    if found and isinstance(found[0], s.Def) and (sentence := sentence_behind(scope, source)):
        if not (phrase := grammar.noun_phrase(sentence)):
            raise Unworded  # the sentence says more than the def's name would
        if found[2]:
            return _("one of {things}").format(things=phrase)
    return scope.one_of(scope.thing(source))


def _filtered(scope: Scope, loop: s.Loop) -> str:
    if loop.condition is None:
        return choice(scope, loop.source)
    is_range = isinstance(loop.source, s.Binary) and loop.source.operator == ".."
    kind = INT if is_range else scope.member(scope.thing(loop.source))
    that = Thing(_("that {thing}").format(thing=scope.words.noun(kind)), kind)
    proviso = condition(scope.bind(loop.name.text, that), loop.condition)
    return _("{choice}, provided that {condition}").format(choice=choice(scope, loop.source), condition=proviso)


def sentence_behind(scope: Scope, source: s.Expr) -> str | None:
    """That of the def which gives the set. One that is a seat's speaks of "you", and so fits only the mover."""
    try:
        found = scope.called(source)
    except Unworded:
        return None
    if not found or (found[1] and found[1].is_seat and not found[1].is_you):
        return None
    return scope.words.sentence(found[0]) or None


def _numbers(scope: Scope, source: s.Expr) -> str | None:
    kind = scope.words.type_named(source.text) if isinstance(source, s.Name) else None
    if kind and kind.name == "seat":
        return _("any player")
    if kind and kind.labels is None:
        low, high = str(kind.low), str(kind.high)
    elif isinstance(source, s.Binary) and source.operator == "..":
        low, high = scope.thing(source.left).text, scope.thing(source.right).text
    else:
        return None
    return _("a number from {low} to {high}").format(low=low, high=high)


def _how_many(scope: Scope, sizes: Sequence[s.Expr]) -> str:
    match sizes:
        case [s.Binary(operator="..", left=fewest, right=most)]:
            return _("{low} to {high}").format(low=scope.thing(fewest).text, high=scope.thing(most).text)
        case [size] if scope.number(size) is not None:
            return scope.thing(size).text
        case []:
            return _("any number")
    raise Unworded
