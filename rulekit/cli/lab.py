"""The commands that play many games, and recall, which shows one of those games again."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from rulekit.cli.warnings import load_and_warn, print_diagnostics
from rulekit.errors import fault
from rulekit.i18n import _
from rulekit.source import printable

if TYPE_CHECKING:
    from rulekit.lab import Results

OneVariant = Annotated[str, Argument(metavar="VARIANT", help="A variant, or an experiment file.")]
Games = Annotated[int | None, Option(min=1, metavar="N", help="Games of each variant: 2,000, or 500 in a sweep.")]
Agents = Annotated[
    str | None, Option(metavar="A,B", help="Who plays each seat; one name serves all. By default, the game's player.")
]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same games. By default 1.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Cores to use. By default, all.")]
Precision = Annotated[
    str | None, Option(metavar="X", help="Play until the main intervals are within ±X, such as 2%. --games is a cap.")
]
Skill = Annotated[
    str | None, Option(metavar="STRONG,WEAK", help="The players that measure the reward for skill, or `none`.")
]
Out = Annotated[
    str | None, Option(metavar="DIR", help="Write a report, the results and every game here. A stopped run resumes.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Play on the Dask cluster with this scheduler.")]
Vary = Annotated[
    list[str] | None, Option(metavar="PARAM=VALUES", help="A param and its values: 4..24, 4..24..4 or 4,8,16.")
]
Rules = Annotated[list[str] | None, Option(metavar="A,B", help="Try subsets of these house rules, or of `all`.")]
Full = Annotated[bool, Option("--full", help="Print every finding, measure and row.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, for a program to read.")]

_WIDEST = 110  # longer lines of prose are hard to read


def register(app: typer.Typer) -> None:
    for command in (compare, simulate, sweep, tune, balance, tournament, recall):
        app.command()(command)


def compare(
    variants: Annotated[
        list[str], Argument(metavar="VARIANT VARIANT...", help="The baseline and its variants, or an experiment file.")
    ],
    games: Games = None,
    precision: Precision = None,
    agents: Agents = None,
    second_style: Annotated[
        str | None,
        Option(metavar="A,B", help="Repeat under these agents, `auto` or `none`, and mark findings that flip."),
    ] = None,
    skill: Skill = None,
    seed: Seed = None,
    jobs: Jobs = None,
    out: Out = None,
    scheduler: Scheduler = None,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Find what house rules change. The first variant is the baseline."""
    from rulekit import lab

    if len(variants) == 1 and not variants[0].lower().endswith(".toml"):
        raise typer.BadParameter("name a baseline and at least one variant, or an experiment file.")
    with _running(out, scheduler) as execution:
        results = lab.compare(
            variants,
            agents,
            games,
            seed,
            jobs,
            precision=precision,
            second_style=second_style,
            skill=skill,
            **execution,
        )
    _show(results, out, full, as_json)


