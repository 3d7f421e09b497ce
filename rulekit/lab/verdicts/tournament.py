"""Whether one agent dominates, or they go round in a circle."""

from collections.abc import Iterator

from rulekit.i18n import _, paragraph
from rulekit.lab.results import CrossTable, Pairing, Paragraph, Tournament
from rulekit.lab.statistics.measures import FIRST_SEAT, seat_payoff
from rulekit.lab.statistics.wording import counted, estimate, listed


def of_tournament(results: Tournament) -> tuple[Paragraph, ...]:
    leader = results.standings[0].agent
    if results.dominant:
        title = _("{agent} dominates").format(agent=results.dominant)
    elif results.circle:
        title = _("No agent dominates: they go round in a circle")
    else:
        title = _("No agent is found to dominate. {leader} leads").format(leader=leader)
    paragraphs = [Paragraph(title, (*_at_the_top(results), *_circle(results), _method(results)))]
    if results.by_variant:
        paragraphs.append(Paragraph(_("In each variant"), tuple(map(_in_variant, results.by_variant))))
    return tuple(paragraphs)


def _result(pairing: Pairing) -> str:
    if pairing.payoff:
        return _("a payoff of {payoff}").format(payoff=estimate(seat_payoff(0), pairing.payoff))
    return estimate(FIRST_SEAT, pairing.score)


def _at_the_top(results: Tournament) -> Iterator[str]:
    leader = results.dominant or results.standings[0].agent
    own = [pairing for pairing in results.pairings if pairing.agent == leader]
    if results.dominant and results.variants[0].cooperative:
        yield _("It does better than every other, with {result}.").format(result=_result(own[0]))
    elif results.dominant:
        closest = min(own, key=lambda pairing: (pairing.payoff or pairing.score).value)
        yield _("It beats every other. Against the closest, {opponent}, it gets {result}.").format(
            opponent=closest.opponent, result=_result(closest)
        )
    else:
        beaten = [it.opponent for it in own if it.beats]
        better = [it.opponent for it in own if results.pairing(it.opponent, leader).beats]
        level = [it.opponent for it in own if it.opponent not in beaten + better]
        verbs = {_("beats {names}"): beaten, _("loses to {names}"): better, _("cannot be told from {names}"): level}
        parts = [verb.format(names=listed(names)) for verb, names in verbs.items() if names]
        yield _("{leader} {standing}.").format(leader=leader, standing=_("; it ").join(parts))


def _circle(results: Tournament) -> Iterator[str]:
    if circle := results.circle:
        pairings = map(results.pairing, circle, (*circle[1:], circle[0]))
        steps = listed(
            _("{agent} beats {opponent} with {result}").format(agent=it.agent, opponent=it.opponent, result=_result(it))
            for it in pairings
        )
        circle_is = (
            _("Below it is a circle: {steps}.").format(steps=steps)
            if results.dominant
            else _("Here is a circle: {steps}.").format(steps=steps)
        )
        yield paragraph([circle_is, _("Ratings cannot show that.")])


def _method(results: Tournament) -> str:
    games = counted(results.pairings[0].games, "game")
    if results.variants[0].cooperative:
        return _(
            "The seats play together, so each agent had the whole table, on the same deals: {games} a pair."
        ).format(games=games)
    return _("Each pair played {games}, taking every seat on the same deals.").format(games=games)


def _in_variant(table: CrossTable) -> str:
    leader = table.standings[0].agent
    unbeaten = [it.opponent for it in table.pairings if it.agent == leader and not it.beats]
    if unbeaten:
        return _("{variant}: {leader} leads, but is not found to beat {others}.").format(
            variant=table.variant, leader=leader, others=listed(unbeaten, "or")
        )
    return _("{variant}: {leader} dominates.").format(variant=table.variant, leader=leader)
