"""What a search chose, and how sure it is."""

import math
from collections.abc import Iterator

from rulekit.i18n import N_, _, paragraph
from rulekit.lab.results import Candidate, Figure, Paragraph, Target, Tuning
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.wording import counted, estimate, listed
from rulekit.lab.verdicts.simulation import of_simulation

_JUDGEMENTS = {
    "met": N_("met"),
    "probably met": N_("probably met"),
    "probably missed": N_("probably missed"),
    "missed": N_("missed"),
}


def of_tuning(results: Tuning) -> tuple[Paragraph, ...]:
    winner = results.variants[0]
    sentences = [_judged(results, target) for target in results.targets]
    missed = [target for target in results.implied if not _holds(results, target)]
    if missed and winner.draws:
        sentences.append(
            paragraph([_("Draws do not make a game fair."), *(_judged(results, target) for target in missed)])
        )
    spent = counted(sum(candidate.games for candidate in results.candidates), "game")
    sentences.append(
        _(
            "The search spent {spent} on {candidates}. These figures come from {games:,} more, on the "
            "fresh seed {seed}."
        ).format(
            spent=spent, candidates=counted(len(results.candidates), "candidate"), games=winner.games, seed=winner.seed
        )
    )
    choice = choice_of(results, results.candidates[0])
    if winner.weak_players:
        title = _("The closest is {choice}, but under players that did not beat `random`").format(choice=choice)
    elif results.met:
        title = _("Use {choice}").format(choice=choice)
    else:
        title = _("No candidate met every target. The closest is {choice}").format(choice=choice)
    if not results.met:
        sentences += _advice(results)
    return Paragraph(title, tuple(sentences)), *of_simulation(results)


def choice_of(results: Tuning, candidate: Candidate) -> str:
    """Such as `mines and triple-shot, with torpedoes=12`."""
    params = wording.settings({name: it for name, it in candidate.params.items() if name not in results.rule_axes})
    if not results.rule_axes:
        return params
    rules = listed((name for name in results.rule_axes if candidate.params[name]), most=40) or _("none of the rules")
    return _("{rules}, with {params}").format(rules=rules, params=params) if params else rules


def _holds(results: Tuning, target: Target) -> bool:
    figure = results.variants[0].metrics.get(target.metric)
    return figure is not None and target.holds(figure.value)


def _judged(results: Tuning, target: Target) -> str:
    if figure := results.variants[0].metrics.get(target.metric):
        return _("`{target}` is {judgement}: {figure}.").format(
            target=target.text,
            judgement=_(_JUDGEMENTS[target.judge(figure)]),
            figure=estimate(results.measure(target.metric), figure),
        )
    return _("`{target}` is missed: no game gave it a value.").format(target=target.text)


def _advice(results: Tuning) -> Iterator[str]:
    winner = results.variants[0]
    missed = [target for target in (*results.targets, *results.implied) if not _holds(results, target)]
    figures = [(target, winner.metrics[target.metric]) for target in missed if target.metric in winner.metrics]
    doubtful = [(target, figure) for target, figure in figures if target.judge(figure) == "probably missed"]
    if len(doubtful) < len(missed):
        yield _("Widen the ranges, vary something else, or loosen a target.")
        return
    games = winner.games * max(_more_needed(target, figure) for target, figure in doubtful)
    advice = _("Try --games {games}").format(games=math.ceil(games / 100) * 100)
    if winner.schools:
        advice = _("{advice}, and more schools than {schools} with the players' option `schools`").format(
            advice=advice, schools=winner.schools
        )
    yield _("It may have missed only for want of games: {games:,} are too few to tell. {advice}.").format(
        games=winner.games, advice=advice
    )


def _more_needed(target: Target, figure: Figure) -> float:
    """How many times the games would bring the interval down to half of the band, and at least to half its width."""
    excess = (figure.high - figure.low) / ((target.most - target.least) / 2)
    return min(1e4, max(2.0, excess if math.isfinite(excess) else 2.0) ** 2)
