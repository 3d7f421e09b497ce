"""Common house rules, written for any game from a few answers. Each is play-tested before it is handed over."""

from collections.abc import Mapping
from pathlib import Path

from rulekit.editor.analysis import Analysis
from rulekit.editor.recipes.extra_turn import ExtraTurn
from rulekit.editor.recipes.hiding import Hiding
from rulekit.editor.recipes.limit import Limit
from rulekit.editor.recipes.recipe import Ingredients, Question, Recipe, Written
from rulekit.editor.recipes.winning import Winning
from rulekit.errors import LoadError, RulekitError
from rulekit.files import unsaved
from rulekit.i18n import _
from rulekit.lab.playtest import playtest
from rulekit.language import Variant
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
    rule = recipe.game.rule
    assert rule.variant
    if trouble := _trouble(rule.variant, rule.path, f"{rule.text}\n{written.text}\n"):
        raise RulekitError(_("This does not fit the game. In a trial, this went wrong: {fault}").format(fault=trouble))
    return written


def _trouble(variant: Variant, path: Path, text: str) -> str | None:
    try:
        with unsaved({path: text}):
            findings = playtest(load(variant, engine="interpreter")).findings
    except LoadError as error:
        return error.diagnostics[0].message
    return next((it.diagnostic.message for it in findings if it.diagnostic.severity == "error"), None)
