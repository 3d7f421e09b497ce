"""A move or a report earns the seat another turn. A turn is whatever a loop that goes round the table runs."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from rulekit.editor.amending import outdented
from rulekit.editor.recipes.recipe import Question, Recipe, Written
from rulekit.editor.symbols import amends
from rulekit.editor.text import Edit, applied, block_end, line_start
from rulekit.errors import IllegalMove
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.syntax.phrases import quoted
from rulekit.language.syntax.trees import is_name
from rulekit.play import Game
from rulekit.source import Span

_MOST_IN_A_ROW = 99
_TRIAL_GAMES = 3
_TRIAL_MOVES = 100


class _Turn(NamedTuple):
    statement: s.Do | s.Ask
    owner: s.Step  # the step that it stands in
    runs: list[s.Routine]
    is_wrapped: bool  # the step that it calls can be wrapped. Otherwise its owner is written out again


class ExtraTurn(Recipe):
    name = "again"

    @property
    def title(self) -> str:
        return _("Repeat a turn")

    def questions(self) -> list[Question]:
        causes = sorted(self._turns, key=lambda cause: isinstance(cause, s.Action))
        return [
            Question("cause", _("After what"), tuple(self.game.option(cause, usual=1) for cause in causes)),
            Question("most", _("The most extra turns in a row"), numbers=range(1, _MOST_IN_A_ROW + 1)),
        ]

    @cached_property
    def _turns(self) -> dict[s.Routine, _Turn]:
        """For each action and report, the smallest turn in which it can come."""
        game = self.game
        steps = [it for it in game.routines.values() if isinstance(it, s.Step)] if game.program.seats > 1 else []
        turns = [turn for step in steps for statement in _handed_round(step) if (turn := self._turn(statement, step))]
        found = {}
        for turn in sorted(turns, key=lambda turn: len(turn.runs)):
            for cause in turn.runs:
                if isinstance(cause, s.Action | s.Report) and cause not in found:
                    found[cause] = turn
        return {cause: found[cause] for cause in game.routines.values() if cause in found}

    def _turn(self, statement: s.Do | s.Ask, owner: s.Step) -> _Turn | None:
        runs = list(self.game.reach(statement, owner.path))
        inside = [node for routine in runs for node in s.walk(routine)]
        has_turns_inside = any(any(_handed_round(it)) for it in runs if isinstance(it, s.Step) and it.afresh)
        if not any(isinstance(it, s.Action) for it in runs) or has_turns_inside:
            return None
        if isinstance(statement, s.Do):
            # A `finish` of the step would leave its wrap too.
            is_left = any(isinstance(node, s.Finish) and node.step.text == statement.name.text for node in inside)
            if not is_left and not statement.arguments:
                return _Turn(statement, owner, runs, True)
        symbol = self.game.rule.index.symbols.find(owner.path, kinds=["step"])
        if symbol is None or len(symbol.versions) > 1 or any(amends(file, symbol) for file in self.game.rule.files):
            return None
        return _Turn(statement, owner, runs, False) if statement.span.source is owner.span.source else None

    def write(self, answers: Mapping[str, str]) -> Written:
        game = self.game
        cause = game.routines[answers["cause"]]
        turn = self._turns[cause]
        earned, most, counter = map(game.fresh, ("earned_turn", "extra_turns", "extra"))

        def repeated(statement: str) -> list[str]:
            return [
                f"{earned} = true",
                f"for {counter} in 0..{most} if {earned}:",
                f"  {earned} = false",
                f"  {statement}",
            ]

        about = _("The most extra turns in a row.")
        lines = [
            f"param {most} {quoted(about)}: 0..{_MOST_IN_A_ROW} = {int(answers['most'])}",
            f"var {earned} = false",
            f"step {cause.path}.{game.fresh('earning')} first: {earned} = true",
            "",
        ]
        if isinstance(turn.statement, s.Do) and turn.is_wrapped:
            lines += [f"replace step {turn.statement.name.text}:", *(f"  {line}" for line in repeated("do old"))]
        else:
            lines.append(_rewritten(turn, repeated(turn.statement.span.text)))
        lines += self._passing(turn)
        sentence = _("After “{cause}”, the seat takes another turn.").format(cause=game.called(cause.path))
        return Written(f"again-after-{cause.path}", sentence, "\n".join(lines))

    def objection(self, answers: Mapping[str, str], amended: Game) -> str | None:
        """The same moves are played with and without the rule, until the two games wait for different seats."""
        cause = answers["cause"]
        times = 0
        for seed in range(_TRIAL_GAMES):
            before, after = self.game.game.start(seed), amended.start(seed)
            for number in range(_TRIAL_MOVES):
                if before.is_over:
                    break
                move = before.random_move(seed * _TRIAL_MOVES + number)
                before.play(move)
                try:
                    after.play(str(move))
                except IllegalMove:
                    return None
                if before.player != after.player:
                    return None
                times += cause in (move.action, *(report.name for report in before.last.reports))
        if times < _TRIAL_GAMES:  # too rare to tell
            return None
        return _("No extra turn ever followed “{cause}”. It may end the round or the game.").format(
            cause=self.game.called(cause)
        )

    def _passing(self, turn: _Turn) -> list[str]:
        """The game may count on the seats taking turns for there to be a move."""
        statement = turn.statement
        asking = (
            [it.path for it in turn.runs if isinstance(it, s.Step)]
            if isinstance(statement, s.Do)
            else [turn.owner.path]
        )
        steps = self.game.may_run_dry(asking)
        if not steps:
            return []
        doing = _("End the turn.")
        refusal = _("You may end the turn only when you have no other move.")
        return [
            "",
            "# " + _("An extra turn can leave a seat with no move, so the rule must say what happens then."),
            f"action {self.game.fresh('forgo')} during {', '.join(steps)} {quoted(doing)}:",
            f"  require forced {quoted(refusal)}: stuck",
            *([f"  finish {statement.name.text}"] if isinstance(statement, s.Do) else []),
        ]


def _handed_round(node: s.Statement, *, is_a_turn: bool = False, is_repeated: bool = False) -> Iterator[s.Do | s.Ask]:
    """The `do` and `ask` statements of a step's own loops in which `me` changes each time round.

    An `ask` that goes round just once is no turn: the game counts on one answer from each seat, as in a trick.
    """
    if is_a_turn and (isinstance(node, s.Do) or (isinstance(node, s.Ask) and is_repeated)):
        yield node
    elif isinstance(node, s.For):
        is_a_turn = node.loop.name.text == "me" and not node.together
    elif isinstance(node, s.Repeat):
        last = node.body[-1]
        is_a_turn = isinstance(last, s.Assign) and is_name(last.target, "me")
        is_repeated = True
    for child in s.children(node):
        if isinstance(child, s.Statement) and not isinstance(child, s.Step):
            yield from _handed_round(child, is_a_turn=is_a_turn, is_repeated=is_repeated)


def _rewritten(turn: _Turn, lines: list[str]) -> str:
    """The turn's owner as its author wrote it, with these lines in place of the turn."""
    owner = turn.owner
    span = turn.statement.span
    text = span.source.text
    before = text[line_start(text, span.start) : span.start]
    indentation = before[: len(before) - len(before.lstrip())]
    start = span.start - len(before) + len(before.rstrip())
    if before.strip():  # it followed a colon
        block = "".join(f"\n{indentation}  {line}" for line in lines)
    else:
        block = "\n".join(indentation + line for line in lines)
    whole = Span(span.source, owner.span.start, block_end(owner.span))
    edits = [
        Edit(0, len(owner.span.text), f"replace step {owner.path}"),
        Edit(start - whole.start, span.end - whole.start, block),
    ]
    return outdented(applied(whole.text, edits), whole)
