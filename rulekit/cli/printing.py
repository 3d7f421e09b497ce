"""`print`: a game to cut out."""

import json
import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rulekit.cli.warnings import confirm_saving, load_and_warn
from rulekit.errors import RulekitError


class Paper(StrEnum):
    a4 = "a4"
    letter = "letter"


def register(app: typer.Typer) -> None:
    app.command("print")(print_game)


def print_game(
    variant: Annotated[str, typer.Argument(metavar="VARIANT", help="A game, with any house rules and params.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write the page to this HTML file.")] = None,
    paper: Annotated[Paper, typer.Option(case_sensitive=False, help="The size of the sheets.")] = Paper.a4,
    names: Annotated[
        list[str] | None, typer.Option("--cards", metavar="A,B", help="Only these cards, kinds, ranks or suits.")
    ] = None,
    changes: Annotated[bool, typer.Option("--changes", help="Only the cards that the base game lacks.")] = False,
    backs: Annotated[bool, typer.Option(help="Follow each sheet of cards with their backs.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print what is on the page, as JSON.")] = False,
) -> None:
    """Make a page to print: cards, the board and tokens, and record sheets."""
    from rulekit import load
    from rulekit.files import write_atomically
    from rulekit.present.printing.boards import board_of, record_sheets
    from rulekit.present.printing.cards import cards_of, changed, chosen
    from rulekit.present.printing.page import Printout

    if out and out.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("name an .html file. For a PDF, open it in a browser and print.", param_hint="--out")
    game = load_and_warn(variant, engine="interpreter")
    title = game.rules.title(game.rules.game.name).replace("-", " ").title()
    cards = cards_of(game)
    if names:
        cards = chosen(cards, (name for given in names for name in re.split("[,，、]", given) if name.strip()))
    if changes:
        cards = changed(cards, cards_of(load(game.variant.game, engine="interpreter")))
    is_whole = not (names or changes)
    printout = Printout(title, cards, *board_of(game), record_sheets(game)) if is_whole else Printout(title, cards)
    if printout.is_empty:
        lacks = "no card that differs from the base game's" if changes else "no cards and no board"
        raise RulekitError(f"There is nothing to print: {game.name} has {lacks}.")
    page = printout.html(paper.value, backs=backs) + "\n"
    if out:
        write_atomically(out, page)
        confirm_saving(out)
    if as_json:
        facts = {"cards": [card.title for card in cards], "board": bool(printout.board), "tokens": len(printout.tokens)}
        print(json.dumps(facts | {"record_sheets": len(printout.record_sheets)}, indent=2))
    elif not out:
        print(page, end="")
