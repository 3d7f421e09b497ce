"""The same variants at other levels of skill, and whether strong play kills any of them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from attrs import evolve, frozen

from rulekit.agents.algorithm import Spec
from rulekit.agents.batch import replay_game, resolve_agents
from rulekit.agents.enrolling import enrolments_of
from rulekit.agents.learning.school import LEVELS
from rulekit.agents.spec import parse_spec
from rulekit.i18n import _
from rulekit.lab.results import Kill, Level
from rulekit.lab.running.dispatcher import Dispatcher
from rulekit.lab.running.skill import at_level
from rulekit.lab.running.trials import play_again
from rulekit.lab.statistics.measures import DRAWS, HEADLINES, seat_payoff
from rulekit.lab.statistics.trial import Trial
from rulekit.lab.statistics.wording import counted, listed
from rulekit.play import Game, State

_SHARE = 5  # a level that is only plotted takes one game for every so many of the others
_LEAST_GAMES = 100
_FEWEST_TO_JUDGE = 20
_DEAD = {"drawn": 0.9, "unfinished": 0.9, "foregone": 0.98}  # shares of the games. Nine wins in ten are only an edge
_ALIVE = 0.8  # no one way of ending has so large a share
_HASTY_EFFORT = 500  # a fortieth of the usual
_MOVES_TOLD = 6

How = Literal["drawn", "unfinished", "foregone"]


class _Rut(NamedTuple):
    """A way in which games end, and the share that do."""

    how: How
    share: float
    winner: int = 0


def other_levels(game: Game, player: str) -> list[str]:
    """Players that need no training beyond this one's, with it among them, from the weakest to the strongest."""
    spec = parse_spec(player)
    if spec.name in LEVELS:
        return ["random", *(at_level(player, level) for level in LEVELS)]
    hasty = []
    if spec.name == "greedy" and game.program.has_secrets:
        hasty.append(Spec(spec.name, {**spec.options, "worlds": 1}))
    elif spec.name in ("monte-carlo", "mcts"):
        options = {key: value for key, value in spec.options.items() if key != "budget"}
        hasty.append(Spec(spec.name, {**options, "effort": _HASTY_EFFORT}))
    return list(dict.fromkeys(["random", *(resolve_agents(game, [str(it)])[0] for it in hasty), player]))


@frozen(eq=False)
class Ladder:
    """For each level, from the weakest, a trial of each variant."""

    rungs: dict[str, Sequence[Trial]]
    player: str  # the run's own

    @classmethod
    def climb(cls, dispatcher: Dispatcher, trials: Sequence[Trial], *, always: bool) -> "Ladder | None":
        """Unless `always`, only if some variant is in a rut. The run needs one player throughout, and not random."""
        player, *others = {agent for trial in trials for agent in trial.task.agents}
        if others or player == "random" or not (always or any(map(_is_dead, trials))):
            return None
        games = trials[0].tally.games
        count = min(games, max(_LEAST_GAMES, games // _SHARE))
        levels = other_levels(trials[0].game, player)
        again = partial(play_again, dispatcher, trials, count=count, sheet=None)
        return cls({level: trials if level == player else again([level]) for level in levels}, player)

    @property
    def _below(self) -> list[str]:
        """The nearest first."""
        levels = list(self.rungs)
        return levels[: levels.index(self.player)][::-1]

    def second_level(self) -> str:
        """The furthest from the run's own, short of random play. But a variant that is dead must live there."""
        dead = [n for n, trial in enumerate(self.rungs[self.player]) if _is_dead(trial)]
        trained = [level for level in self.rungs if level not in ("random", self.player)]
        usual = trained[-1] if parse_spec(self.player).name == "novice" else next(iter(trained), "random")
        return max([usual, *self._below], key=lambda level: sum(_is_alive(self.rungs[level][n]) for n in dead))

    def with_rung(self, level: str, trials: Sequence[Trial]) -> "Ladder":
        return evolve(self, rungs={**self.rungs, level: trials})

    def levels(self) -> tuple[Level, ...]:
        names = [measure.name for measure in (*HEADLINES, seat_payoff(0))]
        return tuple(
            Level(level, it.name, it.tally.games, {name: it.figure(name) for name in names if name in it.estimates})
            for level, trials in self.rungs.items()
            for it in trials
        )

    def kills(self, dispatcher: Dispatcher) -> Iterator[Kill]:
        for n, trial in enumerate(self.rungs[self.player]):
            levels = sorted(self._below, key=lambda level: level != self.second_level())
            living = next((level for level in levels if _is_alive(self.rungs[level][n])), None)
            if _is_dead(trial) and living and not trial.failures:  # a weak player's rut is its own
                rut = _rut(trial)
                number, state = _example(dispatcher, trial, rut)
                yield Kill(trial.name, rut.how, rut.share, number, _story(state), living)


def _rut(trial: Trial) -> _Rut:
    """The commonest way for a game to end that leaves nothing to play for."""
    tally = trial.tally
    ruts = [_Rut("unfinished", tally.total("unfinished") / tally.games)]
    if not trial.is_cooperative and not trial.game.program.has_payoff:
        ruts.append(_Rut("drawn", tally.total(DRAWS.name) / tally.games))
        ruts += [_Rut("foregone", tally.total(f"wins@{n}") / tally.games, n) for n in range(trial.game.seats)]
    return max(ruts, key=lambda rut: rut.share)


def _is_dead(trial: Trial) -> bool:
    rut = _rut(trial)
    return trial.tally.games >= _FEWEST_TO_JUDGE and rut.share >= _DEAD[rut.how]


def _is_alive(trial: Trial) -> bool:
    return _rut(trial).share < _ALIVE


def _example(dispatcher: Dispatcher, trial: Trial, rut: _Rut) -> tuple[int, State]:
    """The first game of the first group in which the most games ended so."""
    column = {"drawn": DRAWS.name, "unfinished": "unfinished", "foregone": f"wins@{rut.winner}"}[rut.how]
    columns = trial.tally.columns
    number = int((columns[column] / columns["games"]).argmax())
    task = trial.task
    dispatcher.schooling.provide((trial.game, enrolment) for enrolment in enrolments_of(task.agents, number, 1))
    return number, replay_game(trial.game, task.agents, task.seed, number)


def _story(state: State) -> str:
    moves = [f"`{step.move}`" for step in state.history[1:]]
    end = _("it ends by `{ending}`").format(ending=state.ending.name) if state.ending else _("it is cut off")
    told = _("The moves are") if len(moves) <= _MOVES_TOLD else _("The last are")
    return _("{end} after {moves}. {told} {last}").format(
        end=end, moves=counted(len(moves), "move"), told=told, last=listed(moves[-_MOVES_TOLD:])
    )
