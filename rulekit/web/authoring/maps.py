"""Painting a map. The picture is the game's own, of its starting position."""

from collections.abc import Callable

from attrs import asdict

from rulekit.editor.painting import LONGEST_SIDE, Painter, Terrain
from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.syntax.wellformed import row_name
from rulekit.present.table.board import BoardPicture
from rulekit.present.table.colours import INK, PAPER
from rulekit.present.table.looks import names_read
from rulekit.present.table.svg import picture, tag, text
from rulekit.present.table.tableau import Tableau
from rulekit.web.authoring.drafts import Drafts
from rulekit.web.protocol import Json


class MapCommands:
    def __init__(self, drafts: Drafts) -> None:
        self._drafts = drafts

    def show(self, path: str, text: str, layer: str) -> Json:
        with self._drafts.analysing(path, text) as file:
            painter = Painter(file)
        game = painter.game
        tableau = Tableau(game.start(0))
        terrains = painter.terrains
        chosen = next((it for it in terrains if it.name == layer), terrains[0] if terrains and not layer else None)
        names = [name for it in terrains for name in (it.name.rpartition(".")[2], *it.values)]
        names += [it.name for it in painter.units]
        names += [name for it in painter.units for trait in it.traits for name in (trait.name, *(trait.values or ()))]
        return {
            "svg": _picture(painter, tableau, chosen),
            "terrains": [{"name": it.name, "values": it.values, "texts": _texts(it, painter)} for it in terrains],
            "units": [asdict(it) for it in painter.units],
            "words": {name: game.rules.called(name).replace("_", " ") for name in names},
            "seats": [tableau.looks.seat_name(seat) for seat in range(game.seats)],
            "size": [painter.board.width, painter.board.height, LONGEST_SIDE] if painter.can_be_resized else None,
        }

    def paint(self, path: str, text: str, layer: str, cells: list[str], value: str) -> Json:
        return self._changed(path, text, lambda painter: painter.paint(layer, cells, value))

    def place(self, path: str, text: str, layer: str, cells: list[str], traits: dict[str, str]) -> Json:
        return self._changed(path, text, lambda painter: painter.place(layer, cells, traits))

    def erase(self, path: str, text: str, layer: str, cells: list[str]) -> Json:
        return self._changed(path, text, lambda painter: painter.place(layer, cells, None))

    def resize(self, path: str, text: str, width: int, height: int) -> Json:
        return self._changed(path, text, lambda painter: painter.resize(width, height))

    def _changed(self, path: str, text: str, change: Callable[[Painter], str]) -> Json:
        """A change after which the game would not load is refused, since there would be no board left to mend it on."""
        with self._drafts.analysing(path, text) as file:
            new = change(Painter(file))
        with self._drafts.analysing(path, new) as file:
            if errors := [it for it in file.diagnostics if it.severity == "error"]:
                raise RulekitError(_("The game does not allow that: {fault}").format(fault=errors[0].message))
        return {"text": new}


def _texts(terrain: Terrain, painter: Painter) -> dict[str, list[str]]:
    """The texts in each value's row. The page takes one that names a colour for the brush's swatch."""
    kind = next(it.type for it in painter.game.program.formulas if it.name == terrain.name)
    rows = (row for table in painter.game.rules.of(s.Table) if table.path == repr(kind) for row in table.rows)
    return {row_name(row): [cell.value for cell in row.cells if isinstance(cell, s.Text)] for row in rows}


def _picture(painter: Painter, tableau: Tableau, terrain: Terrain | None) -> str:
    """What the game's looks would not show is spelled out: a terrain that they never read, and where units start."""
    board = painter.board
    rules = painter.game.rules
    drawing = BoardPicture(board)
    marks = tableau.marks(next(iter(tableau.sides), None))
    body = drawing.ground(marks) + drawing.marks(marks, tableau.looks.colour)
    counters = {cell for mark in marks if mark.is_counter for cell in mark.cells}
    starts = {board.names.index(name) for units in painter.units for name in units.cells if name in board.names}
    body += drawing.rings(sorted(starts - counters))
    if terrain and terrain.name.rpartition(".")[2] not in names_read(rules, rules.of(s.Look)):
        for (x, y), entry in zip(drawing.points, terrain.entries, strict=False):
            body += text(
                rules.called(entry), x, y + drawing.unit * 0.3, drawing.unit * 0.24, INK, room=drawing.unit * 0.9
            )
    for cell, name in enumerate(board.names):
        body += tag(
            "path", d=drawing.outline([cell]), fill="transparent", data_cell=name, role="button", aria_label=name
        )
    return picture(drawing.box(body).padded(6, 6).on(rx=8, fill=PAPER), _("The board"), role="group")
