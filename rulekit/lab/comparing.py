"""The main job: what do these house rules change?"""

from collections.abc import Iterable, Mapping, Sequence
from threading import Event

from rulekit.agents.batch import resolve_agents, styles
from rulekit.errors import fault
from rulekit.files import PathLike, unchanging
from rulekit.i18n import _, paragraph
from rulekit.lab.experiment import Agents, Playable, prepare
from rulekit.lab.results import Caution, Comparison, SecondStyle
from rulekit.lab.running.dispatcher import Dispatcher, Progress
from rulekit.lab.running.idle_rules import idle_rules
from rulekit.lab.running.levels import Ladder
from rulekit.lab.running.run import Execution, Run
from rulekit.lab.running.schooling import TrainingProgress
from rulekit.lab.running.skill import checked, with_skill_and_luck
from rulekit.lab.running.trials import extended, play_again, play_trials
from rulekit.lab.solving import solve_cheaply
from rulekit.lab.statistics import analysis, wording
from rulekit.lab.statistics.cautions import cautions
from rulekit.lab.statistics.trial import Trial, all_measures
from rulekit.lab.verdicts.comparison import of_comparison

_SECOND_LEVEL_SHARE = 2  # it plays one game for every so many of the first
_FEW_GAMES = 200
_SAID_ONCE = ("few-games", "unused-action", "rare-values", "one-school")


@unchanging()
def compare(
    variants: Iterable[Playable] | Mapping[str, Playable] | PathLike,
    agents: Agents | None = None,
    games: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    *,
    precision: float | str | None = None,
    second_style: Agents | bool | None = None,
    skill: Agents | bool | None = None,
    out: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    on_training: TrainingProgress | None = None,
    cancel: Event | None = None,
) -> Comparison:
    """Play each variant on the same seeds, and say how it differs from the first.

    `variants` is a list, a dict from names to variants, or the path of an experiment file. By default there are 2,000
    games of each, with seed 1, by each game's default player, on all cores.

    `precision` plans the number of games, and `games` is then the most. Unless `agents` are named, the findings are
    checked at a second level of skill. `second_style` repeats the comparison under other agents instead; True picks
    some, and False has none. `skill` names a stronger and a weaker agent; False skips those games, with those that
    measure luck and check the players. `out` is a folder for the report and the results, from which a stopped run
    resumes. `scheduler` is the address of a Dask scheduler.

    `progress(done, planned)` is called in this thread after each batch, and so is
    `on_training(schools_done, schools_planned)` while players are trained. Setting `cancel` raises `Cancelled`.
    """
    players = {"agents": agents, "second_style": second_style, "skill": skill}
    experiment = prepare("compare", variants, games=games, seed=seed, precision=precision, **players)
    run = Run(experiment, experiment.loaded(), Execution(jobs, out, scheduler, progress, cancel, on_training))
    return run.execute(_compare)


def _compare(run: Run, dispatcher: Dispatcher) -> Comparison:
    options = run.experiment.options
    style = _second_style(run)
    trials = with_skill_and_luck(dispatcher, play_trials(dispatcher, run.experiment, run.games), options.skill)
    games = trials[0].tally.games
    picks_level = options.agents == ("default",) and not options.second_style
    ladder = Ladder.climb(dispatcher, trials, always=picks_level)
    again = play_again(dispatcher, trials, style) if style else []
    if ladder and picks_level:
        level = ladder.second_level()
        count = max(games // _SECOND_LEVEL_SHARE, min(games, _FEW_GAMES))
        again = extended(dispatcher, ladder.rungs[level], count)
        ladder = ladder.with_rung(level, again)
    if again and options.skill != ("none",):
        again = checked(dispatcher, again)
    contrasts = [analysis.contrasts_with_baseline(style) for style in (trials, again) if style]
    found = analysis.differences(*contrasts)
    doubts = [*cautions(trials, run.experiment.precision), *idle_rules(dispatcher, trials), *_other_players(trials)]
    second = None
    if again:
        flips = tuple(analysis.flips(contrasts, found))
        second = SecondStyle(tuple(trial.summary() for trial in again), found[1], flips)
        heading = _("At the second style: {caution}") if style else _("At the second level: {caution}")
        doubts += [
            Caution(caution.kind, caution.variants, heading.format(caution=caution.text))
            for caution in cautions(again)
            if caution.kind not in _SAID_ONCE
        ]
    summaries = tuple(trial.summary() for trial in trials)
    results = Comparison(
        **run.header(),
        cautions=tuple(doubts),
        measures=all_measures(trials),
        variants=summaries,
        levels=ladder.levels() if ladder else (),
        kills=tuple(ladder.kills(dispatcher)) if ladder else (),
        differences=found[0],
        second_style=second,
        solved=tuple(solve_cheaply(run.games, summaries)) or None,
    )
    return run.finish(results, of_comparison, run.games)


def _second_style(run: Run) -> Sequence[str]:
    """The agents that the user wants the comparison repeated under, if any. They are checked before any game."""
    second = run.experiment.options.second_style
    if second in ((), ("none",)):
        return ()
    baseline = next(iter(run.games.values()))
    playing = resolve_agents(baseline, run.experiment.options.agents)
    if second == ("auto",):
        choices = styles(baseline, playing[0])
        second = (next(style for style in choices if resolve_agents(baseline, [style]) != playing),)
    if resolve_agents(baseline, second) == playing:
        hint = f"Try one of: {', '.join(styles(baseline))}"
        raise fault(f"The second style is the same as the first: {wording.players(playing)}.", hint=hint)
    for game in run.games.values():
        resolve_agents(game, second)
    return second


def _other_players(trials: Sequence[Trial]) -> Iterable[Caution]:
    baseline, *others = trials
    for trial in others:
        if set(trial.task.agents) != set(baseline.task.agents):
            text = _("{variant} was played by {players}, unlike the baseline.").format(
                variant=trial.name, players=wording.players(trial.task.agents)
            )
            yield Caution(
                "other-players", (trial.name,), paragraph([text, _("Name the agents to keep them the same.")])
            )
