"""Clicking on the table, with no browser."""

from xml.etree import ElementTree

from rulekit.play import View
from rulekit.present.table.picking import Picker
from rulekit.present.table.scene import Scene
from rulekit.present.table.tableau import Tableau


def table(position):
    """A picker, and the spots in its picture. A state is seen as its mover sees it."""
    view = position if isinstance(position, View) else position.view(position.player)
    scene = Scene(Tableau(view), clickable=True)
    drawn = {element.get("data-spot") for element in ElementTree.fromstring(scene.svg()).iter()}
    return Picker(view, scene.tableau, scene.spots), drawn


def clicked(position, *spots):
    """The choice after these clicks."""
    picker, _ = table(position)
    choosing = picker.choosing()
    for spot in spots:
        choosing = picker.click(choosing.picks, spot)
    return choosing
