"""One variant by itself, and a variant that strong play kills."""

from collections.abc import Iterator

from rulekit.i18n import N_, _, paragraph
from rulekit.lab.results import Figure, Kill, Level, Paragraph, Results, Summary
from rulekit.lab.statistics import wording
from rulekit.lab.statistics.measures import DRAWS, FIRST_SEAT, LUCK, MOVES, SKILL, seat_payoff
from rulekit.lab.statistics.wording import amount, counted, estimate, listed
from rulekit.lab.verdicts.phrases import among, capitalised

_RUTS = {
    "drawn": N_("{among}, {games} are drawn."),
    "unfinished": N_("{among}, {games} never end."),
    "foregone": N_("{among}, {games} are won by the same seat."),
}


def of_simulation(results: Results) -> tuple[Paragraph, ...]:
    return *of_kills(results), *(Paragraph(summary.name, describe(results, summary)) for summary in results.variants)


def describe(results: Results, summary: Summary) -> tuple[str, ...]:
    schools = _(" from {count} schools").format(count=summary.schools) if summary.schools > 1 else ""
    games = _("{games}, played by {players}{schools}.").format(
        games=counted(summary.games, "game"), players=wording.players(summary.agents), schools=schools
    )
    if summary.weak_players:
        doubt = _("These figures describe weak play, as {players} did not beat `random`.").format(
            players=listed(summary.weak_players)
        )
        games = paragraph([games, doubt])
    return games, *_results(results, summary), _length_and_draws(summary), *_skill_and_luck(summary)


def _results(results: Results, summary: Summary) -> Iterator[str]:
    figures = summary.metrics
    score = figures[FIRST_SEAT.name]
    if _is_duel(summary):
        # With a payoff, players gladly win less often to win more. With unlike players, an edge need not be the seat's.
        is_by_payoff = seat_payoff(0).name in figures
        is_telling = len(set(summary.agents)) == 1 and not (summary.weak_players or is_by_payoff)
        yield paragraph(
            [_("The first seat scores {score}.").format(score=estimate(FIRST_SEAT, score)), _edge(score) * is_telling]
        )
        if is_telling:
            yield from _edge_by_level(results, summary)
    elif is_played_for_points(summary):
        won, lost = (f"{count / summary.games:.1%}" for count in (summary.wins[0], summary.defeats))
        payoff = estimate(seat_payoff(0), figures[seat_payoff(0).name])
        yield _("The mean payoff is {payoff}. Of the games, {won} were won outright and {lost} lost.").format(
            payoff=payoff, won=won, lost=lost
        )
        return
    elif summary.cooperative:
        shown = estimate(FIRST_SEAT, score)
        yield (
            _("The players score {score}.").format(score=shown)
            if summary.wins[1:]
            else _("The player scores {score}.").format(score=shown)
        )
    else:
        scores = (m for m in results.measures if m.family == "score" and m.name in figures)
        yield _("In turn, the seats score {scores}.").format(
            scores=listed(estimate(measure, figures[measure.name]) for measure in scores)
        )
        if sum(summary.wins) + summary.draws + summary.defeats + summary.unfinished > summary.games:
            yield _("A shared win counts in full for each winner.")
    payoffs = [estimate(m, figures[m.name]) for m in results.measures if m.family == "payoff" and m.name in figures]
    if payoffs:
        yield _("In turn, their mean payoffs are {payoffs}.").format(payoffs=listed(payoffs))


def is_played_for_points(summary: Summary) -> bool:
    """Against the game itself, for a payoff. To end with neither a win nor a loss is then no draw to speak of."""
    return summary.cooperative and seat_payoff(0).name in summary.metrics


def _is_duel(summary: Summary) -> bool:
    return len(summary.wins) == 2 and not summary.cooperative and sum(summary.wins) + summary.draws == summary.games


def _edge(score: Figure) -> str:
    """One fair game in twenty has an interval that just misses a half, so a near miss is only `probably` an edge."""
    if score.low <= 0.5 <= score.high:
        return _("No edge is found.")
    is_clear = abs(score.value - 0.5) > 0.75 * (score.high - score.low)
    if score.value > 0.5:
        return _("It has the edge.") if is_clear else _("It probably has the edge.")
    return _("The other seat has the edge.") if is_clear else _("The other seat probably has the edge.")


