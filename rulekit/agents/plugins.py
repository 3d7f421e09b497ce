"""Agents that users write in Python."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pkgutil import resolve_name
from typing import Any

from rulekit.errors import IllegalMove, fault
from rulekit.play import Move, View

_SHAPE = "An agent is a class with a method `choose(self, view)`, or a function whose first input is called `view`."


def import_agent(path: str, options: Mapping[str, int | str]) -> Any:
    """The class or function at an import path, once it is known to take these options. Raises `LoadError`."""
    if "" not in sys.path and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # as `python` does, but the `rulekit` command does not
    try:
        found = resolve_name(path)
    except Exception as error:
        raise fault(f"Cannot import the agent `{path}`. {type(error).__name__}: {error}") from error
    is_class = inspect.isclass(found) and callable(getattr(found, "choose", None))
    if not is_class and not (inspect.isfunction(found) and [*inspect.signature(found).parameters][:1] == ["view"]):
        raise fault(f"`{path}` is not an agent.", hint=_SHAPE)
    try:
        inspect.signature(found).bind(*[] if is_class else [None], **_inputs(found, options, 0))
    except TypeError as error:
        raise fault(
            f"The options do not suit the agent `{path}`: it {str(error).replace('missing', 'lacks')}."
        ) from None
    return found


def _inputs(found: Any, options: Mapping[str, int | str], seed: int) -> dict[str, int | str]:
    return {"seed": seed, **options} if "seed" in inspect.signature(found).parameters else dict(options)


class PythonAgent:
    """A user's agent, whose moves are checked."""

    def __init__(self, path: str, options: Mapping[str, int | str], key: int) -> None:
        found = import_agent(path, options)
        inputs = _inputs(found, options, key % 2**32)  # every random number generator takes a seed of this size
        self.path = path
        self._choose: Callable[[View], Move | str] = (
            partial(found, **inputs) if inspect.isfunction(found) else found(**inputs).choose
        )

    def choose(self, view: View) -> Move:
        move = self._choose(view)
        if refusal := view.why_not(move):
            raise IllegalMove(f"The agent `{self.path}` chose `{str(move)[:80]}`, which is not legal: {refusal}")
        codes = view.game.notation.codes(move)
        return view.game.notation.move(next(code for code in codes if code in view.log[-1].legal))
