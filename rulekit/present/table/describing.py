"""All that there is to show of one value: its name, its style, its figures and its text."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen
from rich.cells import cell_len

from rulekit.i18n import _, paragraph
from rulekit.play import Value
from rulekit.play.words import titled
from rulekit.present.table.colours import read_colour
from rulekit.present.table.looks import PLAIN, Looks, Style, member_type, row_sentences, short_name, type_name
from rulekit.program.abi import NONE
from rulekit.program.model import Pieces

_NOT_SHOWN = ("name", "count", "glyph", "colour")
_BLANK = ("", "0", "none", "false", "{}")
_LONGEST_FIGURE = 16  # a longer cell is the card's text
_SET = re.compile(r"\{[^{}]*\}")  # the whole cell, since a text such as `{T}: Draw a card.` may begin like one


@frozen
class Face:
    """A piece, or any other value, ready to draw."""

    text: str
    style: Style = PLAIN
    spot: str | None = None
    tip: str = ""
    effect: str = ""  # what it does, in sentences
    figures: tuple[tuple[str, str], ...] = ()  # the columns of its row that a look names, with their values
    clues: tuple[tuple[Style, ...], ...] = ()  # on its place in an ordered zone, a line for each look
    is_out_of_reach: bool = False  # a click on it would mean some copy that lies elsewhere


FACE_DOWN = Face("?")


def spot(kind: str, name: str) -> str:
    """Whatever can be clicked has one, such as `cell:B2` or `card:red5`. It is the same in every language."""
    return f"{kind}:{name}"


def face_of(looks: Looks, value: Value, about: str | None = None) -> Face:
    style = looks.style(value).under(looks.about(about, value) if about else PLAIN)
    pieces = looks.pieces_of(value.type)
    if pieces and pieces.numbered and not (style.glyph or style.label):
        kind = pieces.kinds.show(looks.kind_of(pieces, value) or 0)
        style = evolve(style, label=value.text.removeprefix(kind) or None, name=style.name or looks.called(kind))
    figures = _figures_of(looks, value, style)
    if pieces and style == PLAIN and _are_cards(looks, pieces):
        # With no look yet, a card shows its row, so that a first draft can be played.
        figures, words = whole_row(looks, rows_of(looks, value)[:1])
        style = Style(shape="large", text=words or None) if figures or words else style
    if style.shape == "large" and not style.name and not (pieces and pieces.numbered):
        style = evolve(style, name=titled(looks.rules, value.text))
    if pieces and style.owner is None:
        style = evolve(style, owner=looks.owner_of(value))
    text = looks.seat_name(value.raw) if type_name(value.type) == "seat" else looks.typeable(value)
    effect = _effect_of(looks, value, style)
    listed = ", ".join(f"{name} {figure}" for name, figure in figures)
    tip = "\n".join(filter(None, dict.fromkeys((_facts_of(looks, value), listed, style.note, effect))))
    return Face(text, style, spot(type_name(value.type), value.text), tip, effect, figures)


def rows_of(looks: Looks, subject: Value) -> list[str]:
    """A piece's kind, then its rank and its suit if it has them."""
    pieces = looks.pieces_of(subject.type)
    if not pieces or (kind := looks.kind_of(pieces, subject)) is None:
        return [subject.text]
    return [pieces.kinds.show(kind), *(part.show(rows[kind]) for part, rows in pieces.parts.items())]


def _are_cards(looks: Looks, pieces: Pieces) -> bool:
    """Those that change their kind are dice."""
    zones = (zone for zone in looks.program.variables if zone.zone)
    return pieces.kind.address is None and any(member_type(zone.type) is pieces.type for zone in zones)


def whole_row(looks: Looks, rows: Sequence[str], back: str = "") -> tuple[tuple[tuple[str, str], ...], str]:
    """Where no look picks a card's figures, they are all that its row says about play. The long cells are its text."""
    cells = list(_cells(looks, rows, back))
    texts = [words for _name, words in cells if cell_len(words) > _LONGEST_FIGURE and not _SET.fullmatch(words)]
    figures = tuple((looks.called(name), looks.said(_figure(words))) for name, words in cells if words not in texts)
    return figures, " ".join(dict.fromkeys(map(looks.rules.called, texts)))


def _cells(looks: Looks, rows: Sequence[str], back: str) -> Iterator[tuple[str, str]]:
    for _name, header, table in looks.position.game.tables:
        for row in (row for row in table if row[0] in rows):
            for name, cell in zip(header[1:], row[1:], strict=True):
                is_paint = cell.startswith("#") and read_colour(cell)
                if name not in _NOT_SHOWN and cell not in (*_BLANK, back) and not is_paint:
                    yield name, cell


def _figure(cell: str) -> str:
    if _SET.fullmatch(cell):
        return cell.strip("{}").replace(",", ", ")
    return "" if cell == "true" else cell


def _figures_of(looks: Looks, subject: Value, style: Style) -> tuple[tuple[str, str], ...]:
    if not style.figures:
        return ()
    own = rows_of(looks, subject)
    tables = ((header, row) for _name, header, rows in looks.position.game.tables for row in rows if row[0] in own)
    cells = {name: cell for header, row in tables for name, cell in zip(header, row, strict=True)}
    given = (name for name in style.figures if cells.get(name, "0") not in ("0", "none", ""))
    return tuple((looks.called(name), looks.rules.called(cells[name])) for name in given)


def _facts_of(looks: Looks, subject: Value) -> str:
    """The name of a thing, and its vars."""
    shown = [r for r in looks.vars_of(subject) if r.value and r.value.raw != NONE and len(r.keys) == 1]
    facts = ", ".join(f"{looks.called(short_name(r.variable.name))} {looks.said(r.value)}" for r in shown)
    return looks.said(subject) + (f": {facts}" if facts else "")


def _effect_of(looks: Looks, subject: Value, style: Style) -> str:
    """The sentences of its row's `on` clauses and of its look, or failing those, of the actions that it plays."""
    effects = row_sentences(looks.rules)
    own = [looks.program.fill_in(text) for row in rows_of(looks, subject) for text in effects.get(row, ())]
    played = [action.sentence or "" for action in looks.program.actions if action.name in (style.plays or ())]
    ways = [*played[:1], *(_("Or: {sentence}").format(sentence=sentence) for sentence in played[1:] if sentence)]
    return paragraph([*own, style.text or ""]) or paragraph(ways)
