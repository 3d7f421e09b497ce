"""The parts of a rulebook, in the order in which a newcomer needs them."""

from collections.abc import Iterable, Iterator

from rulekit.i18n import _, ngettext
from rulekit.language import syntax as s
from rulekit.language.translation.glossary import as_title
from rulekit.play import Game
from rulekit.present.rulebook import document, reference
from rulekit.present.rulebook.book import Book
from rulekit.present.rulebook.changes import changes_page, house_rules
from rulekit.present.rulebook.components import components
from rulekit.present.rulebook.course import Course
from rulekit.present.rulebook.document import Block, Heading, Paragraph, bullets
from rulekit.present.rulebook.examples import examples as worked_examples
from rulekit.present.rulebook.flow import Flow
from rulekit.source import Diagnostic


def rulebook_markdown(game: Game, *, changes: bool = False, examples: bool = True) -> str:
    """With `changes`, just the house rules. Examples take most of the time, as each is played through."""
    return document.markdown(_blocks(Book(game), changes, examples))


def rulebook_html(game: Game, *, changes: bool = False, examples: bool = True) -> str:
    """A whole page, ready to print."""
    title = _("{game}: the rules").format(game=game.name)
    return document.html(_blocks(Book(game), changes, examples), title, compact=changes)


def rulebook_gaps(game: Game) -> list[Diagnostic]:
    """What the book has no words for, and teaching text that a house rule has outdated, in the order of the files."""
    book = Book(game)
    _whole(book, examples=False)
    order = {file.source: n for n, file in enumerate(book.rules.files)}
    gaps = [*book.gaps.values(), *_outdated(book)]
    return sorted(gaps, key=lambda gap: (order.get(gap.span.source, 0), gap.span.start) if gap.span else (-1, 0))


def _blocks(book: Book, changes: bool, examples: bool) -> list[Block]:
    whole = _whole(book, examples=examples and not changes)
    return changes_page(book, _title(book), whole) if changes else whole


def _title(book: Book) -> str:
    name = book.rules.game.name
    title = book.rules.title(name)
    return as_title(name) if title == name else title


def _whole(book: Book, *, examples: bool) -> list[Block]:
    flow = Flow(book)
    course = Course(book, flow)
    sections: list[tuple[str, Iterable[Block]]] = [
        (_("House rules"), house_rules(book)),
        (_("Aim"), _aim(book)),
        (_("Components"), components(book)),
        (_("Set-up"), course.set_up()),
        (course.heading, course.turn()),
        (_("Moves"), course.moves()),
        (_("Procedures"), course.procedures()),
        (_("Announcements"), bullets(reference.reports(book, flow))),
        (_("Hidden information"), bullets(reference.secrets(book))),
        (_("The end"), reference.endings(book)),
        (_("Terms"), reference.terms(book)),
        (_("Examples"), worked_examples(book) if examples else ()),
        (_("Settings"), reference.settings(book)),
    ]
    seats = book.program.seats
    players = ngettext("For {count} player.", "For {count} players, whose seats count from 0.", seats)
    blocks: list[Block] = [
        Heading(1, [" + ".join([_title(book), *map(book.name_of, book.house_rules)])]),
        Paragraph([players.format(count=seats), *book.marks("seats")]),
    ]
    for heading, section in sections:
        if content := [block for block in section if not isinstance(block, Paragraph) or any(block.line)]:
            blocks += [Heading(2, [heading]), *content]
    flow.note_gaps()
    return blocks


def _aim(book: Book) -> Iterator[Block]:
    """A house rule that changes an ending may turn the aim upside down, so the game's own words are then marked."""
    endings = {ending.path for ending in book.rules.of(s.Ending)}
    changed = (c.file for c in book.rules.changes if c.path in endings and c.verb in ("replaced", "wrapped"))
    notes = [book.note_before(file) for file in dict.fromkeys(changed) if file in book.house_rules]
    yield Paragraph([book.program.fill_in(book.rules.game.sentence), *notes])
    yield from book.paragraphs("aim")


def _outdated(book: Book) -> Iterator[Diagnostic]:
    """Unless its subject has gone, or the house rule has put words of its own in its place."""
    for teaching in book.lessons.outdated():
        place = teaching.lesson.place.text
        for change in teaching.outdated_by:
            is_gone = f"{place}.".startswith(f"{change.path}.") and change.verb == "removed"
            is_retold = book.lessons.covers(place, change.file) or book.is_reworded(place, change.file)
            if not (is_gone or is_retold):
                message = f"This outdates the teaching text on `{place}`, so the rulebook leaves that out."
                related = (("The text is here.", teaching.lesson.span),)
                hint = f'Say what holds now:  teach {place}: "…"'
                yield Diagnostic(message, change.span, hint, related, severity="warning")
