"""Common house rules, written for any game from a few answers. Each is play-tested before it is handed over."""

from collections.abc import Mapping

from rulekit.editor.analysis import Analysis
from rulekit.editor.recipes.extra_turn import ExtraTurn
from rulekit.editor.recipes.hiding import Hiding
from rulekit.editor.recipes.limit import Limit
from rulekit.editor.recipes.recipe import Ingredients, Question, Recipe, Written
from rulekit.editor.recipes.winning import Winning
from rulekit.errors import DiagnosedError, RulekitError
from rulekit.files import unsaved
from rulekit.i18n import _
from rulekit.lab.playtest import playtest
from rulekit.play import load

__all__ = ["Question", "Recipe", "Written", "recipes_for", "tried"]


def recipes_for(rule: Analysis) -> dict[str, Recipe]:
    """Those that have anything to work on, in the game and the house rule so far. That must load."""
    ingredients = Ingredients(rule)
    recipes = (kind(ingredients) for kind in (Limit, ExtraTurn, Hiding, Winning))
    return {recipe.name: recipe for recipe in recipes if recipe.questions()[0].options}


def tried(recipe: Recipe, answers: Mapping[str, str]) -> Written:
    """Raises `RulekitError` if an answer is not one of those offered, or the game goes wrong under the rule."""
    for question in recipe.questions():
        question.check(answers.get(question.name, ""))
    written = recipe.write(answers)
    if trouble := _trouble(recipe, answers, written):
        raise RulekitError(_("This does not fit the game. In a trial, this went wrong: {fault}").format(fault=trouble))
    return written


def _trouble(recipe: Recipe, answers: Mapping[str, str], written: Written) -> str | None:
    rule = recipe.game.rule
    try:
        with unsaved({rule.path: f"{rule.text}\n{written.text}\n"}):
            amended = load(rule.game.variant, engine="interpreter")
        faults = (finding.diagnostic for finding in playtest(amended).findings)
        error = next((fault.message for fault in faults if fault.severity == "error"), None)
        return error or recipe.objection(answers, amended)
    except DiagnosedError as failure:
        return failure.diagnostics[0].message
