"""An ending comes when it did before, but with other winners."""

from collections.abc import Mapping
from functools import cached_property

from rulekit.editor.recipes.recipe import Option, Question, Recipe, Written
from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.syntax.phrases import Phrases, quoted
from rulekit.language.syntax.trees import is_name
from rulekit.present.table.looks import names_read
from rulekit.program.types import INT, SetType, Type

_ALL = "*"


class Winning(Recipe):
    name = "win"

    @property
    def title(self) -> str:
        return _("Change who wins")

    def questions(self) -> list[Question]:
        game = self.game
        endings = [game.option(ending) for ending in self._endings]
        if len(endings) > 1:
            endings.insert(0, Option(_ALL, _("However the game ends")))
        results = [Option("reversed", _("Winners lose, and losers win"), _("A draw stays a draw."))]
        results.append(Option("draw", _("It is a draw")))
        for name, (_measure, sentence) in self._measures.items() if game.program.seats > 1 else ():
            results.append(Option(f"most {name}", _("The most: {thing}").format(thing=game.called(name)), sentence))
            results.append(Option(f"least {name}", _("The least: {thing}").format(thing=game.called(name)), sentence))
        return [
            Question("ending", _("Which ending"), tuple(endings)),
            Question("result", _("Who wins"), tuple(results)),
        ]

    @cached_property
    def _endings(self) -> list[s.Ending]:
        """Those of the whole game, and not of a round."""
        endings = self.game.rules.of(s.Ending)
        return [ending for ending in endings if ending.across] or endings

    @cached_property
    def _measures(self) -> dict[str, tuple[str, str]]:
        """What each seat has more or less of, by name: an expression of the seat `p`, and its sentence."""
        game = self.game
        seat = game.program.types["seat"]
        changing = [it for it in game.program.variables if it.keys == (seat,) and it.address is not None]
        if game.has_rounds:  # the others may have been reset by the time that the game ends
            lasting = {it.path for it in game.rules.clauses if getattr(it, "across", None)}
            changing = [it for it in changing if it.name in lasting]
        fields: list[tuple[str, Type]] = [(it.name, it.type) for it in changing]
        fields += [(it.name, it.type) for it in game.program.formulas if it.inputs == (seat,) and not game.has_rounds]
        sentences = {clause.path: game.program.fill_in(clause.sentence) for clause in game.rules.clauses}
        found = {}
        for path, kind in fields:
            owner, _dot, name = path.partition(".")
            if owner == "seat" and (kind is INT or isinstance(kind, SetType)):
                found[name] = f"p.{name}" if kind is INT else f"size(p.{name})", sentences[path]
        return found

    def write(self, answers: Mapping[str, str]) -> Written:
        chosen = [ending for ending in self._endings if answers["ending"] in (_ALL, ending.path)]
        verb, _space, name = answers["result"].partition(" ")
        thing = self.game.called(name)
        result = {
            "reversed": _("Those who would have won lose, and the others win."),
            "draw": _("It is a draw."),
            "most": _("The seat with the most wins, counting: {thing}.").format(thing=thing),
            "least": _("The seat with the least wins, counting: {thing}.").format(thing=thing),
        }[verb]
        lines = []
        for ending in chosen:
            assert ending.outcome
            if verb == "reversed" and is_name(ending.outcome.seats, "nobody"):
                continue
            sentence = _("When the game ends by “{ending}”: {result}").format(
                ending=self.game.called(ending.path), result=result
            )
            lines += [
                f"replace ending {ending.path} {quoted(sentence)}:",
                f"  {self._outcome(ending.outcome, verb, name)}",
            ]
        if not lines:
            raise RulekitError(_("That ending is a draw, so it has no winners to reverse."))
        is_whole = len(chosen) == len(self._endings)
        lines += self._aims(is_reversed=verb == "reversed" and all(it in chosen for it in self._decisive))
        stem = {"reversed": "reversed", "draw": "drawn"}.get(verb, f"{verb}-{name}")
        return Written(
            stem if is_whole else f"{stem}-{chosen[0].path}", result if is_whole else sentence, "\n".join(lines)
        )

    @property
    def _decisive(self) -> list[s.Ending]:
        return [it for it in self._endings if it.outcome and not is_name(it.outcome.seats, "nobody")]

    def _outcome(self, former: s.Outcome, verb: str, name: str) -> str:
        when = " when old" if former.condition else ""
        if verb == "reversed" and former.verdict == "loses":
            return f"old wins{when}"
        if verb == "reversed":
            # Where the winners may be none, that is a draw, and `loses` would make it a win for all.
            is_never_a_draw = not former.condition or is_name(former.seats, "me", "seat")
            if is_never_a_draw:
                return f"old loses{when}"
            if self.game.program.seats == 1:
                return "seat - old wins when old"
            return "(seat - old if any(seat & old) else nobody) wins when old"
        when = when or f" when any(seat & ({Phrases().of(former.seats)}))"
        if verb == "draw":
            return f"nobody wins{when}"
        measure = self._measures[name][0]
        return f"only(best({'-' if verb == 'least' else ''}{measure} for p in seat)) wins{when}"

    def _aims(self, *, is_reversed: bool) -> list[str]:
        """Or the computer players would go on playing for the former goal, and a verdict would be false."""
        rules = self.game.rules
        lines = []
        payoffs = [setting for setting in rules.of(s.Setting) if setting.path == "payoff"]
        if payoffs and not is_reversed:
            lines.append("remove payoff")
        elif payoffs and "winners" not in names_read(rules, payoffs):  # if it does, it is reversed already
            lines.append("replace payoff -old")
        if is_reversed:
            sentence = quoted(_("The opposite of what the game itself aims at."))
            lines += [f"replace score {score.path} {sentence}: -old" for score in rules.of(s.Score)]
        return ["", "# " + _("The computer players must play for the new goal."), *lines] if lines else []
