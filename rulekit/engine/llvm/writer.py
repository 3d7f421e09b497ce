"""Writing LLVM IR as text, which is many times quicker than building it object by object."""

from collections.abc import Iterator
from contextlib import contextmanager

from rulekit.program import abi
from rulekit.program.ir import Sort

_RARELY = ", !prof !0"  # the branch weights that `Module` declares


def type_of(sort: Sort) -> str:
    return f"i{64 * sort.words}"


class Writer:
    """The body of one function. Its first two params are always %work and %state."""

    def __init__(self, declarations: dict[str, None]) -> None:
        self.declarations = declarations
        self.prologue: list[str] = []
        self.lines: list[str] = []
        self.names = 0

    def text(self) -> str:
        return "\n".join(self.prologue + self.lines)

    def name(self, prefix: str = "%v") -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def do(self, instruction: str) -> None:
        self.lines.append(f"  {instruction}")

    def op(self, instruction: str) -> str:
        """Write an instruction, and return the name of its result."""
        self.lines.append(f"  {(name := self.name())} = {instruction}")
        return name

    def cell(self, kind: str) -> str:
        """A mutable variable. LLVM turns these into registers."""
        self.prologue.append(f"  {(name := self.name('%c'))} = alloca {kind}")
        return name

    def get(self, kind: str, pointer: str) -> str:
        return self.op(f"load {kind}, ptr {pointer}, align {1 if kind == 'i1' else 8}")

    def set(self, kind: str, pointer: str, value: str | int) -> None:
        self.do(f"store {kind} {value}, ptr {pointer}, align {1 if kind == 'i1' else 8}")

    def word(self, base: str, index: str | int) -> str:
        return self.op(f"getelementptr inbounds i64, ptr {base}, i64 {index}")

    def select(self, condition: str, kind: str, then: str | int, otherwise: str | int) -> str:
        """Left to itself, LLVM turns many of these into branches, which random play then mispredicts."""
        return self.op(f"select i1 {condition}, {kind} {then}, {kind} {otherwise}, !unpredictable !{{}}")

    def convert(self, value: str, source: str, target: str) -> str:
        """Widen with zeros, or cut."""
        if source == target:
            return value
        return self.op(f"{'zext' if int(source[1:]) < int(target[1:]) else 'trunc'} {source} {value} to {target}")

    def intrinsic(self, name: str, kind: str, *arguments: str) -> str:
        types = ", ".join(argument.split()[0] for argument in arguments)
        self.declarations[f"declare {kind} @llvm.{name}({types})"] = None
        return self.op(f"call {kind} @llvm.{name}({', '.join(arguments)})")

    def label(self, name: str) -> None:
        self.lines.append(f"{name}:")

    def start(self, name: str) -> None:
        """Fall into a new block."""
        self.do(f"br label %{name}")
        self.label(name)

    def leave_if(self, condition: str, target: str, *, rarely: bool = False) -> None:
        self.do(f"br i1 {condition}, label %{target}, label %{(onward := self.name('b'))}{_RARELY if rarely else ''}")
        self.label(onward)

    @contextmanager
    def when(self, condition: str, *, rarely: bool = False) -> Iterator[None]:
        inside = self.name("b")
        after = self.name("b")
        self.do(f"br i1 {condition}, label %{inside}, label %{after}{_RARELY if rarely else ''}")
        self.label(inside)
        yield
        self.start(after)

    @contextmanager
    def loop(self) -> Iterator[str]:
        """Repeat until the body leaves for the label that this yields."""
        top = self.name("b")
        after = self.name("b")
        self.start(top)
        yield after
        self.do(f"br label %{top}")
        self.label(after)

    def fail_if(self, condition: str, fault: int, detail: str | int = 0) -> None:
        with self.when(condition, rarely=True):
            self.set("i64", self.word("%work", abi.ERROR), fault + 1)
            self.set("i64", self.word("%work", abi.DETAIL), detail)
            self.do("br label %failed")
            self.label(self.name("b"))
