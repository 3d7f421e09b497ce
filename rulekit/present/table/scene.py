"""A whole position as one SVG picture."""

import math
from collections.abc import Collection, Mapping, Sequence

from attrs import evolve

from rulekit.geometry import Board
from rulekit.i18n import _
from rulekit.play import Position, Value
from rulekit.present.table import cards, faces
from rulekit.present.table.board import BoardPicture
from rulekit.present.table.colours import FELT, GOLD, INK, PAPER, WHITE, blend, ink_on
from rulekit.present.table.describing import Face
from rulekit.present.table.faces import CARD_HEIGHT, CARD_WIDTH
from rulekit.present.table.layout_picture import LayoutPicture, pyramids
from rulekit.present.table.looks import Placed, member_type, members, spoken, type_name
from rulekit.present.table.svg import NOTHING, Box, column, flow, label, picture, row, safe, tag
from rulekit.present.table.tableau import Figure, Heap, Place, Post, Tableau

Heat = Mapping[int | None, Mapping[str, float]]  # by side

_TABLE_WIDTH = 760
_NARROW_WIDTH = 430
_LEAST_BESIDE = 110  # room for two dice
_INSET = 0.42  # the size of a board that is not being played on, on a narrow screen
_CORNER = 25  # how much of a card shows from under the next
_SMALL = 0.6
_SMALL_STACK = 0.8  # a name must still be legible
_MOST_FIGURES = 24
_MOST_DICE = 12
_ROW_OF_DICE = 330  # room for six
_LONGEST_FIGURE = 44
_LONGEST_BOLD = 12  # in a wide font, more would run over its name


def position_svg(position: Position, highlight: Collection[str] = ()) -> str:
    """A picture of a state, or of what one seat sees. `highlight` names cells to ring instead of the last turn's."""
    return Scene(Tableau(position), highlight=highlight).svg()


def position_html(position: Position) -> str:
    """The picture, with whose move it is. It needs no style sheet or script."""
    tableau = Tableau(position)
    return f'<figure style="margin:0">{Scene(tableau).svg()}<figcaption>{safe(tableau.status)}</figcaption></figure>'


def heat_map_svg(board: Board, values: Mapping[str, float]) -> str:
    """The board, shaded by a value for each cell name. If none is above 1, they are shown as percentages."""
    drawing = BoardPicture(board, span=min(440, 64 * max(board.width, board.height, 5)))
    return picture(drawing.box(drawing.ground() + drawing.heat(values)).on(rx=8, fill=PAPER), _("A heat map"))


