"""A solution's values in a designer's words."""

import math
from collections.abc import Sequence

from rulekit.agents.solving.solution import EXACT, Rating, Solution
from rulekit.i18n import _, listed, ngettext
from rulekit.kernels.rules import is_certain
from rulekit.language.syntax import Setting
from rulekit.play import Game

_MOST_PLACES = 6
_UNSURE_PLACES = 3  # where nothing bounds the error


def is_win_or_lose(game: Game) -> bool:
    """With no `payoff`, a value v is a score of (1 + v) / 2: the wins, and half the draws."""
    return not any(setting.path == "payoff" for setting in game.rules.of(Setting))


def seat_name(game: Game, seat: int) -> str:
    if game.seats == 1:
        return _("the player")
    return (_("the first seat"), _("the second seat"))[seat] if game.seats == 2 else _("seat {seat}").format(seat=seat)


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


def _moves(count: int) -> str:
    return ngettext("{count} move", "{count} moves", count).format(count=f"{count:,}")


def result(solution: Solution, moves: int | None = None) -> str:
    """Such as "the first seat wins in 7 moves", to follow "With perfect play,"."""
    game = solution.game
    values = solution.values
    if _is_sure(solution, values):
        winners = [seat_name(game, seat) for seat, value in enumerate(values) if round(value) > 0]
        if not any(map(round, values)):
            return _("it is a draw")
        if len(winners) == 1:
            if moves is None:
                return _("{who} wins").format(who=winners[0])
            return _("{who} wins in {moves}").format(who=winners[0], moves=_moves(moves))
        if not winners:
            return _("the player loses") if game.seats == 1 else _("every seat loses")
        return _("every seat wins") if len(winners) == game.seats else _("{who} win").format(who=listed(winners))
    is_duel = game.seats == 2 and abs(sum(values)) < EXACT
    amounts = [amount(solution, value) for value in values]
    if game.seats > 1 and len(set(amounts)) == 1:
        who, shown = _("each seat"), amounts[0]
    elif game.seats == 1 or (is_duel and is_win_or_lose(game)):
        who, shown = seat_name(game, 0), amounts[0]
    elif is_duel:
        leader = 0 if values[0] > 0 else 1
        who, shown = seat_name(game, leader), amounts[leader]
    else:
        who, shown = _("the seats in turn"), listed(amounts)
    is_each = len(set(amounts)) == 1 and game.seats > 1
    subjects = 1 if is_each or is_duel or game.seats == 1 else game.seats
    if not solution.exact:
        shown = _("about {amount}").format(amount=shown)
    if is_win_or_lose(game) and solution.can_draw:
        form = ngettext(
            "{who} scores {amount}, with a draw as half a win",
            "{who} score {amount}, with a draw as half a win",
            subjects,
        )
    elif is_win_or_lose(game):
        form = ngettext("{who} wins {amount} of games", "{who} win {amount} of games", subjects)
    elif is_duel and not is_each:
        form = _("{who} gets {amount} from the other")
    else:
        form = ngettext("{who} gets {amount}", "{who} get {amount}", subjects)
    text = form.format(who=who, amount=shown)
    return text if is_win_or_lose(game) or is_certain(game.program) else _("{result}, on average").format(result=text)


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
        return _("Now {now}. Before, {before}.").format(now=result(solution), before=result(baseline))
    errors = [each.exploitability if each.error is None else each.error for each in (baseline, solution)]
    gains = [now - before for before, now in zip(baseline.values, solution.values, strict=True)]
    seat = next((seat for seat, gain in enumerate(gains) if abs(gain) > sum(errors) + EXACT), None)
    if seat is None:
        if baseline.exact and solution.exact:
            return _("No change: {result}.").format(result=result(solution))
        return _("No change that can be measured: {result}.").format(result=result(solution))
    name = seat_name(solution.game, seat)
    if baseline.error is None or solution.error is None:
        name = _("in the play that was found, {seat}").format(seat=name)
    before = amount(baseline, baseline.values[seat])
    now = amount(solution, solution.values[seat])
    if gains[seat] > 0:
        return _("{who} does better: {now}, against {before}.").format(who=name.capitalize(), now=now, before=before)
    return _("{who} does worse: {now}, against {before}.").format(who=name.capitalize(), now=now, before=before)
