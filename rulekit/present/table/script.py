"""A game as it was played, to be played again under any rules."""

from contextlib import suppress
from typing import Self

from attrs import evolve, frozen

from rulekit.errors import ChanceError, IllegalMove, RuleError
from rulekit.i18n import _, paragraph
from rulekit.play import Game, State
from rulekit.play.records import Played, Record


@frozen
class Stop:
    """Why play cannot go on as it did. In a game with secrets, the whole reason is not for everyone."""

    reason: str
    discreetly: str | None = None  # what the others are told
    seat: int | None = None  # who may know the reason

    def told(self, viewer: int | None, *, openly: bool = False) -> str:
        is_trusted = openly or (viewer is not None and viewer == self.seat)
        return self.reason if self.discreetly is None or is_trusted else self.discreetly


@frozen
class Script:
    """One that comes from a file has only the record."""

    record: Record
    players: tuple[int | None, ...] = ()  # the seat to move after the set-up, and after each move
    streams: tuple[tuple[int, int], ...] = ()  # and where chance had got to

    @classmethod
    def of(cls, state: State) -> Self:
        game = state.game
        opening, *steps = history = state.history
        moves = tuple(Played(str(step.move), step.chance) for step in steps)
        record = Record(game.variant, game.fingerprint, opening.chance, moves, state.winners if state.is_over else None)
        return cls(record, (*(step.seat for step in steps), state.player), tuple(step.stream for step in history))

    def is_played_out_in(self, state: State) -> bool:
        """Whether the state has all of its moves with the same luck, and the same seat to move."""
        other = Script.of(state)
        is_alike = (other.record.chance, other.record.moves) == (self.record.chance, self.record.moves)
        return is_alike and self.players[-1:] in ((), other.players[-1:])

    def replay(self, game: Game, seed: int) -> tuple[State, Stop | None]:
        """As far as these rules allow, and with the same luck where they allow that."""
        state = game.start(seed)
        with suppress(ChanceError):
            state = game.start(seed, self.record.chance)
        self._catch_up(state)
        for played in self.record.moves:
            if stop := self._make(state, played):
                return state, stop
            self._catch_up(state)
        return state, None

    def _catch_up(self, state: State) -> None:
        """Given outcomes do not use the stream up, so it would deal them again later."""
        step = state.last
        if step.number < len(self.streams):
            key, count = self.streams[step.number]
            state.last = evolve(step, stream=(key, max(count, step.stream[1])))

    def _make(self, state: State, played: Played) -> Stop | None:
        number = state.last.number + 1
        mover = state.player
        has_secrets = state.game.program.has_secrets
        if mover is None:
            return Stop(_("The game now ends before move {number}.").format(number=number))
        if self.players and self.players[number - 1] != mover:
            return Stop(_("Move {number} would now fall to another seat.").format(number=number))
        try:
            try:
                state.play(played.move, played.chance)
            except ChanceError:
                state.play(played.move)
        except RuleError as error:
            what = _("Move {number} now ends in a rule error.").format(number=number)
            return Stop(f"{what}\n{error}", f"{what}\n{error.without_values()}" if has_secrets else None)
        except IllegalMove:
            what = _("Move {number} is no longer legal.").format(number=number)
            vaguely = _("Move {number}, by another seat, is no longer legal.").format(number=number)
            reason = paragraph([what, str(state.view(mover).why_not(played.move))])
            return Stop(reason, vaguely if has_secrets else None, mover)
        return None
