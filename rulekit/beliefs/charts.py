"""Deduction charts: where each piece can be, as far as one seat can tell."""

from collections.abc import Mapping
from typing import overload

from attrs import field, frozen

from rulekit.errors import RulekitError
from rulekit.i18n import _, ngettext, paragraph, suggested
from rulekit.source import printable


@frozen
class Whereabouts:
    """One piece, or one secret var of cells. Where there are copies, a chance is that of finding at least one."""

    owner: int | None
    name: str
    cells: Mapping[str, float] = field(hash=False)  # in the board's order, with no zeros
    zones: Mapping[str, float] = field(hash=False)

    @property
    def places(self) -> dict[str, float]:
        return {**self.cells, **self.zones}

    @property
    def is_known(self) -> bool:
        """The seat has no doubt about it."""
        return all(chance == 1 for chance in self.places.values())

    @property
    def title(self) -> str:
        return self.name if self.owner is None else f"seat {self.owner}'s {self.name}"


@frozen(eq=False, repr=False)
class Chart:
    """Each history that fits the log counts by its probability under chance. No move is likelier than another."""

    seat: int
    exact: bool  # every world was counted. Only then does a missing place mean that it is impossible
    worlds: int  # the hidden histories that fit the log; in an estimate, the number that was sampled
    pieces: tuple[Whereabouts, ...]
    occupied: Mapping[int | None, Mapping[str, float]]  # by owner: the chance that some piece of theirs is on a cell
    seats: int

    @overload
    def where(self, name: str, /) -> dict[str, float]: ...
    @overload
    def where(self, owner: int | None, name: str) -> dict[str, float]: ...
    def where(self, owner: int | str | None, name: str | None = None) -> dict[str, float]:
        """The chance of each cell or zone for a piece, with no zeros. A card that no seat owns needs only its name."""
        owner, name = (None, str(owner)) if name is None else (owner, name)
        if owner is not None and owner not in range(self.seats):
            raise RulekitError(f"There is no seat {owner!r:.80}. The seats are 0 to {self.seats - 1}.")
        named = self.named(name)
        owned = [piece for piece in named if piece.owner == owner] or [p for p in named if p.owner is None]
        if owner is None and not owned and len(named) > 1:
            raise RulekitError(f"Several seats have a `{named[0].name}`. Say whose: `where(1, {named[0].name!r})`.")
        found = owned or (named if owner is None else [])
        return found[0].places if found else {}

    def named(self, name: str) -> list[Whereabouts]:
        """Every seat's piece of this name. Raises `RulekitError` if there is none."""
        name = str(name).strip()
        found = [piece for piece in self.pieces if piece.name == name]
        if found := found or [piece for piece in self.pieces if piece.name.casefold() == name.casefold()]:
            return found
        hint = suggested(name, (piece.name for piece in self.pieces), _("It has {names}.")) or _("It is empty.")
        raise RulekitError(printable(paragraph([_("The chart has no piece `{name}`.").format(name=name[:80]), hint])))

    @property
    def hidden(self) -> list[Whereabouts]:
        """The pieces about which the seat is in doubt."""
        return [piece for piece in self.pieces if not piece.is_known]

    @property
    def summary(self) -> str:
        if self.exact:
            words = ngettext(
                "Exact: {count} hidden history fits the log.",
                "Exact: {count} hidden histories fit the log.",
                self.worlds,
            )
        else:
            words = _("An estimate from {count} sampled worlds. A place that is not shown may still be possible.")
        return words.format(count=f"{self.worlds:,}")

    def __repr__(self) -> str:
        return f"<Chart for seat {self.seat}, {'exact' if self.exact else 'estimated'}, of {self.worlds:,} worlds>"
