"""`serve`, `play`, `paper`, `eval` and `rulebook`: the commands for trying a game by hand."""

from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulekit.cli.positions import At, Moves, Recorded, check_svg_name, position_of
from rulekit.cli.warnings import confirm_saving, load_and_warn, print_diagnostics
from rulekit.errors import RulekitError
from rulekit.i18n import _, listed

if TYPE_CHECKING:
    from rulekit.web.workbench import Workbench

_VARIANT = "A game, with any house rules and params."
_Variant = Annotated[str, typer.Argument(metavar="VARIANT", help=_VARIANT)]
_AnyVariant = Annotated[str | None, typer.Argument(metavar="[VARIANT]", help=_VARIANT)]
_Agents = Annotated[
    str | None,
    typer.Option(
        metavar="A,B",
        help="Who plays each seat: `human` or an agent. A single agent is your opponent, and a single `human` is "
        "pass-and-play.  [default: human,default; with --invite, human]",
    ),
]
_Seed = Annotated[int | None, typer.Option(help="Fixes chance and the agents.")]


class Engine(StrEnum):
    native = "native"
    interpreter = "interpreter"


class Format(StrEnum):
    markdown = "markdown"
    html = "html"


_Engine = Annotated[Engine, typer.Option(help="The engine that runs the rules.")]


def register(app: typer.Typer) -> None:
    app.command()(serve)
    app.command()(play)
    app.command()(paper)
    # An expression may begin with a minus sign.
    app.command("eval", context_settings={"ignore_unknown_options": True})(evaluate)
    app.command()(rulebook)


