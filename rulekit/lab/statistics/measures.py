"""What the lab measures in any game. Each measure is the total of one column of whole numbers, over that of another."""

from typing import Any, Literal, TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from rulekit.agents.batch import Batch
from rulekit.i18n import N_, _
from rulekit.play import Game
from rulekit.program import abi

Columns: TypeAlias = dict[str, NDArray[Any]]

DIGEST = "digest"
_SOLE_WINS = "sole_wins"
_BOUNDLESS = 1_000_000  # a payoff that may be lower than minus this has no least value worth the name


@frozen
class Measure:
    """A `share` counts games. A `score` is a share in which a draw counts in part. A `mean` is any other number."""

    name: str
    label: str
    kind: Literal["share", "score", "mean"]
    sentence: str = ""

    @property
    def clause(self) -> str:
        """`ending`, `action`, `report` or `metric`, if the measure stands for one; else empty."""
        return self.name.partition(".")[0] if "." in self.name else ""

    @property
    def subject(self) -> str:
        """The name of that clause."""
        return self.name.partition(".")[2]

    @property
    def is_counted(self) -> bool:
        """Whether it is truly 0 in a variant that does not have it."""
        return self.clause in ("ending", "action", "report") or self.name == DEFEATS.name

    @property
    def family(self) -> str:
        """`score` or `payoff` for a seat's result; else the clause, or the name itself."""
        return "score" if self.name == FIRST_SEAT.name else self.clause or self.name.partition("@")[0]

    @property
    def seat(self) -> int:
        """Whose score or payoff it is."""
        return int(self.name.partition("@")[2] or 0)


FIRST_SEAT = Measure(
    "first_seat_score", N_("Score of the first seat"), "score", N_("A win counts 1, and a draw its fair share.")
)
DRAWS = Measure("draw_rate", N_("Draws"), "share")
DEFEATS = Measure("defeat_rate", N_("Games that every seat loses"), "share")
MOVES = Measure("moves", N_("Moves in a game"), "mean", N_("Every decision counts as a move."))
CHOICES = Measure("choices", N_("Choices at a decision"), "mean", N_("The number of legal moves."))
LEAD_CHANGES = Measure("lead_changes", N_("Lead changes in a game"), "mean", N_("By the game's first score."))
COMEBACKS = Measure(
    "comeback_rate", N_("Comebacks"), "share", N_("Of games with one winner: it was behind in the second half.")
)
SKILL = Measure("skill", N_("Reward for skill"), "score", N_("The stronger player's score, taking each seat in turn."))
LUCK = Measure("luck", N_("Luck"), "share", N_("How much of the result comes back when the same luck is played again."))
HEADLINES = (FIRST_SEAT, DRAWS, MOVES)


def label_of(measure: Measure) -> str:
    """Results keep a label in English, so that they can be read in any language."""
    forms = {
        "ending": _("Ends by {name}"),
        "action": _("Uses of {name}"),
        "report": _("Reports of {name}"),
        "metric": "{name}",
        "score": _("Score of seat {seat}"),
        "payoff": _("Payoff of seat {seat}"),
        "decided_score": _("Score of seat {seat}, draws aside"),
    }
    if measure.clause:
        return forms[measure.clause].format(name=measure.label)
    return forms[measure.family].format(seat=measure.seat) if "@" in measure.name else _(measure.label)


def seat_score(seat: int) -> Measure:
    return Measure(f"score@{seat}", f"Score of seat {seat}", "score") if seat else FIRST_SEAT


def seat_payoff(seat: int) -> Measure:
    return Measure(f"payoff@{seat}", f"Payoff of seat {seat}", "mean")


def decided_score(seat: int) -> Measure:
    return Measure(f"decided_score@{seat}", f"Score of seat {seat}, draws aside", "share")


def seat_result(game: Game, seat: int) -> Measure:
    """What the seat plays for."""
    return seat_payoff(seat) if game.program.has_payoff else seat_score(seat)


def measures_of(game: Game, *, detail: bool) -> list[Measure]:
    """All but skill and luck, which take games of their own."""
    program = game.program
    measures = [*map(seat_score, range(game.seats))]
    if program.has_payoff:
        measures += map(seat_payoff, range(game.seats))
    measures.append(DRAWS)
    if game.program.defeats:
        measures.append(DEFEATS)
    measures.append(MOVES)
    if detail:
        measures.append(CHOICES)
        if _has_leaders(game):
            measures += [LEAD_CHANGES, COMEBACKS]
    measures += [Measure(f"ending.{end.name}", end.name, "share", end.sentence or "") for end in program.endings]
    for clause, members in (("metric", program.metrics), ("action", program.actions), ("report", program.reports)):
        measures += [Measure(f"{clause}.{m.name}", m.name, "mean", m.sentence or "") for m in members]
    return measures


