"""A solved game, as text for the terminal and as JSON."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from rich.cells import cell_len, set_cell_size

from rulekit.agents.solving import wording
from rulekit.agents.solving.answers import Answers, Opening, Situation
from rulekit.agents.solving.solution import OpenSolution
from rulekit.agents.solving.workspace import TooLarge, rounded_up
from rulekit.i18n import _
from rulekit.play import Move, State, Step
from rulekit.source import counted

_WIDTH = 110
_UNFINISHED_STEPS = 40  # that are shown of a line that does not reach the end
_RARE = 0.005  # a move that is played less often is left out of the table


def verdict(answers: Answers) -> str:
    solution = answers.solution
    opening = _("With perfect play") if solution.error is not None else _("With the best play that was found")
    return _("{opening}, {result}.").format(opening=opening, result=wording.result(solution, answers.moves))


def solution_lines(answers: Answers) -> Iterator[str]:
    solution = answers.solution
    yield solution.game.name
    for sentence in (verdict(answers), _certainty(answers), *solution.notes):
        yield from _wrapped(sentence, "  ")
    yield from _opening_lines(answers)
    yield from _table_lines(answers)
    if answers.line.last.move:
        yield ""
        yield _("  A line of best play") + (
            _(", with one way that chance can go:") if _has_chance(answers.line) else ":"
        )
        yield from _wrapped(_line_text(answers.line), "    ")


def change_lines(solved: Sequence[Answers]) -> Iterator[str]:
    baseline, *others = solved
    yield _("What changes from {variant}").format(variant=baseline.solution.game.name)
    for answers in others:
        yield from _wrapped(f"{answers.solution.game.name}: {change(baseline, answers)}", "  ", "    ")


def change(baseline: Answers, answers: Answers) -> str:
    sentence = wording.change(baseline.solution, answers.solution)
    if baseline.moves and answers.moves and baseline.moves != answers.moves:
        sentence += _(" The win takes {moves}, against {before}.").format(
            moves=counted(answers.moves, "move"), before=baseline.moves
        )
    if _best_openings(baseline) and _best_openings(answers) and _best_openings(baseline) != _best_openings(answers):
        best = _best_openings(answers)
        is_any = len(best) == len(answers.openings)
        sentence += (
            _(" Any opening now does as well.")
            if is_any
            else _(" The best openings are now {moves}.").format(moves=", ".join(best))
        )
    return sentence


def _best_openings(answers: Answers) -> list[str]:
    """Empty unless all are known, and chance has no part in them."""
    if _has_chance(answers.start) or any(opening.rating is None for opening in answers.openings):
        return []
    return [str(opening.move) for opening in answers.openings if opening.keeps_result]


def _wrapped(text: str, indent: str, further: str | None = None) -> list[str]:
    lines = textwrap.wrap(
        text, _WIDTH, initial_indent=indent, subsequent_indent=further or indent, break_on_hyphens=False
    )
    return [line.replace("\xa0", " ") for line in lines]


def _unbroken(text: object) -> str:
    return str(text).replace(" ", "\xa0")


def _has_chance(state: State) -> bool:
    return any(step.chance for step in state.history)


def _certainty(answers: Answers) -> str:
    solution = answers.solution
    size = counted(solution.size, "position" if isinstance(solution, OpenSolution) else "situation")
    how = _("by {method} over {size}").format(method=solution.method, size=size)
    if solution.exact:
        return _("This is exact, {how}.").format(how=how)
    sentence = _("This is an estimate, {how}.").format(how=how)
    if not math.isnan(solution.exploitability):
        sentence += _(" Its exploitability is {amount:.2g}.").format(amount=solution.exploitability)
    if solution.error is not None:
        sentence += _(" No value is off by more than {error}.").format(error=rounded_up(solution.error))
    return sentence


def _prospect(answers: Answers, opening: Opening) -> str:
    if opening.rating is None:
        return _("not known")
    return wording.prospect(answers.solution, opening.rating, answers.start.player or 0)


def _stars_keep_result(answers: Answers) -> bool:
    """Not once chance has had its say, nor where a seat's equal moves decide which of the others wins."""
    ratings = [opening.rating for opening in answers.openings if opening.keeps_result and opening.rating]
    is_kept = all(np.allclose(rating.values, answers.solution.values) for rating in ratings)
    return is_kept and not _has_chance(answers.start)


