"""What the page can ask for. Each public method is a command, and its arguments are the JSON that it takes."""

from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.language import Variant, parse_variant
from rulekit.play import Move
from rulekit.present.table.match import HUMAN
from rulekit.present.table.typed import joined
from rulekit.web.agents import agent_names
from rulekit.web.page import hosts_table, invitations_json, page_json, trace_json
from rulekit.web.protocol import Json, command_of
from rulekit.web.table import Table
from rulekit.web.workbench import Workbench


class Desk:
    """Serves the workbench to the page, and keeps what it has drawn until the workbench changes."""

    def __init__(self, workbench: Workbench) -> None:
        self.workbench = workbench
        self._drawn: tuple[str, Table] | None = None

    @property
    def table(self) -> Table:
        if self._drawn is None or self._drawn[0] != self.workbench.stamp:
            self._drawn = self.workbench.stamp, hosts_table(self.workbench)
        return self._drawn[1]

    def update(self, since: str, *, narrow: bool = False) -> Json:
        with self.workbench.working():
            workbench = self.workbench
            workbench.notice_files()
            table = self.table if workbench.match else None
            page = None if since == workbench.stamp else page_json(workbench, table, narrow=narrow)
            game = workbench.match.game if workbench.match and not workbench.error else None
            return {
                "stamp": workbench.stamp,
                "page": page,
                "training": _training_news(workbench),
                "comparison": workbench.comparison.state(game) if workbench.comparison else {},
                "invitations": invitations_json(workbench),
            }

    def run(self, name: str, details: object) -> Json:
        command = command_of(Commands(self), name, details)
        try:
            with self.workbench.working():
                return command() or {}
        except RulekitError as error:
            return {"error": self.workbench.told(error)}


def _training_news(workbench: Workbench) -> str:
    """It changes too often to be a part of the page."""
    return workbench.match.training_news if workbench.match else ""


class Commands:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._bench = desk.workbench

    def open(self, game: str, rules: list[str], params: dict[str, str]) -> None:
        self._bench.open(parse_variant(Variant(game), rules, params))

    def restart(self) -> None:
        self._bench.restart()

    def assign(self, seat: int, player: str) -> None:
        self._bench.assign(seat, player if player == HUMAN else self._agent(player))

    def cover(self) -> None:
        self._bench.screen.curtain = True
        self._bench.changed()

    def sit(self, seat: int) -> None:
        self._bench.screen.sit(self._bench.playing, seat)
        self._bench.changed()

    def designer(self, on: bool) -> None:
        self._bench.designer = on
        self._bench.changed()

    def chart(self, subject: str) -> None:
        self._bench.screen.chart = subject
        self._bench.changed()

    def click(self, picks: list[str], spot: str, turn: str) -> Json | None:
        table = self._desk.table
        if turn != table.turn or not self._bench.may_move:
            return None
        outcome = table.click(picks, spot)
        return self._play(outcome) if isinstance(outcome, Move) else outcome

    def play(self, move: str, turn: str) -> Json | None:
        return self._play(joined(move, self._bench.position.game)) if turn == self._desk.table.turn else None

    def undo(self) -> None:
        self._bench.undo()

    def resume(self) -> None:
        self._bench.resume()

    def hint(self) -> Json:
        if not self._bench.may_move:
            raise RulekitError(_("It is not your move."))
        hint = self._bench.playing.hint()
        spots = sorted(self._desk.table.picker.spots_of(hint.move))
        return {"move": self._desk.table.tableau.looks.typeable(hint.move), "remark": hint.remark, "spots": spots}

    def trace(self, number: int) -> Json:
        state = self._bench.playing.state
        if not self._bench.screen.may_trace(self._bench.playing):
            raise RulekitError(_("A trace tells secrets. Switch to the designer's view, or finish the game."))
        if not 0 <= number <= state.last.number:
            raise RulekitError(_("There is no move {number}.").format(number=number))
        return trace_json(state, number)

    def save(self) -> Json:
        set_aside = self._bench.playing.set_aside
        return {"path": self._bench.save()} | ({"set_aside": set_aside} if set_aside else {})

    def load(self, path: str) -> None:
        self._bench.restore(path)

    def go_back(self, number: int) -> None:
        self._bench.go_back(number)

    def revoke(self, seat: int) -> None:
        if self._bench.invitations:
            self._bench.invitations.revoke(seat)
            self._bench.changed()

    def answer(self, seat: int, allow: bool) -> None:
        """To a guest who has asked to take a move back."""
        invitations = self._bench.invitations
        if invitations and seat in invitations.undo_asked:
            invitations.undo_asked.remove(seat)
            if allow:
                self._bench.undo(seat)
            self._bench.changed()

    def compare(self, agent: str, games: int | None) -> None:
        self._bench.compare(self._agent(agent), games)

    def cancel(self) -> None:
        if self._bench.comparison:
            self._bench.comparison.cancel.set()

    def _play(self, move: Move | str) -> Json | None:
        if self._bench.may_move and (refusal := self._bench.position.why_not(move)):
            return {"refusal": self._desk.table.refusal_json(str(move)[:80], refusal)}
        self._bench.play(move)
        return None

    def _agent(self, name: str) -> str:
        if name not in agent_names(self._bench.playing.game):
            problem = _("The page has no agent `{name}`. Name your own with `rulekit serve --agents`.")
            raise RulekitError(problem.format(name=name[:80]))
        return name
