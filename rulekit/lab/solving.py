"""The result of each variant under perfect play, where that is cheap to find."""

from collections.abc import Iterator, Mapping, Sequence

from rulekit.agents.solving import wording
from rulekit.agents.solving.methods import try_to_solve
from rulekit.agents.solving.solution import Solution
from rulekit.i18n import _, pgettext
from rulekit.lab.results import Solved, Summary
from rulekit.lab.statistics.wording import listed
from rulekit.play import Game

_CALLS = 10_000_000  # under a second
_LONGEST_WITH_SECRETS = 25  # moves. A longer game has too large a tree, and even to estimate it means compiling


def solve_cheaply(games: Mapping[str, Game], summaries: Sequence[Summary]) -> Iterator[Solved]:
    """Stops if the baseline is too large, as its variants nearly always are too."""
    for summary in summaries:
        game = games[summary.name]
        is_hopeless = game.program.has_secrets and summary.mean_moves > _LONGEST_WITH_SECRETS
        solution = None if is_hopeless else try_to_solve(game, _CALLS)
        if solution and summary.unfinished:
            continue  # the solver takes a game without end for a draw, which may be a gain
        if solution and solution.error is not None:
            stop = pgettext("between sentences", ". ")
            notes = (note.removesuffix(stop.strip()) for note in solution.notes)
            words = stop.join((_result(solution, summary), *notes))
            yield Solved(summary.name, solution.values, solution.exact, solution.error, words)
        elif summary is summaries[0]:
            return


def _result(solution: Solution, summary: Summary) -> str:
    """The solver's score takes a draw for half a win, which among more than two seats is more than a fair share."""
    if solution.game.seats <= 2 or solution.game.program.has_payoff or not summary.draws:
        return wording.result(solution)
    values = listed(f"{value:+z.3f}" for value in solution.values)
    return _("in turn, the seats' chances to win, less their chances to lose, are {values}").format(values=values)
