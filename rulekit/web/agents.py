"""The only agents that the page or a record may name. Any other name could be Python code to import."""

from rulekit.agents.learning.school import LEVELS
from rulekit.agents.spec import OPTIONS
from rulekit.play import Game


def agent_names(game: Game | None) -> list[str]:
    scores = [score.name for score in game.program.scores] if game else []
    greedy = ["greedy"] if len(scores) == 1 else [f"greedy:score={score}" for score in scores]
    strategies = [strategy.name for strategy in game.program.strategies] if game else []
    others = [name for name in OPTIONS if name != "greedy"]
    return list(dict.fromkeys(["default", *LEVELS, *others, *greedy, *strategies]))
