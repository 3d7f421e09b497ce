"""Words for the refusals that have no sentence of their own."""

from collections.abc import Sequence
from contextlib import suppress

from rulekit.i18n import _, listed, paragraph
from rulekit.language import syntax as s
from rulekit.play.runtime import Runtime
from rulekit.play.wording import choices, grammar
from rulekit.play.wording.conditions import condition
from rulekit.play.wording.lessons import Lessons
from rulekit.play.wording.things import Scope
from rulekit.play.wording.vocabulary import Unworded, Vocabulary


def rule_for_argument(game: Runtime, action: str, index: int) -> str | None:
    """What the argument must be: as it is taught, as it can be worded, or as the def behind it says."""
    words = Vocabulary.of(game)
    clause = _action(words, action)
    given = clause.choices[index]
    taught = [each for each in Lessons.of(game).at(f"{action}.{given.name.text}") if not each.amended_by]
    if taught:
        return paragraph([text for each in taught for text in each.texts])
    scope = choices.scope_of(words, clause)
    with suppress(Unworded):
        return _("It must be {choice}.").format(choice=choices.choice(scope, given.source))
    return choices.sentence_behind(scope, given.source)


def rule_for_condition(game: Runtime, action: str, path: str) -> str:
    """Of a condition whose sentence is blank."""
    words = Vocabulary.of(game)
    with suppress(Unworded, StopIteration):
        wording = condition(choices.scope_of(words, _action(words, action)), _condition(words, path))
        return _("You may do that only if {condition}.").format(condition=wording)
    return _("The rules do not allow that now.")


def blame(game: Runtime, path: str, witness: Sequence[tuple[str, str]]) -> str | None:
    """The things at which an `all` or a `no` failed."""
    words = Vocabulary.of(game)
    things = []
    for name, text in witness:
        for member in filter(None, text.strip("{}").split(",")):
            noun = _noun_of_loop(words, path, name) if member.lstrip("-").isdigit() else None
            things.append(_("{thing} {number}").format(thing=noun, number=member) if noun else words.word(member))
    return _("It fails because of {things}.").format(things=listed(things)) if things else None


def as_written(game: Runtime, text: str) -> str:
    """A value of a move, at the start of a sentence."""
    word = Vocabulary.of(game).word(text)
    return grammar.capitalised(word) if word.replace(" ", "").isalpha() else word


def _action(words: Vocabulary, name: str) -> s.Action:
    return next(action for action in words.rules.of(s.Action) if action.path == name)


def _condition(words: Vocabulary, path: str) -> s.Expr:
    nodes = (node for routine in words.rules.of(s.Routine) for node in s.walk(routine))
    return next(node.condition for node in nodes if isinstance(node, s.Require | s.Ensure) and node.path == path)


def _noun_of_loop(words: Vocabulary, path: str, name: str) -> str | None:
    """So that 3 reads as "stone 3"."""
    scope = Scope(words)
    with suppress(Unworded, StopIteration):
        loops = (node for node in s.walk(_condition(words, path)) if isinstance(node, s.Loop))
        kind = scope.member(scope.thing(next(loop for loop in loops if loop.name.text == name).source))
        return {"int": None, "seat": _("seat")}.get(kind.name, words.noun(kind))
    return None
