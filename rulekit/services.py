"""Services that higher layers give to the objects of lower ones. `rulekit/__init__.py` says where each one lives."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

SERVICES: dict[str, str] = {}


def service(name: str) -> Callable[..., Any]:
    """The service is imported on first use, so that playing never pays for drawing or search."""
    found: Callable[..., Any] = resolve_name(SERVICES[name])
    return found
