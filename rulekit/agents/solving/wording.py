"""A solution's values in a designer's words."""

import math
from collections.abc import Sequence

from rulekit.agents.solving.solution import EXACT, Rating, Solution
from rulekit.i18n import _, ngettext
from rulekit.kernels.rules import is_certain
from rulekit.language.syntax import Setting
from rulekit.play import Game
from rulekit.source import counted

_MOST_PLACES = 6
_UNSURE_PLACES = 3  # where nothing bounds the error


def is_win_or_lose(game: Game) -> bool:
    """With no `payoff`, a value v is a score of (1 + v) / 2: the wins, and half the draws."""
    return not any(setting.path == "payoff" for setting in game.rules.of(Setting))


def seat_name(game: Game, seat: int) -> str:
    if game.seats == 1:
        return "the player"
    return f"the {('first', 'second')[seat]} seat" if game.seats == 2 else f"seat {seat}"


def amount(solution: Solution, value: float) -> str:
    """A value as a score or a payoff, to no more places than are sure."""
    error = solution.exploitability if solution.error is None else solution.error
    places = _UNSURE_PLACES if solution.error is None else _MOST_PLACES
    if not math.isnan(error):
        places = min(max(int(-math.log10(max(error, EXACT))), 2), places)
    if is_win_or_lose(solution.game):
        return f"{_trimmed(50 * (1 + value), places - 2)}%"
    return _trimmed(value, places)


def _trimmed(number: float, places: int) -> str:
    text = f"{round(number, places) + 0:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def _is_sure(solution: Solution, values: Sequence[float]) -> bool:
    """Whether every game under best play has the same result."""
    is_whole = all(abs(value - round(value)) < EXACT for value in values)
    is_decided = is_certain(solution.game.program) or all(round(value) for value in values)
    return solution.exact and is_win_or_lose(solution.game) and is_whole and is_decided


def _in_moves(moves: int | None) -> str:
    return "" if moves is None else f" in {counted(moves, 'move')}"


def result(solution: Solution, moves: int | None = None) -> str:
    """Such as "the first seat wins in 7 moves", to follow "With perfect play,"."""
    game = solution.game
    values = solution.values
    if _is_sure(solution, values):
        winners = [seat_name(game, seat) for seat, value in enumerate(values) if round(value) > 0]
        if not any(map(round, values)):
            return "it is a draw"
        if len(winners) == 1:
            return f"{winners[0]} wins{_in_moves(moves)}"
        if not winners:
            return "the player loses" if game.seats == 1 else "every seat loses"
        return "every seat wins" if len(winners) == game.seats else f"{' and '.join(winners)} win"
    about = "" if solution.exact else "about "
    is_duel = game.seats == 2 and abs(sum(values)) < EXACT
    amounts = [amount(solution, value) for value in values]
    if game.seats > 1 and len(set(amounts)) == 1:
        who, shown = "each seat", amounts[0]
    elif game.seats == 1 or (is_duel and is_win_or_lose(game)):
        who, shown = seat_name(game, 0), amounts[0]
    elif is_duel:
        leader = 0 if values[0] > 0 else 1
        who, shown = seat_name(game, leader), amounts[leader]
    else:
        who, shown = "the seats in turn", f"{', '.join(amounts[:-1])} and {amounts[-1]}"
    ending = "" if who.endswith("turn") else "s"
    if not is_win_or_lose(game):
        source = " from the other" if is_duel and who.startswith("the") else ""
        return f"{who} get{ending} {about}{shown}{source}" + ("" if is_certain(game.program) else ", on average")
    if solution.can_draw:
        return f"{who} score{ending} {about}{shown}, with a draw as half a win"
    return f"{who} win{ending} {about}{shown} of games"


def prospect(solution: Solution, rating: Rating, seat: int) -> str:
    """What a move does for the seat that makes it, such as "wins in 5 moves"."""
    value = rating.values[seat]
    if _is_sure(solution, rating.values):
        if rating.moves is None:
            return (_("loses"), _("draws"), _("wins"))[round(value) + 1]
        timed = (
            ngettext("loses in {count} move", "loses in {count} moves", rating.moves),
            ngettext("draws in {count} move", "draws in {count} moves", rating.moves),
            ngettext("wins in {count} move", "wins in {count} moves", rating.moves),
        )
        return timed[round(value) + 1].format(count=f"{rating.moves:,}")
    if not is_win_or_lose(solution.game):
        return _("gets {amount}").format(amount=amount(solution, value))
    return (_("scores {share}") if solution.can_draw else _("wins {share}")).format(share=amount(solution, value))


def change(baseline: Solution, solution: Solution) -> str:
    """What a variant does to the baseline's result, as a sentence."""
    alike = baseline.game.seats == solution.game.seats and is_win_or_lose(baseline.game) == is_win_or_lose(
        solution.game
    )
    if not alike or (_is_sure(baseline, baseline.values) and baseline.values != solution.values):
        return f"Now {result(solution)}. Before, {result(baseline)}."
    errors = [each.exploitability if each.error is None else each.error for each in (baseline, solution)]
    gains = [now - before for before, now in zip(baseline.values, solution.values, strict=True)]
    seat = next((seat for seat, gain in enumerate(gains) if abs(gain) > sum(errors) + EXACT), None)
    if seat is None:
        doubt = "" if baseline.exact and solution.exact else " that can be measured"
        return f"No change{doubt}: {result(solution)}."
    name = seat_name(solution.game, seat)
    if baseline.error is None or solution.error is None:
        name = f"in the play that was found, {name}"
    before = amount(baseline, baseline.values[seat])
    now = amount(solution, solution.values[seat])
    return f"{name.capitalize()} does {'better' if gains[seat] > 0 else 'worse'}: {now}, against {before}."
