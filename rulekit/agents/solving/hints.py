"""Hints that are proved, where that takes no more than a moment."""

from functools import cached_property
from typing import Final

from attrs import frozen

from rulekit.agents.solving import wording
from rulekit.agents.solving.forced import best_codes, look_ahead
from rulekit.agents.solving.methods import try_to_solve
from rulekit.agents.solving.minimax import Prover
from rulekit.agents.solving.solution import OpenSolution, Solution
from rulekit.agents.solving.workspace import USUAL_MEMORY, Unsuited, Workspace
from rulekit.errors import RulekitError
from rulekit.i18n import _, ngettext
from rulekit.kernels.rules import is_certain
from rulekit.play import Game, Move, State

_SOLVING_CALLS: Final = 10_000_000  # once for a game
_HINT_CALLS: Final = 2_000_000


@frozen
class Hint:
    move: Move
    remark: str = ""  # such as "wins in 5 moves"


class Adviser:
    """For one game, in one thread at a time. With secrets, it reads only the mover's view."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def hint(self, state: State) -> Hint | None:
        """None if it knows nothing."""
        try:
            return self._forced_win(state) or self._from_solution(state)
        except (RulekitError, Unsuited):  # too large, a rule error in some line, or a position that was edited
            return None

    @cached_property
    def _solution(self) -> Solution | None:
        return try_to_solve(self.game, _SOLVING_CALLS)

    @cached_property
    def _prover(self) -> Prover:
        return Prover(Workspace(self.game, _HINT_CALLS, USUAL_MEMORY), total=0, table_bytes=0)

    def _forced_win(self, state: State) -> Hint | None:
        game = self.game
        if game.seats != 2 or not is_certain(game.program) or not wording.is_win_or_lose(game):
            return None
        prover = self._prover
        prover.workspace.allow(_HINT_CALLS)
        outlook = look_ahead(prover, state)
        if outlook.winner is None:
            return None
        prover.workspace.allow(_HINT_CALLS)
        move = game.notation.move(next(best_codes(prover, state, outlook)))
        if outlook.winner == state.player:
            remark = ngettext("wins in {count} move", "wins in {count} moves", outlook.moves)
        else:
            remark = ngettext(
                "loses in {count} move to best play", "loses in {count} moves to best play", outlook.moves
            )
        return Hint(move, remark.format(count=outlook.moves))

    def _from_solution(self, state: State) -> Hint | None:
        solution = self._solution
        if solution is None or solution.error is None or state.player is None:
            return None
        if isinstance(solution, OpenSolution):
            if not solution.holds_at(state):
                return None
            with solution.allowing(_SOLVING_CALLS):
                move = solution.best_move(state)
                prospect = wording.prospect(solution, solution.rate(state), state.player)
                return Hint(move, _("{prospect} with best play").format(prospect=prospect))
        odds = solution.odds(state.view(state.player))
        move = max(odds, key=lambda move: odds[move])
        return Hint(move, _("best play chooses it {share} of the time").format(share=f"{odds[move]:.0%}"))
