"""The commands for writing rules: list, new, show, check and test."""

import json
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulekit.cli.warnings import load_and_warn, print_diagnostics
from rulekit.errors import DiagnosedError, RulekitError
from rulekit.files import is_bundled
from rulekit.process import paused_gc
from rulekit.source import Diagnostic, counted, printable

if TYPE_CHECKING:
    from rulekit.lab.playtest import Finding, PlayTest
    from rulekit.lab.running.coverage import Idle
    from rulekit.play import Game

Variants = Annotated[list[str], typer.Argument(metavar="VARIANT...", help="Games, house rule files or variants.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for a program to read.")]

_MOVES_SHOWN = 400
_NAMESAKE = """
A bundled game is called `{game}` too, and this is not a copy of it.
  For a copy:        rulekit new my-{game} --from {game}
  For a house rule:  rulekit new my-rule --amends {game}"""
_FORMER_EDITION = """
# These house rules were written for the bundled files of release 1, so that is how those are shown.
# To amend {game} as it is today, end their headers with `language 2`."""


def register(app: typer.Typer) -> None:
    app.command("list")(list_games)
    app.command()(new)
    app.command()(check)
    app.command()(show)
    app.command()(test)


def list_games(
    game: Annotated[
        str | None, typer.Argument(metavar="[GAME]", help="Show this game's house rules and params.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the games, or one game's house rules and params."""
    from rulekit.cli import listing

    facts = listing.of_game(game) if game is not None else listing.of_all()
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        _say(listing.game_lines(facts) if game else listing.all_lines(facts))


def new(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Its name, or the path of the file to write.")
    ] = None,
    amends: Annotated[str | None, typer.Option(metavar="GAME", help="Write a house rule for this game.")] = None,
    original: Annotated[
        str | None, typer.Option("--from", metavar="GAME", help="Start from a copy of this game.")
    ] = None,
    map_for: Annotated[
        str | None, typer.Option("--map", metavar="GAME", help="Start a map for this game, from the one that it has.")
    ] = None,
) -> None:
    """Start a game, a house rule or a map from a working file."""
    from rulekit.cli.templates import write_template
    from rulekit.language import bundled_files, load_rules, parse_variant

    usual = "my-rule" if amends else "my-map" if map_for else "my-game"
    paths = write_template(Path(name or usual), amends, original, map_for)
    path = paths[0]
    if map_for:
        param = next(iter(load_rules(parse_variant(map_for)).maps))
        path = f"{map_for.partition(':')[0]}:{param}={path}"
    spec = f'"{path}"' if " " in path else path
    last = f"rulekit compare {amends} {amends}+{spec}" if amends else f"rulekit play {spec}"
    wrote = f"Wrote {' and '.join(paths)}. Edit {'them' if paths[1:] else 'it'}, and then try:"
    _say([wrote, f"  rulekit check {spec}", f"  rulekit test {spec}", f"  {last}"])
    namesake = Path(path).stem
    if not (amends or original or map_for) and any(it.name == namesake and it.kind == "game" for it in bundled_files()):
        _say([_NAMESAKE.format(game=namesake)])


def show(
    variant: Annotated[str, typer.Argument(metavar="VARIANT", help="A game, a house rule file or a variant.")],
    changes: Annotated[bool, typer.Option("--changes", help="Only the clauses that house rules touch.")] = False,
    toml: Annotated[bool, typer.Option("--toml", help="Print the variant as a file to keep, not its rules.")] = False,
) -> None:
    """Print the merged rules, with the origin of each clause."""
    from rulekit import language, load
    from rulekit.language.editions.choosing import is_release_1

    game = load(variant, engine="interpreter")
    print_diagnostics(game.warnings)
    text = game.variant.to_toml(".") if toml else language.show(game.rules, game.variant.params, changes_only=changes)
    if toml:
        print(text, end="")
    else:
        _print_rules(text)
    if is_release_1(game.rules) and not toml:
        print(_FORMER_EDITION.format(game=printable(game.rules.game.name)))


def _print_rules(text: str) -> None:
    """In colour on a terminal, unless NO_COLOR is set."""
    from rich.console import Console
    from rich.text import Text

    from rulekit.present.highlighting import with_ansi_colours

    console = Console()
    if console.is_terminal and not console.no_color:
        console.print(Text.from_ansi(with_ansi_colours(text).removesuffix("\n")), soft_wrap=True)
    else:
        print(text, end="")


def check(
    variants: Variants,
    seconds: Annotated[
        float | None, typer.Option(min=0, max=86_400, help="How long to play-test each. 0 for not at all.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed plays other games.")] = 0,
    as_json: AsJson = False,
    rulebook: Annotated[bool, typer.Option("--rulebook", help="Also list what the rulebook has no words for.")] = False,
) -> None:
    """Find mistakes in the rules, then play-test them with random moves."""
    with paused_gc():  # importing makes many objects, and frees none
        from rulekit import load
        from rulekit.lab.playtest import SECONDS, playtest
        from rulekit.play.explaining.checking import faults_of_explanations

    results = []
    for variant in variants:
        diagnostics = list[Diagnostic]()
        played = None
        try:
            game = load(variant, engine="interpreter")
            diagnostics += [*game.warnings, *faults_of_explanations(game)]
            diagnostics += _faults_of_the_book(game, with_gaps=rulebook)
            played = playtest(game, seconds or SECONDS, seed) if seconds != 0 else None
        except DiagnosedError as error:
            diagnostics += error.diagnostics
        results.append(_checked(variant, diagnostics, played))
        if not as_json:
            _print_check(results[-1], diagnostics, played)
    if as_json:
        print(json.dumps({"variants": results}, indent=2))
    raise typer.Exit(0 if all(result["ok"] for result in results) else 1)


def _faults_of_the_book(game: "Game", *, with_gaps: bool) -> list[Diagnostic]:
    """Unless the author asks about the rulebook, only mistakes in their own teaching text."""
    from rulekit.play.wording.lessons import Lessons

    faults = list(Lessons.of(game).faults())
    if not with_gaps:
        return [fault for fault in faults if not (fault.span and is_bundled(fault.span.source.path))]
    from rulekit.present.rulebook import rulebook_gaps

    return faults + rulebook_gaps(game)


def _checked(variant: str, diagnostics: list[Diagnostic], played: "PlayTest | None") -> dict[str, Any]:
    found = [diagnostic_as_dict(diagnostic) for diagnostic in diagnostics]
    idle = []
    if played:
        found += [{**diagnostic_as_dict(f.diagnostic), "chance": f.chance, "moves": f.moves} for f in played.findings]
        idle = [{"kind": clause.kind, "path": clause.path, "reason": clause.reason} for clause in played.idle]
    return {
        "name": variant,
        "ok": all(item["severity"] != "error" for item in found),
        "diagnostics": found,
        "games": played.games if played else 0,
        "moves": played.moves if played else 0,
        "idle": idle,
    }


def diagnostic_as_dict(diagnostic: Diagnostic) -> dict[str, Any]:
    span = diagnostic.span
    place = {"file": span.source.path, "line": span.line, "column": span.column} if span else {}
    return {"severity": diagnostic.severity, "message": diagnostic.message, "hint": diagnostic.hint, **place}


def _print_check(result: dict[str, Any], diagnostics: list[Diagnostic], played: "PlayTest | None") -> None:
    print_diagnostics(diagnostics)
    findings = played.findings if played else ()
    for finding in findings:
        print(finding.diagnostic, *map(printable, _recipe(finding)), "", sep="\n", file=sys.stderr)
    errors = sum(item["severity"] == "error" for item in result["diagnostics"])
    verdict = counted(errors, "error") if errors else "ok"
    if played and not errors:
        length = round(played.moves / max(1, played.games))
        verdict += f", after {counted(played.games, 'random game')} of {counted(length, 'move')} on average"
    _say([f"{result['name']}: {verdict}"])
    if played and played.idle:
        _say(["These made no difference that the test saw. A longer one (--seconds) or better players may reach them."])
        _say(_idle_lines(played.idle))


def _idle_lines(clauses: Sequence["Idle"]) -> list[str]:
    """Those of the author's own files get a line each. Bundled ones are rarely the author's concern."""
    ours = [idle for idle in clauses if is_bundled(idle.span.source.path)]
    lines = [f"  {idle}" for idle in clauses if idle not in ours]
    names = f"In the bundled rules: {', '.join(idle.path for idle in ours)}." if ours else ""
    return lines + textwrap.wrap(names, 110, initial_indent="  ", subsequent_indent="    ")


def _recipe(finding: "Finding") -> list[str]:
    """The way to a fault, ready to paste into a scenario."""
    from rulekit.language.syntax.phrases import quoted

    if not finding.moves and not finding.chance:
        return ["  It happens at the start, before any move."]
    if len(finding.moves) > _MOVES_SHOWN:
        return [f"  The last of the {len(finding.moves):,} moves (--json gives all): {', '.join(finding.moves[-8:])}"]
    lines = ["  To see it again, put this in a scenario:"]
    for word, items in (("chance", finding.chance), ("play", finding.moves)):
        unbroken = ", ".join(quoted(item).replace(" ", "\0") for item in items)
        rows = textwrap.wrap(unbroken, 100, break_long_words=False, break_on_hyphens=False)
        lines += [f"    {word} {row.rstrip(',')}".replace("\0", " ") for row in rows]
    return lines


def test(
    variants: Variants,
    only: Annotated[
        str | None, typer.Option(metavar="NAME", help="Run just the scenarios with this in their names.")
    ] = None,
    engine: Annotated[str, typer.Option(metavar="NAME", help="interpreter or native.")] = "interpreter",
) -> None:
    """Run the scenarios written in rule files."""
    from rulekit.play.scenarios import run_scenario

    passed = failed = broken = 0
    done = set()
    for variant in variants:
        try:
            game = load_and_warn(variant, engine=engine)
        except RulekitError as error:
            print(error, end="\n\n", file=sys.stderr)
            broken += 1
            continue
        files = {file.source: file for file in game.rules.written}
        for scenario in game.rules.scenarios:
            key = (files[scenario.home].location, scenario.span.start)
            if key in done or (only or "") not in scenario.path:
                continue
            done.add(key)
            verdict = run_scenario(game, scenario)
            if verdict.passed:
                passed += 1
            else:
                failed += 1
            word = "ok    " if verdict.passed else "FAILED"
            _say([f"{word} {files[scenario.home].header.name}: {scenario.path}  {scenario.sentence}"])
            print_diagnostics(verdict.failures)
    if done:
        _say([f"{counted(passed, 'scenario')} passed" + (f", {failed} failed" if failed else "") + "."])
    elif not broken:
        _say(
            [
                f"No scenario has `{only}` in its name."
                if only
                else "There are no scenarios. `rulekit new` writes a file with one."
            ]
        )
    raise typer.Exit(1 if failed or broken or (only and not done) else 0)


def _say(lines: Iterable[str]) -> None:
    print(*map(printable, lines), sep="\n", flush=True)
