"""A kernel and every helper that it reaches, as one LLVM module."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, NamedTuple

from llvmlite import ir

from rulekit.kernels.translation import arithmetic
from rulekit.kernels.translation.expressions import Expressions, signature
from rulekit.kernels.translation.values import WORD, Kind, Place, Unsupported, Value, converted, joined, llvm_type

ENTRY = "kernel"


def module_text(kernel: FunctionType) -> str:
    module = ir.Module()
    targets: dict[FunctionType, Any] = {}
    waiting = []

    def declared(function: FunctionType) -> Any:
        if function not in targets:
            inputs, result = signature(function)
            name = ENTRY if function is kernel else module.get_unique_name(f"{function.__module__}.{function.__name__}")
            targets[function] = ir.Function(module, ir.FunctionType(llvm_type(result), map(llvm_type, inputs)), name)
            targets[function].linkage = "" if function is kernel else "internal"
            targets[function].attributes.add("nounwind")
            waiting.append(function)
        return targets[function]

    declared(kernel)
    while waiting:
        _define(waiting.pop(), declared)
    return str(module)


class _Widened(Exception):
    """A local has turned out to need a wider type than it began with, as in `total = 0` and then `total += 0.5`."""


def _define(function: FunctionType, declared: Callable[[FunctionType], Any]) -> None:
    """A local has one type throughout its function, so the function is written again until all of them have settled."""
    lines, first = inspect.getsourcelines(function)
    (tree,) = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1).body
    assert isinstance(tree, ast.FunctionDef)
    kinds: dict[str, Kind] = {}
    while True:
        declared(function).blocks.clear()
        try:
            return _Statements(function, declared, kinds).whole(tree)
        except _Widened:
            continue


class _Loop(NamedTuple):
    next: Any
    after: Any


class _Statements:
    def __init__(self, function: FunctionType, declared: Callable[[FunctionType], Any], kinds: dict[str, Kind]) -> None:
        self._function = function
        self._target = declared(function)
        self._kinds = kinds
        self._inputs, self._result = signature(function)
        self._prologue = ir.IRBuilder(self._target.append_basic_block())
        self._builder = ir.IRBuilder(self._target.append_basic_block())
        self._expressions = Expressions(function, self._builder, declared)
        self._loops: list[_Loop] = []

    def whole(self, tree: ast.FunctionDef) -> None:
        for given, kind, code in zip(tree.args.args, self._inputs, self._target.args, strict=True):
            self._assign(ast.Name(given.arg), Value(kind, code))
        self._block(tree.body[bool(ast.get_docstring(tree)) :])
        self._return(None)
        self._builder.unreachable()
        self._prologue.branch(self._target.blocks[1])

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            try:
                self._statement(statement)
            except Unsupported as error:
                place = f"{self._function.__code__.co_filename}:{statement.lineno}"
                raise TypeError(f"{place}: {error}") from None

    def _statement(self, node: ast.stmt) -> None:
        builder = self._builder
        value = self._expressions.value
        match node:
            case ast.Assign(targets=[ast.Tuple() as targets], value=ast.Tuple() as parts):
                for target, part in zip(targets.elts, list(map(value, parts.elts)), strict=True):
                    self._assign(target, part)
            case ast.Assign():
                result = value(node.value)
                for target in node.targets:
                    self._assign(target, result)
            case ast.AugAssign():
                place = self._expressions.place(node.target)
                result = arithmetic.binary(builder, type(node.op), place.load(builder), value(node.value))
                self._assign(node.target, result, place)
            case ast.Expr():
                value(node.value)
            case ast.Return():
                self._return(value(node.value) if node.value else None)
            case ast.If():
                with builder.if_else(self._expressions.truth(node.test)) as sides:
                    for side, body in zip(sides, (node.body, node.orelse), strict=True):
                        with side:
                            self._block(body)
            case ast.While(orelse=[]):
                self._loop(lambda: self._expressions.truth(node.test), node.body)
            case ast.For(iter=ast.Call() as call, orelse=[]) if self._expressions.known(call.func) is range:
                self._count(node, [converted(builder, value(bound), int) for bound in call.args])
            case ast.Break() | ast.Continue():
                builder.branch(self._loops[-1].after if isinstance(node, ast.Break) else self._loops[-1].next)
                builder.position_at_end(builder.append_basic_block())
            case _:
                raise Unsupported(f"`{ast.unparse(node).splitlines()[0]}` is no part of kernel code")

    def _assign(self, target: ast.expr, value: Value, place: Place | None = None) -> None:
        if isinstance(target, ast.Name):
            kind = self._kinds.setdefault(target.id, value.kind)
            if (wider := joined(kind, value.kind)) != kind:
                self._kinds[target.id] = wider
                raise _Widened
            if target.id not in self._expressions.locals:
                self._expressions.locals[target.id] = self._variable(kind)
        (place or self._expressions.place(target)).store(self._builder, value)

    def _variable(self, kind: Kind) -> Place:
        address = self._prologue.alloca(llvm_type(kind))
        self._prologue.store(llvm_type(kind)(None), address)
        return Place(kind, address)

    def _return(self, value: Value | None) -> None:
        """What follows goes in a block that nothing reaches. A function with a result must not run off its end."""
        builder = self._builder
        if self._result is type(None):
            builder.ret_void()
        else:
            builder.ret(converted(builder, value, self._result) if value else llvm_type(self._result)(None))
        builder.position_at_end(builder.append_basic_block())

    def _count(self, node: ast.For, bounds: list[Any]) -> None:
        builder = self._builder
        start, stop, step = (*([WORD(0), *bounds] if len(bounds) == 1 else bounds), WORD(1))[:3]
        counter = self._variable(int).address
        builder.store(start, counter)

        def goes_on() -> Any:
            count = builder.load(counter)
            is_rising = builder.icmp_signed(">", step, WORD(0))
            return builder.select(is_rising, *(builder.icmp_signed(sign, count, stop) for sign in "<>"))

        def begin_round() -> None:
            count = builder.load(counter)
            self._assign(node.target, Value(int, count))
            builder.store(builder.add(count, step, flags=["nsw"]), counter)

        self._loop(goes_on, node.body, begin_round)

    def _loop(self, test: Callable[[], Any], body: Sequence[ast.stmt], begin: Callable[[], None] | None = None) -> None:
        builder = self._builder
        head, inside, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(head)
        builder.position_at_end(head)
        builder.cbranch(test(), inside, after)
        builder.position_at_end(inside)
        if begin:
            begin()
        self._loops.append(_Loop(head, after))
        self._block(body)
        self._loops.pop()
        builder.branch(head)
        builder.position_at_end(after)
