"""What the house rules change: as a list at the head of the book, and as a page by itself."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rulekit.i18n import _, pgettext
from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.rules import Origin
from rulekit.present.rulebook.book import Book
from rulekit.present.rulebook.document import Block, Bullets, Grid, Heading, Item, Line, Paragraph, Styled, bullets

_SETTINGS = ""  # stands for a house rule's name, in the mark of a param that is set from outside


def house_rules(book: Book) -> Iterator[Block]:
    items = [
        Item([book.label(book.name_of(rule), keep_case=True), book.stand_in(rule)], list(_removals(book, rule)))
        for rule in book.house_rules
    ]
    if items:
        yield from (Bullets(items), Paragraph([_("Their changes are marked below.")]))


def changes_page(book: Book, title: str, whole: Sequence[Block]) -> list[Block]:
    """All that the whole book marks, by house rule."""
    blocks: list[Block] = [Heading(1, [_("{game}: our house rules").format(game=title)])]
    for rule in book.house_rules:
        sentence = book.stand_in(rule)
        items = [*_marked(whole, rule.name), *_removals(book, rule, quoting=True)]
        news = (item for n, item in enumerate(items) if item not in items[:n] and not _repeats(item, sentence))
        blocks += [Heading(2, [book.name_of(rule)]), Paragraph([sentence]), *bullets(news)]
    if settings := list(_marked(whole, _SETTINGS)):
        blocks += [Heading(2, [_("Settings")]), Bullets(settings)]
    is_changed = len(blocks) > 1
    return [*blocks, Paragraph([_("All the other rules are as usual.") if is_changed else _("There are none.")])]


def _repeats(item: Item, sentence: str) -> bool:
    return not item.inner and [part for part in item.line if part and isinstance(part, str)] == [sentence]


def _marked(blocks: Sequence[Block], rule: str) -> Iterator[Item]:
    """Each marked line, under the name of the move or table that it stands in."""
    starts = [n for n, block in enumerate(blocks) if isinstance(block, Heading)]
    for start, end in pairwise([*starts, len(blocks)]):
        heading, *body = blocks[start:end]
        assert isinstance(heading, Heading)
        extent = _extent(heading.line, rule)
        items = [item for block in body for item in _items(block, rule, everything=extent == "whole")]
        if extent == "line" and body and isinstance(body[0], Paragraph) and not _extent(body[0].line, rule):
            items.insert(0, Item(_plain(body[0].line)))  # a move's new sentence
        if heading.level < 3:
            yield from items
        elif items:
            label = Styled("strong", _("{label}:").format(label=heading.line[0]))
            is_run_in = bool(extent or len(items) == 1) and not any(
                isinstance(part, Styled) for part in items[0].line[:1]
            )
            yield Item([label, *items[0].line], [*items[0].inner, *items[1:]]) if is_run_in else Item([label], items)


def _items(block: Block, rule: str, *, everything: bool) -> Iterator[Item]:
    match block:
        case Paragraph() if everything or _extent(block.line, rule):
            yield Item(_plain(block.line))
        case Bullets():
            yield from _lines(block.items, rule, everything=everything)
        case Grid() if block.header[0] == [_("setting")]:
            yield from _settings(block, rule)
        case Grid():
            yield from _rows(block, rule, everything=everything)


def _lines(items: Sequence[Item], rule: str, *, everything: bool) -> Iterator[Item]:
    for n, item in enumerate(items):
        extent = _extent(item.line, rule)
        is_marked = any(isinstance(part, Styled) and part.kind == "mark" for part in item.line)
        if not extent and (is_marked or not everything):
            yield from _lines(item.inner, rule, everything=False)
            continue
        line = _plain(item.line)
        if extent == "place":
            before = _("This now comes before: “{sentence}”")
            line = [
                *line,
                before.format(sentence=_text(items[n + 1].line)) if items[n + 1 :] else _("This now comes last."),
            ]
        yield Item(line, list(_lines(item.inner, rule, everything=extent in (None, "whole"))))


def _settings(grid: Grid, rule: str) -> Iterator[Item]:
    """A switch that is on is told by its sentence. One that is off matters only if it has been turned off."""
    for name, value, meaning in (row for row in grid.rows if any(_extent(cell, rule) for cell in row)):
        if _text(value) == _("on"):
            yield Item([_text(meaning)])
        elif _text(value) != _("off") or _extent(meaning, rule) != "whole":
            what = _text(meaning).rstrip(".。") or _text(name)
            yield Item([_("{what}: {value}").format(what=what, value=_text(value))])


def _rows(grid: Grid, rule: str, *, everything: bool) -> Iterator[Item]:
    """Rows of figures share a line. One with words has a line of its own."""
    brief = []
    for name, *cells in grid.rows:
        is_new = everything or _extent(name, rule)
        pairs = zip(grid.header[1:], cells, strict=True)
        kept = {_text(head): _text(cell) for head, cell in pairs if is_new or _extent([*head, *cell], rule)}
        words = kept.pop(_("meaning"), "") or kept.pop(_("what it does"), "")
        figures = [_("{column} {value}").format(column=column, value=value) for column, value in kept.items() if value]
        row = _("{row} ({figures})").format(row=_text(name), figures=_joined(figures)) if figures else _text(name)
        if words:
            yield Item([_("{what}: {value}").format(what=row, value=words)])
        elif figures or is_new:
            brief.append(row)
    if brief:
        yield Item([pgettext("between cases", "; ").join(brief)])


def _joined(texts: Sequence[str]) -> str:
    return pgettext("between the items of a list", ", ").join(texts)


def _extent(line: Line, rule: str) -> str | None:
    """Of what a house rule did to a line, if it did anything."""
    return next((part.extent for part in line if isinstance(part, Styled) and part.rule == rule), None)


def _plain(line: Line) -> Line:
    """A note that some words tell how things were before is kept."""
    return [part for part in line if part and (isinstance(part, str) or part.rule is None)]


def _text(line: Line) -> str:
    return " ".join(part for part in line if part and isinstance(part, str))


def _removals(book: Book, rule: Origin, *, quoting: bool = False) -> Iterator[Item]:
    """The whole book does not quote them, as it must hold no sentence that is false."""
    clauses = {path: node for file in book.rules.written for path, node in names.parts(file)}
    for change in (change for change in book.rules.changes if change.file == rule and change.verb == "removed"):
        clause = clauses.get(change.path)
        parent, _dot, _name = change.path.partition(".")
        name = book.words.word(change.path)
        if isinstance(clause, s.Look | s.Score | s.Metric | s.Strategy | s.Def | s.Var | s.Setting):
            continue
        if quoting and isinstance(clause, s.Require | s.Ensure | s.Step | s.Ending | s.Secret) and clause.sentence:
            yield Item([_("This no longer holds: “{sentence}”").format(sentence=book.words.sentence(clause))])
        elif isinstance(clause, s.Require | s.Ensure) and "." in change.path:
            yield Item([_("It removes a condition of “{name}”.").format(name=book.words.word(parent))])
        elif isinstance(clause, s.Step) and "." in change.path:
            yield Item([_("It removes a part of “{name}”.").format(name=book.words.word(parent))])
        elif isinstance(clause, s.Ending):
            yield Item([_("It removes a way for the game to end.")])
        else:
            yield Item([_("It removes “{name}”.").format(name=name)])
