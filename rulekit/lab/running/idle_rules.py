"""Finding house rules that changed no game, by playing the same games without them.

Players that learn are trained anew for any change, and so never play the same games. Their very moves are made again.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from rulekit.agents.batch import replay_game
from rulekit.agents.enrolling import enrolments_of
from rulekit.errors import LoadError, RuleError, RulekitError
from rulekit.i18n import _, paragraph
from rulekit.lab.results import Caution
from rulekit.lab.running.cancelling import check_cancel
from rulekit.lab.running.dispatcher import Dispatcher
from rulekit.lab.running.task import TAUGHT
from rulekit.lab.statistics.tally import COUNTS, DIGEST, LENGTH, METRICS, RESULT
from rulekit.lab.statistics.trial import Trial
from rulekit.lab.statistics.wording import counted
from rulekit.language import Rules, Variant, fingerprint, load_rules, syntax
from rulekit.play import Game, State

PROBES = (4, 64, 512)  # a rule that bites mostly does so at once, so few games are played without it
REPLAYS = 200


class _IdleRule(NamedTuple):
    name: str
    games: int  # that went the same way without it


def idle_rules(dispatcher: Dispatcher, trials: Sequence[Trial]) -> Iterator[Caution]:
    """A lone trial has all its rules tested. In a comparison, only those that the baseline lacks are."""
    baseline, *others = trials
    played = {trial.game.fingerprint: trial for trial in trials}
    if not others:
        yield from _test_rules(dispatcher, baseline, baseline.game.variant.rules, played)
    for trial in others:
        if trial.game.fingerprint == baseline.game.fingerprint:
            yield Caution(
                "same-rules",
                (trial.name,),
                _("{variant} has the very rules and params of the baseline.").format(variant=trial.name),
            )
        elif same_trials(baseline, trial):
            yield never_bit(_("The change in {variant}").format(variant=trial.name), [trial.name], trial.tally.games)
        elif trial.task.enrolments and (games := replays_alike(dispatcher, trial, baseline.game)):
            yield never_bit(_("The change in {variant}").format(variant=trial.name), [trial.name], games)
        else:
            added = [rule for rule in trial.game.variant.rules if rule not in baseline.game.variant.rules]
            yield from _test_rules(dispatcher, trial, added, played)


def never_bit(what: str, variants: Sequence[str], games: int, where: str = "") -> Caution:
    text = _("{what} never bit{where}: {games} went just as they do without it.").format(
        what=what, where=where, games=counted(games, "game")
    )
    return Caution(
        "never-bit", tuple(variants), paragraph([text, _("Other players or params may bring it into play.")])
    )


def same_trials(one: Trial, other: Trial) -> bool:
    """Only the first games leave traces, so the totals must agree too. A rule may forbid moves that nobody chose."""
    shared = (name for name in one.tally.names if name in other.tally.names and name not in ("choices", TAUGHT))
    return _same_traces(one, other) and all(one.tally.total(name) == other.tally.total(name) for name in shared)


def _same_traces(whole: Trial, part: Trial, first: int = 0) -> bool:
    """Whether the games of `part` are those of `whole` from number `first` on."""
    rows = [DIGEST, RESULT, COUNTS, LENGTH]
    if _metric_names(whole.game) == _metric_names(part.game):  # a new metric changes no game
        rows.append(METRICS)
    traces = part.tally.traces[rows]
    return np.array_equal(whole.tally.traces[rows, first : first + traces.shape[1]], traces)


def _metric_names(game: Game) -> list[str]:
    return [metric.name for metric in game.program.metrics]


def _test_rules(
    dispatcher: Dispatcher, trial: Trial, rules: Sequence[str], played: Mapping[str, Trial]
) -> Iterator[Caution]:
    for rule in rules:
        try:
            idle = _test_rule(dispatcher, trial, rule, played)
        except (LoadError, RuleError):
            continue  # the variant does not even work without it
        if idle:
            yield never_bit(
                _("The house rule `{rule}`").format(rule=idle.name),
                [trial.name],
                idle.games,
                _(" in {variants}").format(variants=trial.name),
            )


def _test_rule(dispatcher: Dispatcher, trial: Trial, rule: str, played: Mapping[str, Trial]) -> _IdleRule | None:
    """`played` has the run's own trials by fingerprint, among which the variant without the rule often is."""
    variant, rules = _without(trial.game.variant, rule)
    kept = {file.name for file in rules.files}
    dropped = [file.name for file in trial.game.rules.files if file.name not in kept]
    if not dropped:
        return None  # another rule uses it
    name = dropped[-1]  # any before it are files that it uses
    if trial.task.enrolments:
        games = replays_alike(dispatcher, trial, Game(variant, rules, trial.game.engine))
        return _IdleRule(name, games) if games else None
    if other := played.get(fingerprint(rules, variant.params)):
        return _IdleRule(name, trial.tally.games) if same_trials(other, trial) else None
    game = Game(variant, rules, trial.game.engine)
    if game.seats != trial.game.seats:
        return None
    probe = evolve(trial.task, name=f"{trial.name} without {name}", detail=False, sheet=None)
    done = 0
    for goal in sorted({min(goal, trial.tally.games) for goal in PROBES}):
        task = evolve(probe, first=done, count=goal - done)
        (tally,) = dispatcher.play([(game, task)])
        if not _same_traces(trial, Trial(game, task, tally), done):
            return None
        done = goal
    return _IdleRule(name, done)


def replays_alike(dispatcher: Dispatcher, trial: Trial, other: Game, most: int = REPLAYS) -> int:
    """How many of the trial's games were tried under the other rules, if all went the same way. Otherwise 0."""
    if other.seats != trial.game.seats:
        return 0
    task = trial.task
    games = min(most, trial.tally.games)
    dispatcher.schooling.provide((trial.game, enrolment) for enrolment in enrolments_of(task.agents, count=games))
    for number in range(games):
        check_cancel(dispatcher.cancel)
        played = replay_game(trial.game, task.agents, task.seed, number)
        try:
            if not _goes_alike(played, other.start(task.seed, number=number)):
                return 0
        except RulekitError:
            return 0
    return games


def _goes_alike(played: State, state: State) -> bool:
    """What seats see can be compared only where both rules have the same vars."""
    sees_alike = played.game.program.observation_words == state.game.program.observation_words
    for step in played.history:
        if step.move:
            state.play(str(step.move))
        if _as_met(State(step), sees_alike) != _as_met(state, sees_alike):
            return False
    return (played.winners, played.payoffs) == (state.winners, state.payoffs)


def _as_met(state: State, with_observations: bool) -> object:
    """The last step and the choice that follows, in words that do not depend on how the rules were compiled."""
    entries = [state.last.seen_by(seat) for seat in range(state.game.seats)]
    told = [(str(it.move), list(map(str, it.reports)), with_observations and it.observation) for it in entries]
    return state.player, state.last.chance, sorted(map(str, state.legal_moves())), told


def _without(variant: Variant, rule: str) -> tuple[Variant, Rules]:
    """The variant less a house rule, and less the params that went with it."""
    smaller = evolve(variant, rules=tuple(other for other in variant.rules if other != rule))
    rules = load_rules(smaller)
    declared = {_bare_name(param.path) for param in rules.of(syntax.Param)}
    params = {name: it for name, it in variant.params.items() if _bare_name(name) in declared or name in rules.cells}
    return evolve(smaller, params=params), rules


def _bare_name(param: str) -> str:
    """`goal`, from `seat.goal` or `goal@1`."""
    return param.partition("@")[0].rpartition(".")[2].casefold()
