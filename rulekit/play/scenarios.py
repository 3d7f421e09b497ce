"""Running the scenarios that rule files hold."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

from attrs import evolve, frozen

from rulekit.compiler.checker.values import Value as Checked
from rulekit.errors import DiagnosedError, IllegalMove, RuleError, RulekitError
from rulekit.language import scenario_rules, syntax
from rulekit.play.game import Game, State, View
from rulekit.play.position import Hidden, Value
from rulekit.play.steps import advance, edited, first_step
from rulekit.play.tape import unused_outcomes
from rulekit.program import abi
from rulekit.source import Diagnostic

_WORLDS = 512  # in which `knows` looks for another value


@frozen
class Verdict:
    scenario: syntax.Scenario
    failures: tuple[Diagnostic, ...]  # empty if it passed
    state: State | None  # where it stopped

    @property
    def passed(self) -> bool:
        return not self.failures


def run_scenarios(game: Game) -> Iterator[Verdict]:
    """Run the scenarios of every file of a variant, each on its own rules and params, with the game's engine."""
    return (run_scenario(game, scenario) for scenario in game.rules.scenarios)


def run_scenario(game: Game, scenario: syntax.Scenario) -> Verdict:
    trial = None
    place = scenario.span
    try:
        trial = Trial(_game_for(game, scenario), scenario)
        for statement in trial.statements:
            place = statement.span
            trial.run(statement)
    except DiagnosedError as error:
        return Verdict(scenario, error.diagnostics, trial.state if trial else None)
    except RulekitError as error:
        return Verdict(scenario, (Diagnostic(str(error), place),), trial.state if trial else None)
    return Verdict(scenario, (), trial.state)


_games: WeakKeyDictionary[Game, dict[Hashable, Game]] = WeakKeyDictionary()


def _setting(scenario: syntax.Scenario) -> Hashable:
    params = tuple((param.path, param.value and param.value.span.text) for param in scenario.params)
    return scenario.home, tuple(name.text for name in scenario.uses), params


def _game_for(base: Game, scenario: syntax.Scenario) -> Game:
    """Scenarios of one file with the same `use` and `param` lines share a game, as compiling is most of their time."""
    games = _games.setdefault(base, {})
    setting = _setting(scenario)
    if setting not in games:
        alike = tuple(other for other in base.rules.scenarios if _setting(other) == setting)
        rules = evolve(scenario_rules(base.rules, scenario), scenarios=(scenario, *alike))
        params: dict[str, Any] = {
            param.path.rpartition(".")[2]: param.value for param in scenario.params if param.path not in rules.cells
        }
        games[setting] = Game(evolve(base.variant, params=params), rules, base.engine, editable=True)
    return games[setting]


