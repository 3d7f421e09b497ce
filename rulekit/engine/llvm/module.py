"""A whole LLVM module: some entry points, and the functions, tables and memos that they need."""

from collections.abc import Mapping
from math import prod

from rulekit import limits
from rulekit.engine.llvm import arithmetic
from rulekit.engine.llvm.body import Body, give, invoke, result_type
from rulekit.engine.llvm.meter import with_meter
from rulekit.engine.llvm.writer import Writer, type_of
from rulekit.process import deep_recursion
from rulekit.program import abi
from rulekit.program.build import Rows
from rulekit.program.ir import Function

MEMO_WORDS = 1 << 23  # kept after the work area, for the memos of all of a program's modules
_MEMO_BITS = 17
_POINTERS = "ptr noalias %work, ptr noalias %state"


class Memos:
    """Where in a work area each function keeps its results."""

    def __init__(self) -> None:
        self._addresses: dict[Function, int] = {}
        self._used = 0

    def address(self, function: Function, words: int) -> int | None:
        if function not in self._addresses and self._used + words <= MEMO_WORDS:
            self._addresses[function] = abi.WORK_WORDS + self._used
            self._used += words
        return self._addresses.get(function)


class Module:
    def __init__(self, entries: Mapping[str, Function], memos: Memos, *, deposit: bool, metered: bool = False) -> None:
        self.memos = memos
        self.deposit = deposit
        self.metered = metered
        self.parts: dict[str, None] = {'!0 = !{!"branch_weights", i32 1, i32 2000}': None}
        self.functions: dict[Function, str] = {}
        self.names: dict[tuple[str, str], str] = {}
        self.tables: dict[Rows, tuple[str, str]] = {}
        with deep_recursion():
            for name, function in entries.items():
                self.entry(name, function)

    def text(self) -> str:
        return "\n".join(map(with_meter, self.parts) if self.metered else self.parts)

    def entry(self, name: str, function: Function) -> None:
        w = Writer(self.parts)
        w.set("i64", w.word("%work", abi.ERROR), 0)
        w.set("i64", w.word("%work", abi.FUEL), limits.LOOP_ROUNDS)
        w.do(f"ret i64 {invoke(w, self.function(function), function, ('%a', '%b'))}")
        w.label("failed")
        w.do(f"ret i64 {abi.FAILED}")
        self.parts[f"define i64 @{name}({_POINTERS}, i64 %a, i64 %b) nounwind {{\n{w.text()}\n}}"] = None

    def function(self, function: Function) -> str:
        if function not in self.functions:
            Body(w := Writer(self.parts), self, function).write()
            if function.memo:
                afresh = self.finish(function, w, "noinline")
                self.remember(w := Writer(self.parts), function, afresh)
            elif function.copied:
                in_place = self.finish(function, w, "inlinehint")
                self.on_a_copy(w := Writer(self.parts), function, in_place)
            self.functions[function] = self.finish(function, w, "inlinehint")
        return self.functions[function]

    def finish(self, function: Function, w: Writer, inlining: str) -> str:
        w.label("failed")
        w.do(
            f"ret {result_type(function)} {{{type_of(function.sort)} 0, i1 true}}" if function.faults else "unreachable"
        )
        params = "".join(f", {type_of(param.sort)} %p{n}" for n, param in enumerate(function.params))
        return self.define(result_type(function), params, inlining, w)

    def define(self, result: str, params: str, inlining: str, w: Writer) -> str:
        """The name of a function. A guard that is asked about in several places often gives the same one again."""
        rest = f"({_POINTERS}{params}) nounwind {inlining} {{\n{w.text()}\n}}"
        name = self.names.setdefault((result, rest), f"@f{len(self.names)}")
        self.parts[f"define internal fastcc {result} {name}{rest}"] = None
        return name

    def on_a_copy(self, w: Writer, function: Function, in_place: str) -> None:
        self.parts["declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)"] = None
        copy = w.cell(f"[{function.copied} x i64]")
        w.do(f"call void @llvm.memcpy.p0.p0.i64(ptr {copy}, ptr %state, i64 {8 * function.copied}, i1 false)")
        give(w, function, invoke(w, in_place, function, [f"%p{n}" for n in range(len(function.params))], copy))

    def remember(self, w: Writer, function: Function, afresh: str) -> None:
        """Look a result up in a direct-mapped cache. An entry is the words of its key, and then the result."""
        arguments = [f"%p{n}" for n in range(len(function.params))]
        kind = type_of(function.sort)
        key, choices = self.key(w, function, arguments)
        entries = min(choices, 1 << _MEMO_BITS)
        stride = len(key) + function.sort.words
        if (base := self.memos.address(function, (entries + 1) * stride)) is None:
            give(w, function, invoke(w, afresh, function, arguments))
            return
        slot = key[0]
        if choices > entries:
            mixed = "0"
            for word in key:
                mixed = w.op(f"xor i64 {mixed}, {word}")
                mixed = w.op(f"xor i64 {mixed}, {w.op(f'lshr i64 {mixed}, 31')}")
                mixed = w.op(f"mul i64 {mixed}, {abi.signed(abi.MIX_STEP)}")
            slot = w.op(f"lshr i64 {mixed}, {64 - _MEMO_BITS}")
        entry = w.word(w.word("%work", base), w.op(f"mul i64 {slot}, {stride}"))
        stale = "false"
        for n, word in enumerate(key):
            stale = w.op(f"or i1 {stale}, " + w.op(f"icmp ne i64 {word}, {w.get('i64', w.word(entry, n))}"))
        with w.when(stale, rarely=True):
            w.set(kind, w.word(entry, len(key)), invoke(w, afresh, function, arguments))
            for n, word in enumerate(key):
                w.set("i64", w.word(entry, n), word)
        give(w, function, w.get(kind, w.word(entry, len(key))))

    @staticmethod
    def key(w: Writer, function: Function, arguments: list[str]) -> tuple[list[str], int]:
        """The words of a key, and how many keys there are. Small numbers share the first word, which is never 0."""
        packed = "0"
        spans = list[int]()
        others = []
        for param, argument in zip(function.params, arguments, strict=True):
            sort = param.sort
            if sort.size or prod(spans) * (span := sort.span + sort.optional) >= 2**62:
                others += arithmetic.words_of(w, argument, sort.words)
                continue
            offset = w.op(f"sub i64 {argument}, {sort.low}")
            if sort.optional:
                offset = w.select(w.op(f"icmp eq i64 {argument}, {abi.NONE}"), "i64", sort.span, offset)
            packed = w.op(f"add i64 {w.op(f'mul i64 {packed}, {span}')}, {offset}")
            spans.append(span)
        return [w.op(f"add i64 {packed}, 1"), *others], 2**64 if others else prod(spans)

    def table(self, rows: Rows) -> tuple[str, str]:
        """The name of a constant array, and the type of its items: the narrowest that holds them."""
        if rows not in self.tables:
            needed = rows.size or max(max(value, ~value) for value in rows.values).bit_length() + 1
            item = f"i{next((width for width in (8, 16, 32) if needed <= width), (needed + 63) // 64 * 64)}"
            name = f"@t{len(self.tables)}"
            items = ", ".join(f"{item} {value}" for value in rows.values)
            self.parts[f"{name} = private unnamed_addr constant [{len(rows.values)} x {item}] [{items}]"] = None
            self.tables[rows] = name, item
        return self.tables[rows]
