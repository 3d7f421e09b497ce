"""Tabletop games as rule files: write a house rule, and measure what it changes.

Names are imported on first use, so that `import rulekit` and the command line start at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulekit.errors import ChanceError, IllegalMove, LoadError, MalformedMove, RuleError, RulekitError
from rulekit.services import SERVICES

if TYPE_CHECKING:
    from rulekit.agents import Record, agent, deduce
    from rulekit.lab import compare, simulate, sweep, tune
    from rulekit.play import Game, Move, Refusal, Report, State, View, load, perft

__all__ = [
    "ChanceError", "Game", "IllegalMove", "LoadError", "MalformedMove", "Move", "Record", "Refusal", "Report",
    "RuleError", "RulekitError", "State", "View", "agent", "compare", "deduce", "load", "perft", "simulate", "sweep",
    "tune",
]  # fmt: skip

_HOMES = {
    "rulekit.play": ("Game", "Move", "Refusal", "Report", "State", "View", "load", "perft"),
    "rulekit.agents": ("Record", "agent", "deduce"),
    "rulekit.lab": ("compare", "simulate", "sweep", "tune"),
}

SERVICES.update(
    text="rulekit.present.text:position_text",
    html="rulekit.present.scene:position_html",
    worlds="rulekit.agents:sample_worlds",
    comparison_html="rulekit.present.report:result_html",
)


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'rulekit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
