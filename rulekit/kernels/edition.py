"""Telling when a cached kernel is out of date.

A kernel's machine code holds every helper, intrinsic, constant and struct layout that it uses. Its *edition* is a
digest of just those. That is quicker to find than its LLVM text, and editing one player recompiles no other.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, get_type_hints

from rulekit.kernels.markers import EMITTERS, Helper
from rulekit.kernels.memory import Numbers, Struct, fields_of

_TRANSLATOR = list(Path(__file__).with_name("translation").glob("*.py"))


def edition(function: Callable[..., Any]) -> str:
    survey = _Survey()
    survey.visit("kernel", function)
    digest = hashlib.sha256(repr(sorted(survey.facts)).encode())
    for content in sorted(path.read_bytes() for path in survey.files if path.is_file()):
        digest.update(content)
    return digest.hexdigest()[:12]


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that some code reads."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


class _Survey:
    """The source files of the functions that a kernel reaches, and the values and layouts that they rely on."""

    def __init__(self) -> None:
        self.files = set(_TRANSLATOR)
        self.facts: set[str] = set()
        self.visited: set[Any] = set()

    def visit(self, name: str, thing: Any) -> None:
        if isinstance(thing, Helper):
            thing = thing.function
        if isinstance(thing, int | float | str | tuple):
            self.facts.add(f"{name} = {thing!r}")
        elif isinstance(thing, FunctionType | type) and thing not in self.visited:
            self.visited.add(thing)
            if isinstance(thing, type):
                self._visit_class(thing)
            else:
                self._visit_function(thing)

    def _visit_class(self, kind: type) -> None:
        if issubclass(kind, Struct):
            for name, field in fields_of(kind).items():
                self.facts.add(f"{kind.__qualname__}.{name}: {field}")
                self.visit(name, field.kind)
        elif issubclass(kind, Numbers):
            self.facts.add(f"{kind.__qualname__}: {getattr(kind, 'dtype', None)}")

    def _visit_function(self, function: FunctionType) -> None:
        self.files.add(Path(function.__code__.co_filename))
        for name, hint in get_type_hints(function).items():
            self.visit(name, hint)
        if function in EMITTERS:  # its own body is only the twin, which compiled code never runs
            self.visit("emitter", EMITTERS[function])
            return
        names = set(_names(function.__code__))
        scope = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
        for name in names.union(function.__code__.co_freevars).intersection(scope):
            self._visit_global(f"{function.__qualname__}:{name}", scope[name], names)

    def _visit_global(self, name: str, thing: Any, attributes: set[str]) -> None:
        """Of a module or an enum, such as `abi` or `Entry`, only the members that are named matter."""
        self.visit(name, thing)
        if isinstance(thing, ModuleType | type):
            for attribute in attributes.intersection(vars(thing)):
                member = getattr(thing, attribute)
                if isinstance(member, type):
                    self._visit_global(f"{name}.{attribute}", member, attributes - {attribute})
                else:
                    self.visit(f"{name}.{attribute}", member)
