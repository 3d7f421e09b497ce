"""The board with nothing on it, the tokens that go on it, and the sheets for a board with secrets."""

import math
from collections import Counter
from collections.abc import Iterator

from attrs import evolve, frozen

from rulekit.i18n import _
from rulekit.play import Game, State
from rulekit.present.table import faces
from rulekit.present.table.board import BoardPicture
from rulekit.present.table.colours import FAINT
from rulekit.present.table.deduction import chart_subjects
from rulekit.present.table.looks import Looks, Placed, Style
from rulekit.present.table.scene import Scene
from rulekit.present.table.svg import Box, picture, tag
from rulekit.present.table.tableau import Tableau
from rulekit.program import abi

_ROOM = (186.0, 240.0)  # mm, on either size of paper
_LARGEST_CELL = 36.0  # mm
_SAMPLE_GAMES = 3
_SAMPLE_MOVES = 200
_LOOKS_A_GAME = 12
_MOST_GRIDS = 6


@frozen
class Picture:
    svg: str
    width: float  # mm
    caption: str = ""


@frozen
class RecordSheet:
    seat: str
    grids: tuple[Picture, ...]


def board_of(game: Game) -> tuple[Picture | None, list[Picture]]:
    """With its tokens, at the same scale. There is neither if every seat has a board of its own."""
    tableau = Tableau(game.start(seed=0))
    if None not in tableau.sides:
        layout = Picture(Scene(tableau).layout_svg(), _ROOM[0], _("As at the start")) if tableau.layout.spaces else None
        return layout, []
    drawing, box = _bare_board(tableau)
    scale = min(_ROOM[0] / box.width, _ROOM[1] / box.height, _LARGEST_CELL / drawing.unit)
    tokens = []
    for style, count in _token_counts(game).items():
        size = drawing.unit * 0.9
        outline = tag("rect", width=size, height=size, fill="none", stroke=FAINT, stroke_width=0.4)
        token = Box(size, size, outline + faces.counter(style, style.colour, size / 2, size / 2, size * 0.86))
        tokens += [Picture(picture(token, _("A token")), size * scale)] * count
    return Picture(picture(box, _("The board")), box.width * scale), tokens


def _bare_board(tableau: Tableau) -> tuple[BoardPicture, Box]:
    assert tableau.program.board
    drawing = BoardPicture(tableau.program.board)
    printed = [mark for mark in tableau.marks(None) if not mark.is_counter]
    return drawing, drawing.box(drawing.ground(printed) + drawing.marks(printed, tableau.looks.colour))


def _token_counts(game: Game) -> Counter[Style]:
    """The most of each that some random games had on the board. Where play fills the board, enough to fill it."""
    assert game.program.board
    seen = [[(looks, mark) for mark in looks.placed if mark.is_counter] for looks in map(Looks, _positions(game))]
    counts = [Counter(_token(looks, mark) for looks, mark in marks for _ in mark.cells) for marks in seen]
    most = Counter[Style]()
    for count in counts:
        most |= count
    are_pieces = any(mark.subject and looks.pieces_of(mark.subject.type) for marks in seen for looks, mark in marks)
    if not are_pieces and max(count.total() for count in counts) > counts[0].total():
        most |= Counter(dict.fromkeys(most, math.ceil(len(game.program.board.names) / len(most))))
    return most


def _token(looks: Looks, mark: Placed) -> Style:
    """Without what changes in play, such as hit points."""
    return evolve(mark.style, colour=looks.colour(mark.style), label=None, dim=None, pips=None)


def _positions(game: Game) -> Iterator[State]:
    for number in range(_SAMPLE_GAMES):
        state = game.start(seed=0, number=number)
        while not state.is_over and state.last.number < _SAMPLE_MOVES:
            state.play(state.random_move(abi.mix(number, state.last.number)))
        history = state.history
        yield from map(State, (*history[:: 1 + len(history) // _LOOKS_A_GAME], history[-1]))


def record_sheets(game: Game) -> list[RecordSheet]:
    """A grid for the seat's own pieces, and one for each thing that it must hunt."""
    sheets = []
    for seat in range(game.seats if game.program.board else 0):
        tableau = Tableau(game.start(seed=0).view(seat))
        subjects = chart_subjects(tableau.looks, seat)
        each = [subject for subject in subjects if subject.piece]
        is_roomy = len(each) < _MOST_GRIDS and None in tableau.sides
        hunted = each if is_roomy else [subject for subject in subjects if not subject.piece] or each
        if titles := [subject.title for subject in hunted[: _MOST_GRIDS - 1]]:
            svg = picture(_bare_board(tableau)[1], _("An empty board"))
            width = _ROOM[0] / (2 if len(titles) < 4 else 3) - 6
            grids = tuple(Picture(svg, width, title) for title in (_("Yours"), *titles))
            sheets.append(RecordSheet(tableau.looks.seat_name(seat), grids))
    return sheets
