"""Every value of some params, or every subset of some house rules, and the effect of each."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import product, takewhile
from threading import Event

from attrs import evolve

from rulekit.errors import LoadError, fault
from rulekit.files import PathLike, unchanging
from rulekit.i18n import _
from rulekit.lab.experiment import MOST_VARIANTS, Agents, Playable, prepare
from rulekit.lab.results import Axis, Caution, Setting, Sweep
from rulekit.lab.running.cancelling import check_cancel
from rulekit.lab.running.dispatcher import Dispatcher, Progress
from rulekit.lab.running.grid import Grid, Point, moved
from rulekit.lab.running.idle_rules import REPLAYS, never_bit, replays_alike, same_trials
from rulekit.lab.running.run import Execution, Run
from rulekit.lab.running.schooling import TrainingProgress
from rulekit.lab.running.skill import with_skill_and_luck
from rulekit.lab.running.trials import play_trials
from rulekit.lab.statistics import factorial
from rulekit.lab.statistics.cautions import cautions
from rulekit.lab.statistics.trial import Trial, all_measures
from rulekit.lab.verdicts.sweep import of_sweep


@unchanging()
def sweep(
    variant: Playable,
    vary: Mapping[str, str | Iterable[Setting]] | None = None,
    rules: Iterable[PathLike] | str | None = None,
    *,
    agents: Agents | None = None,
    games: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    precision: float | str | None = None,
    skill: Agents | bool | None = None,
    out: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    on_training: TrainingProgress | None = None,
    cancel: Event | None = None,
) -> Sweep:
    """Play a variant at every value of one or two params, with every subset of some house rules, or both.

    `vary` maps a param to its values: a range, a list, or a text such as "4..24..4". A rule may carry its own params,
    as in "torpedo-limit:torpedoes=12". By default each variant plays 500 games. The rest is as for `compare`.
    """
    options = {"agents": agents, "games": games, "seed": seed, "precision": precision, "skill": skill}
    experiment = prepare("sweep", [variant], vary=vary, rules=rules, **options)
    grid = Grid.of(experiment)
    if not grid.shape:
        raise fault(
            "There is nothing to sweep.", hint="Give a range (--vary width=4..8) or rules (--rules mines,big-fleet)."
        )
    if len(grid.params) > 2:
        raise fault("A sweep varies one or two params.", hint="To search among more, use `tune`.")
    if grid.size > MOST_VARIANTS:
        hint = "Take larger steps, as in 10..200..10, or fewer rules."
        raise fault(f"This sweep has {grid.size:,} variants, and the limit is {MOST_VARIANTS:,}.", hint=hint)
    failed: dict[Point, LoadError] = {}
    loaded = grid.load(product(*map(range, grid.shape)), failed, partial(check_cancel, cancel))
    grid.require_every_axis(loaded, failed)
    execution = Execution(jobs, out, scheduler, progress, cancel, on_training)
    run = Run(experiment, {grid.name_of(point): game for point, game in loaded.items()}, execution, grid)
    return run.execute(partial(_sweep, grid, list(loaded), failed))


def _sweep(
    grid: Grid, points: Sequence[Point], failed: Mapping[Point, LoadError], run: Run, dispatcher: Dispatcher
) -> Sweep:
    trials = play_trials(dispatcher, run.experiment, run.games)
    trials = with_skill_and_luck(dispatcher, trials, run.experiment.options.skill)
    trial_at = dict(zip(points, trials, strict=True))
    effects, turns = factorial.analyse(trial_at, grid.axes)
    idle = _idle_axes(dispatcher, grid, trial_at)
    results = Sweep(
        **run.header(),
        cautions=(*grid.left_out(failed), *idle, *cautions(trials, run.experiment.precision)),
        measures=all_measures(trials),
        variants=tuple(trial.summary() for trial in trials),
        axes=tuple(_played_axes(grid.axes, points)),
        points={trial.name: grid.settings(point) for point, trial in trial_at.items()},
        effects=effects,
        turns=turns,
    )
    return run.finish(results, of_sweep, run.games)


def _played_axes(axes: Sequence[Axis], points: Sequence[Point]) -> Iterator[Axis]:
    """The axes, less any value at which no variant loaded."""
    for number, axis in enumerate(axes):
        yield Axis(axis.name, axis.kind, tuple(axis.values[index] for index in factorial.indices_on(points, number)))


def _idle_axes(dispatcher: Dispatcher, grid: Grid, trial_at: Mapping[Point, Trial]) -> Iterator[Caution]:
    for number, axis in enumerate(grid.axes):
        first = factorial.indices_on(trial_at, number)[0]
        pairs = [
            (trial_at.get(moved(point, number, first)), trial)
            for point, trial in trial_at.items()
            if point[number] != first
        ]
        alike = list(takewhile(bool, (_games_alike(dispatcher, *pair, len(pairs)) for pair in pairs)))
        if len(alike) == len(pairs):
            what = (
                _("The house rule `{rule}`").format(rule=axis.name)
                if axis.kind == "rule"
                else _("The change in `{param}`").format(param=axis.name)
            )
            yield never_bit(what, [trial.name for _, trial in pairs], sum(alike))


def _games_alike(dispatcher: Dispatcher, start: Trial | None, trial: Trial, pairs: int) -> int:
    """How many games of a trial are known to go as they would at the start of an axis. 0 if any does not."""
    if start is None:
        return 0
    if same_trials(start, trial):
        return trial.tally.games
    if not trial.task.enrolments:
        return 0
    passing = evolve(trial, game=copy(trial.game))  # so that its schools do not stay in memory
    return replays_alike(dispatcher, passing, start.game, math.ceil(REPLAYS / pairs))
