"""The body of one function in LLVM: its control flow, bindings, loops and calls."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from attrs import define, evolve, field, frozen

from rulekit.engine.llvm import arithmetic, selecting
from rulekit.engine.llvm.loops import LOOPS
from rulekit.engine.llvm.writer import Writer, type_of
from rulekit.program import abi
from rulekit.program.build import Rows, member_sort
from rulekit.program.ir import FOLDS, Assign, Function, Local, Node, Op, Store, in_order, nodes_of

_SELECTED_COST = 24  # up to this, working out both sides of an IF beats a branch that may be mispredicted
_REWRITTEN_LINES = 100  # a lazy value is written out at each use, up to so many in all. Nested ones would multiply


class Linker(Protocol):
    deposit: bool

    def function(self, function: Function) -> str: ...
    def define(self, result: str, params: str, inlining: str, w: Writer) -> str: ...
    def table(self, rows: Rows) -> tuple[str, str]: ...


@define
class _ThunkCode:
    lines: int = 0  # that its uses have taken so far
    function: str = ""  # which later uses call, once those are many


@frozen
class _Thunk:
    value: Node
    ready: str
    result: str
    code: _ThunkCode = field(factory=_ThunkCode)


def result_type(function: Function) -> str:
    """A function that can fault also returns a flag, which LLVM threads straight to the exit once it has inlined it."""
    return f"{{{type_of(function.sort)}, i1}}" if function.faults else type_of(function.sort)


def invoke(w: Writer, name: str, function: Function, arguments: Sequence[str], state: str = "%state") -> str:
    listed = "".join(f", {type_of(p.sort)} {a}" for p, a in zip(function.params, arguments, strict=True))
    result = w.op(f"call fastcc {result_type(function)} {name}(ptr %work, ptr {state}{listed})")
    if not function.faults:
        return result
    w.leave_if(w.op(f"extractvalue {result_type(function)} {result}, 1"), "failed", rarely=True)
    return w.op(f"extractvalue {result_type(function)} {result}, 0")


def give(w: Writer, function: Function, value: str) -> None:
    kind = result_type(function)
    if function.faults:
        value = w.op(f"insertvalue {kind} zeroinitializer, {type_of(function.sort)} {value}, 0")
    w.do(f"ret {kind} {value}")


class Body:
    def __init__(self, writer: Writer, linker: Linker, function: Function) -> None:
        self.w = writer
        self.linker = linker
        self.function = function
        self.values = {param: f"%p{n}" for n, param in enumerate(function.params)}  # those known on this path
        self.cells: dict[Local, str] = {}
        self.thunks: dict[Local, _Thunk] = {}
        self.caches: dict[Local, tuple[str, str]] = {}

    def write(self) -> None:
        w = self.w
        function = self.function
        if function.body:
            give(w, function, self.value(function.body))
            return
        labels = {block: w.name("b") for block in function.blocks}
        w.do(f"br label %{labels[function.blocks[0]]}")
        for block in function.blocks:
            w.label(labels[block])
            for instruction in block.instructions:
                if isinstance(instruction, Store):
                    at = w.word("%state" if instruction.in_state else "%work", self.value(instruction.address))
                    w.set(type_of(instruction.value.sort), at, self.value(instruction.value))
                elif isinstance(instruction, Assign):
                    value = self.value(instruction.value)
                    if instruction.local:
                        w.set(type_of(instruction.local.sort), self.cell(instruction.local), value)
            assert block.exit is not None
            if block.targets:
                self.switch(self.value(block.exit), [labels[target] for target in block.targets])
            else:
                give(w, function, self.value(block.exit))

    def cell(self, local: Local) -> str:
        if local not in self.cells:
            self.cells[local] = self.w.cell(type_of(local.sort))
        return self.cells[local]

    def switch(self, index: str, labels: Sequence[str]) -> None:
        cases = " ".join(f"i64 {n}, label %{label}" for n, label in enumerate(labels) if n)
        self.w.do(f"switch i64 {index}, label %{labels[0]} [{cases}]" if cases else f"br label %{labels[0]}")

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Code that may not run: what it works out is not known afterwards."""
        known = self.values
        self.values = dict(known)
        yield
        self.values = known

    def test(self, node: Node) -> str:
        if node.op in (Op.EQ, Op.LT, Op.HAS):
            return arithmetic.test(self.w, node, *map(self.value, node.args))
        return self.w.op(f"icmp ne i64 {self.value(node)}, 0")

    def value(self, node: Node) -> str:
        w = self.w
        args = node.args
        kind = type_of(node.sort)
        match node.op:
            case Op.CONST:
                return str(node.data)
            case Op.LOCAL:
                return self.local(node.data)
            case Op.LOAD | Op.PEEK:
                return w.get(kind, w.word("%state" if node.op is Op.LOAD else "%work", self.value(args[0])))
            case Op.TABLE:
                name, item = self.linker.table(node.data)
                at = w.op(f"getelementptr inbounds {item}, ptr {name}, i64 {self.value(args[0])}")
                loaded = w.op(f"load {item}, ptr {at}")
                return (
                    loaded if item == kind else w.op(f"{'zext' if node.sort.size else 'sext'} {item} {loaded} to i64")
                )
            case Op.IF if all(arg.is_safe for arg in args[1:]) and args[1].cost + args[2].cost <= _SELECTED_COST:
                return w.select(self.test(args[0]), kind, self.value(args[1]), self.value(args[2]))
            case Op.IF | Op.SWITCH:
                return self.branches(node)
            case Op.LET:
                value = self.value(args[0])
                self.values[node.data] = value
                return self.value(args[1])
            case Op.LAZY:
                thunk = self.thunks[node.data] = _Thunk(args[0], w.cell("i1"), w.cell(type_of(node.data.sort)))
                self.values.pop(node.data, None)
                w.set("i1", thunk.ready, 0)
                return self.value(args[1])
            case Op.KEYED:
                return self.keyed(node)
            case Op.CHECK:
                return self.check(self.value(args[0]), *node.data)
            case Op.FAIL:
                w.fail_if("true", node.data, self.value(args[0]))
                return "0" if node.sort.size else str(node.sort.low)
            case Op.SPEND:
                rounds = self.value(args[0])
                fuel = w.word("%work", abi.FUEL)
                w.set("i64", fuel, left := w.op(f"sub i64 {w.get('i64', fuel)}, {rounds}"))
                w.fail_if(w.op(f"icmp slt i64 {left}, 0"), node.data)
                return self.value(args[1])
            case Op.NTH:
                return self.nth(node, missing=args[0].sort.size)
            case Op.CLAMP if args[0].op is Op.NTH and node.sort == member_sort(args[0].args[0].sort):
                return self.nth(args[0], missing=node.sort.low)
            case Op.CALL:
                return invoke(w, self.linker.function(node.data), node.data, [self.value(arg) for arg in args])
        if node.op in FOLDS:
            return self.fold(node)
        return arithmetic.compute(w, node, [self.value(arg) for arg in args])

    def nth(self, node: Node, *, missing: int) -> str:
        members, n = map(self.value, node.args)
        return selecting.nth(self.w, node.args[0].sort, members, n, missing=missing, deposit=self.linker.deposit)

    def local(self, local: Local) -> str:
        w = self.w
        kind = type_of(local.sort)
        if local in self.values:
            return self.values[local]
        if local not in self.thunks:
            return w.get(kind, self.cell(local))
        thunk = self.thunks[local]
        with w.when(w.op(f"xor i1 {w.get('i1', thunk.ready)}, true")), self.aside():
            if thunk.code.lines > _REWRITTEN_LINES:
                self.call_thunk(local)
            else:
                before = len(w.lines)
                w.set(kind, thunk.result, self.value(thunk.value))
                thunk.code.lines += len(w.lines) - before
            w.set("i1", thunk.ready, 1)
        self.values[local] = w.get(kind, thunk.result)
        return self.values[local]

    def call_thunk(self, local: Local) -> None:
        """Work a lazy value out in a function of its own, given the locals, thunks and caches that it needs."""
        inner = Body(Writer(self.w.declarations), self.linker, self.function)
        inner.values.clear()
        params = list[str]()
        arguments = list[str]()

        def passed(kind: str, argument: str) -> str:
            arguments.append(f", {kind} {argument}")
            params.append(f", {kind} {(name := inner.w.name('%c' if kind == 'ptr' else '%v'))}")
            return name

        def share(needed: Local) -> None:
            if needed in inner.thunks or needed in inner.values:
                return
            if not (outer := self.thunks.get(needed)):
                inner.values[needed] = passed(type_of(needed.sort), self.local(needed))
                return
            inner.thunks[needed] = evolve(outer, ready=passed("ptr", outer.ready), result=passed("ptr", outer.result))
            for free in in_order(outer.value.free):
                share(free)
            for node in nodes_of(outer.value):
                if node.op is Op.KEYED and node.data not in inner.caches:
                    flags, results = self.cache(node)
                    inner.caches[node.data] = passed("ptr", flags), passed("ptr", results)

        share(local)
        thunk = inner.thunks[local]
        if not thunk.code.function:
            inner.w.set(type_of(local.sort), thunk.result, inner.value(thunk.value))
            inner.w.do("ret i1 false")
            inner.w.label("failed")
            inner.w.do("ret i1 true")
            thunk.code.function = self.linker.define("i1", "".join(params), "noinline", inner.w)
        failed = self.w.op(f"call fastcc i1 {thunk.code.function}(ptr %work, ptr %state{''.join(arguments)})")
        self.w.leave_if(failed, "failed", rarely=True)

    def cache(self, node: Node) -> tuple[str, str]:
        """Where a KEYED node keeps a bit for each key that it has met, and its results."""
        if node.data not in self.caches:
            keys = node.args[0].sort.high + 1
            flags = f"[{(keys + 63) // 64} x i64]"
            self.caches[node.data] = self.w.cell(flags), self.w.cell(f"[{keys} x {type_of(node.sort)}]")
            self.w.prologue.append(f"  store {flags} zeroinitializer, ptr {self.caches[node.data][0]}")
        return self.caches[node.data]

    def keyed(self, node: Node) -> str:
        w = self.w
        kind = type_of(node.sort)
        flags, results = self.cache(node)
        key = self.value(node.args[0])
        flag = w.word(flags, w.op(f"lshr i64 {key}, 6") if node.args[0].sort.high >= 64 else 0)
        single = arithmetic.bit(w, key, 1)
        at = w.op(f"getelementptr inbounds {kind}, ptr {results}, i64 {key}")
        missing = w.op(f"icmp eq i64 {w.op(f'and i64 {single}, ' + w.get('i64', flag))}, 0")
        with w.when(missing), self.aside():
            w.set(kind, at, self.value(node.args[1]))
            w.set("i64", flag, w.op(f"or i64 {single}, {w.get('i64', flag)}"))
        return w.get(kind, at)

    def check(self, value: str, fault: int, low: int, high: int, optional: bool) -> str:
        w = self.w
        good = arithmetic.in_range(w, value, low, high)
        if optional:
            good = w.op(f"or i1 {good}, {w.op(f'icmp eq i64 {value}, {abi.NONE}')}")
        w.fail_if(w.op(f"xor i1 {good}, true"), fault, value)
        return value

    def branches(self, node: Node) -> str:
        w = self.w
        kind = type_of(node.sort)
        result = w.cell(kind)
        after = w.name("b")
        labels = [w.name("b") for _ in node.args[1:]]
        if node.op is Op.IF:
            w.do(f"br i1 {self.test(node.args[0])}, label %{labels[0]}, label %{labels[1]}")
        else:
            self.switch(self.value(node.args[0]), labels)
        for label, case in zip(labels, node.args[1:], strict=True):
            w.label(label)
            with self.aside():
                w.set(kind, result, self.value(case))
            w.do(f"br label %{after}")
        w.label(after)
        return w.get(kind, result)

    def fold(self, node: Node) -> str:
        w = self.w
        kind = type_of(node.sort)
        initial, step, done, *source = node.args
        w.set(kind, total := w.cell(kind), self.value(initial))
        loop = LOOPS[node.op](w, type_of(source[0].sort), *[self.value(part) for part in source])
        with loop as (item, after), self.aside():
            self.values[node.data.item], self.values[node.data.total] = item, w.get(kind, total)
            if not done.is_const or done.data:
                w.leave_if(self.test(done), after)
            w.set(kind, total, result := self.value(step))
            if done.is_safe and done.free == {node.data.total} and done.cost <= _SELECTED_COST:
                # The next round would find this too, but here LLVM can jump straight out from where the step succeeds.
                self.values[node.data.total] = result
                w.leave_if(self.test(done), after)
        return w.get(kind, total)
