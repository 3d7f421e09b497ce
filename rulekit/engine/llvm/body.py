"""The body of one function in LLVM: its control flow, bindings, loops and calls."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from attrs import frozen

from rulekit.engine.llvm import arithmetic
from rulekit.engine.llvm.writer import Writer, type_of
from rulekit.program import abi
from rulekit.program.build import Rows, member_sort
from rulekit.program.ir import FOLDS, Assign, Function, Local, Node, Op, Store

_SELECTED_COST = 24  # up to this, working out both sides of an IF beats a branch that may be mispredicted


class Linker(Protocol):
    deposit: bool

    def function(self, function: Function) -> str: ...
    def table(self, rows: Rows) -> tuple[str, str]: ...


@frozen
class _Thunk:
    value: Node
    ready: str
    result: str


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
            case Op.CLAMP if args[0].op is Op.NTH and node.sort == member_sort(args[0].args[0].sort):
                members, n = args[0].args
                found = self.value(members), self.value(n)
                return arithmetic.nth(w, members.sort, *found, missing=node.sort.low, deposit=self.linker.deposit)
            case Op.CALL:
                return invoke(w, self.linker.function(node.data), node.data, [self.value(arg) for arg in args])
        if node.op in FOLDS:
            return self.fold(node)
        return arithmetic.compute(w, node, [self.value(arg) for arg in args], deposit=self.linker.deposit)

    def local(self, local: Local) -> str:
        w = self.w
        kind = type_of(local.sort)
        if local in self.values:
            return self.values[local]
        if local not in self.thunks:
            return w.get(kind, self.cell(local))
        thunk = self.thunks[local]
        with w.when(w.op(f"xor i1 {w.get('i1', thunk.ready)}, true")), self.aside():
            w.set(kind, thunk.result, self.value(thunk.value))
            w.set("i1", thunk.ready, 1)
        self.values[local] = w.get(kind, thunk.result)
        return self.values[local]

    def keyed(self, node: Node) -> str:
        w = self.w
        kind = type_of(node.sort)
        keys = node.args[0].sort.high + 1
        words = (keys + 63) // 64
        if node.data not in self.caches:
            self.caches[node.data] = w.cell(f"[{words} x i64]"), w.cell(f"[{keys} x {kind}]")
            w.prologue.append(f"  store [{words} x i64] zeroinitializer, ptr {self.caches[node.data][0]}")
        flags, results = self.caches[node.data]
        key = self.value(node.args[0])
        flag = w.word(flags, w.op(f"lshr i64 {key}, 6") if words > 1 else 0)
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
        items = {Op.OVER_SET: self.members, Op.OVER_RANGE: self.numbers, Op.OVER_SUBSETS: self.subsets}[node.op]
        with items(type_of(source[0].sort), *[self.value(part) for part in source]) as (item, after), self.aside():
            self.values[node.data.item], self.values[node.data.total] = item, w.get(kind, total)
            if not done.is_const or done.data:
                w.leave_if(self.test(done), after)
            w.set(kind, total, result := self.value(step))
            if done.is_safe and done.free == {node.data.total} and done.cost <= _SELECTED_COST:
                # The next round would find this too, but here LLVM can jump straight out from where the step succeeds.
                self.values[node.data.total] = result
                w.leave_if(self.test(done), after)
        return w.get(kind, total)

    @contextmanager
    def members(self, kind: str, *source: str) -> Iterator[tuple[str, str]]:
        w = self.w
        w.set(kind, cursor := w.cell(kind), source[0])
        with w.loop() as after:
            w.leave_if(w.op(f"icmp eq {kind} {(left := w.get(kind, cursor))}, 0"), after)
            w.set(kind, cursor, arithmetic.without_lowest(w, left, kind))
            yield arithmetic.lowest(w, left, kind), after

    @contextmanager
    def numbers(self, kind: str, *source: str) -> Iterator[tuple[str, str]]:
        w = self.w
        w.set(kind, cursor := w.cell(kind), source[0])
        with w.loop() as after:
            w.leave_if(w.op(f"icmp sgt i64 {(n := w.get(kind, cursor))}, {source[1]}"), after)
            w.set(kind, cursor, w.op(f"add nsw i64 {n}, 1"))
            yield n, after

    @contextmanager
    def subsets(self, kind: str, *source: str) -> Iterator[tuple[str, str]]:
        """Each subset is what was kept of the last one, plus the highest members below the one that it gave up."""
        w = self.w
        members, size = source
        chosen = w.cell(kind)
        below = w.cell(kind)
        wanted = w.cell("i64")
        w.set(kind, chosen, 0)
        w.set(kind, below, members)
        w.set("i64", wanted, size)
        with w.when(w.op(f"icmp ule i64 {size}, {arithmetic.count(w, members, kind)}")), w.loop() as after:
            with w.loop() as filled:
                w.leave_if(w.op(f"icmp eq i64 {(need := w.get('i64', wanted))}, 0"), filled)
                top = arithmetic.bit(w, arithmetic.highest(w, pool := w.get(kind, below), kind), int(kind[1:]) // 64)
                w.set(kind, chosen, w.op(f"or {kind} {w.get(kind, chosen)}, {top}"))
                w.set(kind, below, w.op(f"xor {kind} {pool}, {top}"))
                w.set("i64", wanted, w.op(f"sub i64 {need}, 1"))
            yield (subset := w.get(kind, chosen)), after
            # The members that are already as low as they can go start again, just under the next one, which drops.
            packed = w.op(f"and {kind} {subset}, {self.under_lowest(w.op(f'xor {kind} {members}, {subset}'), kind)}")
            w.leave_if(w.op(f"icmp eq {kind} {(rest := w.op(f'xor {kind} {subset}, {packed}'))}, 0"), after)
            w.set(kind, chosen, arithmetic.without_lowest(w, rest, kind))
            w.set(kind, below, w.op(f"and {kind} {members}, {self.under_lowest(rest, kind)}"))
            w.set("i64", wanted, w.op(f"add i64 {arithmetic.count(w, packed, kind)}, 1"))

    def under_lowest(self, members: str, kind: str) -> str:
        w = self.w
        return w.op(f"and {kind} {w.op(f'sub {kind} {members}, 1')}, {w.op(f'xor {kind} {members}, -1')}")
