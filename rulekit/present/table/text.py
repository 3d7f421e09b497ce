"""Positions for the terminal. Colour only adds to what the characters already say."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial, reduce
from itertools import groupby, pairwise, zip_longest

from attrs import evolve
from rich.console import Console
from rich.text import Text

from rulekit.geometry import Board
from rulekit.i18n import _
from rulekit.play import Position
from rulekit.present.table.colours import GOLD, INK, blend, brightness, heat_colour, ink_on
from rulekit.present.table.describing import Face
from rulekit.present.table.heat import shades
from rulekit.present.table.layout_text import layout_rows
from rulekit.present.table.looks import Placed, Style, spoken
from rulekit.present.table.tableau import Figure, Heap, Post, Tableau
from rulekit.source import printable

_SEAT_SIGNS = "●○▲△■□◆◇"
_EMPTY, _CHOSEN = "·", "#"
_WIDEST = 100


def position_text(position: Position, highlight: Collection[str] = ()) -> str:
    """A state, or what one seat sees, as plain text. The cells named in `highlight` are picked out."""
    return plain(position_in_colour(position, highlight))


def heat_map_text(board: Board, values: Mapping[str, float]) -> str:
    """The board with a value for each cell name. If none is above 1, they are shown as percentages."""
    return plain(heat_map_in_colour(board, values))


def plain(text: Text) -> str:
    return "\n".join(line.rstrip() for line in text.plain.split("\n"))


def position_in_colour(position: Position, highlight: Collection[str] = ()) -> Text:
    tableau = Tableau(position)
    parts = [board_in_colour(tableau, highlight)] if tableau.sides else []
    parts += [layout_in_colour(tableau)] if tableau.layout.spaces else []
    parts += [_lines(_line(tableau, list(line.values()))) for line in tableau.lines.values()]
    parts.append(_lines([*_places(tableau), *_effects(tableau), _words(tableau.status, "bold")]))
    return Text("\n\n").join(parts)


def show(console: Console, text: Text) -> None:
    """Never wrapped, and without the padding that only a background colour needs."""
    console.print(text if console.color_system else Text(plain(text)), soft_wrap=True)


def heat_map_in_colour(board: Board, values: Mapping[str, float]) -> Text:
    cells = [Text(_EMPTY, "dim") for _ in board.names]
    for cell, (share, words) in shades(board, values).items():
        cells[cell] = Text(words, f"{ink_on(heat_colour(share))} on {heat_colour(share)}")
    return _lines(_grid(board, cells))


def board_in_colour(tableau: Tableau, highlight: Collection[str] = ()) -> Text:
    """Just the board, or each seat's, with a key to its terrain."""
    board = tableau.program.board
    pictures = []
    assert board
    for side in tableau.sides:
        marks = defaultdict(list)
        for mark in tableau.marks(side):
            for cell in mark.cells:
                marks[cell].append(mark)
        cells = [_cell(tableau, marks[cell], name in highlight) for cell, name in enumerate(board.names)]
        pictures.append(([] if side is None else [_seat(tableau, side)]) + _grid(board, cells))
    widths = [max(line.cell_len for line in picture) + 4 for picture in pictures]
    if sum(widths) <= _WIDEST:
        rows = zip_longest(*pictures, fillvalue=Text())
        lines = [Text().join(_fit(part, w, 0) for part, w in zip(row, widths, strict=True)) for row in rows]
    else:
        lines = [line for picture in pictures for line in (*picture, Text())][:-1]
    key = {f"{mark.style.glyph} {mark.style.name}": None for mark in tableau.looks.placed if _is_terrain(mark)}
    return _lines([*lines, _words("   ".join(key), "dim")] if key else lines)


def layout_in_colour(tableau: Tableau) -> Text:
    rows = [list(map(_words, row)) for row in layout_rows(tableau.layout, tableau.looks, partial(_sign, tableau))]
    widths = [max(word.cell_len for word in column) for column in zip(*rows, strict=True)]
    aligns = [0 if n == 0 and tableau.layout.is_sheet else 0.5 for n in range(len(widths))]
    return _lines(Text("  ").join(map(_fit, row, widths, aligns)) for row in rows)


def _is_terrain(mark: Placed) -> bool:
    return bool(mark.style.fill and mark.style.glyph and mark.style.name)


