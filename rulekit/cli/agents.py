"""The commands for saved games: replay and deduce."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer
from rich.cells import cell_len

from rulekit.cli.warnings import print_diagnostics
from rulekit.errors import fault
from rulekit.i18n import _, ngettext
from rulekit.source import Diagnostic, printable

if TYPE_CHECKING:
    from rulekit.beliefs.charts import Chart, Whereabouts
    from rulekit.play import Game, LogEntry, State, Step, View
    from rulekit.play.records import Record

RecordPath = Annotated[str, typer.Argument(metavar="RECORD", help="A saved game.")]
Under = Annotated[
    str | None, typer.Option("--variant", metavar="VARIANT", help="Use these rules in place of the record's own.")
]
UpTo = Annotated[int | None, typer.Option("--move", metavar="N", min=0, help="Stop after this move; 0 is the set-up.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for a program to read.")]


def register(app: typer.Typer) -> None:
    app.command("replay")(replay)
    app.command("deduce")(deduce)


def replay(
    path: RecordPath,
    variant: Under = None,
    move: UpTo = None,
    seat: Annotated[int | None, typer.Option(metavar="N", min=0, help="Show only what this seat saw.")] = None,
    boards: Annotated[bool, typer.Option("--boards", help="Draw the position after every move.")] = False,
    trace: Annotated[bool, typer.Option("--trace", help="Show the clauses that ran, and what they changed.")] = False,
    step: Annotated[bool, typer.Option("--step", help="Draw each position, and wait for Enter.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Only check it.")] = False,
) -> None:
    """Check a saved game against the rules, and step through it."""
    from rulekit.play.words import variant_called

    if trace and seat is not None:
        raise typer.BadParameter(
            "a trace tells every secret, so it cannot be limited to one seat.", param_hint="--trace"
        )
    record, game = _opened(path, variant, move)
    is_on_paper = record.seat is not None
    if trace and is_on_paper:
        raise typer.BadParameter("a game on paper has no trace, as its secrets are unknown.", param_hint="--trace")
    end = record.view(seat, game) if is_on_paper or seat is not None else record.replay(game, seed=0)
    _warn_of_other_rules(record, game)
    for number, (entry, position) in enumerate(() if quiet else _course(end)):
        is_last = number == len(record.moves)
        _say(_told(number, entry, game, trace=trace))
        if boards or step or is_last:
            _say(["", *str(position).split("\n"), ""])
        if step and not is_last and not go_on():
            break
    facts = {"moves": _moves(len(record.moves)), "standing": _standing(end)}
    if record.result_differs(end):
        problem = _("`{path}` says that {result}, but after its {moves} {standing}.")
        raise fault(problem.format(path=path, result=_result(record.winners or ()), **facts))
    if is_on_paper:
        verdict = _("{variant}: {moves}, which can all be true, and {standing}.")
    else:
        verdict = _("{variant}: {moves}, all legal, and {standing}.")
    _say([verdict.format(variant=variant_called(game), **facts)])


def _course(end: "State | View") -> Iterable[tuple["Step | LogEntry", "State | View"]]:
    """The set-up and each move, with the position that it led to."""
    from rulekit.play import State, View

    if isinstance(end, State):
        return ((step, State(step)) for step in end.history)
    return ((entry, View(end.game, end.seat, end.log[: number + 1])) for number, entry in enumerate(end.log))


def deduce(
    path: RecordPath,
    seat: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, help="Whose knowledge to chart. By default, the record's seat or the one to move."
        ),
    ] = None,
    move: UpTo = None,
    piece: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Chart only this piece. May repeat.")] = None,
    table: Annotated[bool, typer.Option("--table", help="List the cells, in place of heat maps.")] = False,
    samples: Annotated[int, typer.Option(metavar="N", min=1, help="Worlds to sample for an estimate.")] = 4096,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of an estimate.")] = 0,
    variant: Under = None,
    as_json: AsJson = False,
) -> None:
    """Chart where each hidden piece or card can be, from what one seat has seen."""
    from rulekit import agents
    from rulekit.play.words import variant_called

    record, game = _opened(path, variant, move)
    view = record.view(seat, game)
    _warn_of_other_rules(record, game)
    chart = agents.deduce(view, samples=samples, seed=seed)
    pieces = (
        [found for name in piece for found in chart.named(game.notation.in_own_names(name))]
        if piece
        else list(chart.pieces)
    )
    if as_json:
        rows = [{"owner": p.owner, "name": p.name, "cells": dict(p.cells), "zones": dict(p.zones)} for p in pieces]
        facts = {"seat": chart.seat, "moves": len(record.moves), "exact": chart.exact, "worlds": chart.worlds}
        print(json.dumps({**facts, "pieces": rows}, indent=2))
        return
    heading = _("What seat {seat} knows of {variant} after {moves}.")
    _say(
        [heading.format(seat=chart.seat, variant=variant_called(game), moves=_moves(len(record.moves))), chart.summary]
    )
    shown = pieces if piece else _worth_showing(chart, game)
    _draw_cells([p for p in shown if not p.zones], game, table)
    _say(_zone_lines([p for p in shown if p.zones], game))
    if not shown:
        _say(["", _("No piece's place is in doubt.")])


def _opened(path: str, variant: str | None, move: int | None) -> tuple["Record", "Game"]:
    from attrs import evolve

    from rulekit.play import load
    from rulekit.play.records import Record

    record = Record.read(path)
    if move is not None and move > len(record.moves):
        problem = _("There is no move {number}: `{path}` has {moves}.")
        raise fault(problem.format(number=move, path=path, moves=_moves(len(record.moves))))
    if move is not None and move < len(record.moves):
        record = evolve(record, moves=record.moves[:move], winners=None)
    game = load(variant) if variant else record.game()
    print_diagnostics((*record.variant.warnings, *game.pressing_warnings))
    return record, game


def _warn_of_other_rules(record: "Record", game: "Game") -> None:
    if record.rules_differ(game):
        print(
            Diagnostic(_("The rules are not those that the game was saved under."), severity="warning"), file=sys.stderr
        )


def _told(number: int, step: "Step | LogEntry", game: "Game", *, trace: bool) -> Iterator[str]:
    """A seat's log has no chance and no trace."""
    from rulekit.play import Step
    from rulekit.play.words import typeable

    chance = ", ".join(step.chance) if isinstance(step, Step) else ""
    notes = [_("chance: {outcomes}").format(outcomes=typeable(game.rules, chance))] if chance else []
    notes += [", ".join(typeable(game.rules, report) for report in step.reports)] if step.reports else []
    move = _("seat {seat}: {move}").format(seat=step.seat, move=typeable(game.rules, step.move))
    what = _("set-up") if step.move is None else move
    yield f"{number:>4}. {what}" + (f"  ({'; '.join(notes)})" if notes else "")
    if trace and isinstance(step, Step):
        yield from (f"      {line}" for line in step.trace())


