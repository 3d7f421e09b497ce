"""Seating players by name."""

from collections.abc import Sequence

from rulekit.agents import scratch
from rulekit.agents.algorithm import Spec
from rulekit.agents.match import Match
from rulekit.agents.player import Player
from rulekit.agents.plugins import PythonAgent
from rulekit.agents.referee import Referee
from rulekit.agents.spec import algorithm_of, is_built_in
from rulekit.agents.steering import Steerer
from rulekit.kernels.intrinsics import Task
from rulekit.kernels.jit import C_FUNCTION, address_of
from rulekit.play import Game, State
from rulekit.program import abi


def play_named(match: Match, specs: Sequence[Spec], steerer: Steerer | None = None, *, compiled: bool = True) -> None:
    """Play a match between the players that some resolved specs name."""
    seats = [_build(match, spec) for spec in specs]
    if steerer:
        steerer.take_over(seats)
    match.seat(seats)
    try:
        match.play(compiled=compiled)
    finally:
        for player, *_ in seats:
            if isinstance(player, _Guest):
                player.leave()


def _build(match: Match, spec: Spec) -> list[Player]:
    """The players that take turns in a seat. A school that gets none of these games is not built."""
    game = match.game
    if not is_built_in(spec):
        return [_Guest(game, spec, match.referee)]
    algorithm = algorithm_of(spec)
    schools = algorithm.schools(game, spec)
    needed = {number % schools for number in match.numbers[:schools]}
    shift = int(match.is_rematch)  # a school that met the same luck again would mostly play the same game
    with scratch.sharing():
        return [
            algorithm.build(game, spec, (turn + shift) % schools) if turn in needed else Player(game)
            for turn in range(schools)
        ]


class _Guest(Player):
    """A user's Python agent. It follows the game on a `State` of its own, from which the agent gets views."""

    failure: BaseException
    state: State
    agent: PythonAgent

    def __init__(self, game: Game, spec: Spec, referee: Referee) -> None:
        super().__init__(game)
        self.spec = spec
        self.seed = referee.seed
        self.codes = referee.codes
        self.callback = C_FUNCTION(self._answer)
        self.decision.choose = Task(function=address_of(self.callback), data=self.decision)

    def leave(self) -> None:
        """The callback and the guest hold each other, which would keep the run's memory until the next collection."""
        del self.callback

    def error(self) -> BaseException:
        return self.failure

    def _answer(self, _: int) -> int:
        decision = self.decision
        try:
            if decision.is_first:
                self.state = self.game.start(self.seed, number=decision.game)
                self.agent = PythonAgent(self.spec.name, self.spec.options, decision.key)
            for n in range(self.state.last.number, decision.move_number):
                self.state.play(self.game.notation.move(self.codes[n]))
            return self.agent.choose(self.state.view(decision.seat)).code
        except BaseException as error:  # an exception cannot cross the referee
            self.failure = error
            return abi.FAILED
