"""What the page is sent about the game. All of it comes from `Workbench.position`, and so from one seat's view."""

import os
from functools import cached_property

from rulekit.errors import RulekitError
from rulekit.files import bundled
from rulekit.play import Refusal, State
from rulekit.present.table.deduction import Subject, chart_subjects, chart_values
from rulekit.present.table.looks import spoken
from rulekit.present.table.narration import tell
from rulekit.present.table.picking import Choosing, Picker
from rulekit.present.table.scene import Heat, Scene
from rulekit.present.table.tableau import Tableau, spot
from rulekit.source import Span
from rulekit.web.protocol import Json
from rulekit.web.setup import setup_json
from rulekit.web.workbench import Workbench

_MOST_SUGGESTIONS = 300  # for the box in which a move is typed


def page_json(workbench: Workbench, table: "Table | None") -> Json:
    problems = []
    if workbench.error:
        kept = " The game goes on under the last rules that loaded." if workbench.match else ""
        problems.append({"kind": "bad", "title": f"The rules do not load.{kept}", "text": workbench.error})
    if workbench.match and workbench.stopped:
        count = workbench.match.set_aside
        kept = f"{count} move{'s are' if count != 1 else ' is'} set aside until you change the rules back or play on."
        problems.append({"kind": "warning", "title": kept if count else "Play has stopped.", "text": workbench.stopped})
    if workbench.match and (warnings := workbench.match.game.warnings):
        others = [warning for warning in warnings if not warning.is_pressing]
        shown_warnings = [*workbench.match.game.pressing_warnings, *others[:1]]
        text = "\n\n".join(map(str, shown_warnings))
        problems.append({"kind": "warning", "title": "The rules load, with a warning.", "text": text})
    shown = None
    try:
        shown = table and table.json()
    except RulekitError as error:
        problems.append(
            {"kind": "bad", "title": "The rules went wrong here. Undo, or mend them.", "text": workbench.told(error)}
        )
    return {"setup": setup_json(workbench), "table": shown, "problems": problems}


class Table:
    """The table as it is at one stamp of the workbench."""

    def __init__(self, workbench: Workbench) -> None:
        self.workbench = workbench
        self.match = workbench.playing

    @cached_property
    def tableau(self) -> Tableau:
        # Where nothing is hidden the table need not turn round for each person.
        stays = self.workbench.designer or not self.match.game.program.has_secrets
        return Tableau(self.workbench.position, min(self.match.humans, default=0) if stays else self.workbench.viewer)

    @cached_property
    def turn(self) -> str:
        """Names this decision, so that a click which was meant for another is not taken for it."""
        return (
            f"{self.workbench.epoch}-{self.match.state.last.number}-{self.workbench.viewer}-{self.workbench.may_move}"
        )

    @cached_property
    def _chart(self) -> tuple[Heat, str]:
        if self.workbench.chart not in self._subjects:
            return {}, ""
        subject = self._subjects[self.workbench.chart]
        try:
            values, caption = chart_values(self.match.state.view(self.workbench.viewer), subject)
        except RulekitError as error:
            return {}, str(error)
        return {None if None in self.tableau.sides else subject.seat: values}, caption

    @cached_property
    def _subjects(self) -> dict[str, Subject]:
        return {f"{s.seat} {s.piece or ''}": s for s in chart_subjects(self.tableau.looks, self.workbench.viewer)}

    @cached_property
    def _scene(self) -> tuple[Scene, str]:
        scene = Scene(self.tableau, clickable=True, heat=self._chart[0])
        return scene, scene.svg()

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.workbench.position, self.tableau, self._scene[0].spots)

    def json(self) -> Json:
        workbench = self.workbench
        match = self.match
        looks = self.tableau.looks
        position = workbench.position
        player = match.state.player
        may_move = workbench.may_move
        moves = position.legal_moves() if may_move else []
        task = position.asking.sentence if may_move and position.asking else None
        thinking = match.awaits_agent and not workbench.paused
        waits = player is not None and player in match.humans and not may_move
        seats = [{"name": looks.seat_name(n), "colour": looks.seat(n).colour} for n in range(match.game.seats)]
        return {
            "turn": self.turn,
            "svg": self._scene[1],
            "status": self.tableau.status,
            "detail": " ".join(filter(None, ("Thinking…" * thinking, task, self._chart[1]))),
            "colour": None if player is None else seats[player]["colour"],
            "over": player is None,
            "thinking": thinking,
            "paused": match.awaits_agent and workbench.paused,
            "handover": {"seat": player, "name": looks.seat_name(player or 0)} if waits else None,
            "seats": [seat | {"player": name} for seat, name in zip(seats, match.players, strict=True)],
            "actions": self._actions() if may_move else [],
            "choosing": choosing_json(self.picker.choosing() if may_move else Choosing()),
            "moves": [str(move) for move in moves[:_MOST_SUGGESTIONS]],
            "forced": str(moves[0]) if len(moves) == 1 and not moves[0].arguments else None,
            "undoable": match.can_undo,
            "traceable": workbench.may_trace,
            "log": [self._told(n) for n in range(len(self.tableau.past))],
            "readings": [[r.name, "hidden" if r.value is None else r.value.text] for r in looks.readings],
            "charts": [{"value": key, "text": f"Chart: {subject.title}"} for key, subject in self._subjects.items()],
            "chart": workbench.chart,
        }

    def _told(self, number: int) -> Json:
        told = tell(self.tableau.past[number], self.tableau.looks)
        colour = None if told.seat is None else self.tableau.looks.seat(told.seat).colour
        return {"who": told.who, "colour": colour, "move": told.move, "sentence": told.sentence, "news": told.news}

    def _actions(self) -> list[Json]:
        return [
            {
                "text": spoken(action.name),
                "spot": spot("action", action.name),
                "sentence": action.sentence or "",
                "legal": bool(moves),
                "instant": not action.arguments and action.name not in self.tableau.looks.played,
            }
            for action, moves in self.picker.legal.items()
        ]

    def refusal_json(self, move: str, refusal: Refusal) -> Json:
        return {
            "move": move,
            "message": refusal.message,
            "witness": [{"name": name, "text": text, "svg": self._pieces(text)} for name, text in refusal.witness],
            "place": refusal.span and f"{refusal.clause} · {_place(refusal.span)}",
            "excerpt": refusal.span and refusal.span.excerpt(),
        }

    def _pieces(self, text: str) -> str | None:
        """A witness is easier to take in as cards than as their names."""
        try:
            return self._scene[0].pieces_svg(self.workbench.position.evaluate(text))
        except RulekitError:
            return None


def _place(span: Span) -> str:
    """A bundled file goes by its folder and its name, wherever rulekit is installed."""
    return f"{span.source.path.removeprefix(str(bundled('variants')) + os.sep)}:{span.line}"


def choosing_json(choosing: Choosing) -> Json:
    return {
        "picks": choosing.picks,
        "lit": [sorted(click.spots) for click in choosing.onward if not click.button],
        "buttons": [{"text": click.button, "spot": min(click.spots)} for click in choosing.onward if click.button],
        "ready": [str(move) for move in choosing.ready],
        "prompt": choosing.prompt,
        "several": choosing.several,
    }


def trace_json(state: State, number: int) -> Json:
    step = state.history[number]
    lines = [
        {
            "kind": line.kind,
            "depth": line.depth,
            "text": line.text,
            "sentence": line.clause and line.clause.sentence,
            "place": line.clause and _place(line.clause.span),
        }
        for line in step.trace()
    ]
    return {"title": f"Move {number}: {step.move}" if step.move else "The set-up", "lines": lines}