def go_on() -> bool:
    print(_("Enter for the next move, q to stop:"), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().casefold() not in ("q", "quit")


def _moves(count: int) -> str:
    return ngettext("{count} move", "{count} moves", count).format(count=f"{count:,}")


def _result(winners: tuple[int, ...]) -> str:
    if not winners:
        return _("nobody wins")
    return ngettext("seat {seats} wins", "seats {seats} win", len(winners)).format(seats=", ".join(map(str, winners)))


def _standing(state: "State | View") -> str:
    if state.ending:
        return f"{_result(state.winners)} ({state.game.rules.called(state.ending.name)})"
    return _("seat {seat} is to move").format(seat=state.player)


def _worth_showing(chart: "Chart", game: "Game") -> list["Whereabouts"]:
    """What is in doubt, and also the other seats' pieces on a board with secrets: to have found one is news."""
    return [
        piece
        for piece in chart.pieces
        if not piece.is_known or (game.program.has_secrets and piece.cells and piece.owner not in (None, chart.seat))
    ]


def _draw_cells(pieces: list["Whereabouts"], game: "Game", as_table: bool) -> None:
    from rich.console import Console

    from rulekit.play.words import place_called
    from rulekit.present.table.text import heat_map_in_colour

    for piece in pieces:
        title = place_called(game.rules, piece.title)
        if game.program.board and not (as_table or piece.is_known):
            _say(["", f"{title}:"])
            Console(highlight=False, soft_wrap=True).print(heat_map_in_colour(game.program.board, piece.cells))
        else:
            likeliest = sorted(piece.cells.items(), key=lambda place: -place[1])
            cells = ", ".join(f"{cell} {_percent(chance)}" for cell, chance in likeliest)
            _say(["", f"{title}: " + (cells or _("not on the board"))])


def _zone_lines(pieces: list["Whereabouts"], game: "Game") -> Iterator[str]:
    from rulekit.play.words import place_called

    if not pieces:
        return
    places = sorted({place for piece in pieces for place in piece.places})
    rows = [["", *(place_called(game.rules, place) for place in places)]]
    for piece in pieces:
        rows.append([place_called(game.rules, piece.title), *(_percent(piece.places.get(at, 0)) for at in places)])
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    yield ""
    for title, *cells in rows:
        padded = (" " * (width - cell_len(cell)) + cell for cell, width in zip(cells, widths[1:], strict=True))
        yield "  ".join((title + " " * (widths[0] - cell_len(title)), *padded))


def _percent(chance: float) -> str:
    """Never rounds a possibility to 0, or a doubt to 100."""
    if chance in (0, 1):
        return "100%" if chance else "-"
    if chance < 0.0005:
        return "<0.1%"
    if chance >= 0.9995:
        return ">99.9%"
    return f"{chance:.1%}"


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))
