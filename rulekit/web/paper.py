"""The page for a game on paper. Each public method of `PaperCommands` is a command, as in `commands`."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from attrs import asdict

from rulekit.errors import IllegalMove, RulekitError
from rulekit.files import confined
from rulekit.i18n import _
from rulekit.play import Move, View
from rulekit.play.records import Record
from rulekit.play.words import called, typeable, variant_called
from rulekit.present.table.deduction import chart_subjects, chart_values, places_in_doubt
from rulekit.present.table.looks import Looks
from rulekit.present.table.narration import tell
from rulekit.present.table.scene import Scene
from rulekit.present.table.tableau import Tableau
from rulekit.web.protocol import Json, command_of
from rulekit.web.workbench import Workbench

if TYPE_CHECKING:
    from rulekit.present.table.companion import Companion

_MOST_MOVES = 3000
_CARDS = "cards"  # the chart of a game that has no pieces on a board


class PaperDesk:
    """Every entry is saved at once, so a closed page or a stopped server loses nothing."""

    def __init__(self, workbench: Workbench) -> None:
        self.workbench = workbench
        self.companion: Companion | None = None
        self.path = ""
        self.chart: str | None = None  # None for the first that there is
        self.turn = 0  # counts the changes, so that a second tap is not taken for the next entry
        self._lock = threading.Lock()

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock, confined(self.workbench.files.folder):
            yield

    def run(self, name: str, details: object) -> Json:
        command = command_of(PaperCommands(self), name, details)
        with self._working():
            try:
                answer = command() or {}
            except RulekitError as error:
                answer = {"error": str(error)}
            return answer | {"page": self._page()}

    def changed(self) -> None:
        self.turn += 1
        if self.companion and self.companion.view and (self.path or self.companion.can_undo):
            self.path = self.path or self.workbench.files.fresh_record(f"{self.companion.game.rules.game.name}-paper")
            self.companion.record.save(self.path)

    def _page(self) -> Json:
        workbench = self.workbench
        with workbench.working():
            workbench.notice_files()
            looks = Looks(workbench.position) if workbench.match else None
            seats = [looks.seat_name(seat) for seat in range(looks.program.seats)] if looks else []
            start = {"variant": str(workbench.variant), "seats": seats, "records": workbench.files.paper_records}
        return {"start": start, "turn": self.turn, "notes": self.companion and self._notes(self.companion)}

    def _notes(self, companion: "Companion") -> Json:
        view = companion.view
        gap = companion.gap
        moves = companion.notebook.likely_moves() if gap is None else []
        return {
            "variant": variant_called(companion.game),
            "words": _words(companion, moves),
            "path": self.path,
            "question": companion.question,
            "pending": companion.pending.move if gap else "",
            "gap": gap and asdict(gap) | {"kind": type(gap).__name__.lower()},
            "moves": [[move.action, *move.arguments] for move in moves[:_MOST_MOVES]],
            "undoable": companion.can_undo,
            "mine": view is not None and gap is None and view.player == view.seat,
            "table": view and self._table(view),
        }

    def _table(self, view: View) -> Json:
        tableau = Tableau(view)
        subjects = {f"{it.seat} {it.piece or ''}": it for it in chart_subjects(tableau.looks, view.seat)}
        charts = [{"value": key, "text": subject.title} for key, subject in subjects.items()]
        if not charts and view.game.program.has_secrets:
            charts = [{"value": _CARDS, "text": _("Where the unseen ones may be")}]
        chart = next(iter(subjects), "") if self.chart is None else self.chart
        heat = {}
        rows: dict[str, str] = {}
        caption = ""
        try:
            if subject := subjects.get(chart):
                values, caption = chart_values(view, subject)
                heat[None if None in tableau.sides else subject.seat] = values
            elif chart == _CARDS:
                rows, caption = places_in_doubt(view)
        except RulekitError as error:
            caption = str(error)
        log = [tell(entry, tableau.looks) for entry in view.log]
        return {
            "svg": Scene(tableau, clickable=True, heat=heat).svg(),
            "status": tableau.status,
            "charts": charts,
            "chart": chart,
            "caption": caption,
            "rows": list(rows.items()),
            "log": [{"who": told.who, "move": told.move, "news": told.headlines} for told in log],
        }


def _words(companion: "Companion", moves: list[Move]) -> dict[str, str]:
    """What to show for each name among the choices. The page answers in the game's own names."""
    options = companion.gap.options if companion.gap else ()
    texts = [companion.pending.move, *moves, *(it if isinstance(it, str) else " ".join(it) for it in options)]
    names = {name for text in texts for name in re.findall(r"[^\s{},]+", str(text))}
    return {name: word for name in sorted(names) if (word := called(companion.game.rules, name)) != name}


class PaperCommands:
    def __init__(self, desk: PaperDesk) -> None:
        self._desk = desk

    def _at(self, turn: int) -> "Companion":
        if self._desk.companion is None or turn != self._desk.turn:
            raise IllegalMove(_("The notes have moved on. Look again before you enter that."))
        return self._desk.companion

    def _take_up(self, companion: "Companion | None", path: str) -> None:
        self._desk.companion = companion
        self._desk.path = path
        self._desk.chart = None
        self._desk.turn += 1

    def state(self) -> None:
        """Changes nothing. Every answer comes with the page."""

    def start(self, seat: int) -> None:
        from rulekit.present.table.companion import Companion

        self._take_up(Companion.start(self._desk.workbench.playing.game, seat), "")

    def load(self, path: str) -> None:
        from rulekit.present.table.companion import Companion

        record = Record.read(path)
        self._take_up(Companion.resume(record, record.game()), path)

    def close(self) -> None:
        self._take_up(None, "")

    def enter(self, move: str, turn: int) -> None:
        self._at(turn).enter(move)
        self._desk.changed()

    def announce(self, reports: list[str], turn: int) -> None:
        self._at(turn).announce(reports)
        self._desk.changed()

    def show(self, things: list[str], turn: int) -> None:
        self._at(turn).show(things)
        self._desk.changed()

    def undo(self, turn: int) -> None:
        self._at(turn).undo()
        self._desk.changed()

    def hint(self, turn: int) -> Json:
        companion = self._at(turn)
        return {"hint": typeable(companion.game.rules, companion.hint())}

    def chart(self, subject: str) -> None:
        self._desk.chart = subject
