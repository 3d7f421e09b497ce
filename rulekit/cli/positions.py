"""The options by which `eval` and `ask` name a position and a picture."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulekit.cli.warnings import print_diagnostics
from rulekit.errors import RulekitError
from rulekit.source import printable

if TYPE_CHECKING:
    from rulekit.play import Game, State

Moves = Annotated[list[str] | None, typer.Option("--moves", "-m", help="Moves to make first, parted by `;`.")]
Recorded = Annotated[Path | None, typer.Option("--record", help="Start from the moves of a saved game.")]
At = Annotated[int | None, typer.Option("--at", min=0, help="Stop after so many of the record's moves.")]

_OTHER_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".pdf")


def check_svg_name(svg: Path | None) -> None:
    if svg and svg.suffix.lower() in _OTHER_PICTURES:
        problem = f"the picture is SVG, and not {svg.suffix[1:].upper()}. Name it {svg.with_suffix('.svg')}."
        raise typer.BadParameter(printable(problem), param_hint="--svg")


def position_of(game: "Game", moves: list[str] | None, record: Path | None, at: int | None, seed: int) -> "State":
    if at is not None and record is None:
        raise typer.BadParameter("--at needs --record.")
    state = _recorded(game, record, at, seed) if record else game.start(seed)
    for move in (move for given in moves or () for move in given.split(";") if move.strip()):
        state.play(move)
    return state


def _recorded(game: "Game", path: Path, at: int | None, seed: int) -> "State":
    """The record's moves and chance under this game's rules, which need not be those that it was played by."""
    from attrs import evolve

    from rulekit.play.records import Record

    record = Record.read(path)
    print_diagnostics(record.variant.warnings)
    if at is not None and at > len(record.moves):
        raise RulekitError(f"`{path}` has only {len(record.moves)} moves.")
    return evolve(record, moves=record.moves[:at]).replay(game, seed=seed)
