"""Making a move by clicking: what each click does, given those before it."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from attrs import evolve, frozen

from rulekit.i18n import _, pgettext
from rulekit.play import Move, Refusal, State, View
from rulekit.present.table.guessing import refusal_of
from rulekit.present.table.routes import Click, Routes, followed, follows
from rulekit.present.table.tableau import Tableau
from rulekit.program.model import Action

PUT_BACK = "put back "  # before a spot: drop one pick of it


@frozen
class Choosing:
    """Where some clicks have led."""

    picks: tuple[str, ...] = ()
    onward: tuple[Click, ...] = ()
    ready: tuple[Move, ...] = ()  # moves that the picks already spell
    prompt: str = ""
    move: Move | None = None  # to be played at once
    refused: tuple[str, Refusal] | None = None  # the move that was meant, and what forbids it
    several: bool = False  # the last picks are members of a set, and can be put back


class Picker:
    def __init__(self, position: State | View, tableau: Tableau, drawn: Collection[str]) -> None:
        """`drawn` has the spots that are on the table. Any other value gets a button."""
        self.tableau = tableau
        self.routes = Routes(position, tableau, drawn)

    def click(self, picks: Sequence[str], target: str) -> Choosing:
        """What one more click does."""
        before = self.choosing(picks)
        if onward := self._attempt([*before.picks, target]):
            return onward
        if before.several and (member := target.removeprefix(PUT_BACK)) in before.picks:
            last = max(n for n, pick in enumerate(before.picks) if pick == member)
            return self.choosing(before.picks[:last] + before.picks[last + 1 :])
        if before.picks and target == before.picks[-1]:
            is_confirmed = len(before.picks) > 1 and len(before.ready) == 1
            return Choosing(move=before.ready[0]) if is_confirmed else self.choosing(before.picks[:-1])
        # A change of mind may pick something else up, but a slip must never make a move.
        afresh = self._attempt([target]) if before.picks else None
        if before.several and not target.startswith("action:"):
            afresh = None  # nor throw away a set that is half chosen
        if afresh and (not afresh.move or target.startswith("action:")):
            return afresh
        refused = refusal_of(self.routes, [*before.picks, target]) or refusal_of(self.routes, [target])
        nowhere = Refusal(_("No move goes on from there. Choose something lit."))
        return evolve(before, refused=refused or ("", nowhere))

    def choosing(self, picks: Sequence[str] = ()) -> Choosing:
        places = ((move, action, followed(route, picks)) for move, action, route in self.routes.all)
        live = [(move, action, place) for move, action, place in places if place]
        if picks and not live:
            return self.choosing()
        going = list(dict.fromkeys((action, click) for _move, action, place in live for click in place.onward))
        ready = tuple(dict.fromkeys(move for move, _action, place in live if not place.onward))
        several = any(place.is_in_a_set for _move, _action, place in live)
        wanted: dict[str, dict[str, None]] = defaultdict(dict)
        for action, click in going:
            if click.asks:
                wanted[click.asks][self._begun(action)] = None
        way = _("{thing} ({actions})")
        comma = pgettext("between the items of a list", ", ")
        ways = [way.format(thing=asks, actions=comma.join(actions)) for asks, actions in wanted.items()]
        prompt = _("Choose {ways}.").format(ways=pgettext("between choices", ", or ").join(ways)) if ways else ""
        onward = tuple(dict.fromkeys(click for _action, click in going))
        return Choosing(tuple(picks), onward, ready, prompt, several=several)

    def spots_of(self, move: Move) -> set[str]:
        """All that is clicked to make a move, as for showing a hint."""
        route = next((route for legal, _, route in self.routes.all if legal == move), ())
        return {spot for click in route for part in click.members or (click,) for spot in part.spots}

    def _begun(self, action: Action) -> str:
        forced = (action.arguments[n].type.show(value) for n, value in self.routes.forced[action].items())
        return self.tableau.looks.said(" ".join((action.name, *forced)))

    def _attempt(self, picks: list[str]) -> Choosing | None:
        found = self.choosing(picks)
        if len(found.picks) < len(picks):
            return None
        if len(found.ready) == 1 and not found.onward and not self._may_be_selecting(picks):
            return Choosing(move=found.ready[0])
        only = found.onward[0] if len(found.onward) == 1 and not found.ready else None
        if only and only.button and only.members is None and not (found.several or only.is_deliberate):
            return self._attempt([*picks, *only.spots])
        return found

    def _may_be_selecting(self, picks: list[str]) -> bool:
        """A first click on a piece only selects it, if some action here goes on from such a piece."""
        kinds = {
            first.pieces for action in self.routes.offers if action.arguments[1:] and (first := action.arguments[0])
        }
        action = next(action for _move, action, route in self.routes.all if follows(route, picks))
        pieces = action.arguments[0].pieces if action.arguments and 0 not in self.routes.forced[action] else None
        is_piece = any(kind and (kind is pieces or picks[0].startswith(f"{kind.type.name}:")) for kind in kinds)
        return len(picks) == 1 and is_piece and not picks[0].startswith("action:")
