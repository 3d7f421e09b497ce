"""Solving an open game from the whole graph of its positions, whatever its chance, cycles and seats."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rulekit.agents.decision import Decision, decision_key
from rulekit.agents.player import Player
from rulekit.agents.solving import graph as graphs
from rulekit.agents.solving.aside import set_aside, wind_back
from rulekit.agents.solving.components import find_components, new_components
from rulekit.agents.solving.counters import Counter
from rulekit.agents.solving.graph import START, Graph, add_root, explore, new_graph
from rulekit.agents.solving.iteration import DISCOUNT, Iteration, iterate, new_iteration
from rulekit.agents.solving.keys import ABSENT, find
from rulekit.agents.solving.limit import NEGLIGIBLE, error_of_limit, payoffs_at_limit
from rulekit.agents.solving.solution import EXACT, OpenPlayer, OpenSolution, Rating
from rulekit.agents.solving.survey import Survey
from rulekit.agents.solving.workspace import TooLarge, Unsuited, Workspace, roughly, rounded_up
from rulekit.i18n import _
from rulekit.kernels.engine import run
from rulekit.kernels.intrinsics import Task, below, copy, perform
from rulekit.kernels.jit import compiled, kernel
from rulekit.kernels.memory import Struct, Words
from rulekit.kernels.rules import is_certain
from rulekit.play import State
from rulekit.program.abi import Entry
from rulekit.program.types import INT

COUNTLESS = "chance can go too many ways in a single move"
_LATEST = 10_000  # positions
_LARGE = 100
_ITERATION_ERROR = 1e-10  # value iteration stops when the values change by a ten-thousandth of this


def most_positions(workspace: Workspace, survey: Survey) -> float:
    """How many positions like those of the survey the memory and the effort allow."""
    edges = survey.moves * (graphs.BYTES_PER_MOVE + graphs.BYTES_PER_EDGE * math.sqrt(survey.outcomes))
    by_memory = workspace.memory / (graphs.bytes_per_position(workspace.game.program) + edges)
    return min(by_memory, workspace.calls_left / (survey.moves * (1 + 2 * survey.outcomes)))


class Expectimax(OpenSolution):
    def __init__(self, workspace: Workspace, counters: Sequence[Counter]) -> None:
        """The counters are set aside. At most one of them has a limit. Raises `Unsuited` if the game is not open."""
        super().__init__(workspace)
        program = self.game.program
        self.solved = 0  # the positions before this have their values
        self.graph = new_graph(workspace, set_aside(counters))
        self.components = new_components(self.graph)
        self._explore()
        least, most = payoffs_at_limit(self.graph, program.payoff_bounds)
        # With its limit set aside, a game that never ends stands for one that reaches the limit.
        self.iteration = new_iteration(self.components, least if least == most else [0.0] * program.seats)
        self._settle()
        self.method = "value iteration" if self.iteration.has_cycles else "expectimax"
        if is_certain(program):
            self.method = "retrograde analysis"
        self.values = self._rating(START).values
        self.size = self.graph.index.count - 1
        self.calls = workspace.engine.calls
        limited = self.limited = next((counter for counter in counters if counter.limit is not None), None)
        error = error_of_limit(workspace, self.components, limited) if limited else 0.0
        if self.iteration.has_cycles and not is_certain(program):
            error = max(error, _ITERATION_ERROR)
        self.error = None if self.iteration.is_unsettled else error
        self.exact = self.error is not None and self.error < EXACT
        self.is_playable = self.error is not None
        self.exploitability = math.nan if self.error is None else self.error
        is_endless_drawn = self.iteration.has_cycles and 0 in self.iteration.endless.array
        self.can_draw = is_endless_drawn or 0 in self._endings()
        self.notes = tuple(self._notes(limited))

    def _endings(self) -> NDArray[np.float64]:
        """The payoffs of each position in which the game is over."""
        graph = self.graph
        rows = graph.values.span(graph.index.count * graph.width).reshape(-1, graph.width)
        return rows[graph.movers.span(len(rows)) < 0, :-1]

    def holds_at(self, state: State) -> bool:
        counter = self.limited
        if counter is None:
            return True
        return all(abs(state.words[at] - counter.initial) <= counter.distance / 4 for at in counter.addresses)

    def _notes(self, limited: Counter | None) -> list[str]:
        notes = []
        if self.error is None:
            notes.append(_("The values kept changing round a cycle of positions, so they are only the last estimate."))
        elif limited:
            slight = _("The limit on `{name}` was set aside. That changes the values by less than {error}.")
            harmless = _("The limit on `{name}` was set aside. That changes the values not at all.")
            note = slight if self.error else harmless
            name = self.game.rules.called(limited.variable.name)
            notes.append(note.format(name=name, error=rounded_up(max(self.error, NEGLIGIBLE))))
        elif self.iteration.has_cycles:
            notes.append(_("Positions can recur. A game that never ends counts as a draw, or a payoff of 0."))
        endings = self._endings()
        is_duel = self.game.seats == 2 and len(np.unique(endings.sum(axis=1))) <= 1
        is_team = bool(np.all(endings == endings[:, :1]))
        if not is_duel and not is_team:
            notes.append(
                _(
                    "Each seat plays for its own payoff alone. Between equal moves it takes the quickest gain or the "
                    "slowest loss, and then picks at random. Seats that break ties otherwise may get other values."
                )
            )
        return notes

    def _explore(self) -> None:
        graph = self.graph
        try:
            self.workspace.run(explore, graph, lambda: f"Listing the positions: {roughly(graph.index.count)} so far")
        except Unsuited:
            if graph.observations.hides_chance and not self.solved:
                raise
            raise TooLarge("a seat does not see all" if graph.observations.hides_chance else COUNTLESS) from None
        except TooLarge as error:
            error.known += self._runaways()
            raise

    def _runaways(self) -> list[str]:
        """A number with no declared range may be why the positions do not run out."""
        words = self.game.program.state_words
        count = self.graph.index.count
        latest = self.graph.states.span(count * words).reshape(count, words)[-_LATEST:]
        reached = [
            (int(np.abs(latest[:, address]).max()), variable.name)
            for variable in self.game.program.variables
            if variable.type is INT
            for _keys, address in variable.addresses()
        ]
        size, name = max(reached, default=(0, ""))
        if size <= _LARGE:
            return []
        return [f"`{name}` had reached {size:,}. If the rules let it grow without end, give it a cap."]

    def _settle(self) -> None:
        count = self.graph.index.count
        self.workspace.run(find_components, self.components, lambda: f"Ordering {roughly(count)} positions")
        iteration = self.iteration
        self.workspace.run(
            iterate, iteration, lambda: f"Rating {roughly(count)} positions: {iteration.done / count:.0%}"
        )
        self.solved = count

    def _position(self, state: State) -> int:
        """Its number in the graph, which grows if need be."""
        graph = self.graph
        graph.state.span(len(state.words))[:] = state.words
        wind_back(graph.aside, graph.state)
        key = run(graph.engine, Entry.POSITION_KEY, graph.state, 0, 0)
        if not 0 <= find(graph.index, key) < self.solved:
            self.workspace.run(add_root, graph, str)
            self._explore()
            self._settle()
        return find(graph.index, key)

    def _rating(self, position: int) -> Rating:
        *values, promptness = (self.graph.values + position * self.graph.width).span(self.graph.width).tolist()
        endless = self.iteration.endless.array.tolist()
        is_timed = is_certain(self.game.program) and self.game.seats <= 2 and values != endless and promptness > 0
        is_won = max(values) == self.graph.high
        return Rating(tuple(values), round(math.log(promptness, DISCOUNT)) if is_timed and is_won else None)

    def _rate(self, state: State) -> Rating:
        return self._rating(self._position(state))

    def _best_codes(self, state: State) -> list[int]:
        graph = self.graph
        position = self._position(state)
        moves = range(graph.first_moves[position], graph.first_moves[position + 1])
        return [graph.codes[move] for move in moves if graph.is_best[move]]

    def player(self) -> Player:
        player = OpenPlayer(self, graphs.ENTRIES)
        reader = Reader(
            decision=player.decision,
            graph=self.graph,
            iteration=self.iteration,
            state=Words.zeros(self.game.program.state_words),
            ask_solution=player.ask_solution,
        )
        return player.chooses_by(choose, reader)


class Reader(Struct):
    decision: Decision
    graph: Graph
    iteration: Iteration
    state: Words
    ask_solution: Task


@compiled
def _solved_position(reader: Reader) -> int:
    """ABSENT too while another thread has the graph growing, since `ask_solution` waits for that."""
    engine = reader.decision.engine
    count = reader.iteration.done
    if count < reader.graph.index.count:
        return ABSENT
    copy(reader.state, reader.decision.belief.states, engine.rules.state_words)
    wind_back(reader.graph.aside, reader.state)
    position = find(reader.graph.index, run(engine, Entry.POSITION_KEY, reader.state, 0, 0))
    return position if position < count else ABSENT


@kernel
def choose(reader: Reader) -> int:
    graph = reader.graph
    position = _solved_position(reader)
    if position == ABSENT:
        return perform(reader.ask_solution)
    count = 0
    for move in range(graph.first_moves[position], graph.first_moves[position + 1]):
        count += graph.is_best[move]
    skips = below(decision_key(reader.decision), count)
    move = graph.first_moves[position]
    while skips or not graph.is_best[move]:
        skips -= graph.is_best[move]
        move += 1
    return graph.codes[move]
