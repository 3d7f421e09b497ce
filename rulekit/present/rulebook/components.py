"""The board, the pieces, the tables, and the counts that players must keep."""

from collections import Counter
from collections.abc import Iterator

from rulekit.i18n import _, listed
from rulekit.language import syntax as s
from rulekit.play.wording import grammar
from rulekit.present.rulebook.book import Book
from rulekit.present.rulebook.document import Block, Bullets, Item, Paragraph, bullets
from rulekit.present.rulebook.tables import tables
from rulekit.program.model import Pieces, Variable, in_a_sentence
from rulekit.program.types import BOOL, Scalar

_MOST_KINDS = 12


def components(book: Book) -> Iterator[Block]:
    yield from book.paragraphs("components")
    pieces = (_pieces(book, each) for each in book.program.pieces if not book.lessons.leaves_out(each.name))
    yield from bullets([*_board(book), *pieces])
    if stores := list(_stores(book)):
        yield from (Paragraph([_("Keep track of these:")]), Bullets(stores))
    yield from tables(book)


def _board(book: Book) -> Iterator[Item]:
    if not (board := book.program.board):
        return
    template = {
        "square": _("A board of {width} × {height} squares."),
        "graph": _("A board of {count} points, joined by lines."),
    }.get(board.shape) or _("A board of {width} × {height} hexes.")
    words = template.format(width=board.width, height=board.height, count=len(board.names))
    marks = book.marks("board")
    taught = book.taught("board", marks)
    yield book.item([] if taught and book.lessons.covers("board") else [words], taught, marks)


def _pieces(book: Book, pieces: Pieces) -> Item:
    seats = book.program.seats if pieces.owner else 1
    count = pieces.type.size // seats
    total = (_("{count} for each player") if seats > 1 else _("{count} in all")).format(count=count)
    kinds = _kinds(book, pieces, seats)
    words = _("{total}: {kinds}.").format(total=total, kinds=kinds) if kinds else grammar.sentence(total)
    marks = book.marks(pieces.name)
    label = book.label(grammar.plural(book.words.word(pieces.name)))
    return book.item([label, words, pieces.sentence or ""], book.taught(pieces.name, marks), marks)


def _kinds(book: Book, pieces: Pieces, seats: int) -> str | None:
    """Where there is a table of them, or too many to list, there is nothing to add."""
    counts = Counter(pieces.kind.initial)
    if pieces.parts:
        ranks, suits = ([book.words.shown(part, n) for n in part.values] for part in pieces.parts)
        clause = next(clause for clause in book.rules.of(s.Piece) if clause.path == pieces.name)
        suited = [rank for rank in ranks if rank not in [book.words.word(name.text) for name in clause.suitless]]
        words = _("{ranks}, in each of {suits}").format(ranks=listed(suited), suits=listed(suits))
        others = [(kind, n) for kind, n in counts.items() if book.words.shown(pieces.kinds, kind) in ranks]
        return (
            _("{most}; and {last}").format(most=words, last=_counted(book, pieces, others, seats)) if others else words
        )
    is_tabled = any(table.table.name == pieces.kinds.name and len(table.headings) > 3 for table in book.game.tables)
    if not 1 < len(counts) <= _MOST_KINDS or (
        is_tabled and len(counts) > 3 and not book.lessons.leaves_out(pieces.kinds.name)
    ):
        return None
    return _counted(book, pieces, list(counts.items()), seats)


def _counted(book: Book, pieces: Pieces, counts: list[tuple[int, int]], seats: int) -> str:
    template = _("{kind} × {count}")
    return listed([template.format(kind=book.words.shown(pieces.kinds, kind), count=n // seats) for kind, n in counts])


def _stores(book: Book) -> Iterator[Item]:
    """The vars and zones that have words, or that start with a figure."""
    variables = {variable.name: variable for variable in book.program.variables}
    for clause in book.rules.clauses:
        if not isinstance(clause, s.Var | s.Zone) or book.lessons.leaves_out(clause.path):
            continue
        variable = variables.get(clause.path)
        if not variable or not book.relevance.reads(clause.path):
            continue
        start = _start(variable) if any(variable.initial) or book.is_redefined(clause.path) else None
        has_words = (clause.sentence and variable.type is not BOOL) or book.lessons.at(clause.path)
        is_changed = bool(book.unexplained(clause.path)) and not clause.seen
        if has_words or is_changed or start:
            marks = book.marks(clause.path)
            said = [book.words.sentence(clause), start or ""]
            said += book.stand_ins(clause.path, clause.span) if is_changed and not start else []
            yield book.item([book.label(book.words.word(clause.path)), *said], book.taught(clause.path, marks), marks)


def _start(variable: Variable) -> str | None:
    """Of a number that is the same for all, or differs only by seat."""
    kind = variable.type
    is_by_seat = [key.name for key in variable.keys] == ["seat"]
    if not isinstance(kind, Scalar) or kind.labels is not None or kind.name != "int":
        return None
    values = [kind.show(value) for value in variable.initial]
    if "none" in values or not (is_by_seat or len(set(values)) == 1):
        return None
    return _("It starts at {value}.").format(value=in_a_sentence(values))
