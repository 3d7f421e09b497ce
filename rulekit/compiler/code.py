"""The IR of a checked game. Most callers use few of its entry points, so each is optimised when first asked for."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce

from rulekit import limits
from rulekit.compiler.optimiser import Optimiser
from rulekit.errors import fault
from rulekit.process import deep_recursion, paused_gc
from rulekit.program import build as b
from rulekit.program.abi import Entry
from rulekit.program.ir import Function, Node, function, in_order
from rulekit.source import Span

Builders = dict[Entry, Callable[[], Function]]

_ir_lock = threading.RLock()  # a game's checker and optimiser keep what they work out, and threads share a game


@contextmanager
def building_ir(header: Span) -> Iterator[None]:
    """Hold this while checking or optimising. Rules that overflow the stack get an error at their `header`."""
    with _ir_lock, paused_gc(), deep_recursion():
        try:
            yield
        except RecursionError:
            message = f"These rules are nested too deeply. The limit is {limits.NESTING} levels, through defs too."
            raise fault(message, header) from None


class LazyCode:
    """Implements `program.model.Code`. It holds IR alone: no syntax, no names and no checker."""

    def __init__(self, builders: Builders, payoffs: Sequence[Node], optimiser: Optimiser, header: Span) -> None:
        self._builders = builders
        self._payoffs = payoffs  # one for each seat
        self._optimiser = optimiser
        self._header = header
        self._entries: dict[Entry, Function] = {}
        self._expressions: dict[Node, Function] = {}

    def entry(self, name: Entry) -> Function:
        if name not in self._entries:
            with building_ir(self._header):
                self._entries.setdefault(name, self._optimiser.finish(self._builders[name]()))
        return self._entries[name]

    def function(self, node: Node) -> Function:
        if node not in self._expressions:
            self._expressions[node] = self.optimised(function("expression", in_order(node.free), node))
        return self._expressions[node]

    def optimised(self, original: Function) -> Function:
        with building_ir(self._header):
            return self._optimiser.finish(original)

    @cached_property
    def payoff_bounds(self) -> tuple[int, int]:
        # Simplifying sees through defs and unrolls sums over the seats, which narrows the ranges.
        with building_ir(self._header):
            simplified = reduce(b.join, (self._optimiser.simplify(payoff).sort for payoff in self._payoffs))
        written = reduce(b.join, (payoff.sort for payoff in self._payoffs))
        return max(written.low, simplified.low), min(written.high, simplified.high)