def _edge_by_level(results: Results, summary: Summary) -> Iterator[str]:
    """If the weakest level that is better than random play tells another story than the strongest."""
    levels = [level for level in results.levels if level.variant == summary.name and level.player != "random"]
    if len(levels) < 2:
        return
    weak, strong = (level.metrics[FIRST_SEAT.name] for level in (levels[0], levels[-1]))
    if weak.high < strong.low or strong.high < weak.low:
        first = _("{among} the first seat {standing}").format(
            among=capitalised(among([levels[0].player])), standing=_standing(levels[0])
        )
        yield _("{first}; {among} it {standing}.").format(
            first=first, among=among([levels[-1].player]), standing=_standing(levels[-1])
        )


def _standing(level: Level) -> str:
    score = level.metrics[FIRST_SEAT.name]
    tenths = round(10 * score.value)
    if score.low <= 0.5 <= score.high:
        return _("has no clear edge")
    if level.metrics[DRAWS.name].value < 0.05 and tenths not in (0, 5, 10):
        return _("wins {games} in 10").format(games=counted(tenths, "game"))
    return _("scores {share}").format(share=amount(FIRST_SEAT, score))


def _length_and_draws(summary: Summary) -> str:
    figures = summary.metrics
    low = summary.length_quantiles["10%"].value
    high = summary.length_quantiles["90%"].value
    spread = (
        _("eight in ten take {low:,.0f} to {high:,.0f}").format(low=low, high=high)
        if low < high
        else _("most take exactly {moves:,.0f}").format(moves=low)
    )
    draws = (
        _("Draws end {share} of games.").format(share=estimate(DRAWS, figures[DRAWS.name]))
        if summary.draws
        else _("No game was drawn.")
    )
    length = _("A game takes {moves} moves on average; {spread}.").format(
        moves=estimate(MOVES, figures[MOVES.name]), spread=spread
    )
    if len(summary.lengths) == 1 and not summary.unfinished:
        length = _("Every game took {moves}.").format(moves=counted(round(summary.mean_moves), "move"))
    return length if is_played_for_points(summary) else paragraph([length, draws])


def _skill_and_luck(summary: Summary) -> Iterator[str]:
    figures = summary.metrics
    parts = []
    if SKILL.name in figures and not summary.cooperative:  # partners do not play against each other
        strong, weak = summary.skill_agents
        parts.append(
            _("Against {weak}, {strong} scores {score}.").format(
                weak=weak, strong=strong, score=estimate(SKILL, figures[SKILL.name])
            )
        )
    if (luck := figures.get(LUCK.name)) and luck.low > 0:
        parts.append(_("The deal and the dice settle {share} of the result.").format(share=estimate(LUCK, luck)))
    if parts:
        yield paragraph(parts)


def of_kills(results: Results) -> Iterator[Paragraph]:
    """One paragraph at most. It tells of the first such variant, and folds the others away."""
    if results.kills:
        first, *others = results.kills
        more = (f"{kill.variant}: {paragraph(list(_kill(results, kill)))}" for kill in others)
        names = listed((kill.variant for kill in results.kills), most=3)
        yield Paragraph(
            _("Strong play kills {names}").format(names=names),
            tuple(_kill(results, first, is_named=bool(others))),
            tuple(more),
        )


def _kill(results: Results, kill: Kill, *, is_named: bool = False) -> Iterator[str]:
    summary = results[kill.variant]
    games = _("all games") if kill.share == 1 else _("{share:.0%} of games").format(share=min(kill.share, 0.99))
    if is_named:
        games = _("{games} of {variant}").format(games=games, variant=kill.variant)
    yield _(_RUTS[kill.how]).format(among=capitalised(among(summary.agents)), games=games)
    yield _("Game {number} is one of them: {story}.").format(number=kill.game, story=kill.story)
    level = next(it for it in results.levels if (it.variant, it.player) == (kill.variant, kill.lives_under))
    score, draws, moves = (estimate(measure, level.metrics[measure.name]) for measure in (FIRST_SEAT, DRAWS, MOVES))
    figures = _("the first seat scores {score}, {draws} of games are drawn, and a game takes {moves} moves").format(
        score=score, draws=draws, moves=moves
    )
    yield _("{among} it lives: {figures}.").format(among=capitalised(among([level.player])), figures=figures)