def _has_leaders(game: Game) -> bool:
    return bool(game.program.scores) and game.seats > 1


def raw_columns(game: Game, batch: Batch) -> Columns:
    """What the players recorded of each game, by name."""
    program = game.program
    columns: Columns = {"winners": batch.winners, "ending": batch.ending, MOVES.name: batch.moves}
    if batch.detail:
        columns[CHOICES.name] = batch.detail.choices
        if _has_leaders(game):
            columns |= {LEAD_CHANGES.name: batch.detail.lead_changes, "comeback": batch.detail.comeback}
    if program.has_payoff and batch.payoffs is not None:
        columns |= {seat_payoff(seat).name: batch.payoffs[:, seat] for seat in range(game.seats)}
    if program.has_secrets:
        columns |= {"sampled_decisions": batch.sampled_decisions, "sampler_failures": batch.sampler_failures}
    for clause, members, table in (
        ("metric", program.metrics, batch.metrics),
        ("action", program.actions, batch.action_counts),
        ("report", program.reports, batch.report_counts),
    ):
        columns |= {f"{clause}.{member.name}": table[:, n] for n, member in enumerate(members)}
    columns[DIGEST] = batch.digest
    return columns


def summable_columns(game: Game, raw: Columns) -> Columns:
    """Columns whose totals mean something. The narrow types keep this far cheaper than the games themselves."""
    columns = dict(raw)
    del columns[DIGEST]
    winners = columns.pop("winners").astype(np.uint32)
    ending = columns.pop("ending").astype(np.uint16)
    columns["games"] = np.ones(len(ending), np.bool_)
    columns["unfinished"] = ending == 0
    for seat in range(game.seats):
        columns[f"wins@{seat}"] = (winners & (1 << seat)) != 0
    nobody_won = winners == 0
    all_lost = np.zeros(len(ending), np.bool_)
    for number, clause in enumerate(game.program.endings, 1):
        ended = ending == number
        columns[f"ending.{clause.name}"] = ended
        if clause in game.program.defeats:
            all_lost |= ended & nobody_won
    columns[DEFEATS.name] = all_lost
    columns[DRAWS.name] = nobody_won & ~all_lost & ~columns["unfinished"]
    if "comeback" in columns:
        columns[COMEBACKS.name] = columns.pop("comeback")
        columns[_SOLE_WINS] = ~nobody_won & (winners & (winners - 1) == 0)
    for metric in game.program.metrics:
        name = f"metric.{metric.name}"
        known = columns[name] != abi.NONE
        columns[f"known.{name}"] = known
        columns[name] = columns[name] * known
    return columns


def needed_columns(game: Game, *, detail: bool) -> set[str]:
    """Those that a tally of format 1 lacks."""
    measures = measures_of(game, detail=detail)
    payoffs = {measure.name for measure in measures if measure.family == "payoff"}
    return payoffs | ({_SOLE_WINS} if COMEBACKS in measures else set())


def ratio_of(game: Game, measure: Measure, totals: Columns) -> tuple[NDArray[Any], NDArray[Any]]:
    """The numerator and the denominator of a measure, from totals of `summable_columns`.

    A game that was cut off counts as the worst result for every seat, so that it is never a gain.
    """
    if measure.family == "score":
        return totals[f"wins@{measure.seat}"] + totals[DRAWS.name] / max(2, game.seats), totals["games"]
    if measure.family == "decided_score":
        return totals[f"wins@{measure.seat}"], totals["games"] - totals[DRAWS.name]
    if measure.family == "payoff" and totals["unfinished"].any():
        worst, _ = game.payoff_bounds
        return totals[measure.name] + worst * totals["unfinished"], totals["games"] * (worst > -_BOUNDLESS)
    if measure.clause == "metric":
        return totals[measure.name], totals[f"known.{measure.name}"]
    if measure == CHOICES:
        return totals[measure.name], totals[MOVES.name]
    if measure == COMEBACKS:
        return totals[measure.name], totals[_SOLE_WINS]
    return totals[measure.name], totals["games"]
