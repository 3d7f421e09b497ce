"""The set-up, a turn, and the moves."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.play import State
from rulekit.play.wording import choices, grammar
from rulekit.play.wording.things import Scope
from rulekit.play.wording.vocabulary import Unworded
from rulekit.present.rulebook.book import Book
from rulekit.present.rulebook.document import Block, Heading, Item, Paragraph, bullets
from rulekit.present.rulebook.flow import Flow, Place
from rulekit.present.rulebook.pictures import picture
from rulekit.present.rulebook.relevance import statements

_MOST_PLACINGS = 200


class Course:
    def __init__(self, book: Book, flow: Flow) -> None:
        self.book = book
        self.flow = flow
        self.main = book.relevance.routines["main"]

    @cached_property
    def _parts(self) -> tuple[s.Block, s.Block]:
        """What comes before the loop of turns, or else before the first decision, is the set-up."""
        body = statements(self.main)
        deciding = [n for n, statement in enumerate(body) if self.book.relevance.asks(statement)]
        endless = [n for n in deciding if _is_endless(body[n])]
        start = (endless or deciding or [len(body)])[0]
        return body[:start], body[start:]

    def _items(self, block: s.Block, before: s.Block = ()) -> list[Item]:
        scope = Scope(self.book.words)
        for let in (statement for statement in before if isinstance(statement, s.Let) and statement.name.text != "me"):
            scope = scope.bind(let.name.text, None)
        return self.flow.block(block, Place(self.main, scope, self.book.is_told(self.main)))

    def set_up(self) -> Iterator[Block]:
        yield from self.book.paragraphs("setup")
        yield from bullets(self._items(self._parts[0]))
        with suppress(RulekitError):  # rules that fail at the start can still be read
            state = self._start()
            if state.player is not None and not any(step.chance for step in state.history):
                yield Paragraph([_("Seat {seat} goes first.").format(seat=state.player) * (state.game.seats > 1)])
            is_one_way = len(state.history) > 1 or state.last.chance
            caption = _("One way in which play can start") if is_one_way else _("The start")
            if self.book.program.has_secrets:
                caption = _("{caption}, as seat 0 sees it").format(caption=caption)
            yield picture(state.view(0), caption)

    def _start(self) -> State:
        """With the decisions of the set-up, such as where the ships go, made at random."""
        nodes = (node for statement in self._parts[0] for node in self.book.relevance.reached_from(statement))
        later = (node for statement in self._parts[1] for node in self.book.relevance.reached_from(statement))
        placing = {n.path for n in nodes if isinstance(n, s.Step)} - {n.path for n in later if isinstance(n, s.Step)}
        state = self.book.game.start(seed=0)
        for n in range(_MOST_PLACINGS):
            if not state.asking or state.asking.name not in placing:
                break
            state.play(state.random_move(n))
        return state

    @property
    def heading(self) -> str:
        steps = (n for part in self._parts[1] for n in self.book.relevance.reached_from(part) if isinstance(n, s.Step))
        is_plain = not any(step.afresh for step in steps) and "turn" in self.book.relevance.calls
        return _("A turn") if is_plain else _("Rounds and turns")

    def turn(self) -> Iterator[Block]:
        if self.main.sentence or self.book.lessons.at("main"):
            entry = self.book.entry(self.main)
            yield Paragraph(entry.line)
            yield from (Paragraph(item.line) for item in entry.inner)
        elif marks := self.book.marks("main"):
            yield Paragraph([_("The order of play is this."), *marks])
        yield from bullets(self._items(self._parts[1], self._parts[0]))

    def moves(self) -> Iterator[Block]:
        book = self.book
        for action in book.relevance.actions:
            scope = choices.scope_of(book.words, action)
            yield Heading(3, [book.title(action.path), *book.marks(action.path)])
            if action.sentence:
                yield Paragraph([book.words.sentence(action)])
            yield from book.paragraphs(action.path)
            yield from bullets([*self._arguments(action, scope), *self._conditions(action, scope)])
            yield from bullets(self.flow.effect(action, scope))

    def _conditions(self, action: s.Action, scope: Scope) -> Iterator[Item]:
        for statement in action.body:
            if isinstance(statement, s.Let):
                scope = scope.let(statement.name.text, statement.value)
            elif isinstance(statement, s.Require):
                is_waived = self.book.relevance.is_switched(statement.condition, True, scope.names)
                yield from () if is_waived else [self.flow.condition(statement, scope)]

    def _arguments(self, action: s.Action, scope: Scope) -> Iterator[Item]:
        book = self.book
        for given in action.choices:
            path = f"{action.path}.{given.name.text}"
            marks = book.marks(path)
            taught = book.taught(path, marks)
            if choices.is_any(scope, given.source) and not (marks or taught):
                continue
            named = scope.names[given.name.text]
            label = [book.label(named.bare)] if named and named.bare else []
            said = []
            if book.unexplained(path) or not book.lessons.covers(path):
                try:
                    said = [grammar.sentence(choices.choice(scope, given.source))]
                except Unworded:
                    behind = None if book.unexplained(path) else choices.sentence_behind(scope, given.source)
                    said = [behind] if behind else book.stand_ins(path, given.span)
                    book.quoted.update(said)
            if said or taught:
                yield book.item([*label, *said], taught, marks)

    def procedures(self) -> Iterator[Block]:
        for name, items in self.flow.procedures.items():
            if items:
                yield Heading(3, [self.book.title(name)])
                yield from bullets(items)


def _is_endless(statement: s.Statement) -> bool:
    if isinstance(statement, s.Step | s.DoFormer):
        return any(map(_is_endless, statement.body))
    return isinstance(statement, s.Repeat) and statement.condition is None
