"""A round robin: does one way to play dominate, or do they go round in a circle?

In a match, one agent takes each seat in turn against a table of the other, and then they change places. All matches
are on the same deals. Where the seats play together, each agent has the whole table, and their results are compared.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, permutations
from threading import Event
from typing import NamedTuple, TypeAlias

from attrs import evolve, frozen

from rulekit.agents.batch import resolve_agents
from rulekit.agents.learning.school import LEVELS
from rulekit.errors import fault
from rulekit.files import PathLike, unchanging
from rulekit.i18n import _, ngettext
from rulekit.lab.experiment import Agents, Playable, prepare
from rulekit.lab.results import Caution, CrossTable, Pairing, Standing, Tournament
from rulekit.lab.running.dispatcher import Dispatcher, Progress
from rulekit.lab.running.run import Execution, Run
from rulekit.lab.running.schooling import TrainingProgress
from rulekit.lab.running.task import Task, groups_for
from rulekit.lab.running.trials import FEWER_GROUPS, play
from rulekit.lab.statistics.cautions import FEW_GAMES, cautions
from rulekit.lab.statistics.intervals import ALPHA, Estimate, holm, student, wilson
from rulekit.lab.statistics.measures import seat_payoff
from rulekit.lab.statistics.ratings import elo
from rulekit.lab.statistics.trial import Trial, all_measures
from rulekit.lab.statistics.wording import counted, listed
from rulekit.lab.verdicts.tournament import of_tournament
from rulekit.play import Game

MOST_AGENTS = 32
_PROBE_GAMES = 50  # that show whether the seats play together
_CAUTIONS = ("unfinished", "sampler-failures", "sealed-moves")

Pair: TypeAlias = tuple[str, str]


@unchanging()
def tournament(
    variants: Playable | Iterable[Playable] | Mapping[str, Playable],
    agents: Agents | None = None,
    games: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    *,
    out: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    on_training: TrainingProgress | None = None,
    cancel: Event | None = None,
) -> Tournament:
    """Play every agent against every other, in one variant or several, and rank them.

    `agents` are by default the three levels and the game's strategies. `games`, 400 by default, is for each pair in
    each variant. The rest is as for `compare`.
    """
    experiment = prepare("tournament", variants, agents=agents, games=games, seed=seed)
    loaded = experiment.loaded()
    entrants = experiment.options.agents
    if entrants == ("default",):
        entrants = (*LEVELS, *_shared_strategies(list(loaded.values())))
    _check_entrants(entrants, loaded.values())
    experiment = evolve(experiment, options=evolve(experiment.options, agents=entrants))
    return Run(experiment, loaded, Execution(jobs, out, scheduler, progress, cancel, on_training)).execute(_tournament)


def _shared_strategies(games: Sequence[Game]) -> list[str]:
    first, *others = ([strategy.name for strategy in game.program.strategies] for game in games)
    return [name for name in first if all(name in names for names in others)]


def _check_entrants(entrants: Sequence[str], games: Iterable[Game]) -> None:
    if not 2 <= len(entrants) <= MOST_AGENTS:
        hint = "For example: --agents expert,novice,random"
        raise fault(f"A tournament takes from 2 to {MOST_AGENTS} agents, not {len(entrants)}.", hint=hint)
    for game in games:
        names: dict[str, str] = {}
        for entrant in entrants:
            player = resolve_agents(game, [entrant])[0]
            if player in names:
                raise fault(f"`{names[player]}` and `{entrant}` are the same player in {game.name}.")
            names[player] = entrant


class _Match(NamedTuple):
    """One agent against another."""

    games: int
    score: Estimate
    payoff: Estimate | None
    score_lead: Estimate  # less the other's
    payoff_lead: Estimate | None

    @classmethod
    def mean_of(cls, matches: Sequence["_Match"]) -> "_Match":
        return cls(
            games=sum(match.games for match in matches),
            score=Estimate.mean_of([match.score for match in matches]),
            payoff=_mean([match.payoff for match in matches]),
            score_lead=Estimate.mean_of([match.score_lead for match in matches]),
            payoff_lead=_mean([match.payoff_lead for match in matches]),
        )


def _mean(estimates: Sequence[Estimate | None]) -> Estimate | None:
    known = [estimate for estimate in estimates if estimate]
    return Estimate.mean_of(known) if len(known) == len(estimates) else None


def _level_is_a_half(lead: Estimate) -> Estimate:
    return Estimate.weighted_sum([(0.5, lead)]).shifted(0.5)


@frozen(eq=False)
class _Venue:
    """One variant, and the seatings in which a pair meets there."""

    name: str
    game: Game
    is_cooperative: bool

    def seatings(self, one: str, other: str) -> list[tuple[int, tuple[str, ...]]]:
        """Each with the seat whose result is that of `one`."""
        seats = range(self.game.seats)
        if self.is_cooperative:
            return [(0, (one,) * len(seats))]
        return [(own, tuple(one if seat == own else other for seat in seats)) for own in seats]

    def deals(self, games: int) -> int:
        if self.is_cooperative:
            return games
        return math.ceil(games / (2 if self.game.seats == 2 else 2 * self.game.seats))

    def match(self, pair: Pair, trials: Mapping[tuple[str, ...], Trial]) -> _Match:
        sides = [[(seat, trials[table]) for seat, table in self.seatings(*side)] for side in (pair, pair[::-1])]
        score, other_score = (Estimate.mean_of([trial.score(seat) for seat, trial in side]) for side in sides)
        payoff, other_payoff = (_mean([it.estimates.get(seat_payoff(n).name) for n, it in side]) for side in sides)
        lead = score - other_score
        return _Match(
            games=sum(trial.tally.games for trial in {trial for side in sides for _, trial in side}),
            score=score if self.is_cooperative or self.game.seats == 2 else _level_is_a_half(lead),
            payoff=payoff,
            score_lead=lead,
            payoff_lead=payoff - other_payoff if payoff and other_payoff else None,
        )


def _tournament(run: Run, dispatcher: Dispatcher) -> Tournament:
    entrants = run.experiment.options.agents
    pairs = list(permutations(entrants, 2))
    venues = [_Venue(name, game, _is_cooperative(run, dispatcher, name)) for name, game in run.games.items()]
    tables = {it: list(dict.fromkeys(table for pair in pairs for _, table in it.seatings(*pair))) for it in venues}
    games = run.experiment.games
    work = [(it.game, _task(run, it.name, table, it.deals(games))) for it in venues for table in tables[it]]
    played = iter(play(dispatcher, work))
    trials = {venue: {table: next(played) for table in tables[venue]} for venue in venues}
    matches = {venue.name: {pair: venue.match(pair, trials[venue]) for pair in pairs} for venue in venues}
    overall = {pair: _Match.mean_of([by_pair[pair] for by_pair in matches.values()]) for pair in pairs}
    whole, *parts = _cross_tables(entrants, [("", overall), *(matches.items() if len(venues) > 1 else ())])
    leader, runner_up, *_ = (standing.agent for standing in whole.standings)
    shown = [trials[venue][venue.seatings(leader, runner_up)[0][1]] for venue in venues]
    beats = {(it.agent, it.opponent) for it in whole.pairings if it.beats}
    results = Tournament(
        **run.header(),
        cautions=(
            *_cautions([trial for by_table in trials.values() for trial in by_table.values()], whole.pairings[0].games),
            *_weak_players(whole.pairings, tuple(run.games)),
        ),
        measures=all_measures(shown),
        variants=tuple(trial.summary() for trial in shown),
        standings=whole.standings,
        pairings=whole.pairings,
        by_variant=tuple(parts),
        dominant=next(
            (one for one in entrants if sum(winner == one for winner, _ in beats) == len(entrants) - 1), None
        ),
        circle=_shortest_circle([standing.agent for standing in whole.standings], beats),
    )
    return run.finish(results, of_tournament, run.games)


def _task(run: Run, variant: str, table: Sequence[str], deals: int) -> Task:
    options = run.experiment.options
    game = run.games[variant]
    groups = groups_for((resolve_agents(game, [entrant])[0] for entrant in options.agents), FEWER_GROUPS)
    return Task(variant, resolve_agents(game, table), options.seed, 0, deals, detail=False, groups=groups)


def _is_cooperative(run: Run, dispatcher: Dispatcher, variant: str) -> bool:
    game = run.games[variant]
    if game.seats == 1:
        return True
    one, other, *_ = run.experiment.options.agents
    table = (one, *[other] * (game.seats - 1))
    probe = evolve(_task(run, variant, table, min(run.experiment.games, _PROBE_GAMES)), sheet=None)
    return play(dispatcher, [(game, probe)])[0].is_cooperative


def _cross_tables(entrants: Sequence[str], tables: Sequence[tuple[str, Mapping[Pair, _Match]]]) -> Iterator[CrossTable]:
    """Who beats whom goes by the payoff, if there is one. All the tables' tests are one family."""
    leads = {
        (variant, frozenset(pair)): matches[pair].payoff_lead or matches[pair].score_lead
        for variant, matches in tables
        for pair in combinations(entrants, 2)
    }
    adjusted = dict(zip(leads, holm([lead.p for lead in leads.values()]), strict=True))
    for variant, matches in tables:
        pairings = []
        for (agent, opponent), match in matches.items():
            p = adjusted[variant, frozenset((agent, opponent))]
            pairing = Pairing(
                agent=agent,
                opponent=opponent,
                games=match.games,
                score=wilson(match.score, halves=True),
                payoff=student(match.payoff) if match.payoff else None,
                p=p,
                beats=p < ALPHA and (match.payoff_lead or match.score_lead).value > 0,
            )
            pairings.append(pairing)
        yield CrossTable(variant=variant, standings=_standings(entrants, matches), pairings=tuple(pairings))


