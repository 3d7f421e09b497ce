"""Computer players that see only their own seat's log, deduction charts, and saved games.

numba is imported only when a search or the sampler runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulekit.agents.charts import Chart, Whereabouts
from rulekit.agents.players import Agent, agent
from rulekit.play.records import Record

if TYPE_CHECKING:
    from rulekit.agents.beliefs import sample_worlds
    from rulekit.agents.deduction import deduce

__all__ = ["Agent", "Chart", "Record", "Whereabouts", "agent", "deduce", "sample_worlds"]

_HOMES = {"deduce": "deduction", "sample_worlds": "beliefs"}  # these need NumPy and LLVM


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
