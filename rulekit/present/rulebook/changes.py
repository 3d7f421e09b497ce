"""What the house rules change: as a list at the head of the book, and as a page by itself."""

from collections.abc import Iterator, Sequence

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
    """Each marked line, under the name of the move or table that it stands in. A marked heading brings all below it."""
    label: Line = ()
    gathered: list[Item] | None = None
    for block in blocks:
        if isinstance(block, Heading):
            yield from _gathered(label, gathered)
            label = [Styled("strong", _("{label}:").format(label=block.line[0]))] if block.level == 3 else ()
            gathered = [] if _is_by(block.line, rule) else None
            continue
        items = list(_items(block, rule, everything=gathered is not None))
        if gathered is None:
            yield from (Item([*label, *item.line], item.inner) for item in items)
        else:
            gathered += items
    yield from _gathered(label, gathered)


def _gathered(label: Line, items: list[Item] | None) -> Iterator[Item]:
    if items:
        yield Item([*label, *items[0].line], [*items[0].inner, *items[1:]])


def _items(block: Block, rule: str, *, everything: bool) -> Iterator[Item]:
    match block:
        case Paragraph() if everything or _is_by(block.line, rule):
            yield Item(_plain(block.line))
        case Bullets():
            yield from _lines(block.items, rule, everything=everything)
        case Grid():
            yield from _rows(block, rule, everything=everything)


def _lines(items: Sequence[Item], rule: str, *, everything: bool) -> Iterator[Item]:
    for item in items:
        is_another_rules = _is_marked(item.line) and not _is_by(item.line, rule)
        is_former = any(isinstance(part, Styled) and part.kind == "mark" and part.rule is None for part in item.line)
        if _is_by(item.line, rule) or (everything and not is_another_rules and not is_former):
            yield Item(_plain(item.line), list(_lines(item.inner, rule, everything=True)))
        else:
            yield from _lines(item.inner, rule, everything=False)


def _rows(grid: Grid, rule: str, *, everything: bool) -> Iterator[Item]:
    if grid.header[0] == [_("setting")]:
        for name, value, meaning in (row for row in grid.rows if any(_is_by(cell, rule) for cell in row)):
            what = _text(meaning).rstrip(".。") or _text(name)
            yield Item([_("{what}: {value}").format(what=what, value=_text(value))])
        return
    changed = []
    for name, *cells in grid.rows:
        is_new = everything or _is_by(name, rule)
        pairs = zip(grid.header[1:], cells, strict=True)
        kept = [(head, cell) for head, cell in pairs if is_new or _is_by(head, rule) or _is_by(cell, rule)]
        figures = [_("{column} {value}").format(column=_text(h), value=_text(c)) for h, c in kept if _text(c)]
        if figures or is_new:
            changed.append(
                _("{row} ({figures})").format(row=_text(name), figures=_joined(figures)) if figures else _text(name)
            )
    if changed:
        yield Item([pgettext("between cases", "; ").join(changed)])


def _joined(texts: Sequence[str]) -> str:
    return pgettext("between the items of a list", ", ").join(texts)


def _is_by(line: Line, rule: str) -> bool:
    return any(isinstance(part, Styled) and part.rule == rule for part in line)


def _is_marked(line: Line) -> bool:
    return any(isinstance(part, Styled) and part.rule for part in line)


def _plain(line: Line) -> Line:
    """A note that some words tell how things were before is kept."""
    return [part for part in line if isinstance(part, str) or part.rule is None]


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