class Scene:
    """With `clickable`, each thing has its spot in `data-spot`, and a tooltip. `narrow` is for a phone."""

    def __init__(
        self,
        tableau: Tableau,
        *,
        clickable: bool = False,
        heat: Heat | None = None,
        highlight: Collection[str] = (),
        narrow: bool = False,
    ) -> None:
        self.tableau = tableau
        self.looks = tableau.looks
        self.clickable = clickable
        self.heat = heat or {}
        self.highlight = highlight
        self.narrow = narrow
        self.width = _NARROW_WIDTH if narrow else _TABLE_WIDTH
        self.spots: set[str] = set()  # those drawn so far
        self.texts: dict[str, Face] = {}  # by spot, the things drawn so far that have an effect
        self.background = PAPER if tableau.sides else FELT
        self.ink = ink_on(self.background)
        self.faint = blend(self.ink, self.background, 0.3)

    def svg(self) -> str:
        whole = self._board_game() if self.tableau.sides else self._table_game()
        whole = whole.padded(*(4, 4) if self.narrow else (14, 14)).on(rx=12, fill=self.background)
        return picture(whole, self.tableau.status, role="group" if self.clickable else "img")

    def boards_svg(self) -> str:
        boards = flow([self._board(side, 420 / len(self.tableau.sides) ** 0.5) for side in self.tableau.sides], 900, 10)
        return picture(
            column([boards, self._legend(boards.width)], 6).padded(8, 8).on(rx=8, fill=PAPER), _("The board")
        )

    def layout_svg(self) -> str:
        return picture(self._layout().padded(2, 2), _("The layout"))

    def pieces_svg(self, value: Value) -> str | None:
        """None unless the value is some pieces."""
        if not self.looks.pieces_of(member_type(value.type)) or not members(value):
            return None
        return self.faces_svg([self.tableau.face(piece) for piece in members(value)])

    def faces_svg(self, things: Sequence[Face]) -> str:
        return picture(row(map(self._drawn, things), 5).padded(1, 1), ", ".join(spoken(face.text) for face in things))

    def _board_game(self) -> Box:
        tableau = self.tableau
        if None in tableau.sides:
            boards = self._board(None, 400 if self.narrow else 560)
            width = max(boards.width, min(self.width, 520))
            places = flow([self._place(place, max(width, self.width)) for place in tableau.places], width, 10, 0)
        elif self.narrow:
            boards = self._boards_stacked()
            places = NOTHING
        else:
            pairs = [column([self._board(n, 400), self._place(tableau.places[n or 0], 400)], 4) for n in tableau.sides]
            boards = flow(pairs, 1300, 10, 0)
            places = NOTHING
        return column([places, boards, self._legend(boards.width), self._layout(), self._lines(), self._middle()], 8)

    def _boards_stacked(self) -> Box:
        """The board that is being played on has the whole width, and the others are small."""
        places = self.tableau.places
        chief = self.tableau.side_in_play
        insets = [
            row([self._board(side, 400).scaled(_INSET), self._place(places[side or 0], 200)], 4)
            for side in self.tableau.sides
            if side != chief
        ]
        return column([self._place(places[chief], self.width), self._board(chief, 400), *insets], 2)

    def _narrow_table(self) -> Box:
        """One thing under another. If the middle is wide, the viewer's place grows to match."""
        own, *others = [self.tableau.places[seat] for seat in self.tableau.round_the_table]
        spread = [self._layout(), self._lines()]
        width = max(self.width, *(box.width for box in spread))
        top = flow([self._place(place, width / len(others) - 30) for place in others], width, 6, 0)
        # A sheet is tall, and its boxes would shrink if the dice went under it.
        beside = width - spread[0].width - 10 if self.tableau.layout.is_sheet else 0
        middle = flow([*spread, self._middle(beside if beside >= _LEAST_BESIDE else width)], width, 10)
        return column([top, middle, self._place(own, self.width - 24).scaled(width / self.width)], 8).within(width, 0)

    def _table_game(self) -> Box:
        """The viewer sits at the bottom, and the others clockwise from the left."""
        if self.narrow:
            return self._narrow_table()
        own, *others = [self.tableau.places[seat] for seat in self.tableau.round_the_table]
        centre = row([self._lines(), self._middle()], 18).within(400, 150)
        if self.tableau.layout.spaces:
            parts = [self._layout(), row([self._lines(), self._middle()], 18)]
            centre = row(parts, 18) if self.tableau.layout.is_sheet else column(parts, 12)
        if len(others) >= 3:
            left, *others, right = others
            centre = row([self._place(left, 200), centre, self._place(right, 200)], 12)
        top = flow([self._place(place, _TABLE_WIDTH / len(others)) for place in others], _TABLE_WIDTH, 10, 0)
        return column([top, centre, self._place(own)], 12).within(540, 0)

    def _board(self, side: int | None, span: float) -> Box:
        board = self.tableau.program.board
        marks = self.tableau.marks(side)
        assert board
        drawing = BoardPicture(board, span, turned=self.looks.seat(self.tableau.viewer).edges == (0,))
        spots = [self.tableau.cell_spots(cell, [side]).pop() for cell in range(len(board.names))]
        self.spots.update(spots)
        ringed = [
            cell
            for cell, name in enumerate(board.names)
            if (name in self.highlight if self.highlight else spots[cell] in self.tableau.recent)
        ]
        heat = self.heat.get(side, {})
        taken = {cell for mark in marks if mark.is_counter for cell in mark.cells}
        body = drawing.ground(marks) + drawing.heat(heat, 0.85, taken) + drawing.rings(ringed)
        body += drawing.marks(marks, self.looks.colour, opposite=self._seats_opposite(drawing.turned))
        clickable_cells = board.names if self.clickable else ()
        for cell, name in enumerate(clickable_cells):
            heading = f"{name}: {heat[name]:.1%}" if name in heat else name
            tip = "\n".join(safe(line) for line in (heading, *(self._tip(m) for m in marks if cell in m.cells)) if line)
            x, y = drawing.points[cell]
            target = tag("path", d=drawing.outline([cell]), class_="halo")
            dot_y = y + drawing.unit * 0.3 if heat else y  # clear of the number in the cell
            target += tag("circle", cx=x, cy=dot_y, r=drawing.unit * 0.08, class_="dot")
            kind = "cell taken" if cell in taken else "cell"
            body += tag("g", tag("title", tip) + target, data_spot=spots[cell], class_=kind)
        return drawing.box(body)

    def _seats_opposite(self, is_turned: bool) -> list[int]:
        """Those at the top of the picture."""
        seats = range(self.tableau.program.seats)
        return [seat for seat in seats if (self.looks.seat(seat).edges == (0,)) != is_turned]

    def _layout(self) -> Box:
        return LayoutPicture(self.tableau.layout, self.looks, self.tableau.recent, self._target).box()

    def _tip(self, mark: Placed) -> str:
        is_piece = mark.subject and type_name(mark.subject.type) not in ("cell", "seat") and not mark.about
        name = spoken(mark.style.name or "")
        facts = self.tableau.face(mark.subject).tip if mark.subject and is_piece else ""
        return facts if facts.startswith(name) else f"{name} {facts}".strip()

    def _legend(self, width: float) -> Box:
        named = {mark.style.name: mark.style.fill for mark in self.looks.placed if mark.style.fill}
        keys = [
            row([Box(13, 13).on(rx=3, fill=fill, stroke=self.faint), label(spoken(name), 12, self.faint)], 3)
            for name, fill in named.items()
            if name
        ]
        return flow(keys, width, 12)

    def _place(self, place: Place, width: float = _TABLE_WIDTH) -> Box:
        assert place.seat is not None
        position = self.tableau.position
        style = self.looks.seat(place.seat)
        is_due = place.seat == position.player or place.seat in position.winners
        token = Box(22, 22, faces.counter(evolve(style, label=None, pips=None), style.colour, 11, 11, 20))
        name = label(self.looks.seat_name(place.seat), 15, self.ink, bold=True)
        score = label(spoken(style.label or ""), 14, INK, bold=True).padded(7, 2).on(rx=11, fill=WHITE)
        heading = row([token, name, score if style.label else NOTHING], 7)
        heading = flow([heading, *map(self._figure, place.figures[:_MOST_FIGURES])], width, 14)
        things = [self._heap(heap, width) for heap in place.heaps if heap.size or heap is place.heaps[0]]
        things.append(flow([self._loose(face) for face in place.tray], width, 8, 0))
        content = column([heading, self._track(place.seat), flow(things, width, 16, 0)], 7).padded(12, 7)
        shade = blend(self.background, "#000000", 0.18 if self.background == FELT else 0.05)
        return content.on(rx=10, fill=shade, stroke=GOLD if is_due else None, stroke_width=2.5 if is_due else None)

    def _track(self, seat: int) -> Box:
        """A seat with `pips` and a `length` is so far along a track."""
        style = self.looks.seat(seat)
        if not style.length or style.pips is None:
            return NOTHING
        length = min(420, self.width - 130)
        covered = Box(length * min(1, style.pips / style.length), 16).on(rx=8, fill=style.colour)
        track = Box(length, 16, covered.body).on(rx=8, fill=blend(self.background, self.ink, 0.75))
        return row([track, label(f"{style.pips} / {style.length}", 14, self.ink)], 8)

    def _middle(self, room: float | None = None) -> Box:
        middle = self.tableau.middle
        laid = [heap for heap in middle.heaps if heap.seat is not None]
        heaps = [self._heap(heap, min(240, room or 240)) for heap in middle.heaps if heap.seat is None]
        figures = [self._figure(figure, large=not self.tableau.sides) for figure in middle.figures[:_MOST_FIGURES]]
        width = room or (1 if self.tableau.lines else min(520, self.width))
        return column([self._trick(laid), flow(heaps, width, 22, 0), flow(figures, width, 18)], 12)

    def _trick(self, heaps: Sequence[Heap]) -> Box:
        """Zones of seats that lie in the middle, each towards its seat."""
        order = self.tableau.round_the_table
        body = ""
        for heap in heaps:
            angle = math.tau * order.index(heap.seat or 0) / len(order)
            fan = self._fan(heap, 110)
            body += fan.at(130 - 80 * math.sin(angle) - fan.width / 2, 52 + 52 * math.cos(angle))
        return Box(260, CARD_HEIGHT + 104, body) if heaps else NOTHING

    def _heap(self, heap: Heap, width: float) -> Box:
        drawn = self._contents(heap, width)
        if not heap.faces:
            drawn = self._target(drawn, heap.spot, heap.name)
        if heap.style.shape == "pile" and heap.seat is not None:
            drawn = drawn.scaled(0.7)
        counted = heap.size > (1 if heap.style.shape == "pile" else len(heap.faces))
        name = label(f"{heap.name} · {heap.size}" if counted else heap.name, 12, self.faint)
        return column([drawn, row([name, label(spoken(heap.style.label or ""), 15, self.ink, bold=True)], 6)], 3)

    def _contents(self, heap: Heap, width: float) -> Box:
        is_large = any(face.style.shape == "large" for face in heap.faces)
        match heap.style.shape:
            case "stacks" if heap.faces:
                stacks = [self._stack(face, count) for face, count in heap.stacks.items()]
                return flow(stacks, self.width + 20 if is_large else min(2 * width, self.width), 6).within(
                    0, CARD_HEIGHT
                )
            case "small" if is_large:
                stacks = [self._stack(cards.compact(face), count) for face, count in heap.stacks.items()]
                return flow(stacks, width / _SMALL_STACK, 4).scaled(_SMALL_STACK)
            case "small":
                return self._fan(heap, width / _SMALL).scaled(_SMALL)
            case "pile" if heap.faces:
                listed = ", ".join(spoken(face.text) for face in heap.faces)
                return self._thing(evolve(cards.compact(heap.faces[0]), tip=listed))
            case "pile":
                return faces.card_backs(min(3, heap.size), 2) if heap.size else faces.card_space(self.ink)
        return self._fan(heap, width)

    def _stack(self, face: Face, count: int) -> Box:
        return column([self._thing(face, "thing stack"), label(f"×{count}", 12, self.faint)], 1)

    def _fan(self, heap: Heap, width: float) -> Box:
        if not heap.size:
            return faces.card_space(self.ink)
        if not heap.faces:
            shown = min(heap.size, 20)
            return faces.card_backs(shown, min(16, (width - CARD_WIDTH) / shown)).scaled(0.7 if shown > 1 else 1)
        things = [self._thing(face) for face in heap.faces]
        if any(face.style.shape not in (None, "card") or face.clues for face in heap.faces):
            return flow(things, width if self.narrow and self.tableau.layout.is_sheet else max(width, _ROW_OF_DICE), 6)
        step = max(_CORNER, min(CARD_WIDTH + 5, (width - CARD_WIDTH) / max(1, len(things) - 1)))
        across = max(1, int((width - CARD_WIDTH) / step + 1.01))
        body = "".join(thing.at(n % across * step, n // across * 42) for n, thing in enumerate(things))
        rows = math.ceil(len(things) / across)
        return Box(CARD_WIDTH + step * (min(across, len(things)) - 1), CARD_HEIGHT + 42 * (rows - 1), body)

    def _lines(self) -> Box:
        lines = [list(line.values()) for line in self.tableau.lines.values()]
        return column((row((self._post(post, line) for post in line), 4) for line in lines), 12)

    def _post(self, post: Post, line: Sequence[Post]) -> Box:
        """The whole column is the post's target, and the cards in it are targets of their own on top."""
        own, *others = self.tableau.round_the_table
        depth = max(3, *(len(side) for other in line for side in other.sides.values()))
        height = CARD_HEIGHT + _CORNER * (depth - 1)
        owner = post.face.style.owner
        marker = faces.stone(post.face, self.looks.colour(post.face.style)).within(0, 52)
        if owner is not None:
            marker = Box(marker.width, marker.height, marker.at(0, 5 if owner == own else -5))
        sides = [self._side(post.sides[seat], height, towards_top=True) for seat in others]
        beside = row((self._thing(face).scaled(0.5) for face in post.beside), 1)
        room = Box(CARD_WIDTH, CARD_HEIGHT / 2 if any(other.beside for other in line) else 0)
        whole = column([*sides, marker, self._side(post.sides[own], height), beside if post.beside else room], 1)
        shade = self.ink if owner is None else self.looks.seat(owner).colour
        whole = whole.padded(5, 5)
        lane = Box(whole.width, whole.height).on(rx=8, fill=shade, opacity=0.1 if owner is None else 0.5)
        tip = f"{self.looks.called((post.face.spot or '').partition(':')[0])} {post.face.tip}"
        return Box(whole.width, whole.height, self._target(lane, post.face.spot, tip, "post").body + whole.body)

    def _side(self, cards: Sequence[Face], height: float, *, towards_top: bool = False) -> Box:
        start = height - CARD_HEIGHT - _CORNER * (len(cards) - 1) if towards_top else 0
        return Box(CARD_WIDTH, height, "".join(self._thing(c).at(0, start + _CORNER * n) for n, c in enumerate(cards)))

    def _figure(self, figure: Figure, *, large: bool = False) -> Box:
        face = figure.face
        size = 21 if large else 15
        if face.style.shape:
            value = self._drawn(face).scaled(1 if large or face.style.shape == "chips" else 0.55)
        else:
            words = face.style.glyph or spoken(face.text)
            words = words if len(words) <= _LONGEST_FIGURE else words[: _LONGEST_FIGURE - 1] + "…"
            colour = self.looks.colour(face.style) if face.style.glyph else None
            value = label(words, size, colour or self.ink, bold=len(words) <= _LONGEST_BOLD)
            value = value.padded(6, 0).on(rx=6, fill=WHITE) if colour else value
        name = NOTHING if figure.is_news else label(figure.name, 13, self.faint)
        return self._target(row([name, value], 6), None, face.tip)

    def _loose(self, face: Face) -> Box:
        """A piece in a tray, with its name if its shape does not tell it."""
        style = face.style
        shaped = evolve(face, style=evolve(style, shape=style.shape or "disc", note=None))
        name = NOTHING if style.shape == "die" else label(spoken(face.text), 11, self.faint)
        return column([self._thing(shaped), name, label(spoken(style.note or ""), 11, self.ink, bold=True)])

    def _thing(self, face: Face, kind: str = "thing") -> Box:
        drawn = self._drawn(face)
        if face.effect:
            self.texts.setdefault(face.spot or face.text, face)
        if face.spot in self.tableau.recent and face.style.shape in (None, "card", "large"):
            ring = Box(drawn.width, drawn.height).on(rx=6, fill="none", stroke=GOLD, stroke_width=3)
            drawn = Box(drawn.width, drawn.height, drawn.body + ring.body)
        spot = None if face.is_out_of_reach else face.spot
        return self._target(cards.with_clues(drawn, face) if face.clues else drawn, spot, face.tip, kind)

    def _drawn(self, face: Face) -> Box:
        style = face.style
        colour = self.looks.colour(face.style)
        match style.shape:
            case None | "card":
                return faces.card(face, colour)
            case "large":
                return cards.large(face, colour)
            case "die":
                return row([faces.die(face, colour)] * min(style.length or 1, _MOST_DICE), 6)
            case "pyramid":
                return pyramids(style.pips or 0, min(style.length or 1, _MOST_DICE))
            case "chips":
                return faces.chips(style.pips or 1, colour)
            case "hull":
                points = [(8.0 + 14 * n, 8.0) for n in range(max(1, min(style.length or 1, 26)))]
                return Box(14 * len(points) + 2, 16, faces.hull(points, colour, 15))
            case "wedge":
                return Box(48, 56, faces.counter(style, colour, 24, 28, 48))
        return Box(38, 38, faces.counter(style, colour, 19, 19, 32))

    def _target(self, box: Box, spot: str | None, tip: str, kind: str = "thing") -> Box:
        if not self.clickable:
            return box
        self.spots.add(spot or "")
        halo = tag("rect", width=box.width, height=box.height, rx=6, class_="halo")
        title = tag("title", safe(tip)) if tip else ""
        return Box(box.width, box.height, tag("g", title + box.body + halo, data_spot=spot, class_=kind))
