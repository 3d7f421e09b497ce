"""Short forced wins. They can be proved in a duel of any size, cycles or not, by looking one move further at a time."""

from collections.abc import Iterator

from attrs import frozen

from rulekit.agents.player import Player
from rulekit.agents.solving.alphabeta import FAR
from rulekit.agents.solving.minimax import Prover, after
from rulekit.agents.solving.solution import OpenSolution, Rating
from rulekit.agents.solving.workspace import TooLarge, Unsuited, Workspace
from rulekit.i18n import _
from rulekit.play import State

_DEEPEST = FAR // 4


@frozen
class Outlook:
    winner: int | None
    moves: int  # in which it wins, by both seats together. With no winner, neither seat can force a win in so many


def look_ahead(prover: Prover, state: State) -> Outlook:
    """Deepen until a win is found, or the workspace's calls run out."""
    for moves in range(_DEEPEST):
        try:
            winner = next((seat for seat in (0, 1) if prover.forces_win(state, seat, moves)), None)
        except (TooLarge, Unsuited):
            return Outlook(None, max(0, moves - 1))
        if winner is not None:
            return Outlook(winner, moves)
    return Outlook(None, _DEEPEST - 1)


def best_codes(prover: Prover, state: State, outlook: Outlook) -> Iterator[int]:
    """The winner's quickest moves, or the loser's slowest."""
    assert outlook.winner is not None
    for move in state.legal_moves():
        child = after(state, move)
        if state.player == outlook.winner:
            if prover.forces_win(child, outlook.winner, outlook.moves - 1):
                yield move.code
        elif not prover.forces_win(child, outlook.winner, outlook.moves - 2):
            yield move.code


class ForcedWin(OpenSolution):
    """Of a game that is too large to solve throughout, but that one seat wins quickly."""

    method = "alpha-beta"
    exact = True
    exploitability = 0.0
    error = 0.0
    is_playable = False

    def __init__(self, workspace: Workspace, prover: Prover, calls: int) -> None:
        super().__init__(workspace)
        self.notes = (_("Only this win is proved. The game is too large to solve from every position."),)
        self.prover = prover
        self.values = self._rate(self.game.start(0)).values
        self.calls = calls
        self.size = prover.size

    def _outlook(self, state: State) -> Outlook:
        outlook = look_ahead(self.prover, state)
        if outlook.winner is None:
            raise TooLarge("neither seat has a short win from this position")
        return outlook

    def _rate(self, state: State) -> Rating:
        outlook = self._outlook(state)
        score = self.prover.loss + outlook.moves if outlook.winner else self.prover.win - outlook.moves
        return self.prover.rating(score, score)

    def _best_codes(self, state: State) -> Iterator[int]:
        return best_codes(self.prover, state, self._outlook(state))

    def player(self) -> Player:
        raise TooLarge("only a forced win from the start is known")
