"""Games other than the open one: those that were left, and those that are read from records."""

from collections.abc import Collection, Sequence
from itertools import count

from attrs import frozen

from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.language import Variant
from rulekit.play import Game, State
from rulekit.play.records import Record, ReplayError
from rulekit.present.table.match import HUMAN, Match
from rulekit.present.table.script import Script, Stop

_MOST_LEFT = 20


@frozen
class LeftGame:
    variant: Variant
    script: Script
    players: tuple[str, ...]
    seed: int
    is_resumed_with_its_game: bool  # it was left only by choosing another game


class LeftGames:
    """So that no click or key loses a game, the last few stay here for as long as the server runs."""

    def __init__(self) -> None:
        self.games: dict[int, LeftGame] = {}  # the oldest first
        self._numbers = count(1)

    def keep(self, match: Match, variant: Variant, *, for_another_game: bool = False) -> None:
        script = match.script
        if not (script.record.moves or (for_another_game and (variant.rules or variant.params))):
            return
        others = [(number, left) for number, left in self.games.items() if left.script.record != script.record]
        self.games = dict(others[1 - _MOST_LEFT :])
        self.games[next(self._numbers)] = LeftGame(variant, script, tuple(match.players), match.seed, for_another_game)

    def take(self, number: int) -> LeftGame:
        if number not in self.games:
            raise RulekitError(_("That game is no longer kept."))
        return self.games.pop(number)

    def take_of(self, game: str) -> LeftGame | None:
        """The one that was open when this game was last chosen."""
        for number, left in reversed(self.games.items()):
            if left.is_resumed_with_its_game and left.variant.game == game:
                return self.take(number)
        return None


def replayed(record: Record, game: Game) -> tuple[State, Stop | None]:
    """As far as it goes, and why that may not be the position that was saved."""
    try:
        state = record.replay(game)
    except ReplayError as error:
        vaguely = _("Move {number} cannot be replayed. The designer's view will say why.").format(number=error.number)
        if error.state is None:
            raise
        return error.state, Stop(str(error), vaguely if game.program.has_secrets else None)
    if record.rules_differ(game):
        return state, Stop(_("The rules have changed since this game was saved, so the position may be another."))
    if record.result_differs(state):
        return state, Stop(_("The record states another result than its moves give."))
    return state, None


def players_from(names: Sequence[str], allowed: Collection[str]) -> list[str]:
    """A record may come from anyone, and an agent's name could be Python code to import."""
    choices = ((name, name.partition(":")[0], "default") for name in names)
    return [next(name for name in each if name in (HUMAN, "default", *allowed)) for each in choices]
