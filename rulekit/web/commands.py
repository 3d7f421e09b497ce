"""What the page can ask for. Each public method is a command, and its arguments are the JSON that it takes."""

from rulekit.errors import RulekitError
from rulekit.language import Variant, parse_variant
from rulekit.play import Move
from rulekit.present.table.match import HUMAN
from rulekit.web.page import Table, choosing_json, page_json, trace_json
from rulekit.web.protocol import Json, command_of
from rulekit.web.setup import agent_names
from rulekit.web.workbench import Workbench


class Desk:
    """Serves the workbench to the page, and keeps what it has drawn until the workbench changes."""

    def __init__(self, workbench: Workbench) -> None:
        self.workbench = workbench
        self._drawn: tuple[str, Table] | None = None

    @property
    def table(self) -> Table:
        if self._drawn is None or self._drawn[0] != self.workbench.stamp:
            self._drawn = self.workbench.stamp, Table(self.workbench)
        return self._drawn[1]

    def update(self, since: str) -> Json:
        with self.workbench.working():
            workbench = self.workbench
            workbench.notice_files()
            page = None if since == workbench.stamp else page_json(workbench, self.table if workbench.match else None)
            return {
                "stamp": workbench.stamp,
                "page": page,
                "training": _training_news(workbench),
                "comparison": workbench.comparison.state() if workbench.comparison else {},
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

    def sit(self, seat: int) -> None:
        self._bench.sit(seat)

    def designer(self, on: bool) -> None:
        self._bench.designer = on
        self._bench.changed()

    def chart(self, subject: str) -> None:
        self._bench.chart = subject
        self._bench.changed()

    def click(self, picks: list[str], spot: str, turn: str) -> Json | None:
        table = self._desk.table
        if turn != table.turn or not self._bench.may_move:
            return None
        choosing = table.picker.click(picks, spot)
        if choosing.move:
            return self._play(choosing.move)
        return {
            "choosing": choosing_json(choosing),
            "refusal": choosing.refused and table.refusal_json(*choosing.refused),
        }

    def play(self, move: str, turn: str) -> Json | None:
        return self._play(move) if turn == self._desk.table.turn else None

    def undo(self) -> None:
        self._bench.undo()

    def resume(self) -> None:
        self._bench.resume()

    def hint(self) -> Json:
        if not self._bench.may_move:
            raise RulekitError("It is not your move.")
        hint = self._bench.playing.hint()
        spots = sorted(self._desk.table.picker.spots_of(hint.move))
        return {"move": str(hint.move), "remark": hint.remark, "spots": spots}

    def trace(self, number: int) -> Json:
        state = self._bench.playing.state
        if not self._bench.may_trace:
            raise RulekitError("A trace tells secrets. Switch to the designer's view, or finish the game.")
        if not 0 <= number <= state.last.number:
            raise RulekitError(f"There is no move {number}.")
        return trace_json(state, number)

    def save(self) -> Json:
        return {"path": self._bench.save()}

    def load(self, path: str) -> None:
        self._bench.restore(path)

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
            raise RulekitError(f"The page has no agent `{name[:80]}`. Name your own with `rulekit serve --agents`.")
        return name
