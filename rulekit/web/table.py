"""The table as it is sent to one screen. All of it is drawn from `Table.position`, and so from one seat's view."""

import os
from functools import cached_property

from attrs import frozen

from rulekit.errors import RulekitError
from rulekit.files import bundled
from rulekit.i18n import _, paragraph
from rulekit.play import Move, Refusal, State, View
from rulekit.play.words import place_called
from rulekit.present.table.deduction import Subject, chart_subjects, chart_values
from rulekit.present.table.describing import spot
from rulekit.present.table.looks import spoken
from rulekit.present.table.narration import tell
from rulekit.present.table.picking import Choosing, Picker
from rulekit.present.table.remarks import Remark
from rulekit.present.table.scene import Heat, Scene
from rulekit.present.table.tableau import Tableau
from rulekit.source import Span
from rulekit.web.protocol import Json
from rulekit.web.workbench import Workbench

_MOST_SUGGESTIONS = 300  # for the box in which a move is typed
_PICTURED = 24  # the latest moves, whose lines in the log show cards and dice in place of their names


@frozen(kw_only=True)
class Chair:
    """Who looks at the table."""

    seat: int
    faces: int  # the seat that is drawn at the bottom
    may_move: bool
    chart: str = ""
    sees_all: bool = False
    sees_files: bool = False  # the names and the lines of the rule files