def simulate(
    variant: OneVariant,
    games: Games = None,
    precision: Precision = None,
    agents: Agents = None,
    skill: Skill = None,
    seed: Seed = None,
    jobs: Jobs = None,
    out: Out = None,
    scheduler: Scheduler = None,
    detail: Annotated[bool, Option("--detail", help="Also measure choices, lead changes, skill and luck.")] = False,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Play many games of one variant."""
    from rulekit import lab

    with _running(out, scheduler) as execution:
        played = lab.simulate(
            variant, agents, games, seed, jobs, detail=detail, precision=precision, skill=skill, **execution
        )
        results = played.results
    _show(results, out, full, as_json)


def sweep(
    variant: OneVariant,
    vary: Vary = None,
    rules: Rules = None,
    games: Games = None,
    precision: Precision = None,
    agents: Agents = None,
    skill: Skill = None,
    seed: Seed = None,
    jobs: Jobs = None,
    out: Out = None,
    scheduler: Scheduler = None,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Compare over ranges of params, or over subsets of house rules."""
    from rulekit import lab

    with _running(out, scheduler) as execution:
        execution |= {"agents": agents, "games": games, "seed": seed, "jobs": jobs}
        results = lab.sweep(variant, _ranges(vary), rules or None, precision=precision, skill=skill, **execution)
    _show(results, out, full, as_json)


def tune(
    variant: OneVariant,
    vary: Vary = None,
    rules: Rules = None,
    target: Annotated[
        list[str] | None, Option(metavar="GOAL", help="Such as first_seat_score=50%, 'moves<60' or draw_rate=5%..10%.")
    ] = None,
    games: Games = None,
    agents: Agents = None,
    seed: Seed = None,
    jobs: Jobs = None,
    out: Out = None,
    scheduler: Scheduler = None,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Search for the params and house rules that meet targets."""
    from rulekit import lab

    with _running(out, scheduler) as execution:
        results = lab.tune(
            variant,
            _ranges(vary),
            target or None,
            rules=rules or None,
            agents=agents,
            games=games,
            seed=seed,
            jobs=jobs,
            **execution,
        )
    _show(results, out, full, as_json)


def balance(
    variant: OneVariant,
    actions: Annotated[
        list[str] | None, Option(metavar="A,B", help="Weigh only the options of these actions. By default, all.")
    ] = None,
    games: Annotated[
        int | None, Option(min=1, metavar="N", help="The most games for one option. By default 1,200.")
    ] = None,
    agents: Annotated[
        str | None, Option(metavar="NAME", help="Who plays every seat. By default, the game's player.")
    ] = None,
    seed: Seed = None,
    jobs: Jobs = None,
    out: Out = None,
    scheduler: Scheduler = None,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Find which cards, units or moves are too strong, and which are dead."""
    from rulekit import lab

    with _running(out, scheduler) as execution:
        results = lab.balance(variant, agents, games, seed, jobs, actions=actions or None, **execution)
    _show(results, out, full, as_json)


def tournament(
    variants: Annotated[list[str], Argument(metavar="VARIANT...", help="One or more variants, or an experiment file.")],
    agents: Annotated[
        str | None,
        Option(metavar="A,B,C", help="The entrants. By default, the three levels and the game's strategies."),
    ] = None,
    games: Annotated[
        int | None, Option(min=1, metavar="N", help="Games of each pair in each variant. By default 400.")
    ] = None,
    seed: Seed = None,
    jobs: Jobs = None,
    out: Out = None,
    scheduler: Scheduler = None,
    full: Full = False,
    as_json: AsJson = False,
) -> None:
    """Play a round robin of agents, and find whether one dominates."""
    from rulekit import lab

    with _running(out, scheduler) as execution:
        results = lab.tournament(variants, agents, games, seed, jobs, **execution)
    _show(results, out, full, as_json)


def recall(
    source: Annotated[str, Argument(metavar="DIR|VARIANT", help="A folder of results, or a variant.")],
    number: Annotated[int, Argument(min=0, max=10**12, metavar="NUMBER", help="The game's number, from 0.")],
    variant: Annotated[
        str | None, Option(metavar="NAME", help="Which of a folder's variants. By default the first.")
    ] = None,
    agents: Agents = None,
    seed: Seed = None,
    save: Annotated[str | None, Option(metavar="FILE", help="Save it as a record, for `replay` and `deduce`.")] = None,
) -> None:
    """Show any simulated game again, from its number."""
    from rulekit import lab
    from rulekit.agents.batch import replay_game
    from rulekit.lab.running.run import release
    from rulekit.lab.storage.folder import holds_results
    from rulekit.present.report.stepper import move_line, outcome

    if holds_results(source):
        results = lab.read_results(source)
        summary = results[variant or 0]
        print_diagnostics(results.game(summary.name).pressing_warnings)
        if results.rulekit != release():
            played = printable(results.rulekit)
            print(f"warning: rulekit {played} played these games, and its players may differ.", file=sys.stderr)
        if agents is None and seed is None:
            state, doubt = results.recall(number, summary.name)
            if doubt:
                kind = "note" if results.format == 1 else "warning"  # format 1 never had digests
                print(f"{kind}: This cannot be proved to be the stored game: {printable(doubt)}.", file=sys.stderr)
        else:
            state = results.play(summary.name, agents or summary.agents, summary.seed if seed is None else seed, number)
    elif variant:
        raise fault(f"`{source}` is no folder of results, so it has no variant to choose.")
    else:
        state = replay_game(load_and_warn(source), agents or "default", 1 if seed is None else seed, number)
    print(*map(move_line, state.history[1:]), "", state, "", outcome(state), sep="\n")
    if save:
        from rulekit.play.records import Record

        Record.of(state).save(save)


def _ranges(texts: list[str] | None) -> dict[str, str] | None:
    ranges: dict[str, str] = {}
    for text in texts or ():
        name, sign, values = text.replace("＝", "=").partition("=")
        if not sign or name.strip() in ranges:
            problem = "names a param again" if sign else "is not PARAM=VALUES, such as torpedoes=4..24"
            raise typer.BadParameter(f"`{printable(text)}` {problem}.", param_hint="--vary")
        ranges[name.strip()] = values
    return ranges or None


@contextmanager
def _running(out: str | None, scheduler: str | None) -> Iterator[dict[str, Any]]:
    """The options for where to play and write, with a progress bar for as long as the run lasts."""
    from rulekit.cli.progress import progress_bar

    try:
        with progress_bar() as bar:
            yield {"out": out, "scheduler": scheduler, "progress": bar.games, "on_training": bar.training}
    except KeyboardInterrupt:
        advice = "The same command goes on from here." if out else "With --out DIR, a stopped run can be resumed."
        print(f"Stopped. {advice}", file=sys.stderr, flush=True)
        os._exit(130)  # all is saved, and a normal exit would wait for the games that threads have in hand


def _show(results: "Results", out: str | None, full: bool, as_json: bool) -> None:
    if as_json:
        print(results.to_json())
    else:
        from rich.console import Console

        from rulekit.present.report.terminal import results_in_colour

        console = Console(highlight=False)
        console.width = min(console.width, _WIDEST) if console.is_terminal else _WIDEST
        with console.capture() as captured:
            console.print(results_in_colour(results, full=full))
        print(*(line.rstrip() for line in captured.get().splitlines()), sep="\n")
    if out is not None:
        print(_("The report is {path}").format(path=printable(os.path.join(out, "report.html"))), file=sys.stderr)
    elif not as_json and sys.stderr.isatty():
        print(_("Add --out DIR for a report with charts and games to step through."), file=sys.stderr)
