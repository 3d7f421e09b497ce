"""The deduction charts that a seat can ask for."""

from collections.abc import Mapping
from functools import lru_cache

from attrs import frozen

from rulekit.beliefs.charts import Chart
from rulekit.beliefs.deduction import deduce
from rulekit.i18n import _
from rulekit.play import Game, View
from rulekit.play.words import place_called
from rulekit.present.table.looks import Looks, short_name, type_name


@frozen
class Subject:
    """One piece or secret var of a seat, or all its pieces together."""

    seat: int
    piece: str | None
    title: str


def chart_subjects(looks: Looks, viewer: int) -> list[Subject]:
    """What the other seats may be hiding on the board."""
    program = looks.program
    subjects = []
    tracked = dict.fromkeys(track.pieces for track in program.tracks if program.has_secrets)
    every = [looks.position.value(pieces.type, raw) for pieces in tracked for raw in pieces.type.values]
    fields = [
        short_name(variable.name)
        for variable in program.variables
        if variable.hidden_flags is not None
        and [type_name(k) for k in (*variable.keys, variable.type)] == ["seat", "cell"]
    ]
    for seat in (seat for seat in range(program.seats) if seat != viewer):
        names = list(dict.fromkeys(p.text for p in every if looks.owner_of(p) == seat and p.text != "?"))
        owner = looks.seat_name(seat)
        subjects += [Subject(seat, None, _("{seat}’s pieces").format(seat=owner))] if names else []
        for name in names + fields:
            subjects.append(Subject(seat, name, _("{seat}’s {piece}").format(seat=owner, piece=looks.called(name))))
    return subjects


def chart_values(view: View, subject: Subject) -> tuple[Mapping[str, float], str]:
    """The chance for each cell, and a caption that says how sure that is."""
    chart = _deduced(view.game, view)
    values = chart.where(subject.seat, subject.piece) if subject.piece else chart.occupied.get(subject.seat, {})
    return values, chart.summary


def places_in_doubt(view: View) -> tuple[dict[str, str], str]:
    """For each card that the seat cannot place, its zones in words; and a caption as above."""
    chart = _deduced(view.game, view)
    rules = view.game.rules
    rows = {}
    for piece in chart.hidden:
        likeliest = sorted(piece.places.items(), key=lambda place: -place[1])
        rows[place_called(rules, piece.title)] = ", ".join(
            f"{place_called(rules, at)} {odds:.0%}" for at, odds in likeliest
        )
    return rows, chart.summary if rows else _("No card's place is in doubt.")


@lru_cache(maxsize=8)
def _deduced(game: Game, view: View) -> Chart:
    """Views are equal if their logs are, even under other rules, so the game is a part of the key."""
    return deduce(view)
