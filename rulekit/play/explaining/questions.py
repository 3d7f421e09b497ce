"""Putting one of a game's questions, such as whether one hex sees another, and getting its answers in words."""

from collections.abc import Iterable, Mapping

from attrs import evolve, frozen

from rulekit.compiler.checker import figures
from rulekit.errors import RulekitError, fault
from rulekit.language import syntax as s
from rulekit.language.syntax.queries import Query
from rulekit.play.explaining.frames import Frame
from rulekit.play.explaining.inputs import Input, read_inputs
from rulekit.play.explaining.whys import filled, names_in
from rulekit.play.explaining.working import Working, work_out
from rulekit.play.game import Game, State
from rulekit.play.position import Mark, Position, Value
from rulekit.play.runtime import Runtime
from rulekit.play.steps import edited
from rulekit.source import normalised, printable, suggest


@frozen
class Question:
    name: str
    inputs: tuple[Input, ...]
    query: Query  # with all that later files have added

    @property
    def sentence(self) -> str:
        return self.query.sentence or ""

    @property
    def lays_out(self) -> bool:
        """It builds a position of its own from its inputs, where others ask about the one that they are given."""
        return any(not isinstance(statement, s.Let) for statement in self.query.set_up)


@frozen
class Answer:
    heading: str
    holds: bool
    sentences: tuple[str, ...]  # the last one decides
    cells: tuple[str, ...]  # those that it turns on, such as the hex that blocks
    working: Working
    marks: tuple[Mark, ...]


@frozen
class Reply:
    sentence: str  # the question, with its inputs filled in
    answers: tuple[Answer, ...]
    position: Position


def questions_of(game: Runtime) -> dict[str, Question]:
    queries: dict[str, Query] = {}
    for query in game.rules.explanations(Query):
        first = queries.get(query.name.text)
        queries[query.name.text] = _added(first, query) if first else query
    questions = {}
    for name, query in queries.items():
        if not (query.sentence and query.answers):
            hint = 'For example:\n  question reach(a: cell, b: cell) "Is {b} next to {a}?":\n    answer: b in near(a)'
            raise fault("A new question needs a sentence and an `answer`.", query.span, hint)
        with game.compilation.checking():
            slots = game.compilation.env.definitions.inputs(query.inputs)
        questions[name] = Question(name, tuple(Input(*pair) for pair in slots), query)
    return questions


def _added(first: Query, later: Query) -> Query:
    return evolve(
        first,
        inputs=first.inputs + later.inputs,
        sentence=later.sentence or first.sentence,
        set_up=first.set_up + later.set_up,
        conditions=first.conditions + later.conditions,
        looks=first.looks + later.looks,
        answers=first.answers + later.answers,
    )


def question_named(game: Runtime, name: str) -> Question:
    questions = questions_of(game)
    for meant in (normalised(name).casefold(), *game.rules.glossary.meant(name)):
        if meant in questions:
            return questions[meant]
    hint = suggest(name, questions, "Its questions are") or "It has none."
    raise RulekitError(f"This game has no question `{printable(name[:80])}`. {hint}")


def ask(where: Game | Position, question: str, /, *given: str, **named: str) -> Reply:
    """Inputs are written as in moves, and a set with commas. A game stands for its opening position."""
    position = where.start(0) if isinstance(where, Game) else where
    asked = question_named(position.game, question)
    if asked.lays_out:
        position = _editable(position.game).start(0)
        asked = question_named(position.game, question)  # each game has types of its own
    values = read_inputs(position, asked.name, asked.inputs, given, named)
    frame = _set_up(position, asked, values)
    query = asked.query
    for condition in query.conditions:
        if not frame.holds(condition.condition):
            raise RulekitError(printable(filled(frame, condition.sentence or "", condition).sentence))
    heading = filled(frame, asked.sentence, query)
    answers = []
    for answer in query.answers:
        working = work_out(frame, answer.condition)
        deciding = [part.said for part in working.deciding if part.said]
        sentences = [said.sentence for said in working.sayings()]
        if not deciding and not (working.holds and sentences):
            sentences.append(next(working.deciding[-1].lines()))  # nobody has worded it, so it is quoted
        cells = [cell for said in deciding[-1:] for cell in said.cells if cell not in heading.cells]
        marks = _marks(frame, (*query.looks, *answer.looks))
        answers.append(Answer(answer.sentence or "", working.holds, tuple(sentences), tuple(cells), working, marks))
    return Reply(heading.sentence, tuple(answers), frame.position)


def ground_of(position: Position, question: Question) -> tuple[Mark, ...]:
    """What a question draws before it has any inputs."""
    query = question.query
    own = {line.name.text for line in (*query.inputs, *query.set_up) if isinstance(line, s.Input | s.Let)}
    return _marks(Frame.outside_play(position), [look for look in query.looks if own.isdisjoint(names_in(look))])


def _editable(game: Runtime) -> Game:
    if game.editable and isinstance(game, Game):
        return game
    return game.kept.once("editable", lambda: Game(game.variant, game.rules, "interpreter", editable=True))


def _set_up(position: Position, question: Question, values: Mapping[str, Value]) -> Frame:
    script = position.game.compilation.script()
    me = position._me
    for given in question.inputs:
        script.bind_value(given.name, given.slot, values[given.name].raw, question.query.span)
    for statement in question.query.set_up:
        if isinstance(statement, s.Let):
            value = script.expression(statement.value, me)
            script.bind(statement.name, value, position._run(value))
        else:
            assert isinstance(position, State)
            position.last = edited(position.last, script.edit((statement,), me))
    return Frame(position, script.scope_for(me))


def _marks(frame: Frame, clauses: Iterable[s.Look]) -> tuple[Mark, ...]:
    with frame.position.game.compilation.checking():
        looks = [figures.look(frame.scope.env, clause, frame.scope) for clause in clauses]
    return tuple(frame.position.marks(looks))
