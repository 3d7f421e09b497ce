"""Warnings and notices on standard error."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from rulekit.i18n import _
from rulekit.source import Diagnostic, printable

if TYPE_CHECKING:
    from rulekit.play import Game


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in dict.fromkeys(diagnostics):
        print(diagnostic, end="\n\n", file=sys.stderr)


def load_and_warn(variant: str, *, engine: str = "native", editable: bool = False) -> "Game":
    """Only `check` and `show` give every warning, but no command keeps quiet about a doubt on its results."""
    from rulekit.play import load

    game = load(variant, engine=engine, editable=editable)
    print_diagnostics(game.pressing_warnings)
    return game


def confirm_saving(path: Path) -> None:
    """To a person, and not into a script's log."""
    if sys.stderr.isatty():
        print(printable(_("Saved as {path}.").format(path=path)), file=sys.stderr)
