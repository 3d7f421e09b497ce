"""A report is no longer announced to all."""

from collections.abc import Mapping

from rulekit.editor.recipes.recipe import Option, Question, Recipe, Written
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.syntax.phrases import quoted


class Hiding(Recipe):
    name = "hide"

    @property
    def title(self) -> str:
        return _("Hide a report")

    def questions(self) -> list[Question]:
        made = {node.name.text for node in self.game.nodes if isinstance(node, s.Announce)}
        reports = tuple(self.game.option(report) for report in self.game.rules.of(s.Report) if report.path in made)
        note = _("What the board and the scores show is still seen.")
        hearers = [Option("nobody", _("Nobody"), note)]
        if self.game.program.seats > 1:
            hearers.append(Option("me", _("Only the seat whose go it is"), note))
        return [Question("report", _("Which report"), reports), Question("hearers", _("Who hears it"), tuple(hearers))]

    def write(self, answers: Mapping[str, str]) -> Written:
        report, hearers = answers["report"], answers["hearers"]
        sentence = (
            _("Nobody hears “{report}”.")
            if hearers == "nobody"
            else _("Only the seat whose go it is hears “{report}”.")
        )
        sentence = sentence.format(report=self.game.called(report))
        name = self.game.fresh(f"quiet_{report}")
        return Written(f"quiet-{report}", sentence, f"secret {name} {quoted(sentence)}: {report} seen by {hearers}")
