"""The announcements, the secrets, the endings, the terms and the settings."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePath

from rulekit.i18n import _, listed, ngettext
from rulekit.language import syntax as s
from rulekit.play.wording import grammar
from rulekit.play.wording.conditions import condition
from rulekit.play.wording.statements import change, value
from rulekit.play.wording.things import Scope, Thing
from rulekit.play.wording.vocabulary import Unworded
from rulekit.present.rulebook.book import Book
from rulekit.present.rulebook.document import Block, Grid, Item, Line, Paragraph, Styled, bullets
from rulekit.present.rulebook.flow import Flow, Place
from rulekit.present.rulebook.relevance import local_names, statements
from rulekit.program.model import Param
from rulekit.program.types import BOOL, INT, Scalar

_LARGEST_PLAIN_NUMBER = 2  # a def with a larger one in it holds a figure that players must be told


def reports(book: Book, flow: Flow) -> Iterator[Item]:
    for report in (report for report in book.rules.of(s.Report) if report.path in book.relevance.calls):
        inner = flow.block(statements(report), Place(report, flow.scope_of(report), book.lessons.covers(report.path)))
        label = book.label(book.words.word(report.path))
        if book.relevance.is_heard(report):
            entry = book.entry(report, partial(book.words.sentence, report), label=[label])
            yield Item(entry.line, [*entry.inner, *inner])
        elif inner:
            yield Item([label, _("This is not announced, but:")], inner)


def secrets(book: Book) -> Iterator[Item]:
    gone = {removal.path for removal in book.rules.removals}
    for clause in book.rules.clauses:
        if isinstance(clause, s.Secret):
            covers_something = any({path.text, path.text.rpartition(".")[0]}.isdisjoint(gone) for path in clause.covers)
            if covers_something and book.relevance.hides(clause.audience, clause.condition):
                yield book.entry(clause)
        elif isinstance(clause, s.Var | s.Zone) and clause.seen and not book.lessons.leaves_out(clause.path):
            yield from _sight(book, clause, clause.seen)


def _sight(book: Book, store: s.Var | s.Zone, seen: s.Audience) -> Iterator[Item]:
    marks = book.marks(store.path)
    if not book.relevance.hides(seen.seats, seen.condition, local_names(store)):
        if not marks:
            return
        said = _("Everyone sees it.")
    else:
        audiences = {
            "it": _("each player sees only their own"),
            "it.owner": _("only its owner sees it"),
            "nobody": _("nobody sees it"),
            "seat - it": _("everyone sees it but its owner"),
        }
        scope = _scope_of(book, store)
        try:
            words = audiences.get(seen.seats.span.text) or _("it is seen only by {seats}").format(
                seats=scope.thing(seen.seats).text
            )
            if seen.condition and not scope.truth(seen.condition):
                words = _("while {condition}, {words}").format(condition=condition(scope, seen.condition), words=words)
            said = grammar.sentence(words)
        except Unworded:
            if book.lessons.covers(store.path):
                return
            book.lacks(store.path, seen.span, f"The rulebook cannot say who sees `{store.path}`.")
            said = book.stand_in(book.author(store.path))
    yield Item([book.label(book.words.word(store.path)), said, *marks])


def endings(book: Book) -> Iterator[Block]:
    scope = Scope(book.words)
    written = [(ending, ending.outcome) for ending in book.rules.of(s.Ending) if ending.outcome]
    possible = [pair for pair in written if not book.relevance.is_switched(pair[1].condition, False)]
    if len(possible) > 1:
        yield Paragraph([_("If several of these hold at once, the first decides.")])
    yield from bullets(
        book.entry(ending, partial(_outcome, scope, outcome), label=_round_ended(book, ending))
        for ending, outcome in possible
    )
    for payoff in (setting for setting in book.rules.of(s.Setting) if setting.path == "payoff"):
        entry = book.entry(payoff, partial(_payoff, scope, payoff))
        yield from (Paragraph(line) for line in (entry.line, *(item.line for item in entry.inner)))


def _round_ended(book: Book, ending: s.Ending) -> Line:
    """An ending inside a round ends only that."""
    nodes = book.relevance.reached_from(book.relevance.routines["main"])
    rounds = [node.path for node in nodes if isinstance(node, s.Step) and node.afresh]
    if ending.across and ending.across.text in rounds:
        rounds = rounds[: rounds.index(ending.across.text)]
    return [book.label(_("end of the {round}").format(round=book.words.word(rounds[-1])))] if rounds else []


def _outcome(scope: Scope, outcome: s.Outcome) -> str:
    if outcome.condition is None:
        raise Unworded
    if scope.is_built_in(outcome.seats, "nobody") and outcome.verdict == "wins":
        result = _("the game is a draw")
    else:
        seats = scope.thing(outcome.seats)
        wins = ngettext("{seats} wins", "{seats} win", seats.count)
        loses = ngettext("{seats} loses", "{seats} lose", seats.count)
        result = (wins if outcome.verdict == "wins" else loses).format(seats=seats.text)
    return _("If, after your move, {condition}, {result}.").format(
        condition=condition(scope, outcome.condition), result=result
    )


def _payoff(scope: Scope, payoff: s.Setting) -> str:
    return _("Your result is {value}.").format(value=value(scope, payoff.value))


def terms(book: Book) -> Iterator[Block]:
    yield from bullets(_terms(book))


def _terms(book: Book) -> Iterator[Item]:
    for teaching in book.lessons.at("terms"):
        if all(book.relevance.reads(topic.text) for topic in teaching.lesson.topics[:1]):
            first, *rest = book.passages(teaching)
            yield Item(first, [Item(line) for line in rest])
    for clause in book.rules.of(s.Def):
        if book.relevance.reads(clause.path) and not book.lessons.leaves_out(clause.path):
            yield from _term(book, clause)


def _term(book: Book, clause: s.Def) -> Iterator[Item]:
    """A def is a term if it tells a rule or a figure. One that only names a set is of no use to a reader."""
    path = clause.path
    scope = _scope_of(book, clause)
    if scope.truth(clause.value) is False and not book.unexplained(path):
        return
    marks = book.marks(path)
    label = [book.label(book.words.word(path))]
    sentence = book.words.sentence(clause)
    figure = _figure(book, clause, scope)
    is_changed = book.is_redefined(path)
    is_retold = any(book.is_reworded(path, rule) for rule in book.house_rules)
    if figure and (is_changed or (sentence and (book.lessons.at(path) or not book.lessons.covers(path)))):
        yield book.item([*label, sentence, figure], book.taught(path, marks), marks)
    elif book.unexplained(path) or book.lessons.at(path) or is_retold:
        yield book.entry(clause, partial(_meaning, book, clause, scope), label=label)
    elif book.lessons.covers(path) or figure or (isinstance(clause.value, s.Picture) and not sentence):
        return
    elif sentence and not (grammar.only_names(sentence) or sentence in book.quoted):
        yield book.entry(clause, label=label)
    elif _has_figures(clause) and not sentence and not scope.fixed(clause.value):
        entry = book.entry(clause, partial(_meaning, book, clause, scope), label=label)
        yield from () if path in book.gaps and not marks else [entry]  # its bare name would tell a reader nothing


def _scope_of(book: Book, clause: s.Def | s.Var | s.Zone) -> Scope:
    words = book.words
    kinds = [
        (g.name.text, None if g.kind.is_set else words.type_named(g.kind.base.span.text) or INT) for g in clause.inputs
    ]
    scope = Scope(words).with_variables(kinds)
    subject = words.type_named(clause.path.rpartition(".")[0])
    if subject is None:
        return scope.bind("it", None)
    is_seat = subject.name == "seat"
    return scope.bind(
        "it", Thing(_("you") if is_seat else grammar.definite(words.noun(subject)), subject, is_you=is_seat)
    )


def _figure(book: Book, clause: s.Def, scope: Scope) -> str | None:
    """Of a def that never changes, if it is a number or a few things."""
    values = None if clause.inputs else book.words.by_seat(clause.value, scope.names)
    if not values or values[0].type is BOOL:
        return None
    if isinstance(values[0].type, Scalar):
        shown = book.words.figure(clause.value)
        return _("It is {value}.").format(value=shown) if shown else None
    with suppress(Unworded):
        members = scope.thing(clause.value).members
        if members and grammar.noun_phrase(book.words.sentence(clause) or "the"):
            return ngettext("That is {things}.", "They are {things}.", len(members)).format(things=listed(members))
    return None


def _meaning(book: Book, clause: s.Def, scope: Scope) -> str:
    match clause.value:
        case s.Binary(operator="+" | "-" as sign, left=s.Former(), right=right):
            term = Thing(grammar.definite(book.words.word(clause.path)), book.words.type_of(clause))
            return grammar.sentence(change(scope, term, f"{sign}=", right))
    if book.words.type_of(clause) is BOOL:
        return _("This holds if {condition}.").format(condition=condition(scope, clause.value))
    return _("It is {value}.").format(value=value(scope, clause.value))


def _has_figures(clause: s.Def) -> bool:
    return any(isinstance(node, s.Number) and node.value > _LARGEST_PLAIN_NUMBER for node in s.walk(clause.value))


def settings(book: Book) -> Iterator[Block]:
    rows = [_setting(book, param) for param in book.program.params if not book.lessons.leaves_out(param.name)]
    if rows:
        yield Grid([[_("setting")], [_("value")], [_("meaning")]], rows)


def _setting(book: Book, param: Param) -> list[Line]:
    """The sentence of a switch says what holds when it is on, so it is left out when it is off."""
    path = f"{param.subject.name}.{param.name}" if param.subject else param.name
    plain = {"true": _("on"), "false": _("off")}
    texts = [PurePath(text).stem if param.type is None else text for text in param.values]
    values = [plain.get(text) or book.words.word(text) for text in texts]
    shown = values[0] if len(set(values)) == 1 else " / ".join(values)
    given = "" if param.is_default else Styled("mark", _("set for this variant"), "")
    meaning = "" if set(param.values) == {"false"} else param.sentence or ""
    return [[book.words.word(param.name)], [shown, given], [meaning, *book.marks(path)]]
