"""Work areas that several players share.

A work area holds nothing from one game to the next but remembered results, which can run to tens of megabytes. The
schools that take turns in a seat never play at once, so they need only one between them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_areas: ContextVar[dict[object, Any] | None] = ContextVar("areas", default=None)


@contextmanager
def sharing(is_wanted: bool = True) -> Iterator[None]:
    """For building players that will take turns in one thread."""
    token = _areas.set({} if is_wanted else None)
    try:
        yield
    finally:
        _areas.reset(token)


def area(owner: object, make: Callable[[], T]) -> T:
    """A new one, or inside `sharing` the one that there is for the code of this owner."""
    if (areas := _areas.get()) is None:
        return make()
    if owner not in areas:
        areas[owner] = make()
    found: T = areas[owner]
    return found