def _standings(entrants: Sequence[str], matches: Mapping[Pair, _Match]) -> tuple[Standing, ...]:
    games = min(match.games for match in matches.values())
    ratings = elo(entrants, {pair: _level_is_a_half(match.score_lead) for pair, match in matches.items()}, games)
    standings = []
    for agent in entrants:
        own = _Match.mean_of([matches[agent, other] for other in entrants if other != agent])
        payoff = student(own.payoff) if own.payoff else None
        score = student(own.score, 0.0, 1.0)
        standings.append(Standing(agent=agent, score=score, rating=student(ratings[agent]), payoff=payoff))
    by_payoff = all(standing.payoff for standing in standings)
    return tuple(sorted(standings, key=lambda it: -(it.payoff if by_payoff and it.payoff else it.score).value))


def _shortest_circle(agents: Sequence[str], beats: set[Pair]) -> tuple[str, ...]:
    """Breadth first from all the agents at once, so that a circle of the better ones is found first."""
    frontier: list[tuple[str, ...]] = [(agent,) for agent in agents]
    seen: set[Pair] = set()  # the ends of the paths
    for path in frontier:
        if (path[-1], path[0]) in beats:
            return path
        for other in agents:
            if (path[-1], other) in beats and (path[0], other) not in seen:
                seen.add((path[0], other))
                frontier.append((*path, other))
    return ()


def _cautions(trials: Sequence[Trial], games: int) -> Iterator[Caution]:
    if games < FEW_GAMES:
        yield Caution(
            "few-games",
            (),
            _("With only {games} a pair, the intervals are wide and rough.").format(games=counted(games, "game")),
        )
    yield from (caution for caution in cautions(trials) if caution.kind in _CAUTIONS)


def _weak_players(pairings: Sequence[Pairing], variants: tuple[str, ...]) -> Iterator[Caution]:
    """Only if `random` is an entrant. A solution need not beat it, as at rock, paper, scissors."""
    if weak := [it.agent for it in pairings if it.opponent == "random" and not it.beats and it.agent != "perfect"]:
        text = ngettext(
            "{names} was not found to beat `random`, so a win over such a player may say little.",
            "{names} were not found to beat `random`, so a win over such a player may say little.",
            len(weak),
        ).format(names=listed(weak))
        yield Caution("weak-player", variants, text)