def _opening_lines(answers: Answers) -> Iterator[str]:
    seat = answers.start.player
    if seat is None or not answers.openings:
        return

    def rank(opening: Opening) -> tuple[float, float]:
        """The best first: quick wins before slow ones, and slow losses before quick ones."""
        if opening.rating is None:
            return math.inf, 0
        value = opening.rating.values[seat]
        return -round(value, 9), math.copysign(opening.rating.moves or math.inf, value)

    before = _line_text(answers.start, is_whole=False)
    yield ""
    heading = _("Opening moves of {seat}{after}").format(
        seat=wording.seat_name(answers.solution.game, seat),
        after=_(", after {moves}").format(moves=before) if before else "",
    )
    yield from _wrapped(
        _("{heading} (* {meaning}):").format(
            heading=heading, meaning=_("keeps the result") if _stars_keep_result(answers) else _("is best")
        ),
        "  ",
    )
    ranked = sorted(answers.openings, key=rank)
    for (keeps, prospect), alike in groupby(ranked, lambda each: (each.keeps_result, _prospect(answers, each))):
        moves = ", ".join(_unbroken(opening.move) for opening in alike)
        yield from _wrapped(f"{'*' if keeps else chr(0xA0)} {prospect}: {moves}", "  ", "      ")


def _step_text(step: Step) -> str:
    chance = f" [{', '.join(step.chance)}]" if step.chance else ""
    return _unbroken(f"{step.move or 'set-up'}{chance}")


def _line_text(state: State, *, is_whole: bool = True) -> str:
    """Moves in a row by one seat are parted by commas, and turns by semicolons."""
    steps = [step for step in state.history if step.move or step.chance]
    if is_whole and not state.ending:
        steps = steps[:_UNFINISHED_STEPS]
    turns = (", ".join(map(_step_text, turn)) for _, turn in groupby(steps, lambda step: step.seat))
    text = "; ".join(turns)
    if not is_whole:
        return text
    return f"{text} ({state.ending.name})" if state.ending else _("{moves}; and so on").format(moves=text)


def _mix(odds: dict[Move, float]) -> str:
    usual = sorted((move for move in odds if odds[move] >= _RARE), key=lambda move: -round(odds[move], 2))
    return ", ".join(f"{move} {odds[move]:.0%}" for move in usual) or _("any move")


def _table_lines(answers: Answers) -> Iterator[str]:
    if not answers.situations:
        return
    rows = [(_("Seat"), _("After"), _("Seeing"), _("Plays"))]
    rows += [
        (str(s.seat), "; ".join(s.history) or "-", ", ".join(s.sees) or "-", _mix(s.odds)) for s in answers.situations
    ]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    shown = len(answers.situations)
    yield ""
    if shown < answers.solution.size:
        yield _("  How often to do what, in {count:,} of the commonest situations (--rows shows more):").format(
            count=shown
        )
    else:
        yield _("  How often to do what:")
    for row in rows:
        yield ("    " + "  ".join(map(set_cell_size, row, widths))).rstrip()


def solution_json(answers: Answers) -> dict[str, Any]:
    solution = answers.solution
    return {
        "name": solution.game.name,
        "solved": True,
        "values": solution.values,
        "exact": solution.exact,
        "exploitability": None if math.isnan(solution.exploitability) else solution.exploitability,
        "error": solution.error,
        "method": solution.method,
        "size": solution.size,
        "verdict": verdict(answers),
        "notes": solution.notes,
        "moves": answers.moves,
        "openings": [_opening_json(opening) for opening in answers.openings],
        "line": [_step_json(step) for step in answers.line.history if step.move or step.chance],
        "situations": [_situation_json(situation) for situation in answers.situations],
    }


def refusal_json(error: TooLarge) -> dict[str, Any]:
    return {
        "name": error.game,
        "solved": False,
        "values": None,
        "exact": False,
        "exploitability": None,
        "reason": error.reason,
        "bounds": error.bounds,
        "known": error.known,
        "advice": error.advice,
    }


def _opening_json(opening: Opening) -> dict[str, Any]:
    rating = opening.rating
    return {
        "move": str(opening.move),
        "keeps_result": opening.keeps_result,
        "values": rating and rating.values,
        "moves": rating and rating.moves,
    }


def _step_json(step: Step) -> dict[str, Any]:
    return {"seat": step.seat, "move": step.move and str(step.move), "chance": step.chance}


def _situation_json(situation: Situation) -> dict[str, Any]:
    odds = {str(move): chance for move, chance in situation.odds.items()}
    return {"seat": situation.seat, "history": situation.history, "sees": situation.sees, "odds": odds}
