"""All that a guest can see and do: one seat's view, and its moves."""

import hashlib
import json

from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.play import Move
from rulekit.present.table.typed import joined
from rulekit.web.invitations import Invitations
from rulekit.web.protocol import Json, command_of
from rulekit.web.table import Chair, Table
from rulekit.web.workbench import Workbench


class GuestDesk:
    """For one seat. Use it inside `Workbench.working()`. No error's own text is sent, since that may quote a file."""

    def __init__(self, workbench: Workbench, invitations: Invitations, seat: int) -> None:
        self.workbench = workbench
        self.invitations = invitations
        self.seat = seat
        self.chart = ""
        self._drawn_for: tuple[str, str] | None = None
        self._table: Table | None = None
        self._updates: dict[bool, Json] = {}

    @property
    def table(self) -> Table | None:
        """None unless the seat is a person's. The link to a computer's seat shows nothing of it."""
        workbench = self.workbench
        if self._drawn_for != (workbench.stamp, self.chart):
            self._drawn_for = (workbench.stamp, self.chart)
            self._updates = {}
            self._table = None
            if workbench.match and self.seat in workbench.match.humans:
                may_move = workbench.match.state.player == self.seat and not workbench.paused
                self._table = Table(
                    workbench, Chair(seat=self.seat, faces=self.seat, may_move=may_move, chart=self.chart)
                )
        return self._table

    def update(self, since: str, *, narrow: bool) -> Json:
        table = self.table
        if narrow not in self._updates:
            page = self._page(table, narrow)
            # The workbench's own stamp would tell a guest each time that anything at all was done.
            stamp = hashlib.sha256(json.dumps(page).encode()).hexdigest()[:16]
            self._updates[narrow] = {"stamp": stamp, "page": page}
        update = self._updates[narrow]
        return update | {"page": None} if update["stamp"] == since else update

    def run(self, name: str, details: object) -> Json:
        command = command_of(GuestCommands(self), name, details)
        try:
            return command() or {}
        except RulekitError:
            return {"error": _("That could not be done. Ask the host.")}

    def _page(self, table: Table | None, narrow: bool) -> Json:
        workbench = self.workbench
        if table is None:
            return {"game": "", "table": None, "notices": [_("This seat is not open just now. Wait for the host.")]}
        notices = [_("The host has the designer’s view on, and sees everything.")] if workbench.designer else []
        if workbench.stop or workbench.waits_for_host:
            notices.append(_("Play has stopped. Wait for the host."))
        has_asked = self.seat in self.invitations.undo_asked
        if has_asked:
            notices.append(_("You have asked the host to take your move back."))
        rules = table.match.game.rules
        try:
            shown = table.json(narrow=narrow)
        except RulekitError:
            return {"game": "", "table": None, "notices": [_("Play has stopped. Wait for the host.")]}
        shown["undoable"] = self.has_moved and not has_asked
        return {"game": rules.title(rules.game.name), "table": shown, "notices": notices}

    @property
    def has_moved(self) -> bool:
        return self.table is not None and any(entry.seat == self.seat for entry in self.table.tableau.past)


class GuestCommands:
    """Each public method is a command, as in `commands`. None of them takes a seat."""

    def __init__(self, desk: GuestDesk) -> None:
        self._desk = desk

    def click(self, picks: list[str], spot: str, turn: str) -> Json | None:
        if not (table := self._deciding(turn)):
            return None
        outcome = table.click(picks, spot)
        return self._play(table, outcome) if isinstance(outcome, Move) else outcome

    def play(self, move: str, turn: str) -> Json | None:
        table = self._deciding(turn)
        return self._play(table, joined(move, table.position.game)) if table else None

    def chart(self, subject: str) -> None:
        self._desk.chart = subject

    def ask_undo(self) -> None:
        desk = self._desk
        if desk.has_moved:
            desk.invitations.undo_asked.add(desk.seat)
            desk.workbench.changed()

    def _deciding(self, turn: str) -> Table | None:
        table = self._desk.table
        return table if table and table.turn == turn and table.chair.may_move else None

    def _play(self, table: Table, move: Move | str) -> Json | None:
        if refusal := table.position.why_not(move):
            return {"refusal": table.refusal_json(str(move)[:80], refusal)}
        try:
            self._desk.workbench.make(move)
        except RulekitError as error:
            self._desk.workbench.halt(self._desk.seat, error)
        return None
