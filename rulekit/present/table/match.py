"""A game between people and agents, as the terminal and the browser both run it."""

import secrets
from collections.abc import Sequence
from contextlib import suppress

from attrs import evolve

from rulekit.agents import Agent, agent
from rulekit.agents.enrolling import enrolments_of
from rulekit.agents.solving.hints import Adviser, Hint
from rulekit.agents.spec import resolve_agents, untrained_spec
from rulekit.errors import IllegalMove, RuleError, RulekitError
from rulekit.i18n import N_, _
from rulekit.play import Game, Move, State, Step
from rulekit.present.table.script import Script, Stop
from rulekit.present.table.tutor import Tutor

HUMAN = "human"
_STOPPED = N_("A rule error may tell a secret, so this game stops here. `rulekit check` shows such errors in full.")


class Match:
    def __init__(
        self, game: Game, players: Sequence[str] = (), seed: int | None = None, *, tutor: Tutor | None = None
    ) -> None:
        """`players` has `human` or an agent for each seat, or just one to take every seat but the first.

        With a `tutor`, a stand-in plays for any agent that is still in training. Without one, its first move waits.
        """
        self.tutor = tutor
        self.seed = secrets.randbits(48) if seed is None else seed
        self.state = game.start(self.seed)
        if len(players) <= 1:
            players = [HUMAN, *[players[0] if players else "default"] * (game.seats - 1)]
        if len(players) != game.seats:
            raise RulekitError(f"{len(players)} players are named, but the seats of {game.name} are {game.seats}.")
        self.players = list(players)
        self._agents: dict[tuple[Game, int, str], Agent] = {}  # kept, since each builds on what it has worked out
        self._adviser = Adviser(game)
        self._stopped_at: Step | None = None  # where a rule error was met, in a game with secrets
        self._script: Script | None = None  # while the state is only a replay of it
        for seat, player in enumerate(players):
            self.assign(seat, player)

    @property
    def game(self) -> Game:
        return self.state.game

    @property
    def humans(self) -> list[int]:
        return [seat for seat, player in enumerate(self.players) if player == HUMAN]

    @property
    def awaits_agent(self) -> bool:
        return self.state.player is not None and self.players[self.state.player] != HUMAN

    @property
    def script(self) -> Script:
        """The game as it was really played. No change of the rules alters it, until someone plays on or undoes."""
        return self._script or Script.of(self.state)

    @property
    def is_as_played(self) -> bool:
        return self._script is None or self._script.is_played_out_in(self.state)

    @property
    def set_aside(self) -> int:
        """How many of the script's moves the rules do not now allow."""
        return len(self._script.record.moves) - self.state.last.number if self._script else 0

    def assign(self, seat: int, player: str) -> None:
        if player != HUMAN:
            self._playing_as(self.game, player)
        self.players[seat] = player

    def _playing_as(self, game: Game, player: str) -> str:
        """The agent itself, or else its stand-in, while its training is begun."""
        needed = enrolments_of(resolve_agents(game, [player]), count=1)
        tutor = self.tutor
        if tutor is None or not needed or (tutor.game is game and all(map(tutor.request, needed))):
            return player
        return str(untrained_spec(game))

    @property
    def training_news(self) -> str:
        """Why a stand-in is playing, if one is."""
        tutor = self.tutor
        if tutor is None or not (tutor.is_training or tutor.error):
            return ""
        name = untrained_spec(self.game).name
        if tutor.error:
            news = _("A quick stand-in, {name}, plays and hints, as the players met an error in their practice games.")
            return f"{news.format(name=name)}\n{tutor.error}"
        news = _("Training the players: {share}. A quick stand-in, {name}, plays and hints until they are ready.")
        return news.format(share=f"{tutor.share:.0%}", name=name)

    def play(self, move: Move | str, *, openly: bool = False) -> None:
        """Make a move. Unless it is made `openly`, a refusal or an error says no more than the mover may know."""
        if self._stopped_at is self.state.last and not openly:
            raise IllegalMove(_(_STOPPED))
        if reason := self.state.view(self.state.player or 0).why_not(move):
            raise IllegalMove(str(reason))
        try:
            self.state.play(move)
        except RuleError as error:
            if openly or not self.game.program.has_secrets:
                raise
            # That the move went wrong may itself tell a secret, so the seat cannot just try another.
            self._stopped_at = self.state.last
            first = error.without_values().diagnostics[0]
            raise RuleError(evolve(first, hint="\n".join(filter(None, (first.hint, _(_STOPPED)))))) from None
        self._script = None

    def told(self, error: Exception, *, openly: bool = False) -> str:
        """An error as the people at the table may be shown it."""
        is_discreet = self.game.program.has_secrets and not openly
        return str(error.without_values() if isinstance(error, RuleError) and is_discreet else error)

    def advice(self, state: State) -> Move:
        """What the seat's agent would play, or the game's own player for a human. It sees only that seat's view."""
        if state.player is None:
            raise IllegalMove(_("The game is over."))
        view = state.view(state.player)
        player = self.players[state.player]
        if len(moves := view.legal_moves()) == 1:
            return moves[0]
        key = (state.game, state.player, self._playing_as(state.game, "default" if player == HUMAN else player))
        if key not in self._agents:
            self._agents[key] = agent(key[2], seed=self.seed + state.player)
        return self._agents[key].choose(view)

    def hint(self) -> Hint:
        """A move that is proved best, with what it leads to, or else the agent's advice."""
        proved = None if self.state.is_over else self._adviser.hint(self.state)
        return proved or Hint(self.advice(self.state))

    def undo(self, seat: int | None = None) -> None:
        """Take back the last move of this seat, or else of any person, and all that followed it."""
        movers = self._movers_to_undo(seat)
        if not any(step.seat in movers for step in self.state.history):
            raise IllegalMove(_("There is no move to take back."))
        while True:
            mover = self.state.last.seat
            self.state.undo()
            if mover in movers:
                break
        self._script = None

    @property
    def can_undo(self) -> bool:
        return any(step.seat in self._movers_to_undo(None) for step in self.state.history)

    def _movers_to_undo(self, seat: int | None) -> Sequence[int]:
        return [seat] if seat is not None else self.humans or range(self.game.seats)

    def take_up(self, state: State, script: Script) -> None:
        """Go on from a state that is the script's, or as much of it as could be played."""
        self.state = state
        self._script = script

    def adopt(self, game: Game) -> Stop | None:
        """Play the game so far again under other rules. If it stops short, say why."""
        script = self.script
        state, stop = script.replay(game, self.seed)
        self.take_up(state, script)
        self._agents.clear()
        if self.tutor:
            self.tutor.stop()
            self.tutor = Tutor(game)
        self._adviser = Adviser(game)
        self.seat_all(self.players)
        return stop

    def seat_all(self, players: Sequence[str]) -> None:
        """The game's own player takes any seat that is left over, or whose agent cannot play this game."""
        self.players = ["default"] * self.game.seats
        for seat, player in enumerate(players[: self.game.seats]):
            with suppress(RulekitError):
                self.assign(seat, player)