class Trial:
    """One scenario under way, on a game that is `editable`."""

    def __init__(self, game: Game, scenario: syntax.Scenario) -> None:
        self.statements = list(scenario.body)
        self.queue: list[str] = []
        while self.statements and isinstance(first := self.statements[0], syntax.Chance):
            self.queue += [outcome.value for outcome in first.outcomes]
            del self.statements[0]
        blank = first_step(game, abi.stream_key(0, 0, None))
        self.state = State(advance(blank, None, self.queue, spare=True))
        self.queue = unused_outcomes(game.machine, self.queue)
        answers = (self.reported, self.refused, self.ended, self.visible, self.knows, self.saw, self.heard)
        self.script = game.compilation.script(**{answer.__name__: answer for answer in answers})
        self.remarks: list[str] = []

    def run(self, statement: syntax.Statement) -> None:
        state = self.state
        script = self.script
        match statement:
            case syntax.Chance():
                self.queue += [outcome.value for outcome in statement.outcomes]
            case syntax.Play():
                for move in statement.moves:
                    self.play(move)
            case syntax.Expect():
                self.expect(statement.condition)
            case syntax.Let():
                value = script.expression(statement.value, state._me)
                script.bind(statement.name, value, state._run(value))
            case _:
                state.last = edited(state.last, script.edit((statement,), state._me), self.queue)
                self.queue = unused_outcomes(state.game.interpreter, self.queue)

    def play(self, text: syntax.Text) -> None:
        state = self.state
        try:
            move = state._legal(text.value)
        except IllegalMove:
            move = None
        if move is None:
            reason = state.why_not(text.value)
            assert reason
            related = ((f"refused by `{reason.clause}`", reason.span),) if reason.span else ()
            legal = [str(move) for move in state.legal_moves()]
            hint = f"Seat {state.player} can play: {', '.join(legal[:12])}{', …' if legal[12:] else ''}"
            message = f"This move is not legal. {reason.reason}"
            raise RuleError(Diagnostic(message, text.span, hint if legal else self.how_it_ended(), related))
        state.last = advance(state.last, move, self.queue, spare=True)
        self.queue = unused_outcomes(state.game.machine, self.queue)

    def expect(self, condition: syntax.Expr) -> None:
        if isinstance(condition, syntax.Binary) and condition.operator == "and":
            self.expect(condition.left)
            self.expect(condition.right)
            return
        self.remarks = []
        if self.state._run(self.script.condition(condition, self.state._me)):
            return
        if isinstance(condition, syntax.Comparison):
            for part in condition.operands:
                if (value := self.value_of(part)) and value.text != part.span.text.replace(" ", ""):
                    self.remarks.append(f"`{part.span.text}` is {value}.")
        raise RuleError(Diagnostic("This does not hold.", condition.span, "\n".join(self.remarks) or None))

    def value_of(self, part: syntax.Expr) -> Value | None:
        try:
            value = self.script.expression(part, self.state._me)
            return self.state.value(value.type, self.state._run(value))
        except RulekitError:
            return None  # a name that two types share means nothing away from its comparison

    def in_own_names(self, text: str) -> str:
        """A move or a report, which may have been written with translated names."""
        game = self.state.game
        heads = [each.name for each in (*game.program.events, *game.program.actions)]
        return " ".join(game.notation.in_own_names(text, heads).split())

    def reported(self, expected: list[str]) -> bool:
        made = [str(report) for report in self.state.last.reports if report.event.kind == "report" and report.audience]
        self.remarks.append(f"The last move reported: {', '.join(made) or 'nothing'}.")
        return Counter(map(self.in_own_names, expected)) == Counter(made)

    def refused(self, move: str, clause: str | None) -> bool:
        if not self.state.is_over and clause is None:
            self.state.game.notation.codes(move)  # a typing mistake must not pass for a refusal
        reason = self.state.why_not(move)
        self.remarks.append(f"`{move}` is refused: {reason}" if reason else f"`{move}` is legal.")
        return reason is not None and clause in (None, reason.clause)

    def ended(self, name: str | None) -> bool:
        ending = self.state.ending
        self.remarks.append(self.how_it_ended() or "The game is not over.")
        return ending is not None and name in (None, ending.name)

    def how_it_ended(self) -> str | None:
        if not (ending := self.state.ending):
            return None
        remark = f"The game ended by `{ending.name}`."
        lines = self.state.last.trace()
        if lines and lines[-1].kind == "unasked" and (ask := lines[-1].clause):
            remark += (
                f"\nEndings are tested before each `ask`, and it held before the one in `{ask.name}` ({ask.span})."
                "\nTo let that decision come first, ask before the ending can hold, or from inside an action."
            )
        return remark

    # What a seat knows

    def view(self, seat: Checked) -> View:
        return self.state.view(self.state._run(self.script.part(seat)))

    def shown(self, position: State | View, value: Checked) -> str:
        """Copies are told apart by nothing but what they print as."""
        named = position.value(value.type, position._run(self.script.part(value)))
        return ",".join(sorted(map(str, named.members))) if named.members else named.text

    def visible(self, seat: Checked, value: Checked) -> bool:
        view = self.view(seat)
        try:
            is_seen = self.shown(view, value) == self.shown(self.state, value)
        except Hidden:
            is_seen = False
        self.remarks.append(f"Seat {view.seat} {'sees' if is_seen else 'does not see'} `{value.span.text}`.")
        return is_seen

    def knows(self, seat: Checked, value: Checked) -> bool:
        if self.visible(seat, value):
            return True
        view = self.view(seat)
        if not (worlds := view.worlds(_WORLDS)):
            message = f"No game was found that fits what seat {view.seat} has seen, so `knows` cannot tell."
            hint = (
                "After an edit that the seat can see, there is none. Use `chance` and `play`, or test with `visible`."
            )
            raise RuleError(Diagnostic(message, value.span, hint))
        truth = self.shown(self.state, value)
        other = next((text for world in worlds if (text := self.shown(world, value)) != truth), None)
        self.remarks.append(f"It is {truth}, and " + (f"could be {other}." if other else "the seat can work that out."))
        return other is None

    def saw(self, seat: Checked, move: str) -> bool:
        view = self.view(seat)
        seen = str(view.log[-1].move or "")
        self.remarks.append(f"Seat {view.seat} saw `{seen}`." if seen else "No move has been made.")
        return self.in_own_names(move) == seen

    def heard(self, seat: Checked, expected: list[str]) -> bool:
        view = self.view(seat)
        made = list(map(str, view.log[-1].reports))
        self.remarks.append(f"Seat {view.seat} heard: {', '.join(made) or 'nothing'}.")
        return Counter(map(self.in_own_names, expected)) == Counter(made)
