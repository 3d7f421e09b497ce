"""A position as a book shows it."""

from rulekit.play.position import Position
from rulekit.present.rulebook.document import Drawing
from rulekit.present.table.scene import Scene
from rulekit.present.table.tableau import Tableau
from rulekit.present.table.text import board_in_colour, layout_in_colour, plain, position_text


def picture(position: Position, caption: str) -> Drawing:
    """Just the board, unless there are cards or the like beside it."""
    tableau = Tableau(position)
    scene = Scene(tableau)
    has_zones = any(variable.zone for variable in position.game.program.variables)
    if tableau.sides and not has_zones:
        return Drawing(plain(board_in_colour(tableau)), scene.boards_svg(), caption)
    if tableau.layout.spaces and not has_zones:
        return Drawing(plain(layout_in_colour(tableau)), scene.layout_svg(), caption)
    return Drawing(position_text(position).replace("_", "-"), scene.svg(), caption)
