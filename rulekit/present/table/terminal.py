"""A match at the terminal."""

from collections.abc import Callable
from contextlib import suppress
from itertools import groupby

from rich.console import Console

from rulekit.errors import RulekitError
from rulekit.i18n import ENGLISH, _, language, paragraph, suggested
from rulekit.play import View
from rulekit.play.notation import usage
from rulekit.play.records import Record
from rulekit.play.words import called, variant_called
from rulekit.present.table.dialogue import Dialogue
from rulekit.present.table.looks import Looks
from rulekit.present.table.match import Match
from rulekit.present.table.narration import tell
from rulekit.present.table.text import position_in_colour, show
from rulekit.present.table.typed import meant
from rulekit.program.abi import ACTION_MASK
from rulekit.program.model import Action, Argument
from rulekit.source import printable

_FEW_MOVES = 14  # so few are listed unasked
_MOST_LISTED = 2000  # of one action. Only sets come to so many


class Terminal(Dialogue):
    def __init__(self, match: Match, console: Console, read: Callable[[str], str] = input) -> None:
        super().__init__(match.game, console, read)
        self.match = match
        self.viewer = min(match.humans, default=0)
        self._heard = dict.fromkeys(range(match.game.seats), 0)  # how much of its log each seat has been told
        self._has_stand_in = False
        self.commands |= {
            "moves": self._moves, "hint": self._hint, "undo": self._undo, "chart": self._chart, "log": self._log,
            "trace": self._trace, "save": self._save, "board": lambda rest: True, "help": self._help,
        }  # fmt: skip

    @property
    def view(self) -> View:
        return self.match.state.view(self.viewer)

    def run(self) -> None:
        """Play until the input ends or the player quits. Once the game is over it can still be saved or undone."""
        game = self.game
        self.say(f"{variant_called(game)}: {game.program.fill_in(game.rules.game.sentence)}", "bold")
        self.say(_("Type `help` for the commands.") if self.match.humans else "", "dim")
        with suppress(EOFError):
            while True:
                self._catch_up()
                self._show()
                if not self.match.humans:
                    return
                while not self._obey(self.read("> ").strip()):
                    pass

    def _catch_up(self) -> None:
        """Let the agents move, and give the screen to the person whose move it is."""
        match = self.match
        self._tell_training()
        self._tell_news()
        while match.awaits_agent:
            with self.console.status(_("Thinking…")):
                match.play(match.advice(match.state))
            self._tell_news()
        player = match.state.player
        if player is None or player == self.viewer:
            return
        if match.game.program.has_secrets:
            name = printable(Looks(self.view).seat_name(player))
            self.read(_("Press Enter to clear the screen.") + " ")
            if self.console.is_terminal:
                self.console.file.write("\x1b[H\x1b[2J\x1b[3J")  # the scrollback too
            self.read(_("{name}, press Enter when only you can see.").format(name=name) + " ")
        else:
            self._heard[player] = self._heard[self.viewer]
        self.viewer = player
        self._tell_news()

    def _tell_training(self) -> None:
        """Once when a stand-in takes over, and once when it leaves."""
        news = self.match.training_news
        if bool(news) != self._has_stand_in:
            self.say(news or _("The players are trained, and take over from the stand-in."), "dim")
        self._has_stand_in = bool(news)

    def _tell_news(self) -> None:
        view = self.view
        looks = Looks(view)
        for entry, step in list(zip(view.log, self.match.state.history, strict=True))[self._heard[self.viewer] :]:
            told = tell(entry, looks, step)
            if told.seat is not None:
                self.say(f"{told.who}: {told.move}", "bold")
            for words, sentence in told.news:
                self.say(f"  {words}: {sentence}" if sentence else f"  {words}", "yellow")
            for remark in told.remarks:
                who = "" if remark.seat is None else looks.seat_name(remark.seat)
                self.say("  " + " ".join(filter(None, (who, remark.sentence, remark.words))), "yellow")
        self._heard[self.viewer] = len(view.log)

    def _show(self) -> None:
        view = self.view
        self.console.print()
        show(self.console, position_in_colour(view))
        moves = view.legal_moves()
        if view.asking and view.asking.sentence:
            self.say(view.asking.sentence)
        if not moves:
            self.say(_("You can still save, undo, trace or quit.") if self.match.humans else "", "dim")
        elif len(moves) <= _FEW_MOVES:
            self.say(_("Moves: {moves}").format(moves=", ".join(map(self.typeable, moves))), "dim")
        else:
            for index, alike in groupby(moves, lambda move: move.code & ACTION_MASK):
                action = self.game.program.actions[index]
                example = next(alike)
                such_as = _("For example: {example}").format(example=self.typeable(example))
                meaning = paragraph([action.sentence or "", such_as if example.arguments else ""])
                self.say(f"  {self._usage(action)}: {meaning}", "dim")

    def _usage(self, action: Action) -> str:
        names = {argument.name.upper(): self._blank_for(argument).upper() for argument in action.arguments}
        return " ".join(names.get(word) or self.typeable(word) for word in usage(action).split())

    def _blank_for(self, argument: Argument) -> str:
        """An English initial means nothing in another language, so there the name of its type stands for it."""
        word = self.typeable(argument.name)
        is_initial = len(word) == 1 and word.isascii() and language() != ENGLISH
        return called(self.game.rules, argument.type.name) if is_initial else word

    def _obey(self, line: str) -> bool:
        """Whether there is a new position to show."""
        command, rest = self.command_in(line)
        try:
            if command or not line:
                return bool(command and command(rest))
            move = meant(line, self.view)
            if move is None and (hint := suggested(line, self.commands)):
                raise RulekitError(paragraph([_("That is no move and no command."), hint]))
            self.match.play(move or line)
        except RulekitError as error:
            self.say(self.match.told(error), "red")
            return False
        return True

    def _moves(self, rest: str) -> None:
        for _action, group in groupby(self.view.legal_moves(), lambda move: move.action):
            alike = list(group)
            more = (
                [_("and {count} more").format(count=f"{len(alike) - _MOST_LISTED:,}")] if alike[_MOST_LISTED:] else []
            )
            self.say_wrapped([*map(self.typeable, alike[:_MOST_LISTED]), *more])

    def _hint(self, rest: str) -> None:
        with self.console.status(_("Thinking…")):
            hint = self.match.hint()
        self._tell_training()
        remark = f" ({hint.remark})" if hint.remark else ""
        self.say(_("Try: {move}").format(move=self.typeable(hint.move)) + remark, "magenta")

    def _undo(self, rest: str) -> bool:
        self.match.undo()
        self._heard = {seat: min(heard, self.match.state.last.number + 1) for seat, heard in self._heard.items()}
        return True

    def _chart(self, piece: str) -> None:
        self.say_chart(self.view, piece)

    def _log(self, rest: str) -> None:
        self._heard[self.viewer] = 0
        self._tell_news()

    def _trace(self, number: str) -> None:
        state = self.match.state
        if state.game.program.has_secrets and not state.is_over:
            raise RulekitError(_("A trace tells secrets, so it must wait until the game is over."))
        steps = {str(step.number): step for step in state.history}
        if (step := steps.get(number or str(state.last.number))) is None:
            raise RulekitError(
                _("The moves so far are 1 to {last}, and 0 is the set-up.").format(last=state.last.number)
            )
        self.say("\n".join(map(str, step.trace())))

    def _save(self, path: str) -> None:
        self.save(Record.of(self.match.state, self.match.players), path, "play")

    def _help(self, rest: str) -> None:
        opening = _("Type a move, such as `{example}`. Words may be left out where that leaves no doubt.")
        meanings = {
            "moves": _("List the legal moves"),
            "hint": _("Ask for a good move"),
            "undo": _("Take back your last move"),
            "chart [PIECE]": _("Show where the hidden pieces may be"),
            "log": _("Show all the moves so far"),
            "trace [N]": _("Show what move N did, clause by clause, if that tells no secret"),
            "save [FILE]": _("Save the game"),
            "board": _("Show the position again"),
        }
        self.say_help(opening.format(example=self.typeable(next(iter(self.view.legal_moves()), "pass"))), meanings)
