"""A variant that has been compiled, and the machines that run it."""

import threading
from functools import cached_property

from rulekit.compiler.checker import Compilation, PrintedTable
from rulekit.engine.interpreter import Interpreter
from rulekit.engine.machine import Machine
from rulekit.errors import fault
from rulekit.language import Variant, fingerprint
from rulekit.language.rules import Rules
from rulekit.play.keeping import Kept
from rulekit.play.notation import Notation
from rulekit.source import Diagnostic, suggest

ENGINES = ("native", "interpreter")
_strategies: dict[str, None] = {}


def loaded_strategies() -> list[str]:
    """The names of those in every game so far. With them, `agent` can refuse a wrong name before it has a game."""
    return list(_strategies)


class Runtime:
    """The part of a `Game` that knows nothing of states. Positions, steps and explanations need no more."""

    def __init__(self, variant: Variant, rules: Rules, engine: str = "native", *, editable: bool = False) -> None:
        """`editable` keeps room in a state for vars that no rule changes, so that `State.edit` can change them."""
        if engine not in ENGINES:
            raise fault(f"There is no engine `{engine}`.", hint=suggest(str(engine), ENGINES, "The engines are"))
        self.variant = variant
        self.rules = rules
        self.engine = engine
        self.editable = editable
        self.compilation = Compilation(rules, variant.params, editable=editable)
        self.program = self.compilation.program
        _strategies.update({strategy.name: None for strategy in self.program.strategies})
        self.notation = Notation(self.program, rules.glossary)
        self.warnings = rules.warnings + self.compilation.warnings
        self.kept = Kept()
        self._threads = threading.local()

    @property
    def name(self) -> str:
        return str(self.variant)

    @property
    def pressing_warnings(self) -> tuple[Diagnostic, ...]:
        """Those that cast doubt on any result, and so are shown by every command."""
        return tuple(warning for warning in self.warnings if warning.is_pressing)

    @property
    def seats(self) -> int:
        return self.program.seats

    @property
    def payoff_bounds(self) -> tuple[int, int]:
        """The least and the most that any seat can get, as far as the declared ranges tell."""
        return self.program.payoff_bounds

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same rules and params, whatever their comments, layout and order."""
        return fingerprint(self.rules, self.variant.params)

    @cached_property
    def tables(self) -> tuple[PrintedTable, ...]:
        """Each table that has columns, as a rulebook shows it."""
        return self.compilation.tables()

    def new_machine(self, *, fast: bool = True) -> Machine:
        """A machine of this game's engine. Native code that is not `fast` is much quicker to compile."""
        if self.engine == "interpreter":
            return Interpreter(self.program)
        from rulekit.engine.native import NativeMachine  # LLVM is slow to import

        return NativeMachine(self.program, fast=fast)

    @property
    def machine(self) -> Machine:
        """The machine on which this thread steps states."""
        if not hasattr(self._threads, "machine"):
            self._threads.machine = self.interpreter if self.engine == "interpreter" else self.new_machine(fast=False)
        machine: Machine = self._threads.machine
        return machine

    @property
    def interpreter(self) -> Interpreter:
        """The machine on which this thread explains, draws and evaluates, whatever the engine."""
        if not hasattr(self._threads, "interpreter"):
            self._threads.interpreter = Interpreter(self.program)
        interpreter: Interpreter = self._threads.interpreter
        return interpreter
