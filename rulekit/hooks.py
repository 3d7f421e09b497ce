"""The few things that an object can do only with the help of a higher layer, such as drawing itself in a notebook.

A lower layer calls a hook, and `wiring` provides it, so neither layer imports the other.
"""

from collections.abc import Callable, Collection
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class Hook(Generic[P, R]):
    _provider: Callable[P, R]

    def provide(self, provider: Callable[P, R]) -> None:
        self._provider = provider

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._provider(*args, **kwargs)


built_in_names: Hook[[], Collection[str]] = Hook()  # which no translation may take for its own
position_text: Hook[[Any], str] = Hook()  # print(state), print(view)
position_html: Hook[[Any], str] = Hook()  # a state or a view in a notebook
sample_worlds: Hook[[Any, int, int], list[Any]] = Hook()  # view.worlds(count, seed)
paper_view: Hook[[Any, Any], Any] = Hook()  # record.view(game=game), for a game on paper
results_html: Hook[..., str] = Hook()  # the lab's results in a notebook or, with `page=True`, as a page