def serve(
    variant: _AnyVariant = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="[default: 8765, or any if that is busy]")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser, when run from a terminal.")] = True,
    agents: _Agents = None,
    seed: _Seed = None,
    engine: _Engine = Engine.native,
    invite: Annotated[bool, typer.Option("--invite", help="Give each seat a link for the local network.")] = False,
    address: Annotated[
        str | None, typer.Option(metavar="IP", help="Of this machine, for those links. [default: its private one]")
    ] = None,
    guest_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="For those links. [default: 8766, or any if that is busy]")
    ] = None,
) -> None:
    """Open the browser workbench, for the bundled games and those under this folder."""
    import sys
    import threading
    import webbrowser

    from rulekit.source import printable
    from rulekit.web import app
    from rulekit.web.invitations import Invitations
    from rulekit.web.network import address_for_guests
    from rulekit.web.workbench import Workbench

    def announce(page: str) -> None:
        print(_("The workbench is at {address} (Ctrl+C stops it).").format(address=page), flush=True)
        _print_links(workbench, is_guessed=address is None)
        if browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()

    if not invite and (address, guest_port) != (None, None):
        raise typer.BadParameter("--address and --guest-port need --invite.")
    guests = app.listen(guest_port, address_for_guests(address), for_guests=True) if invite else None
    invitations = Invitations(app.origin_of(guests)) if guests else None
    players = _players(agents)
    workbench = Workbench(Path.cwd(), variant, players=players, seed=seed, engine=engine.value, invitations=invitations)
    if workbench.error and not workbench.is_mendable:
        raise RulekitError(workbench.error)
    if workbench.error:
        print(*map(printable, workbench.error.split("\n")), sep="\n", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        app.serve(workbench, port, announce, guests)


def _print_links(workbench: "Workbench", *, is_guessed: bool) -> None:
    import sys

    import segno

    from rulekit.web.network import local_addresses

    if not (workbench.invitations and workbench.match):
        return
    print(_("Whoever opens one of these links on the local network plays that seat:"))
    for seat in workbench.match.humans:
        link = workbench.invitations.link(seat)
        print("  " + _("Seat {seat}").format(seat=seat) + f": {link}")
        if sys.stdout.isatty():
            segno.make_qr(link).terminal(compact=True, border=2)
    if is_guessed and (others := local_addresses()[1:]):
        print(
            _("If they cannot be opened, try --address with {addresses}.").format(addresses=listed(others, either=True))
        )
    sys.stdout.flush()


def play(
    variant: _AnyVariant = None,
    agents: _Agents = None,
    seed: _Seed = None,
    record: Annotated[Path | None, typer.Option(help="Go on with a saved game, instead of naming a variant.")] = None,
    engine: _Engine = Engine.native,
) -> None:
    """Play in the terminal."""
    from rich.console import Console

    import rulekit
    from rulekit.present.table.match import HUMAN, Match
    from rulekit.present.table.terminal import Terminal
    from rulekit.present.table.tutor import Tutor

    if (variant is None) == (record is None):
        raise typer.BadParameter("Name either a VARIANT or a saved game with --record.")
    saved = rulekit.Record.read(record).replay(engine=engine.value) if record else None
    game = saved.game if saved else rulekit.load(variant or "", engine=engine.value)
    print_diagnostics(game.pressing_warnings)
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` line editing and a history)
    players = _players(agents)
    is_watched = len(players) > 1 and HUMAN not in players  # such a game would be over before the training
    tutor = Tutor(game)
    try:
        match = Match(game, players, seed, tutor=None if is_watched else tutor)
        match.state = saved or match.state
        Terminal(match, Console(highlight=False)).run()
    finally:
        tutor.stop(wait=True)


def paper(
    variant: _AnyVariant = None,
    seat: Annotated[int | None, typer.Option(metavar="N", min=0, help="Your seat. [default: 0, the first]")] = None,
    record: Annotated[Path | None, typer.Option(help="Go on with saved notes, instead of naming a variant.")] = None,
) -> None:
    """Keep notes of a game at a real table, with a chart and hints."""
    from rich.console import Console

    import rulekit
    from rulekit.present.table.companion import Companion
    from rulekit.present.table.companion_terminal import CompanionTerminal

    if (variant is None) == (record is None):
        raise typer.BadParameter("Name either a VARIANT or saved notes with --record.")
    if record and seat is not None:
        raise typer.BadParameter("saved notes name their own seat.", param_hint="--seat")
    saved = rulekit.Record.read(record) if record else None
    game = saved.game() if saved else rulekit.load(variant or "")
    print_diagnostics(game.pressing_warnings)
    with suppress(ImportError):
        import readline  # noqa: F401 (as in `play`)
    companion = Companion.resume(saved, game) if saved else Companion.start(game, seat or 0)
    CompanionTerminal(companion, Console(highlight=False), str(record) if record else None).run()


def evaluate(
    variant: _Variant,
    expressions: Annotated[list[str], typer.Argument(metavar="EXPR...", help="Expressions of the rule language.")],
    moves: Moves = None,
    record: Recorded = None,
    at: At = None,
    edit: Annotated[list[str] | None, typer.Option(help="A statement that changes the position, last of all.")] = None,
    seat: Annotated[int | None, typer.Option(help="Be this seat, and see only what it sees.")] = None,
    seed: Annotated[int, typer.Option(help="Fixes chance.")] = 0,
    svg: Annotated[Path | None, typer.Option(help="Also save a picture, with the last set of cells lit.")] = None,
    why: Annotated[bool, typer.Option("--why", help="Show how each condition is worked out.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print each value as a line of JSON.")] = False,
) -> None:
    """Evaluate expressions in a position. A set of cells is drawn on the board."""
    import json

    from rich.console import Console

    from rulekit.files import write_atomically
    from rulekit.language import parse_expression
    from rulekit.play.explaining.frames import Frame
    from rulekit.play.explaining.working import work_out
    from rulekit.present.table.looks import members, type_name
    from rulekit.present.table.scene import position_svg
    from rulekit.present.table.tableau import Tableau
    from rulekit.present.table.text import board_in_colour, show
    from rulekit.source import printable

    if strays := [word for word in expressions if word.startswith("--")]:
        raise typer.BadParameter(f"There is no option {printable(strays[0])}.")
    check_svg_name(svg)
    game = load_and_warn(variant, engine="interpreter", editable=bool(edit))
    state = position_of(game, moves, record, at, seed)
    for statement in edit or ():
        state.edit(statement)
    position = state if seat is None else state.view(seat)
    values = [position.evaluate(expression) for expression in expressions]
    print_diagnostics(game.compilation.later_warnings)
    cells: list[str] = []
    for expression, value in zip(expressions, values, strict=True):
        is_drawn = type_name(value.type) == "cell"
        cells = [cell.text for cell in members(value)] if is_drawn else cells
        if as_json:
            plain = [member.python for member in value.members] if isinstance(value.python, frozenset) else value.python
            print(json.dumps(plain, ensure_ascii=False))
            continue
        print(printable(f"{expression} = {value}" if len(values) > 1 else value.text))
        if why and isinstance(value.python, bool):
            working = work_out(Frame.outside_play(position), parse_expression(expression, "expression"))
            print(*map(printable, working.lines()), sep="\n")
        if is_drawn:
            show(Console(highlight=False), board_in_colour(Tableau(position), cells))
    if svg:
        write_atomically(svg, position_svg(position, cells))


def rulebook(
    variant: _Variant,
    form: Annotated[
        Format | None, typer.Option("--format", help="[default: markdown, or html for an .html file]")
    ] = None,
    html: Annotated[bool, typer.Option("--html", help="Short for --format html.")] = False,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write to this file.")] = None,
    changes: Annotated[bool, typer.Option("--changes", help="One page, with just the house rules.")] = False,
) -> None:
    """Print the rules as a book to learn from, with the house rules' changes marked."""
    from rulekit.files import write_atomically
    from rulekit.present.rulebook import rulebook_html, rulebook_markdown

    game = load_and_warn(variant, engine="interpreter")
    if out and any(out.resolve() == path.resolve() for path in game.rules.locations):
        raise RulekitError(f"`{out}` is one of this variant's rule files. Choose another name.")
    is_html = html or form is Format.html or (form is None and out and out.suffix.lower() in (".html", ".htm"))
    page = (rulebook_html if is_html else rulebook_markdown)(game, changes=changes)
    if out:
        write_atomically(out, page)
        confirm_saving(out)
    else:
        print(page, end="")


def _players(agents: str | None) -> Sequence[str]:
    from rulekit.agents.spec import split_agents

    return split_agents(agents) if agents else ()
