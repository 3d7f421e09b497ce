"""The *routes* of a move: the runs of clicks that choose it.

A click chooses an argument: a cell, a piece where it stands, a card, a post, or else a button. A direction, with the
distance that follows it, is the cell that it leads to. A route may open with the action's own button, or with
something whose look `plays` that action.

A set is its members, clicked in any order, and then a button that confirms them. A rank or a suit that comes
before it is not asked for.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

from attrs import evolve, frozen

from rulekit.i18n import _
from rulekit.play import Move, State, View
from rulekit.present.table.describing import spot
from rulekit.present.table.looks import Looks, type_name
from rulekit.present.table.tableau import Tableau, member_argument
from rulekit.program.abi import ACTION_MASK
from rulekit.program.model import Action, Argument, Ask
from rulekit.program.subsets import Subsets


@frozen
class Click:
    spots: frozenset[str]  # any one of them will do
    asks: str  # what it chooses, for a prompt
    button: str | None = None  # its text, if it is not on the table
    members: "tuple[Click, ...] | None" = None  # if it confirms a set: the clicks that come first, in any order
    is_deliberate: bool = False  # it is never made for the player, even as the only way on


Route = tuple[Click, ...]


class Routes:
    """Those of one decision."""

    def __init__(self, position: State | View, tableau: Tableau, drawn: Collection[str]) -> None:
        """`drawn` has the spots that are on the table. Any other value gets a button."""
        self.position = position
        self.tableau = tableau
        self.drawn = drawn
        self.mover = position.player or 0
        actions = tableau.program.actions
        ask = position.asking
        self.offers = {actions[offer.action]: offer for offer in ask.offers} if isinstance(ask, Ask) else {}
        self.legal: dict[Action, list[Move]] = {action: [] for action in self.offers}
        for move in position.legal_moves():
            self.legal[actions[move.code & ACTION_MASK]].append(move)
        self._click = cache(self._click_for)
        self.member_click = cache(self._member_click_for)
        self.forced = {action: self._forced_values(action) for action in self.offers}
        self.all = [
            (move, action, route)
            for action, moves in self.legal.items()
            for move in moves
            for route in self.of(action, [argument.value(move.code) for argument in action.arguments])
        ]
        self.all += self._shortcuts()

    @cached_property
    def rivals(self) -> set[str]:
        """The spots of the cells on which other seats have counters."""
        marks = (mark for mark in self.tableau.looks.placed if mark.is_counter)
        theirs = (mark for mark in marks if mark.style.owner not in (None, self.mover))
        return {spot for mark in theirs for cell in mark.cells for spot in self.tableau.cell_spots(cell, [mark.side])}

    def _shortcuts(self) -> list[tuple[Move, Action, Route]]:
        """To go somewhere and strike from there, one may click the enemy first. The place is then asked for."""
        beginnings = {route[:2] for _move, _action, route in self.all}
        taken = {(first.spots, second.spots) for first, second in (two for two in beginnings if len(two) == 2)}
        ways = defaultdict(list)
        for move, action, route in self.all:
            if len(route) == len(action.arguments) == 3 and route[2].spots <= self.rivals:
                first, place, enemy = route
                if first.asks and not place.button and (first.spots, enemy.spots) not in taken:
                    ways[action, first, enemy].append((move, place))
        return [
            (move, action, (first, enemy, place) if len(places) > 1 else (first, enemy))
            for (action, first, enemy), places in ways.items()
            for move, place in places
        ]

    def _forced_values(self, action: Action) -> dict[int, int]:
        """The arguments that leave no choice and are not on the table, such as the next ship to place."""
        in_tray = {face.spot for face in self.tableau.places[self.mover].tray}
        forced = {}
        for n, argument in enumerate(action.arguments):
            values = {argument.value(move.code) for move in self.legal[action]}
            if isinstance(argument.type, Subsets):
                continue
            if len(values) == 1 and argument.type.name not in ("cell", "direction") and not _is_distance(action, n):
                click = self._click(action, n, min(values))
                if click.button or click.spots <= in_tray:
                    forced[n] = min(values)
        return forced

    @cached_property
    def openers(self) -> dict[str, frozenset[str]]:
        """For each action that a look `plays`, the spots that start it."""
        tableau = self.tableau
        found: dict[str, set[str]] = {name: set() for name in tableau.looks.played}
        places = [tableau.middle, *tableau.places]
        heaps = [heap for place in places for heap in place.heaps]
        posts = [post.face for line in tableau.lines.values() for post in line.values()]
        pieces = [*(face for heap in heaps for face in heap.faces), *tableau.places[self.mover].tray]
        styled = [(thing.style, {thing.spot or ""}) for thing in (*pieces, *posts)]
        styled += [(heap.style, {heap.spot or ""}) for heap in heaps]
        gaps = {cell for mark in tableau.looks.placed if mark.is_gap for cell in mark.cells}
        for mark in tableau.looks.placed:
            # What lies beside the board is for its owner to pick up.
            cells = [cell for cell in mark.cells if cell not in gaps or mark.style.owner in (None, self.mover)]
            styled += [(mark.style, tableau.cell_spots(cell, [mark.side])) for cell in cells]
        own = (space for space in tableau.layout.spaces if self.mover in space.seats or not space.seats)
        styled += [(space.style, {space.spot}) for space in own]
        for style, spots in styled:
            for name in style.plays or ():
                found[name] |= spots
        return {name: frozenset(spots) for name, spots in found.items()}

    def of(self, action: Action, values: Sequence[int]) -> Iterator[Route]:
        """The most direct comes first. Given only the first values, these are the starts of routes."""
        clicks = tuple(self._clicks(action, values))
        # One who stays put to act need not click the same cell twice.
        brief = tuple(next(same) for _key, same in groupby(clicks, lambda click: click.button or click.spots))
        ways = [clicks]
        if len(brief) < len(clicks) and not brief[0].button:
            if clicks[0].spots == clicks[1].spots and min(clicks[0].spots).startswith("cell:"):
                # A second click puts a piece down again, so to stay takes a button.
                stay = Click(frozenset({spot("stay", "here")}), "", _("Stay here"), is_deliberate=True)
                ways = [(clicks[0], stay, *clicks[2:])]
            if len(brief) > 1 or len(values) < len(action.arguments):
                ways.append(brief)
        for rest in ways:
            if action.name in self.openers:
                yield (Click(self.openers[action.name], ""), *rest)
            elif rest:
                yield rest
            yield (Click(frozenset({spot("action", action.name)}), ""), *rest)

    def _clicks(self, action: Action, values: Sequence[int]) -> Iterator[Click]:
        anchor = None
        length = None
        skip = False
        for n, (argument, value) in enumerate(zip(action.arguments, values, strict=False)):
            mark = self.tableau.standing(argument, value, self.mover)
            if argument.pieces and not argument.pieces.has_copies:
                length = self.tableau.looks.style(self.position.value(argument.pieces.type, value)).length
            if skip or n in self.forced[action] or self._is_told_by_a_set(action, n):
                skip = False
            elif argument.type.name == "direction" and anchor is not None:
                if _is_distance(action, n + 1) and n + 1 == len(values):
                    return
                steps = [values[n + 1]] if _is_distance(action, n + 1) else range(1, length or 2)
                spots = self._cells_along(action, anchor, value, steps)
                skip = bool(spots) and _is_distance(action, n + 1)
                yield Click(spots, _("where to")) if spots else self._click(action, n, value)
            else:
                yield self._click(action, n, value)
            if argument.type.name == "cell":
                anchor = value
            elif mark:
                anchor = mark.cells[0]

    def _is_told_by_a_set(self, action: Action, n: int) -> bool:
        """Whether argument `n` is the rank or the suit of a later set of cards. A player just picks the cards."""
        sets = (later for later in action.arguments[n + 1 :] if isinstance(later.type, Subsets))
        packs = (member_argument(later, self.tableau.program).pieces for later in sets)
        return any(pack and action.arguments[n].type in pack.parts for pack in packs)

    def _cells_along(self, action: Action, start: int, way: int, steps: Sequence[int]) -> frozenset[str]:
        assert self.tableau.program.board
        cells = (self.tableau.program.board.shifted(start, way, step) for step in steps)
        return self._cell_spots(action, [cell for cell in cells if cell is not None])

    def _cell_spots(self, action: Action, cells: Sequence[int]) -> frozenset[str]:
        sides = self.tableau.sides_of(action, self.mover)
        return frozenset(spot for cell in cells for spot in self.tableau.cell_spots(cell, sides))

    def _click_for(self, action: Action, n: int, value: int) -> Click:
        sets = action.arguments[n].type
        if not isinstance(sets, Subsets):
            return self._one_value(action, n, action.arguments[n], value)
        said = self.tableau.looks.said
        members = sets.members(value)
        words = ", ".join(said(sets.member.show(member)) for member in members) or _("none")
        own = frozenset({spot("confirm", f"{action.name} {n}")})
        clicks = tuple(self.member_click(action, n, member) for member in members)
        return Click(own, "", f"✓ {said(action.name)}: {words}", clicks)

    def _member_click_for(self, action: Action, n: int, member: int) -> Click:
        argument = member_argument(action.arguments[n], self.tableau.program)
        asks = _("each {kind}").format(kind=_kind_of(argument, self.tableau.looks))
        return evolve(self._one_value(action, n, argument, member), asks=asks)

    def _one_value(self, action: Action, n: int, argument: Argument, value: int) -> Click:
        asks = _asked_for(argument, self.tableau.looks)
        word = argument.type.show(value)
        mark = self.tableau.standing(argument, value, self.mover)
        aims = [m for m in self.tableau.looks.aims.get(action.name, ()) if n == 0 and m.subject]
        cells = [cell for m in aims if m.subject and m.subject.text == word for cell in m.cells]
        cells = cells or (list(mark.cells) if mark else [value] if argument.type.name == "cell" else [])
        if cells:
            return Click(self._cell_spots(action, cells), _("where") if aims else asks)
        if spaces := self.tableau.layout.spots(self.mover, argument.type.name, word):
            return Click(spaces, asks)
        own = spot(type_name(argument.pieces.type if argument.pieces else argument.type), word)
        if own in self.drawn:
            return Click(frozenset({own}), asks)
        style = self.tableau.looks.style(self.position.value(argument.type, value))
        name = self.tableau.looks.seat_name(value) if argument.type.name == "seat" else self.tableau.looks.said(word)
        return Click(frozenset({own}), asks, f"{style.glyph or ''} {name}".strip())


class Place(NamedTuple):
    """How far along a route some picks have come."""

    onward: Sequence[Click]  # empty at its end
    is_in_a_set: bool = False


def followed(route: Route, picks: Sequence[str]) -> Place | None:
    """None if the picks leave the route."""
    done = 0
    for click in route:
        members = list(click.members or ())
        start = done
        while members and done < len(picks):
            picked = next((member for member in members if picks[done] in member.spots), None)
            if picked is None:
                return None
            members.remove(picked)
            done += 1
        if done == len(picks):
            return Place(members or [click], done > start)
        if picks[done] not in click.spots:
            return None
        done += 1
    return Place(()) if done == len(picks) else None


def follows(route: Route, picks: Sequence[str]) -> bool:
    return followed(route, picks) is not None


def length_of(route: Route) -> int:
    return sum(1 + len(click.members or ()) for click in route)


def is_spelled(route: Route, picks: Sequence[str]) -> bool:
    """By picks that follow it, but for confirming a set."""
    return len(picks) >= length_of(route) - (route[-1].members is not None)


def _is_distance(action: Action, n: int) -> bool:
    """Whether argument `n` is a number straight after a direction."""
    kinds = [argument.type for argument in action.arguments]
    return 0 < n < len(kinds) and kinds[n].labels is None and kinds[n - 1].name == "direction"


def _asked_for(argument: Argument, looks: Looks) -> str:
    """A name such as `target` says what is wanted, but for `c` or `to` the type says more."""
    if argument.name in ("from", "to"):
        return _("where from") if argument.name == "from" else _("where to")
    if len(argument.name) > 2:
        return _("the {name}").format(name=looks.called(argument.name))
    return _("a {kind}").format(kind=_kind_of(argument, looks))


def _kind_of(argument: Argument, looks: Looks) -> str:
    return looks.called(argument.pieces.type.name if argument.pieces else argument.type.name)
