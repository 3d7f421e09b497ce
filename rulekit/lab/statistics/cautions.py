"""Reasons to doubt a figure, or to look at a rule again."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from rulekit import limits
from rulekit.agents.enrolling import school_counts
from rulekit.agents.spec import uneven_players
from rulekit.i18n import _, ngettext, paragraph, pgettext
from rulekit.lab.results import Caution
from rulekit.lab.running.task import TAUGHT
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.analysis import imprecision
from rulekit.lab.statistics.measures import MOVES, ratio_of
from rulekit.lab.statistics.tally import LENGTH, RESULT
from rulekit.lab.statistics.trial import Trial
from rulekit.lab.statistics.wording import counted, listed, players

FEW_GAMES = 100
FEW_LINES = 20  # games are near copies if they follow fewer lines of play than this
ALIKE = 0.95  # or if this share of them have the same length and result
FEW_MOVES = 5  # games of chance that are shorter than this differ by their deals, however alike their moves
SKEW = 25  # Cochran's rule: Student's interval needs this many games, times the square of the skewness


def cautions(trials: Sequence[Trial], precision: float | None = None) -> Iterator[Caution]:
    """Those that the tallies alone give."""
    games = trials[0].tally.games
    if games < FEW_GAMES:
        yield Caution(
            "few-games",
            (),
            _("With only {games}, the intervals are wide and rough.").format(games=counted(games, "game")),
        )
    if precision and (reached := imprecision(trials)) > precision:
        text = _("The limit of {games} gave a precision of {reached:.3g}, not {wanted:g}.").format(
            games=counted(games, "game"), reached=reached, wanted=precision
        )
        if imprecision(trials, of_games_alone=True) <= precision:
            text = _(
                "The precision is {reached:.3g}, not {wanted:g}, since the schools disagree. More games would"
                " not help, but more schools would, as in `expert:schools={schools}`."
            ).format(reached=reached, wanted=precision, schools=4 * max(it.schools for it in trials))
        yield Caution("precision", (), text)
    if len(trials) > 1 and any(it.tally.total(TAUGHT) and not school_counts(it.task.agents) for it in trials):
        text = _(
            "Each variant had just one school, so a difference may come from the trainings and not from the rules."
        )
        yield Caution("one-school", (), paragraph([text, _("Leave `school` out, and the intervals allow for that.")]))
    checks = {
        "weak-player": _weak_player,
        "rare-values": _rare_values,
        "unfinished": _unfinished,
        "sampler-failures": _sampler_failures,
        "near-copies": _near_copies,
        "sealed-moves": _sealed_moves,
    }
    for kind, check in checks.items():
        doubts = {trial.name: doubt for trial in trials if (doubt := check(trial))}
        if not doubts:
            continue
        first, *others = doubts
        text = _("In {variant}, {doubt}").format(variant=first, doubt=doubts[first])
        if others:
            text = paragraph([text, _("The same goes for {variants}.").format(variants=listed(others, most=4))])
        yield Caution(kind, tuple(doubts), text)
    yield from _unused_actions(trials)


def _weak_player(trial: Trial) -> str | None:
    if not trial.failures:
        return None
    told = []
    for agent, games, measure, own, of_random in trial.failures:
        mine, theirs = (wording.number(measure, value) + "%" * (measure.kind != "mean") for value in (own, of_random))
        what = _("payoff") if measure.family == "payoff" else pgettext("of a player", "score")
        result = _("its {what} was {mine} against {theirs} in {games:,} games").format(
            what=what, mine=mine, theirs=theirs, games=games
        )
        doubt = _(", a lead that may be chance") if own > of_random else ""
        told.append(
            _("{agent} does not beat `random`: {result}{doubt}.").format(agent=agent, result=result, doubt=doubt)
        )
    return _(
        "{failures} Its `score` may point the wrong way, or it may have learnt too little: try other "
        "players. If no choice matters in this game, `random` is as good as any."
    ).format(failures=paragraph(told))


def _rare_values(trial: Trial) -> str | None:
    """An interval rests on the games that were met, and allows for one more unit in a game, but not for a jackpot."""
    if trial.tally.games < FEW_GAMES:
        return None
    columns = trial.tally.columns
    has_chance = any(event.kind == "chance" for event in trial.game.program.events)
    constant = []
    skewed = []
    for name, estimate in trial.estimates.items():
        measure = trial.measures[name]
        if measure.family not in ("metric", "payoff") and (measure != MOVES or columns["unfinished"].any()):
            continue
        amounts, weights = ratio_of(trial.game, measure, columns)
        surprises = amounts - estimate.value * weights
        largest = np.abs(surprises).max()
        if largest < 1e-6 and has_chance and measure != MOVES:
            constant.append(f"`{measure.subject or name}`")
        elif largest > 2 and SKEW * (surprises**3).sum() ** 2 > (surprises**2).sum() ** 3:
            skewed.append(f"`{measure.subject or name}`")
    reasons = [_("{names} never varied").format(names=listed(constant))] if constant else []
    reasons += [_("{names} rests on a few extreme games").format(names=listed(skewed))] if skewed else []
    joint = _(", and ")
    if not reasons:
        return None
    return _("{reasons}. If a rare game can give a far larger or smaller value, the interval is too narrow.").format(
        reasons=joint.join(reasons)
    )


def _unfinished(trial: Trial) -> str | None:
    if not (count := trial.tally.total("unfinished")):
        return None
    return _(
        "{count:,} of {games:,} games were stopped unfinished after {limit:,} moves. They count as "
        "that long, and as a loss for every seat. The game may need an ending, such as a turn limit."
    ).format(count=count, games=trial.tally.games, limit=limits.GAME_MOVES)


def _sampler_failures(trial: Trial) -> str | None:
    failures = trial.tally.total("sampler_failures")
    decisions = trial.tally.total("sampled_decisions")
    if not failures:
        return None
    return _(
        "the sampler failed at {failures:,} of {decisions:,} decisions ({share:.2g}%): a player found"
        " no world that fitted what it had seen, and moved at random."
    ).format(failures=failures, decisions=decisions, share=100 * failures / decisions)


def _sealed_moves(trial: Trial) -> str | None:
    if not (uneven := uneven_players(trial.game, trial.task.agents)):
        return None
    return _(
        "seats choose in secret and in turn, and {players} can play such moves better in one seat "
        "than in another. A seat's edge may then come from the players, and not from the rules. "
        "`monte-carlo` with no score treats the seats alike."
    ).format(players=listed(uneven))


def _near_copies(trial: Trial) -> str | None:
    """The intervals are still right for these very players, but say little about the game."""
    traces = trial.tally.traces
    games = traces.shape[1]
    if games < 10:
        return None
    lines = np.unique(traces, axis=1, return_counts=True)[1]  # how many games followed each line of play
    matches = int((lines * (lines - 1)).sum())  # ordered pairs of games that are the same
    outcomes = np.unique(traces[[RESULT, LENGTH]], axis=1, return_counts=True)[1]
    commonest = int(outcomes.max())
    has_chance = any(event.kind == "chance" for event in trial.game.program.events)
    is_one_deal = has_chance and traces[LENGTH].mean() < FEW_MOVES
    if matches * FEW_LINES > games * (games - 1) and matches > games / 2 and not is_one_deal:
        variety = round(games * (games - 1) / matches)
        how = (
            _("they follow about {count} lines of play").format(count=variety)
            if variety > 1
            else _("most are the very same game")
        )
        if len(lines) == 1:
            how = _("all are the very same game")
    elif commonest >= ALIKE * games:
        how = _("{share:.0%} have the same length and result").format(share=commonest / games)
    else:
        return None
    return _(
        "the games of {players} are near copies of each other: {how}. Narrow intervals then say more "
        "about these players than about the game. Try other players."
    ).format(players=players(trial.task.agents), how=how)


def _unused_actions(trials: Sequence[Trial]) -> Iterator[Caution]:
    offered = Counter(action.name for trial in trials for action in trial.game.program.actions)
    idle: dict[str, list[str]] = {}
    for trial in trials:
        for action in trial.game.program.actions:
            if not trial.tally.total(f"action.{action.name}"):
                idle.setdefault(action.name, []).append(trial.name)
    alike: dict[tuple[str, ...], list[str]] = {}
    for name, variants in idle.items():
        alike.setdefault(tuple(variants), []).append(name)
    for names, actions in alike.items():
        everywhere = all(offered[action] == len(names) for action in actions)
        where = "" if everywhere else _(" in {variants}").format(variants=listed(names, most=4))
        quoted = listed(f"`{action}`" for action in actions)
        text = ngettext(
            "The action {names} was never used{where}.", "The actions {names} were never used{where}.", len(actions)
        )
        yield Caution("unused-action", names, text.format(names=quoted, where=where))
