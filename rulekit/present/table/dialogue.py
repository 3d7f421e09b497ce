"""What playing at the terminal and keeping notes there have in common."""

import os
from collections.abc import Callable, Iterable
from itertools import count

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from rulekit.errors import RulekitError
from rulekit.i18n import _, paragraph, suggested
from rulekit.play import Game, View
from rulekit.play.records import Record
from rulekit.play.words import typeable
from rulekit.present.table.deduction import chart_subjects, chart_values
from rulekit.present.table.looks import Looks
from rulekit.present.table.text import heat_map_in_colour, show
from rulekit.present.table.typed import names_an_action, plain_word
from rulekit.source import printable

Command = Callable[[str], bool | None]  # is given the rest of the line, and says whether to show the position
_OTHER_NAMES = {"?": "help", "exit": "quit"}
_HELP_COLUMN = 15


class Dialogue:
    def __init__(self, game: Game, console: Console, read: Callable[[str], str], path: str | None = None) -> None:
        self.game = game
        self.console = console
        self.read = read
        self.path = path  # of the file that was last saved
        self.commands: dict[str, Command] = {"quit": self._quit}

    def say(self, text: str, style: str = "") -> None:
        self.console.print(Text("\n".join(map(printable, text.split("\n"))), style), soft_wrap=True)

    def say_wrapped(self, items: Iterable[str]) -> None:
        """With commas between them, and no item broken over two lines."""
        lines: list[str] = []
        for item in items:
            if lines and cell_len(f"{lines[-1]} {item},") <= self.console.width:
                lines[-1] += f" {item},"
            else:
                lines.append(f"{item},")
        self.say("\n".join(lines).removesuffix(","))

    def say_help(self, opening: str, meanings: dict[str, str]) -> None:
        lines = [f"  {usage:<{_HELP_COLUMN}}{meaning}" for usage, meaning in (meanings | {"quit": _("Leave")}).items()]
        self.say(
            "\n".join(
                [opening, *lines, _("If the game has a move with one of these names, put a / before the command.")]
            )
        )

    def say_chart(self, view: View, piece: str) -> None:
        board = self.game.program.board
        subjects = chart_subjects(Looks(view), view.seat)
        if not (subjects and board):
            raise RulekitError(_("This game has no hidden pieces on a board."))
        wanted = plain_word(self.game.notation.in_own_names(piece))
        if not (chosen := [subject for subject in subjects if (subject.piece or "").casefold() == wanted]):
            names = (self.typeable(subject.piece) for subject in subjects if subject.piece)
            problem = _("There is no piece `{name}` to chart.").format(name=piece[:80])
            raise RulekitError(paragraph([problem, suggested(piece, names, _("The pieces are {names}."))]))
        for subject in chosen:
            values, caption = chart_values(view, subject)
            self.say(_("{subject}. {caption}").format(subject=subject.title, caption=caption))
            show(self.console, heat_map_in_colour(board, values))

    def typeable(self, text: object) -> str:
        return typeable(self.game.rules, text)

    def command_in(self, line: str) -> tuple[Command | None, str]:
        """With the rest of the line. A word that is one of the game's actions is no command."""
        first, rest = [*line.split(None, 1), "", ""][:2]
        word = plain_word(first)
        name = _OTHER_NAMES.get(word, word.lstrip("/"))
        return None if names_an_action(line, self.game) else self.commands.get(name), rest

    def save(self, record: Record, path: str, command: str) -> None:
        """It replaces no file but the one that it last saved. `command` is the one that goes on with the record."""
        names = (f"{self.game.rules.game.name}-{n}.toml" for n in count(1))
        path = os.path.expanduser(path) or self.path or next(name for name in names if not os.path.lexists(name))
        if path != self.path and os.path.lexists(path):
            raise RulekitError(_("There is a file `{path}` already. Choose another name.").format(path=path))
        record.save(path)
        self.path = path
        advice = _("Saved as {path}. Go on later with: {command}")
        self.say(advice.format(path=path, command=f"rulekit {command} --record {path}"))

    def _quit(self, rest: str) -> None:
        raise EOFError
