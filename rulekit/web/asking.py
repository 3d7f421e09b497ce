"""The page of a game's questions. It keeps nothing: each command brings all the inputs so far."""

from rulekit.errors import RulekitError
from rulekit.files import confined
from rulekit.play import Position
from rulekit.play.explaining.inputs import Input
from rulekit.play.explaining.questions import Question, ask, ground_of, question_named, questions_of
from rulekit.present.answers import answer_svg, board_svg, verdict
from rulekit.present.table.scene import Scene
from rulekit.present.table.tableau import Tableau
from rulekit.program.types import SetType
from rulekit.web.protocol import Json, command_of
from rulekit.web.workbench import Workbench

_MOST_CHOICES = 500  # any more are typed


def run(workbench: Workbench, name: str, details: object) -> Json:
    try:
        with workbench.working():
            workbench.notice_files()
            game = workbench.playing.game
            # Whoever opens this page is no seat, so the table is used only where it has no secrets.
            position = game.start(0) if game.program.has_secrets else workbench.position
        with confined(workbench.files.folder):
            return command_of(AskingCommands(position), name, details)() or {}
    except RulekitError as error:
        return {"error": str(error)}


class AskingCommands:
    def __init__(self, position: Position) -> None:
        self._position = position
        self._game = position.game

    def questions(self) -> Json:
        return {"variant": self._game.name, "questions": list(map(self._question, questions_of(self._game).values()))}

    def ask(self, question: str, inputs: dict[str, str]) -> Json:
        """Until every input is there, it gives only the board to pick them on."""
        asked = question_named(self._game, question)
        page = {"board": self._board(asked, list(inputs.values()))}
        if any(given.usual is None and given.name not in inputs for given in asked.inputs):
            return page
        try:
            reply = ask(self._position, question, **inputs)
        except RulekitError as error:
            return page | {"error": str(error)}
        answers = [
            {
                "verdict": verdict(answer),
                "holds": answer.holds,
                "sentences": answer.sentences,
                "svg": answer_svg(reply.position, answer),
            }
            for answer in reply.answers
        ]
        return page | {"sentence": reply.sentence, "answers": answers}

    def _board(self, question: Question, values: list[str]) -> str | None:
        board = self._game.program.board
        if not board or not any(given.member.name == "cell" for given in question.inputs):
            return None
        chosen = [name for value in values for name in value.split(",") if name in board.names]
        return board_svg(self._position, ground_of(self._position, question), chosen)

    def _word(self, name: str) -> str:
        return self._game.rules.called(name).replace("_", " ")

    def _question(self, question: Question) -> Json:
        inputs = list(map(self._input, question.inputs))
        return {"name": question.name, "text": self._word(question.name), "inputs": inputs}

    def _input(self, given: Input) -> Json:
        kind = given.member
        is_piece = any(pieces.type is kind for pieces in self._game.program.pieces)
        is_set = isinstance(given.slot.type, SetType)
        shape = "piece" if is_piece and is_set else kind.name if kind.name in ("cell", "bool") else "other"
        raws = kind.values if is_set else range(given.slot.sort.low, given.slot.sort.high + 1)
        is_listed = shape in ("piece", "other") and len(raws) <= _MOST_CHOICES and (is_piece or not is_set)
        values = [self._position.value(kind, raw) for raw in raws] if is_listed else []
        scene = Scene(Tableau(self._position))
        choices = [{"value": it.text, "text": self._word(it.text), "svg": scene.pieces_svg(it)} for it in values]
        return {"name": given.name, "text": self._word(given.name), "shape": shape, "many": is_set, "choices": choices}
