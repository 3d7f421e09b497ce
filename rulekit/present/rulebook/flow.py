"""Steps and effects as lists of orders. Where an author tells what a step does, its statements are not worded."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from attrs import evolve, frozen

from rulekit.i18n import _, listed
from rulekit.language import syntax as s
from rulekit.play.wording import grammar
from rulekit.play.wording.conditions import condition
from rulekit.play.wording.statements import binding, noted, order
from rulekit.play.wording.things import Scope, Thing
from rulekit.play.wording.vocabulary import Unworded
from rulekit.present.rulebook.book import Book
from rulekit.present.rulebook.document import Item, Line, Styled
from rulekit.present.rulebook.relevance import statements
from rulekit.present.rulebook.staleness import goes_stale

_MOST_REPEATED = 4  # lines that may be told a second time. A step that would need more becomes a procedure


@frozen
class Place:
    within: s.Routine
    scope: Scope
    is_told: bool = False
    is_conditional: bool = False


@frozen
class Failure:
    statement: s.Statement
    place: Place


class Flow:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.procedures: dict[str, list[Item]] = {}
        self.failures: list[Failure] = []
        self._running: list[str] = []

    def note_gaps(self) -> None:
        for failure in self.failures:
            path = failure.place.within.path
            self.book.lacks(path, failure.statement.span, f"The rulebook cannot put this line of `{path}` into words.")

    def scope_of(self, routine: s.Step | s.Report) -> Scope:
        words = self.book.words
        kinds = (None if given.kind.is_set else words.type_named(given.kind.base.span.text) for given in routine.inputs)
        return Scope(words).with_variables([(g.name.text, kind) for g, kind in zip(routine.inputs, kinds, strict=True)])

    def effect(self, action: s.Routine, scope: Scope) -> list[Item]:
        """A sentence names a move, and may leave its figures out. So they follow it, if all can be worded."""
        if not self.book.lessons.covers(action.path) or self.book.unexplained(action.path):
            start = len(self.failures)
            procedures = dict(self.procedures)
            items = self.block(statements(action), Place(action, scope))
            failures = self.failures[start:]
            if self.book.unexplained(action.path) or not (failures or _is_obvious(items)):
                return items
            self.failures[start:] = [failure for failure in failures if failure.place.is_conditional]
            self.procedures = procedures
        return self.block(statements(action), Place(action, scope, is_told=True))

    def block(self, block: Sequence[s.Statement], place: Place) -> list[Item]:
        items = []
        for n, statement in enumerate(block):
            if isinstance(statement, s.Let) and statement.name.text != "me":
                found, place = self._let(statement, block[n + 1 :], place)
                items += found
            else:
                items += self._statement(statement, place)
        return [item for item, _repeats in groupby(items)] if place.is_told else items

    def _statement(self, statement: s.Statement, place: Place) -> list[Item]:
        match statement:
            case s.Require():
                return []
            case s.Ensure():
                return [self.condition(statement, place.scope)]
            case s.Ask():
                return self._ask(statement, place)
            case s.Step():
                return [] if statement.row else self.step(statement, place)
            case s.Do():
                return self._call(statement, place)
            case s.DoFormer():
                # The former body is what the sentence was written for.
                scope = place.scope
                for given in statement.inputs:
                    scope = scope.bind(given.name.text, None)
                return self._former(statement, evolve(place, scope=scope))
            case s.If():
                return self._if(statement, place)
            case s.For() | s.Repeat() if self.book.relevance.never_runs(statement, place.scope.names):
                return []
            case s.For():
                return self._for(statement, place)
            case s.Repeat():
                return self._repeat(statement, place)
        return [] if place.is_told else self._simple(statement, place)

    def condition(self, clause: s.Require | s.Ensure, scope: Scope) -> Item:
        def wording() -> str:
            return _("You may do that only if {condition}.").format(condition=condition(scope, clause.condition))

        return self.book.entry(clause, wording)

    def _former(self, statement: s.DoFormer, place: Place) -> list[Item]:
        if place.is_told or not place.within.sentence or not isinstance(place.within, s.Step):
            return self.block(statement.body, evolve(place, is_told=place.is_told or bool(place.within.sentence)))
        inner = self.block(statement.body, evolve(place, is_told=True))
        return [Item([self.book.words.sentence(place.within)], inner)]

    def _failed(self, statement: s.Statement, place: Place) -> str:
        self.failures.append(Failure(statement, place))
        return self.book.stand_in(self.book.author(place.within.path))

    def _simple(self, statement: s.Statement, place: Place) -> list[Item]:
        if isinstance(statement, s.Finish):
            return [Item([self._finish(statement)])]
        if self._is_left_out(statement, place):
            return []
        try:
            words = order(place.scope, statement)
        except Unworded:
            return [Item([self._failed(statement, place)])]
        return [Item([grammar.sentence(words)])] if words else []

    def _is_left_out(self, statement: s.Statement, place: Place) -> bool:
        """It changes a var that the author keeps out of the book, or makes a report that nobody hears."""
        if isinstance(statement, s.Announce):
            report = self.book.relevance.routines.get(statement.name.text)
            return not (isinstance(report, s.Report) and self.book.relevance.is_heard(report))
        with suppress(Unworded):
            found = isinstance(statement, s.Assign) and place.scope.called(statement.target)
            return bool(found and self.book.lessons.leaves_out(found[0].path))
        return False

    def _finish(self, statement: s.Finish) -> str:
        head, _dot, member = statement.step.text.partition(".")
        if statement.step.text == "main":
            return _("Play is over.")
        if head == "turn" and (turn := self.book.relevance.routines.get(head)):
            parts = [part for part in statements(turn) if self.book.relevance.asks(part)]
            if not member or (parts and getattr(parts[-1], "path", None) == statement.step.text):
                return _("That ends your turn.")
        return _("That ends this stage of play.")

    def _let(self, let: s.Let, rest: Sequence[s.Statement], place: Place) -> tuple[list[Item], Place]:
        path = f"{place.within.path}.{let.name.text}"
        marks = self.book.marks(path) if self.book.author(path) != self.book.author(place.within.path) else []
        is_changed = bool(self.book.unexplained(path))
        is_told = place.is_told or self.book.lessons.covers(path)
        is_stale = (is_changed or not is_told) and goes_stale(self.book.relevance, let.name.text, let.value, rest)
        try:
            words, scope = binding(place.scope, let, goes_stale=is_stale)
            said = [grammar.sentence(words)] if words and (is_changed or not is_told) else []
        except Unworded:
            scope = place.scope.bind(let.name.text, None)
            said = [] if is_told or is_changed else [self._failed(let, place)]
        if is_changed and not said:
            said = self.book.stand_ins(path, let.span)
        taught = self.book.taught(path, marks)
        return [self.book.item(said, taught, marks)] if said or taught else [], evolve(place, scope=scope)

    def _ask(self, ask: s.Ask, place: Place) -> list[Item]:
        during = (a.path for a in self.book.relevance.actions if place.within.path in [step.text for step in a.during])
        paths = dict.fromkeys([*during, *(name.text for name in ask.borrowed)])
        moves = listed([_("“{name}”").format(name=self.book.words.word(path)) for path in paths], either=True)
        if len(paths) == 1 and place.is_told and not ask.inline and self.book.is_told(place.within):
            return []  # the step's own words name the move
        if len(paths) > 1:
            template = _("Choose a move, if there is one: {moves}.") if ask.inline else _("Choose a move: {moves}.")
        else:
            template = _("Make the move {moves}, if you can.") if ask.inline else _("Make the move {moves}.")
        return [Item([template.format(moves=moves)])] if paths else []

    # Steps

    def step(self, step: s.Step, outer: Place) -> list[Item]:
        book = self.book
        if book.relevance.does_nothing(step, outer.scope.names):
            return []
        is_changed = bool(book.unexplained(step.path))
        # The words of its parent, or of its caller, cover it unless another file has added it since.
        is_added = "." in step.path and step.home not in (outer.within.home, outer.within.span.source)
        is_inherited = outer.is_told and not (is_changed or is_added)
        place = evolve(outer, within=step, is_told=book.is_told(step) or is_inherited)
        start = len(self.failures)
        inner = self.block(statements(step), place)
        marks = book.marks(step.path)
        if book.is_told(step) and (step.sentence or book.lessons.at(step.path)):
            entry = book.entry(step)
            if not step.sentence and entry.inner:
                return [Item(entry.line), *entry.inner[:-1], Item(entry.inner[-1].line, inner)]
            return [Item(entry.line, [*entry.inner, *inner])]
        if any(failure.place.within.path.startswith(step.path) for failure in self.failures[start:]):
            # Half of a step would mislead, so its stand-in speaks for all of it.
            inner = self.block(statements(step), evolve(place, is_told=True))
            notes = [book.note_before(change.file) for change in book.unexplained(step.path)]
            was: Line = [book.words.sentence(step), *notes] if step.sentence else []
            return [Item([*was, book.stand_in(book.author(step.path)), *marks], inner)]
        passages = [Item(line) for line in book.taught(step.path, marks)]
        if marks and len(inner) > 1:
            return [*passages, Item([book.label(book.words.word(step.path)), *marks], inner)]
        return passages + [Item([*item.line, *(m for m in marks if m not in item.line)], item.inner) for item in inner]

    def _call(self, call: s.Do, place: Place) -> list[Item]:
        """A step that runs from one place, or is brief, is told there. Any other is among the procedures."""
        step = self.book.relevance.routines.get(name := call.name.text)
        if not isinstance(step, s.Step):
            return []
        if name not in self._running and name not in self.procedures:
            self._running.append(name)
            notes, scope = self._inputs(call, step, place)
            start = len(self.failures)
            items = [] if step.depth else self.step(step, evolve(place, scope=scope))
            if step.depth or (
                _length(items) > 1 and (self.book.relevance.calls[name] - 1) * _length(items) > _MOST_REPEATED
            ):
                del self.failures[start:]
                self.procedures[name] = self.step(step, evolve(place, scope=self.scope_of(step)))
            self._running.pop()
            if name not in self.procedures:
                return items and [*notes, *items]
        if self.procedures.get(name) == []:
            return []
        return [Item([_("Follow the procedure “{name}”.").format(name=self.book.words.word(name))])]

    def _inputs(self, call: s.Do, step: s.Step, place: Place) -> tuple[list[Item], Scope]:
        """An input goes by the words for its argument, unless the step changes what those mean."""
        is_told = place.is_told or self.book.is_told(step)
        notes = []
        scope = Scope(self.book.words)
        for given, argument in zip(step.inputs, call.arguments, strict=False):
            thing = place.scope.let("", argument).names[""]
            if not is_told and goes_stale(self.book.relevance, given.name.text, argument, statements(step)):
                words, scope = noted(scope, given.name.text, thing)
                notes += [Item([grammar.sentence(words)])] if words else []
            else:
                scope = scope.bind(given.name.text, thing)
        return notes, scope

    # Branches and loops

    def _if(self, statement: s.If, place: Place) -> list[Item]:
        inside = evolve(place, is_conditional=True)
        branches = list(self.book.relevance.branches(statement, place.scope.names))
        if len(branches) == 1:
            return self.block(branches[0][1], place)
        parts = [self.block(body, inside) for _test, body in branches]
        # A step's sentence says when its parts apply, and says it better than their conditions do.
        if not any(parts) or (place.is_told and sum(map(bool, parts)) == 1):
            return max(parts, key=len)
        try:
            return list(self._cases([test for test, _body in branches], parts, place.scope))
        except Unworded:
            items = [item for part in parts for item in part]
            return items if place.is_told else [Item([self._failed(statement, inside)])]

    def _cases(self, tests: list[s.Expr | None], parts: list[list[Item]], scope: Scope) -> Iterator[Item]:
        last = max(n for n, part in enumerate(parts) if part)
        for n, (test, part) in enumerate(zip(tests[: last + 1], parts, strict=False)):
            template = _("if {condition}") if n == 0 else _("otherwise, if {condition}")
            if test is None:
                yield _under(_("otherwise"), part)
            elif part:
                yield _under(template.format(condition=condition(scope, test)), part)
            else:
                # A branch with no words may yet do something, such as set a flag, so it is only ruled out.
                rest = self._cases(tests[n + 1 :], parts[n + 1 :], scope) if tests[n + 1] else parts[n + 1]
                yield _under(template.format(condition=condition(scope, test, holds=False)), list(rest))
                return

    def _repeat(self, loop: s.Repeat, place: Place) -> list[Item]:
        match loop.body:
            case [s.For(loop=s.Loop(name=s.Name(text="me")), together=False) as turns] if not loop.condition:
                if turns.loop.source.span.text == "seat" and (place.is_told or not turns.loop.condition):
                    inner = self.block(turns.body, place)
                    return inner if place.is_told else [Item([self._taking_turns()], inner)]
        inner = self.block(loop.body, place)
        if place.is_told or not inner:
            return inner
        try:
            if loop.condition:
                opening = _("for as long as {condition}").format(condition=condition(place.scope, loop.condition))
                return [_under(opening, inner)]
        except Unworded:
            self.failures.append(Failure(loop, evolve(place, is_conditional=True)))
            return [Item([_("Repeat this for as long as the rules say:")], inner)]
        is_left = any(isinstance(node, s.Finish) for node in self.book.relevance.reached_from(loop))
        is_outermost = place.within.path.partition(".")[0] == "main" and not is_left
        return [Item([_("Until the game ends, repeat this:") if is_outermost else _("Again and again:")], inner)]

    def _taking_turns(self) -> str:
        if self.book.program.seats == 1:
            return _("Take one turn after another. In each:")
        return _("The players take turns. On your turn:")

    def _for(self, statement: s.For, place: Place) -> list[Item]:
        loop = statement.loop
        inside = evolve(place, is_conditional=place.is_conditional or bool(loop.condition))
        try:
            opening, scope = self._loop(statement, place.scope)
        except Unworded:
            scope = place.scope if loop.name.text == "me" else place.scope.bind(loop.name.text, None)
            inner = self.block(statement.body, evolve(inside, scope=scope))
            return inner if place.is_told or not inner else [Item([self._failed(statement, inside)])]
        inner = self.block(statement.body, evolve(inside, scope=scope))
        if statement.together:
            secretly = _("All choose in secret. Then the choices are revealed, and carried out in seat order.")
            return [Item([secretly], inner)] if place.is_told or not loop.condition else [_under(opening, inner)]
        if place.is_told or not inner:
            return inner
        return [
            Item([_("{label}:").format(label=grammar.capitalised(opening))], inner)
            if loop.name.text == "me"
            else _under(opening, inner)
        ]

    def _loop(self, statement: s.For, scope: Scope) -> tuple[str, Scope]:
        loop = statement.loop
        name = loop.name.text
        if isinstance(loop.source, s.Binary) and loop.source.operator == ".." and scope.number(loop.source.left) == 1:
            times = scope.thing(loop.source.right).text
            is_number = scope.number(loop.source.right) is not None
            opening = (_("{count} times") if is_number else _("as many times as {count}")).format(count=times)
            scope = scope.bind(name, None)
        elif name == "me":
            if loop.source.span.text != "seat":
                opening = _("for {seats}").format(seats=scope.thing(loop.source).text)
            else:
                opening = (
                    _("for all players at once, in secret") if statement.together else _("for each player in turn")
                )
        else:
            whole = scope.thing(loop.source)
            noun = scope.words.noun(scope.member(whole))
            if whole.bare == grammar.plural(noun) and not whole.owner and not whole.is_zone:
                opening = _("for each {thing}").format(thing=noun)
            else:
                opening = _("for each of {things}").format(things=scope.members(whole))
            scope = scope.bind(name, Thing(_("that {thing}").format(thing=noun), scope.member(whole)))
        if loop.condition and scope.truth(loop.condition) is None:
            opening = _("{loop}, if {condition}").format(loop=opening, condition=condition(scope, loop.condition))
        return opening, scope


def _under(opening: str, inner: list[Item]) -> Item:
    """One short order joins its condition, as in "If the deck is empty, announce …"."""
    match inner:
        case [Item(line=[str() as text], inner=[] | ())] if text.count(".") + text.count("。") == 1 and "," not in text:
            joined = _("{opening}, {order}").format(opening=opening, order=grammar.as_clause(text))
            return Item([grammar.sentence(joined)])
    return Item([_("{label}:").format(label=grammar.capitalised(opening))], inner)


def _length(items: Iterable[Item]) -> int:
    return sum(1 + _length(item.inner) for item in items)


def _is_obvious(items: list[Item]) -> bool:
    """A single order with no figure in it says no more than the move's sentence."""
    words = (part for item in items for part in item.line if not isinstance(part, Styled))
    return _length(items) == 1 and not any(letter.isdigit() for text in words for letter in text)
