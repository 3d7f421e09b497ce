"""The one game that is open, and all that can be done to it. Every tab of the browser shows the same."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from attrs import evolve

from rulekit.errors import DiagnosedError, LoadError, RulekitError
from rulekit.i18n import _
from rulekit.language import Variant, confined, parse_variant
from rulekit.play import Game, Move, State, View, load
from rulekit.play.records import Record
from rulekit.present.table.match import HUMAN, Match
from rulekit.present.table.script import Script, Stop
from rulekit.present.table.tutor import Tutor
from rulekit.web.agents import agent_names
from rulekit.web.comparison import ComparisonRun
from rulekit.web.file_index import FileIndex, Stamps, stamps
from rulekit.web.invitations import Invitations
from rulekit.web.keeping import LeftGame, LeftGames, players_from, replayed
from rulekit.web.params import known_among, with_known_params
from rulekit.web.screen import Screen

FIRST_GAME = "kaisen"
_FEWEST_GAMES = 2


class Workbench:
    """Use it inside `working()`. Agents think on a thread of their own, so the page stays alive meanwhile."""

    def __init__(
        self,
        folder: Path,
        variant: str | None = None,
        *,
        players: Sequence[str] = (),
        seed: int | None = None,
        engine: str = "native",
        pause: float = 0.45,
        invitations: Invitations | None = None,
    ) -> None:
        """`pause` is the least time in seconds that an agent takes over a move, so that people can follow."""
        self.files = FileIndex(folder)
        self.engine = engine
        self.pause = pause
        self._seed = seed
        self.match: Match | None = None
        self.screen = Screen(invitations)
        self.paused = False
        self.error = ""  # why the files do not load
        self.stop: Stop | None = None
        self.left = LeftGames()
        self.invitations = invitations
        self.kept = ""  # what came of saving a game with guests, once it was over
        self.comparison: ComparisonRun | None = None
        self.on_close: list[Callable[[], None]] = []  # for other pages that work in the background
        self.stamp = ""  # changes whenever the page should
        self.epoch = 0  # counts the times that play has gone back or begun again
        self._unticked: dict[str, Any] = {}  # the params of house rules that are no longer ticked
        self._awaited: LeftGame | None = None  # to be taken up as soon as its rules load
        self._lock = threading.RLock()
        self._watched: Stamps = {}
        self._agents: threading.Thread | None = None
        self._closed = threading.Event()
        with self.working():
            self.files.rescan()
            named = parse_variant(variant or next(iter(self._own_games()), FIRST_GAME))
            self.variant = self._respelled(named)
            self._load(players or ([HUMAN] if invitations else ()))

    @contextmanager
    def working(self) -> Iterator[None]:
        with self._lock, confined(self.files.folder):
            yield

    def close(self) -> None:
        self._closed.set()
        for wind_up in self.on_close:
            wind_up()
        self._stop_training(wait=True)
        if self.comparison:
            self.comparison.cancel.set()
            self.comparison.thread.join(5)

    @property
    def playing(self) -> Match:
        if self.match is None:
            raise RulekitError(_("No game is open."))
        return self.match

    @property
    def designer(self) -> bool:
        return self.screen.designer

    @designer.setter
    def designer(self, on: bool) -> None:
        self.screen.designer = on

    @property
    def position(self) -> State | View:
        """What the host's screen is for. Only the designer's view is the true state."""
        return self.playing.state if self.designer else self.playing.state.view(self.screen.viewer)

    @property
    def may_move(self) -> bool:
        return self.screen.may_move(self.playing)

    @property
    def stopped(self) -> str:
        """Why play cannot go on as it did, as far as whoever has the screen may know."""
        viewer = None if self.match is None or self.screen.is_covered(self.match) else self.screen.viewer
        return self.stop.told(viewer, openly=self.designer) if self.stop else ""

    @property
    def waits_for_host(self) -> bool:
        """Play is paused, and the move is an agent's or a guest's."""
        player = self.playing.state.player
        return self.paused and player is not None and player not in self.screen.seats(self.playing)

    def told(self, error: Exception) -> str:
        return self.match.told(error, openly=self.designer) if self.match else str(error)

    @property
    def is_mendable(self) -> bool:
        """The error lies in a file that is being watched, rather than in the name of the variant."""
        return bool(self._watched)

    def changed(self) -> None:
        """Settle whose view is shown, tell the page, and let any agent that is due move."""
        if match := self.match:
            self.screen.settle(match)
            if match.awaits_agent and not self.paused and self._agents is None:
                self._agents = threading.Thread(target=self._move_agents, daemon=True)
                self._agents.start()
        self.stamp = secrets.token_hex(8)

    def notice_files(self) -> None:
        """Reload if a file has been saved. While loading fails, any file may be the cure."""
        moved = self.files.rescan()
        if stamps(self._watched) != self._watched or (moved and self.error):
            self._load()
        elif moved:
            self.changed()

    def open(self, variant: Variant) -> None:
        """Other rules or params replay the moves so far. Another game is as it was last left, or starts afresh."""
        if variant.game == self.variant.game:
            self.variant = self._with_params_of_its_rules(variant)
            self._load()
            return
        self._leave(for_another_game=True)
        self._unticked = {}
        if left := None if variant.rules or variant.params else self.left.take_of(variant.game):
            self._return_to(left)
        else:
            self.variant = variant
            self._load([HUMAN] if self.invitations else ())

    def restart(self) -> None:
        match = self.playing
        self.left.keep(match, match.script.record.variant)
        self._begin(Match(match.game, match.players, self._seed, tutor=match.tutor))

    def go_back(self, number: int) -> None:
        """To one of the games that were left."""
        left = self.left.take(number)
        self._leave()
        self._return_to(left)

    def play(self, move: Move | str) -> None:
        if not self.may_move:
            raise RulekitError(_("The game is over.") if self.playing.state.is_over else _("It is not your move."))
        self.make(move, openly=self.designer)

    def make(self, move: Move | str, *, openly: bool = False) -> None:
        """The move of whoever is to move. The caller answers for it that it is theirs."""
        match = self.playing
        mover = match.state.player
        self._keep_what_was_played()
        match.play(move, openly=openly)
        if self.invitations:
            self.invitations.undo_asked -= {mover}
            if match.state.is_over:
                self._keep_finished_game()
        self.resume()

    def undo(self, seat: int | None = None) -> None:
        self._keep_what_was_played()
        self.playing.undo(seat)
        self._go_to_another_position(None, paused=not self.playing.humans)
        self.changed()

    def resume(self) -> None:
        self.stop = None
        self.paused = False
        self.changed()

    def halt(self, seat: int | None, error: Exception) -> None:
        """A move that was not made at this screen has failed."""
        what = _("Seat {seat} could not move.").format(seat=seat)
        self.stop = Stop(f"{what}\n{self.told(error)}")
        self.paused = True
        self.changed()

    def assign(self, seat: int, player: str) -> None:
        if seat not in range(self.playing.game.seats):
            raise RulekitError(_("There is no seat {seat}.").format(seat=seat))
        self.playing.assign(seat, player)
        self.changed()

    def save(self) -> str:
        """A record holds every secret, so it goes into the folder and not to the page.

        While moves are set aside, it is the whole game that is saved, with the rules that it was played by.
        """
        match = self.playing
        path = self.files.fresh_record(match.game.rules.game.name)
        record = match.script.record if match.set_aside else Record.of(match.state)
        evolve(record, players=tuple(match.players)).save(path)
        self.notice_files()
        return path

    def restore(self, path: str) -> None:
        record = Record.read(path)
        game = record.game(self.engine)
        state, stop = replayed(record, game)
        seated = self.match.players if self.match else []
        has_players = len(record.players) == game.seats
        players = record.players if has_players else seated if len(seated) == game.seats else [HUMAN]
        match = Match(game, [HUMAN], tutor=Tutor(game))
        match.take_up(state, Script(record) if state.last.number < len(record.moves) else Script.of(state))
        match.seat_all(players_from(players, [*agent_names(game), *seated]))
        self._leave()
        self.variant = self._respelled(game.variant)
        self.error = ""
        self._watch(game)
        # An agent waits unless it is sure that the move is its own to make.
        self._begin(match, stop=stop, paused=bool(stop) or not (has_players and match.humans))

    def compare(self, agent: str, games: int | None) -> None:
        if self.error:
            raise RulekitError(_("Mend the error first: the rules as they now stand do not load."))
        if self.comparison and self.comparison.thread.is_alive():
            raise RulekitError(_("A comparison is running already."))
        if games is not None and games < _FEWEST_GAMES:
            raise RulekitError(_("A comparison takes at least {count} games.").format(count=_FEWEST_GAMES))
        self.comparison = ComparisonRun(self.playing.game, agent, games)

    def _stop_training(self, *, wait: bool = False) -> None:
        if self.match and self.match.tutor:
            self.match.tutor.stop(wait=wait)

    def _own_games(self) -> list[str]:
        """Those in the folder itself, and not further down."""
        games = (word for word, entry in self.files.own.items() if entry.kind == "game")
        return [word for word in games if Path(word).parent.resolve() == self.files.folder]

    def _respelled(self, variant: Variant) -> Variant:
        word = self.files.word_for
        params = {name: word(value) if isinstance(value, str) else value for name, value in variant.params.items()}
        return evolve(variant, game=word(variant.game), rules=tuple(map(word, variant.rules)), params=params)

    def _with_params_of_its_rules(self, variant: Variant) -> Variant:
        """The params of a house rule go when it is unticked, and come back with it."""
        with suppress(LoadError):  # loading will show it
            if set(self.variant.rules) - set(variant.rules):
                kept = with_known_params(variant)
                self._unticked |= {name: value for name, value in variant.params.items() if name not in kept.params}
                variant = kept
            if self._unticked and set(variant.rules) - set(self.variant.rules):
                back = {name: self._unticked.pop(name) for name in known_among(variant, self._unticked)}
                variant = evolve(variant, params={**back, **variant.params})
        return variant

    def _leave(self, *, for_another_game: bool = False) -> None:
        if match := self.match:
            variant = self.variant if for_another_game else match.script.record.variant
            self.left.keep(match, variant, for_another_game=for_another_game)
        self._stop_training()
        self.match = None
        self.screen.chart = ""

    def _return_to(self, left: LeftGame) -> None:
        self.variant = self._respelled(left.variant)
        self._awaited = left
        self._load()

    def _keep_what_was_played(self) -> None:
        """Before play goes on from a replay that is not the whole of it."""
        if not (match := self.playing).is_as_played:
            self.left.keep(match, match.script.record.variant)

    def _keep_finished_game(self) -> None:
        try:
            self.kept = _("Saved as {path}.").format(path=self.save())
        except RulekitError as error:
            self.kept = str(error)

    def _go_to_another_position(self, stop: Stop | None, *, paused: bool) -> None:
        self.stop = stop
        self.paused = paused
        self.kept = ""
        self.epoch += 1
        if self.invitations:
            self.invitations.undo_asked.clear()

    def _begin(self, match: Match, *, stop: Stop | None = None, paused: bool = False) -> None:
        self.match = match
        self.screen.begin(match, is_first=self.epoch == 0)
        self._go_to_another_position(stop, paused=paused)
        self.changed()

    def _load(self, players: Sequence[str] = ()) -> None:
        """If the files do not load, the game goes on under the last rules that did."""
        self._watched = before = stamps(self._watched)
        try:
            game = load(self.variant, engine=self.engine)
            self._play_under(game, players)
            self._watch(game)
            self._watched |= {path: stamp for path, stamp in before.items() if path in self._watched}
            self.error = ""
        except RulekitError as error:
            self.error = str(error)
            faults = error.diagnostics if isinstance(error, DiagnosedError) else ()
            self._watched = stamps(fault.span.source.path for fault in faults if fault.span) | before
        self.changed()

    def _play_under(self, game: Game, players: Sequence[str]) -> None:
        """Agents wait in any position that play has not really reached, so that the rules can be changed back."""
        left = self._awaited
        if self.match:
            stop = self.match.adopt(game)
            self._go_to_another_position(stop, paused=not self.match.is_as_played)
        elif left and self._respelled(left.variant).game == self.variant.game:
            state, stop = left.script.replay(game, left.seed)
            match = Match(game, [HUMAN], left.seed, tutor=Tutor(game))
            match.take_up(state, left.script)
            match.seat_all(left.players)
            self._begin(match, stop=stop, paused=not match.is_as_played)
        else:
            self._begin(Match(game, players, self._seed, tutor=Tutor(game)))
        self._awaited = None

    def _watch(self, game: Game) -> None:
        self._watched = stamps(map(str, game.rules.locations))

    def _move_agents(self) -> None:
        while not self._closed.is_set():
            with self.working():
                match = self.match
                if match is None or not match.awaits_agent or self.paused:
                    self._agents = None
                    return
                state = match.state.copy()
                players = list(match.players)
                due = time.monotonic() + self.pause
            answer: Move | Exception
            try:
                answer = match.advice(state)
                self._closed.wait(due - time.monotonic())
            except Exception as error:  # a user's own agent may raise anything, and the page must hear of it
                answer = error
            with self.working():
                if self.match is match and match.state.last is state.last and match.players == players:
                    self._take_answer(state.player, answer)

    def _take_answer(self, seat: int | None, answer: Move | Exception) -> None:
        if isinstance(answer, Exception):
            self.halt(seat, answer)
            return
        try:
            self.make(answer, openly=self.designer)
        except Exception as error:  # the agent's answer may be no move at all
            self.halt(seat, error)