class Table:
    """As it is at one stamp of the workbench."""

    def __init__(self, workbench: Workbench, chair: Chair) -> None:
        self.workbench = workbench
        self.chair = chair
        self.match = workbench.playing
        self.position: State | View = self.match.state if chair.sees_all else self.match.state.view(chair.seat)
        # Names this decision, so that a click which was meant for another is not taken for it.
        self.turn = f"{workbench.epoch}-{self.match.state.last.number}-{chair.seat}-{chair.may_move}"
        self._scenes: dict[bool, tuple[Scene, str]] = {}

    @cached_property
    def tableau(self) -> Tableau:
        return Tableau(self.position, self.chair.faces)

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.position, self.tableau, self._any_scene.spots)

    def click(self, picks: list[str], target: str) -> Move | Json:
        """The move that the click makes, or else the answer to it."""
        choosing = self.picker.click(picks, target)
        return choosing.move or {
            "choosing": self._choosing(choosing),
            "refusal": choosing.refused and self.refusal_json(*choosing.refused),
        }

    def json(self, *, narrow: bool = False) -> Json:
        looks = self.tableau.looks
        position = self.position
        may_move = self.chair.may_move
        scene, svg = self._scene(narrow)
        moves = position.legal_moves() if may_move else []
        task = position.asking.sentence if may_move and position.asking else None
        chart = _("Chart: {subject}")
        return self.covered_json() | {
            "svg": svg,
            "detail": paragraph([self._waiting, task or "", self._chart[1]]),
            "actions": self._actions() if may_move else [],
            "choosing": self._choosing(self.picker.choosing() if may_move else Choosing()),
            "moves": [looks.typeable(move) for move in moves[:_MOST_SUGGESTIONS]],
            "forced": str(moves[0]) if len(moves) == 1 and not moves[0].arguments else None,
            "log": self._log(),
            "texts": [{"spot": at, "name": spoken(face.text), "text": face.effect} for at, face in scene.texts.items()],
            "readings": [
                [place_called(looks.rules, it.name), _("hidden") if it.value is None else looks.typeable(it.value)]
                for it in looks.readings
            ],
            "charts": [{"value": key, "text": chart.format(subject=it.title)} for key, it in self._subjects.items()],
            "chart": self.chair.chart,
        }

    def covered_json(self) -> Json:
        """What anyone in the room may know."""
        looks = self.tableau.looks
        player = self.position.player
        seats = [{"name": looks.seat_name(n), "colour": looks.seat(n).colour} for n in range(self.match.game.seats)]
        return {
            "turn": self.turn,
            "seat": self.chair.seat,
            "number": self.match.state.last.number,
            "status": self.tableau.status,
            "detail": self._waiting,
            "colour": None if player is None else seats[player]["colour"],
            "over": player is None,
            "thinking": self._is_thinking,
            "seats": seats,
            "svg": "",
            "choosing": self._choosing(Choosing()),
            "forced": None,
            "chart": "",
            **{key: [] for key in ("actions", "moves", "log", "texts", "readings", "charts")},
        }

    def refusal_json(self, move: str, refusal: Refusal) -> Json:
        span = refusal.span if self.chair.sees_files else None
        return {
            "move": self.tableau.looks.typeable(move),
            "message": refusal.message,
            "because": refusal.because,
            "witness": [{"name": name, "text": text, "svg": self._pieces(text)} for name, text in refusal.witness],
            "place": span and f"{refusal.clause} · {place_of(span)}",
            "excerpt": span and span.excerpt(),
        }

    @property
    def _is_thinking(self) -> bool:
        return self.match.awaits_agent and not self.workbench.paused

    @property
    def _waiting(self) -> str:
        return _("Thinking…") if self._is_thinking else ""

    @cached_property
    def _subjects(self) -> dict[str, Subject]:
        return {f"{s.seat} {s.piece or ''}": s for s in chart_subjects(self.tableau.looks, self.chair.seat)}

    @cached_property
    def _chart(self) -> tuple[Heat, str]:
        if (subject := self._subjects.get(self.chair.chart)) is None:
            return {}, ""
        try:
            values, caption = chart_values(self.match.state.view(self.chair.seat), subject)
        except RulekitError as error:
            return {}, str(error) if self.chair.sees_files else _("There is no chart of this position.")
        return {None if None in self.tableau.sides else subject.seat: values}, caption

    def _scene(self, narrow: bool) -> tuple[Scene, str]:
        if narrow not in self._scenes:
            scene = Scene(self.tableau, clickable=True, heat=self._chart[0], narrow=narrow)
            self._scenes[narrow] = scene, scene.svg()
        return self._scenes[narrow]

    @property
    def _any_scene(self) -> Scene:
        """Either has the same spots."""
        return self._scene(next(iter(self._scenes), False))[0]

    def _log(self) -> list[Json]:
        looks = self.tableau.looks
        steps = self.match.state.history
        lines = []
        for entry, step in zip(self.tableau.past, steps, strict=True):
            told = tell(entry, looks, step)
            colour = None if told.seat is None else looks.seat(told.seat).colour
            remarks = [self._remark(remark, len(steps) - step.number <= _PICTURED) for remark in told.remarks]
            words = {"who": told.who, "move": told.move, "sentence": told.sentence, "news": told.news}
            lines.append(words | {"seat": told.seat, "colour": colour, "headlines": told.headlines, "remarks": remarks})
        return lines

    def _remark(self, remark: Remark, is_pictured: bool) -> Json:
        return {
            "who": "" if remark.seat is None else self.tableau.looks.seat_name(remark.seat),
            "sentence": remark.sentence,
            "things": remark.words,
            "svg": self._any_scene.faces_svg(remark.faces) if is_pictured and remark.things else None,
        }

    def _actions(self) -> list[Json]:
        return [
            {
                "text": self.tableau.looks.called(action.name),
                "spot": spot("action", action.name),
                "sentence": action.sentence or "",
                "legal": bool(moves),
                "instant": not action.arguments and action.name not in self.tableau.looks.played,
            }
            for action, moves in self.picker.routes.legal.items()
        ]

    def _choosing(self, choosing: Choosing) -> Json:
        return {
            "picks": choosing.picks,
            "lit": [sorted(click.spots) for click in choosing.onward if not click.button],
            "buttons": [{"text": click.button, "spot": min(click.spots)} for click in choosing.onward if click.button],
            "ready": [self.tableau.looks.typeable(move) for move in choosing.ready],
            "prompt": choosing.prompt,
            "several": choosing.several,
        }

    def _pieces(self, text: str) -> str | None:
        """A witness is easier to take in as cards than as their names."""
        try:
            return self._any_scene.pieces_svg(self.position.evaluate(text))
        except RulekitError:
            return None


def place_of(span: Span) -> str:
    """A bundled file goes by its folder and its name, wherever rulekit is installed."""
    return f"{span.source.path.removeprefix(str(bundled('variants')) + os.sep)}:{span.line}"
