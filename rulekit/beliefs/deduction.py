"""Working out a deduction chart."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rulekit.beliefs import enumeration
from rulekit.beliefs.charts import Chart, Whereabouts
from rulekit.beliefs.counting import Source, Tally, count_population
from rulekit.beliefs.inputs import check_view
from rulekit.beliefs.replay.filtering import stir
from rulekit.beliefs.replay.structs import Filter
from rulekit.beliefs.worlds import LARGEST_POPULATION, filter_of, find_worlds
from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.kernels.memory import Reals, Words
from rulekit.kernels.rules import member_of
from rulekit.play import View
from rulekit.program.abi import Entry
from rulekit.program.model import Pieces, Variable
from rulekit.program.types import SetType

USUAL_SAMPLES = 4096

_MOST_SAMPLES = 10_000_000


def deduce(view: View, *, samples: int = USUAL_SAMPLES, seed: int = 0, exact: bool | None = None) -> Chart:
    """Where each piece can be, from what the view's seat knows.

    The chart is exact if the worlds are few enough to count, and otherwise an estimate from about `samples` of them.
    `exact=False` asks for an estimate, and `exact=True` for an error in place of one.
    """
    check_view(view, "deduce")
    if not isinstance(samples, int) or not 1 <= samples <= _MOST_SAMPLES:
        raise RulekitError(f"`samples` is a whole number from 1 to {_MOST_SAMPLES:,}, not {samples!r:.80}.")
    sheet = _Sheet(view)
    tally = None if exact is False else _enumerated(sheet, seed)
    if tally is None and exact:
        raise RulekitError("Too many worlds would have to be tried for an exact chart. Ask for an estimate.")
    counted = tally or _sampled(sheet, samples, seed)
    if not counted.worlds:
        if tally:
            problem = _("No world fits what seat {seat} has seen, so there is no chart. Was the position edited?")
        else:
            problem = _(
                "The search found no world that fits what seat {seat} has seen, so there is no chart. "
                "Another seed may find one."
            )
        raise RulekitError(problem.format(seat=view.seat))
    return sheet.read(counted, exact=tally is not None)


def _weighing_filter(view: View, size: int, seed: int) -> Filter:
    """A world does not grow likelier because a seat had more hidden moves to choose from in it."""
    sampler = filter_of(view, size, seed, Entry.LOCATE)
    sampler.update(weighs_moves=True)
    return sampler


def _enumerated(sheet: "_Sheet", seed: int) -> Tally | None:
    sampler = _weighing_filter(sheet.view, 1, seed)
    if sampler.log.overflowed:
        return None
    tally = sheet.blank(sampler)
    return tally if enumeration.walk_to_the_end(enumeration.new_walk(tally)) == enumeration.FINISHED else None


def _sampled(sheet: "_Sheet", samples: int, seed: int) -> Tally:
    sampler = _weighing_filter(sheet.view, min(samples, LARGEST_POPULATION), seed)
    tally = sheet.blank(sampler)
    if find_worlds(sampler):
        while tally.worlds < samples:
            stir(sampler)
            count_population(tally)
    return tally


class _Sheet:
    """The rows and columns of a tally: a row for each owner and name, and a column for each cell and each zone."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.program = view.game.program
        self.cells = self.program.board.names if self.program.board else ()
        self.zones: list[str] = []
        self.rows: list[tuple[int | None, str | None]] = []  # no name stands for all that an owner has
        self.listed: set[int] = set()  # the rows that belong in a chart even when they are empty
        self.sources = [source for pieces in self.program.pieces for source in self._piece_sources(pieces)]
        self.sources += self._var_sources()

    def _piece_sources(self, pieces: Pieces) -> Iterator[dict[str, Any]]:
        labels = [pieces.type.show(piece) for piece in pieces.type.values]
        names = list(dict.fromkeys(labels) if pieces.numbered else pieces.kinds.labels or ())
        kinds = [names.index(label) for label in labels] if pieces.numbered else pieces.kind.initial
        owners = pieces.owner.initial if pieces.owner else [-1] * len(labels)
        shared = {
            "pieces": len(labels),
            "row": len(self.rows),
            "names": len(names) + 1,
            "kinds": Words.of(kinds),
            "owners": Words.of(owners),
            "kind_address": 0 if pieces.numbered else pieces.kind.address or 0,
            "owner_address": (pieces.owner.address or 0) if pieces.owner else 0,
        }
        tracks = [{"track": n} for n, track in enumerate(self.program.tracks) if track.pieces is pieces]
        zones = [
            {"track": -1, "offset": address, "place": self._column(name)}
            for name, variable, _, address in self._instances()
            if variable.zone and member_of(variable.type) is pieces.type
        ]
        if tracks or zones:
            for kind, owner in zip(kinds, owners, strict=True):
                self.listed.add(len(self.rows) + max(0, owner + 1) * (len(names) + 1) + kind)
            self.rows += [(owner, name) for owner in (None, *range(self.program.seats)) for name in (*names, None)]
        return (shared | source for source in tracks + zones)

    def _var_sources(self) -> Iterator[dict[str, Any]]:
        """Secret vars of cells, such as a seat's mines. Those of pieces are drawn by their looks."""
        of_pieces = {pieces.type for pieces in self.program.pieces}
        for name, variable, keys, address in self._instances():
            is_cells = bool(self.cells) and member_of(variable.type) is self.program.types["cell"]
            if is_cells and variable.hidden_flags is not None and not of_pieces.intersection(variable.keys):
                is_owned = variable.keys == (self.program.types["seat"],)
                self.listed.add(len(self.rows))
                yield {"row": len(self.rows), "offset": address, "is_set": isinstance(variable.type, SetType)}
                self.rows.append((keys[0], variable.name.rpartition(".")[2]) if is_owned else (None, name))

    def _instances(self) -> Iterator[tuple[str, Variable, tuple[int, ...], int]]:
        places = (place for variable in self.program.variables for place in variable.addresses())
        for reading, (keys, address) in zip(self.view.readings(), places, strict=True):
            yield reading.name, reading.variable, keys, address

    def _column(self, zone: str) -> int:
        self.zones.append(zone)
        return len(self.cells) + len(self.zones) - 1

    def blank(self, sampler: Filter) -> Tally:
        places = len(self.cells) + len(self.zones)
        return Tally(
            sampler=sampler,
            sources=Source.of(self.sources),
            source_count=len(self.sources),
            places=places,
            counts=Reals.zeros(len(self.rows) * places),
            stamps=Words.zeros(len(self.rows) * places),
        )

    def read(self, tally: Tally, *, exact: bool) -> Chart:
        counts = tally.counts.array.reshape(len(self.rows), tally.places)
        weight = tally.weight
        pieces = []
        occupied: dict[int | None, dict[str, float]] = {}
        for row, (owner, name) in enumerate(self.rows):
            chances = [(int(place), float(counts[row, place]) / weight) for place in np.flatnonzero(counts[row])]
            cells = {self.cells[place]: chance for place, chance in chances if place < len(self.cells)}
            zones = {self.zones[place - len(self.cells)]: chance for place, chance in chances[len(cells) :]}
            if name is None:
                if cells:  # with several types of piece, the likeliest
                    known = occupied.setdefault(owner, {})
                    known.update({cell: max(chance, known.get(cell, 0)) for cell, chance in cells.items()})
            elif chances or row in self.listed:
                pieces.append(Whereabouts(owner, name, cells, zones))
        return Chart(self.view.seat, exact, tally.worlds, tuple(pieces), occupied, self.program.seats)
