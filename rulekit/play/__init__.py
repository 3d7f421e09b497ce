"""Games, positions and what each seat knows of them."""

from rulekit.play.counting import perft
from rulekit.play.explain import Refusal, TraceLine
from rulekit.play.game import Game, load
from rulekit.play.notation import Move, Report
from rulekit.play.position import Hidden, Mark, Position, Reading, Value
from rulekit.play.state import State, Step
from rulekit.play.view import LogEntry, View

__all__ = [
    "Game", "Hidden", "LogEntry", "Mark", "Move", "Position", "Reading", "Refusal", "Report", "State", "Step",
    "TraceLine", "Value", "View", "load", "perft",
]  # fmt: skip