def _words(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


def _lines(lines: Iterable[Text]) -> Text:
    kept = list(lines)
    for line in kept:
        coloured = max((span.end for span in line.spans if " on " in f" {span.style}"), default=0)
        line.plain = line.plain[: max(coloured, len(line.plain.rstrip()))]
    return Text("\n").join(kept)


def _fit(words: Text, width: int, align: float = 0.5) -> Text:
    """Padded to this many columns. The padding has the text's background."""
    spare = max(0, width - words.cell_len)
    padded = words.copy()
    padded.pad_left(int(spare * align))
    padded.pad_right(spare - int(spare * align))
    return padded


def _visible(colour: str | None) -> str:
    """The terminal's background is unknown, so black and white give way to its own colour for text."""
    if colour is None or not 0.15 < brightness(colour) < 0.9:
        return ""
    return blend(colour, "#ffffff", 0.2)


def _sign(tableau: Tableau, seat: int) -> str:
    style = tableau.looks.seat(seat)
    return style.glyph or (_SEAT_SIGNS[seat] if seat < len(_SEAT_SIGNS) else f"({seat})")


def _seat(tableau: Tableau, seat: int) -> Text:
    style = tableau.looks.seat(seat)
    words = " ".join(
        filter(None, (_sign(tableau, seat), tableau.looks.seat_name(seat), style.label and f"({style.label})"))
    )
    return _words(words, f"bold {_visible(style.colour)}")


def _cell(tableau: Tableau, marks: Sequence[Placed], chosen: bool) -> Text:
    if any(mark.is_gap for mark in marks):
        marks = [mark for mark in marks if mark.is_counter]
        if not marks:
            return Text()
    fill = next((mark.style.fill for mark in reversed(marks) if mark.style.fill), None)
    fill = blend(fill or GOLD, GOLD, 0.7) if chosen else fill and blend(fill, "#ffffff", 0.45)
    cell = Text(_CHOSEN if chosen else "", f"{ink_on(fill)} on {fill}" if fill else "")
    shown = [mark for mark in marks if mark.is_counter or mark.style.glyph or mark.style.label]
    if shown and not shown[-1].is_counter:
        printed = reduce(Style.under, (mark.style for mark in shown if not mark.is_counter))
        cell.append(printable(f"{printed.glyph or ''}{printed.label or ''}"), _ink(printed.colour, fill))
    for style in (mark.style for mark in shown if mark.is_counter and shown[-1].is_counter):
        is_told = style.owner is None or style.glyph == _sign(tableau, style.owner) or _is_figurine(tableau, style)
        words = f"{'' if is_told else _sign(tableau, style.owner or 0)}{style.glyph or ''}{style.label or ''}" or "o"
        cell.append(printable(words), f"{_ink(tableau.looks.colour(style), fill)} {'dim' if style.dim else 'bold'}")
    if not cell.plain:
        cell.append(_EMPTY, blend(fill, ink_on(fill), 0.4) if fill else "dim")
    return cell


def _is_figurine(tableau: Tableau, style: Style) -> bool:
    """It is a bare glyph that no other seat uses, as ♘ is beside ♞."""
    others = (mark.style for mark in tableau.looks.placed if mark.style.owner != style.owner)
    return style.shape == "bare" and bool(style.glyph) and all(other.glyph != style.glyph for other in others)


def _ink(colour: str | None, fill: str | None) -> str:
    """The colour, darkened until it stands out from the cell."""
    if not (colour and fill):
        return _visible(colour)
    return colour if brightness(colour) < brightness(fill) - 0.15 else blend(colour, INK, 0.7)


def _grid(board: Board, cells: Sequence[Text]) -> list[Text]:
    if board.places is None:
        return [
            Text(" ── ").join(_words(f"{board.names[cell]} ") + cells[cell] for cell in line) for line in board.lines
        ]
    letters = {x: board.legend.column(x) for x, _ in board.places}
    width = max(3, 1 + max(cell.cell_len for cell in cells))
    if board.shape == "rhombus":
        width += width % 2  # rows are offset by half a cell
    elif board.shape == "graph":
        width += 1
    tall = 2 if board.shape in ("hex", "graph") else 1
    slots = {(x, y * tall + board.drop(x)): c for (x, y), c in zip(board.places, cells, strict=True)}
    if board.shape == "graph":
        _link(board, slots, width)
    elif board.shape == "hex":  # the lower half of each hex has just its colour
        slots |= {(x, y + 1): Text("", cell.style) for (x, y), cell in slots.items() if y + 1 < 2 * board.height}
    margin = max(len(board.legend.row(y)) for y in range(board.height)) + 1
    heading = (_fit(Text(letters.get(x, "")), width) for x in range(board.width))
    lines = [Text(" " * margin, "dim") + Text().join(heading)]
    for y in range(1 + max(y for _x, y in slots)):
        indent = " " * (y * width // 2) if board.shape == "rhombus" else ""
        line = Text().append(indent + ("" if y % tall else f"{board.legend.row(y // tall)} ").rjust(margin), "dim")
        lines.append(line + Text().join(_fit(slots.get((x, y), Text()), width) for x in range(board.width)))
    return lines


def _link(board: Board, slots: dict[tuple[int, int], Text], width: int) -> None:
    """Draw the links of a graph that run along a row or a column, or one step aslant. Rows are two lines apart."""
    assert board.places
    east = set()
    west = set()
    slants = {}
    for a, b in (pair for line in board.lines for pair in pairwise(line)):
        (x0, y0), (x1, y1) = sorted((board.places[a], board.places[b]))
        if x0 == x1:
            for y in range(2 * y0 + 1, 2 * y1):
                slots.setdefault((x0, y), Text("│", "dim"))
        elif y0 == y1:
            east |= {(x, 2 * y0) for x in range(x0, x1)}
            west |= {(x + 1, 2 * y0) for x in range(x0, x1)}
        elif x1 - x0 == abs(y1 - y0) == 1:
            slants[x0, y0 + y1] = "╲" if y1 > y0 else "╱"
    for slot, slant in slants.items():
        slots[slot] = _fit(slots.get(slot, Text()), width)[:-1].append(slant, "dim")
    for slot in east | west:
        middle = slots.get(slot, Text("─", "dim"))
        left, right = (width - middle.cell_len) // 2, (width - middle.cell_len + 1) // 2
        before = ("─" if slot in west else " ") * left
        after = ("─" if slot in east else " ") * right
        slots[slot] = Text.assemble((before, "dim"), middle, (after, "dim"))


def _face(tableau: Tableau, face: Face) -> Text:
    """By its name in moves, so that a player can type what they see."""
    style = face.style
    clues = ("".join(clue.glyph or clue.label or "" for clue in line) for line in face.clues)
    note = " ".join(filter(None, (style.note, *clues)))
    return _words(f"{face.text} ({note})" if note else face.text, _visible(tableau.looks.colour(style)))


def _faces(tableau: Tableau, faces: Iterable[Face]) -> Text:
    """Of a run of copies, only the last has its note."""
    words = []
    for face, run in groupby(faces):
        bare = evolve(face, style=evolve(face.style, note=None))
        words += [*(_face(tableau, bare) for _ in list(run)[1:]), _face(tableau, face)]
    return Text(" ").join(words)


def _line(tableau: Tableau, posts: Sequence[Post]) -> list[Text]:
    """A post on each line, between the sides."""
    own, *others = tableau.round_the_table
    rows = [[_seat(tableau, own), Text(), *(_seat(tableau, seat) for seat in others), Text()]]
    for post in posts:
        owner = post.face.style.owner
        marker = (
            _words(f"[{post.face.text}]") if owner is None else _words(f"[{post.face.text}{_sign(tableau, owner)}]")
        )
        marker.stylize("bold " + _visible(tableau.looks.colour(post.face.style)))
        sides = [_faces(tableau, post.sides[seat]) for seat in (own, *others)]
        rows.append([sides[0], marker, *sides[1:], _faces(tableau, post.beside)])
    widths = [max(part.cell_len for part in parts) for parts in zip(*rows, strict=True)]
    return [Text("  ").join(_fit(part, widths[n], n == 0) for n, part in enumerate(row)) for row in rows]


def _figure(figure: Figure) -> Text:
    return Text().append(_words(f"{figure.name} ", "dim")).append(_words(figure.face.text))


def _heap(tableau: Tableau, heap: Heap) -> Text:
    name = heap.name if heap.seat is None or heap.style.shape != "middle" else tableau.looks.seat_name(heap.seat)
    shown = _showing(heap)
    rest = heap.size - len(shown)
    if shown and rest:
        more = " " + _("and {count} more").format(count=rest)
    elif rest:
        more = _("{count} face down").format(count=rest)
    else:
        more = ""
    if name != heap.name:
        name += f" {heap.name}"
    if heap.style.shape == "stacks":
        cards = Text(", ").join(Text(f"{count} ") + _face(tableau, face) for face, count in heap.stacks.items())
    else:
        cards = _faces(tableau, shown)
    if heap.style.label:
        name += f" ({heap.style.label})"
    return Text().append(_words(f"{spoken(name)}: ", "dim")) + cards + Text(more)


def _effects(tableau: Tableau) -> list[Text]:
    """What the viewer's cards do, and those that lie open in the middle."""
    heaps = (heap for place in (tableau.places[tableau.viewer], tableau.middle) for heap in place.heaps)
    lines = (_card_text(face) for heap in heaps for face in _showing(heap))
    return [_words(line, "dim") for line in dict.fromkeys(lines) if line]


def _card_text(face: Face) -> str:
    figures = ", ".join(f"{spoken(name)} {value}" for name, value in face.figures)
    effect = "" if face.effect == face.style.note else face.effect
    badge = f" [{face.style.label}]" if face.style.shape == "large" and face.style.label else ""
    return f"  {face.text}{badge}: {'. '.join(filter(None, (figures, effect)))}" if figures or effect else ""


def _showing(heap: Heap) -> Sequence[Face]:
    return heap.faces[:1] if heap.style.shape == "pile" else heap.faces


def _places(tableau: Tableau) -> list[Text]:
    lines = []
    for place in (*tableau.places, tableau.middle):
        heading = [] if place.seat is None else [_seat(tableau, place.seat)]
        if heading or place.figures:
            lines.append(Text("   ").join([*heading, *map(_figure, place.figures)]))
        indent = Text("" if place.seat is None else "  ")
        lines += [indent + _heap(tableau, heap) for heap in place.heaps if heap.size]
        lines += [indent + _faces(tableau, place.tray)] if place.tray else []
    return lines
