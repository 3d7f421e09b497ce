"""A player that is built and ready to be seated."""

import weakref
from collections.abc import Iterable

from rulekit import limits
from rulekit.agents import scratch
from rulekit.agents.decision import Decision, begin_game, decide_now
from rulekit.agents.results import with_remark
from rulekit.beliefs.belief import Belief
from rulekit.beliefs.log import new_log, record_entries
from rulekit.beliefs.samplers import new_belief
from rulekit.engine.native import NativeMachine
from rulekit.kernels.engine import Engine, add_entries, new_engine
from rulekit.kernels.intrinsics import Task, untie
from rulekit.kernels.jit import kernel
from rulekit.kernels.memory import S, Words
from rulekit.kernels.rules import is_certain
from rulekit.play import Game, Move, View
from rulekit.program import abi
from rulekit.program.abi import Entry


class Player:
    """It can take any seat, game after game, but only one seat at a time, in one thread.

    An algorithm says what it needs: the engine's `entries` that it will run, the seat's `log` or just its present
    `observation`, and how many `worlds`. It pays for nothing else. It then makes a struct of its own round `decision`,
    and hands that to `chooses_by`.
    """

    def __init__(
        self,
        game: Game,
        *,
        entries: Iterable[Entry] = (),
        log: bool = False,
        observation: bool = False,
        worlds: int = 0,
        sampler: str = "auto",
    ) -> None:
        self.game = game
        machine = scratch.area(game.program, lambda: NativeMachine(game.program))
        self.engine, self.machine = new_engine(game, entries, machine)
        self.decision = Decision(engine=self.engine, choose=Task(), moves=Words.zeros(limits.LEGAL_MOVES))
        weakref.finalize(self, untie, self.decision).atexit = False
        self._worlds = worlds
        self._sampler = sampler
        if log or (worlds and not is_certain(game.program)):
            self._keep_log()
        elif observation:
            self._keep_log()
            self.decision.log.is_brief = True
        elif worlds:  # the log would only give the true position, so the referee hands that over
            belief = Belief(engine=self._sampling_engine(), states=Words.zeros(game.program.state_words), count=1)
            self.decision.update(has_belief=True, belief=belief)

    def _sampling_engine(self) -> Engine:
        """The same machine, with a count of its own."""
        return Engine(rules=self.engine.rules, work=self.engine.work, entries=self.engine.entries)

    def _keep_log(self) -> None:
        log = new_log(self.game.program)
        self.decision.update(has_log=True, log=log)
        if self._worlds:
            add_entries(self.engine, self.machine, [Entry.LEGAL])
            belief = new_belief(self.game, self.machine, self._sampling_engine(), log, self._worlds, self._sampler)
            self.decision.update(has_belief=True, belief=belief)

    def chooses_by(self, search: kernel[S], data: S) -> "Player":
        self.decision.choose = Task(function=search.address, data=data)
        return self

    @property
    def is_random(self) -> bool:
        return not self.decision.choose.function

    @property
    def search_calls(self) -> int:
        """The engine calls and playout moves of all its searches so far."""
        return self.engine.calls

    @property
    def sampler_calls(self) -> int:
        return self.decision.belief.engine.calls if self.decision.has_belief else 0

    def error(self) -> BaseException:
        """Why its last decision failed."""
        remark = f"The player in seat {self.decision.seat} met this while it looked ahead."
        return with_remark(self.machine.error(), remark)

    def follow(self, seat: int, number: int, key: int) -> None:
        """Begin a game with no referee. `choose` then plays it just as under the referee."""
        if not self.decision.has_log:
            self._keep_log()
        begin_game(self.decision, seat, number, key)

    def choose(self, view: View) -> Move:
        """The view must carry on from the last one since `follow`."""
        decision = self.decision
        legal = view.log[-1].legal
        record_entries(decision.log, view.log[decision.log.length :])
        decision.moves.span(len(legal))[:] = legal
        decision.update(move_number=len(view.log) - 1, move_count=len(legal))
        code = decide_now(decision)
        if code == abi.FAILED:
            raise self.error()
        return view.game.notation.move(code)
