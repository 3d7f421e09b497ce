"""The deduction charts that a seat can ask for."""

from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING

from attrs import frozen

import rulekit
from rulekit.play import View
from rulekit.present.looks import Looks, spoken

if TYPE_CHECKING:
    from rulekit.agents import Chart


@frozen
class Subject:
    """One piece of a seat, or all of them together."""

    seat: int
    piece: str | None
    pieces: tuple[str, ...]
    title: str


def chart_subjects(looks: Looks, viewer: int) -> list[Subject]:
    """The other seats' pieces on the board, if anything is hidden."""
    program, subjects = looks.program, []
    tracked = dict.fromkeys(track.pieces for track in program.tracks if program.has_secrets)
    every = [looks.position.value(pieces.type, raw) for pieces in tracked for raw in pieces.type.values]
    for seat in range(program.seats):
        names = tuple(dict.fromkeys(p.text for p in every if looks.owner_of(p) == seat and p.text != "?"))
        if names and seat != viewer:
            whose = f"{looks.seat_name(seat)}’s"
            subjects.append(Subject(seat, None, names, f"{whose} pieces"))
            subjects += [Subject(seat, name, (name,), f"{whose} {spoken(name)}") for name in names]
    return subjects


def chart_values(view: View, subject: Subject) -> tuple[dict[str, float], str]:
    """For each cell, how many of the pieces to expect there, and a caption that says how sure that is."""
    chart, expected = _deduced(view, view.game.fingerprint), Counter[str]()
    for piece in subject.pieces:
        expected.update(chart.where(subject.seat, piece))
    worlds = f"{chart.worlds:,} possible world{'s' * (chart.worlds != 1)}"
    return dict(expected), f"The chart is exact, over {worlds}." if chart.exact else "The chart is an estimate."


@lru_cache(maxsize=2)
def _deduced(view: View, rules: str) -> "Chart":
    """Views are equal if their logs are, even under other rules, so those are part of the key."""
    return rulekit.deduce(view)
