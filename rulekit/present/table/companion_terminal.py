"""The companion for a game on paper, at the terminal."""

import re
from collections.abc import Callable
from contextlib import suppress

from rich.console import Console

from rulekit.beliefs.paper.gaps import Unheard, Unseen
from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.play import View
from rulekit.play.words import variant_called
from rulekit.present.table.companion import Companion
from rulekit.present.table.deduction import chart_subjects, chart_values, places_in_doubt
from rulekit.present.table.dialogue import Dialogue
from rulekit.present.table.looks import Looks
from rulekit.present.table.narration import tell
from rulekit.present.table.text import position_in_colour, show
from rulekit.present.table.typed import completed, plain_word
from rulekit.source import normalised

_MOST_OPTIONS = 12
_FEW_CELLS = 4  # a piece with no more places than this is told of unasked


class CompanionTerminal(Dialogue):
    def __init__(
        self, companion: Companion, console: Console, path: str | None = None, read: Callable[[str], str] = input
    ) -> None:
        super().__init__(companion.game, console, read, path)
        self.companion = companion
        self.commands |= {
            "chart": self._chart, "hint": self._hint, "undo": self._undo, "moves": self._moves, "log": self._log,
            "board": self._board, "save": self._save, "help": self._help,
        }  # fmt: skip

    @property
    def view(self) -> View:
        if (view := self.companion.view) is None:
            raise RulekitError(_("The set-up comes first."))
        return view

    def run(self) -> None:
        companion = self.companion
        opening = _("{variant}, on paper. You are seat {seat}.")
        self.say(opening.format(variant=variant_called(self.game), seat=companion.notebook.seat), "bold")
        self.say(_("Type `help` for the commands."), "dim")
        if companion.view:
            self._board("")
        try:
            with suppress(EOFError):
                while True:
                    self._ask()
                    self._obey(self.read("> ").strip())
        finally:
            if self.path is None and companion.notebook.log[1:]:  # a whole evening's notes are not to be lost
                self._save("")

    def _ask(self) -> None:
        gap = self.companion.gap
        self.say(self.companion.question, "bold")
        if isinstance(gap, Unheard):
            for number, reports in enumerate(gap.options[:_MOST_OPTIONS], 1):
                self.say(f"{number:>4}  " + (self.typeable(", ".join(reports)) or _("nothing")), "dim")
        elif isinstance(gap, Unseen):
            self.say(_("For example: {example}").format(example=self.typeable(" ".join(gap.example))), "dim")

    def _obey(self, line: str) -> None:
        # Here `?` is a move that was not seen, and no call for help.
        command, rest = (None, "") if plain_word(line).startswith("?") else self.command_in(line)
        try:
            if command:
                command(rest)
            elif line:
                self._note(line)
        except RulekitError as error:
            self.say(str(error), "red")

    def _note(self, line: str) -> None:
        companion = self.companion
        gap = companion.gap
        if isinstance(gap, Unheard):
            companion.announce(_announcements(line, gap))
        elif gap:
            companion.show(re.findall(r"[^\s,{}、，]+", line))
        else:
            companion.enter(completed(line, self.game, companion.notebook.likely_moves()) or line)
        if companion.gap is None:
            self._tell(len(self.view.log) - 1)
            self._tell_places()
            self._keep()

    def _keep(self) -> None:
        if self.path and self.companion.view:
            self.companion.record.save(self.path)

    def _tell(self, start: int) -> None:
        looks = Looks(self.view)
        for number, entry in list(enumerate(self.view.log))[start:]:
            told = tell(entry, looks)
            news = ", ".join(told.headlines)
            what = f"{told.who}: {told.move}" if number else told.move
            self.say(f"{number:>4}. {what}" + (f"  ({news})" if news else ""), "yellow")

    def _tell_places(self) -> None:
        view = self.view
        for subject in chart_subjects(Looks(view), view.seat):
            cells = chart_values(view, subject)[0] if subject.piece else {}
            if 0 < len(cells) <= _FEW_CELLS:
                places = ", ".join(f"{cell} {chance:.0%}" for cell, chance in cells.items())
                self.say(f"      {subject.title}: {places}", "cyan")

    def _chart(self, piece: str) -> None:
        if chart_subjects(Looks(self.view), self.view.seat):
            return self.say_chart(self.view, piece)
        rows, caption = places_in_doubt(self.view)
        self.say(caption)
        for name, places in rows.items():
            if plain_word(self.typeable(piece)) in plain_word(name):
                self.say(f"  {name}: {places}")

    def _hint(self, rest: str) -> None:
        with self.console.status(_("Thinking…")):
            move = self.companion.hint()
        self.say(_("Try: {move}").format(move=self.typeable(move)), "magenta")

    def _undo(self, rest: str) -> None:
        self.companion.undo()
        self._keep()

    def _moves(self, rest: str) -> None:
        self.say_wrapped(map(self.typeable, self.companion.notebook.likely_moves() if self.companion.view else ()))

    def _log(self, rest: str) -> None:
        self._tell(0)

    def _board(self, rest: str) -> None:
        show(self.console, position_in_colour(self.view))

    def _save(self, path: str) -> None:
        self.save(self.companion.record, path, "paper")

    def _help(self, rest: str) -> None:
        opening = [
            _("Type each move as it is made, with ? for what you do not see."),
            _("Words may be left out where that leaves no doubt."),
            _("Answer a question with its number, or in words. Part several announcements with commas."),
        ]
        meanings = {
            "chart [PIECE]": _("Show where the hidden pieces or cards may be"),
            "hint": _("Ask for a good move"),
            "undo": _("Take back the last entry"),
            "moves": _("List the moves that you could see next"),
            "log": _("Show all the moves so far"),
            "board": _("Show the position again"),
            "save [FILE]": _("Save the notes. From then on, every entry is saved"),
        }
        self.say_help("\n".join(opening), meanings)


def _announcements(line: str, gap: Unheard) -> tuple[str, ...]:
    line = normalised(line)
    numbered = {str(number): reports for number, reports in enumerate(gap.options[:_MOST_OPTIONS], 1)}
    if line in numbered or plain_word(line) in ("nothing", _("nothing")):
        return numbered.get(line, ())
    return tuple(filter(None, map(str.strip, re.findall(r"(?:\{[^}]*\}|[^,;、，])+", line))))
