"""The expressions of one function."""

import ast
import builtins
import inspect
from collections import ChainMap
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial, reduce
from types import FunctionType
from typing import Any, get_type_hints

from rulekit.kernels.markers import EMITTERS, Helper
from rulekit.kernels.memory import Numbers, Struct
from rulekit.kernels.translation import arithmetic
from rulekit.kernels.translation.values import (
    Kind,
    Place,
    Unsupported,
    Value,
    constant,
    converted,
    field,
    is_a,
    item_of,
    joined,
    llvm_type,
)

_NOT_CONSTANT = object()


def signature(function: Callable[..., Any]) -> tuple[list[Kind], Kind]:
    *inputs, result = get_type_hints(function, include_extras=True).values()
    return inputs, result


class Expressions:
    def __init__(self, function: FunctionType, builder: Any, declared: Callable[[FunctionType], Any]) -> None:
        self.builder = builder
        self.locals: dict[str, Place] = {}
        self._declared = declared
        self._local_names = set(function.__code__.co_varnames)
        self._outer = ChainMap(dict(inspect.getclosurevars(function).nonlocals), function.__globals__, vars(builtins))

    def known(self, node: ast.expr) -> Any:
        """What a global, or a member of a module or an enum, is."""
        match node:
            case ast.Constant():
                return node.value
            case ast.Name() if node.id not in self._local_names:
                return self._outer[node.id]
            case ast.Attribute() if (owner := self.known(node.value)) is not _NOT_CONSTANT:
                return getattr(owner, node.attr)
        return _NOT_CONSTANT

    def value(self, node: ast.expr) -> Value:
        builder = self.builder
        if (known := self.known(node)) is not _NOT_CONSTANT:
            return constant(known)
        match node:
            case ast.Name() | ast.Attribute():
                return self.place(node).load(builder)
            case ast.Subscript() if isinstance(table := self.known(node.value), tuple):
                return arithmetic.looked_up(builder, table, self.value(node.slice))
            case ast.Subscript():
                pointer = self._offset(node)
                return pointer if is_a(pointer.kind, Struct) else _item(pointer).load(builder)
            case ast.BinOp():
                return arithmetic.binary(builder, type(node.op), self.value(node.left), self.value(node.right))
            case ast.UnaryOp(op=ast.Not()):
                return Value(bool, builder.not_(self.truth(node.operand)))
            case ast.UnaryOp():
                return arithmetic.unary(builder, type(node.op), self.value(node.operand))
            case ast.BoolOp():
                return self._lazily([partial(self.value, part) for part in node.values], node.op)
            case ast.Compare():
                return self._comparison(node)
            case ast.IfExp():
                return self._either(
                    self.truth(node.test), partial(self.value, node.body), partial(self.value, node.orelse)
                )
            case ast.Call(args=[table]) if self.known(node.func) is len:
                return constant(len(self.known(table)))
            case ast.Call(keywords=[]):
                return self._call(self.known(node.func), [self.value(given) for given in node.args])
        raise Unsupported(f"`{ast.unparse(node)}` is no part of kernel code")

    def truth(self, node: ast.expr) -> Any:
        return converted(self.builder, self.value(node), bool)

    def place(self, node: ast.expr) -> Place:
        match node:
            case ast.Name() if node.id in self.locals:
                return self.locals[node.id]
            case ast.Attribute():
                return field(self.builder, self.value(node.value), node.attr)
            case ast.Subscript():
                return _item(self._offset(node))
        raise Unsupported(f"`{ast.unparse(node)}` has no value yet")

    def _offset(self, node: ast.Subscript) -> Value:
        pointer = self.value(node.value)
        index = self.value(node.slice)
        if not (is_a(pointer.kind, Numbers) or is_a(pointer.kind, Struct)) or index.kind not in (bool, int):
            raise Unsupported(f"`{ast.unparse(node)}` needs a pointer and a whole number")
        return Value(pointer.kind, self.builder.gep(pointer.code, [converted(self.builder, index, int)]))

    def _either(self, condition: Any, *sides: Callable[[], Value]) -> Value:
        """Both sides are written before their common type is known, and each is then converted where it ends."""
        builder = self.builder
        starts = [builder.append_basic_block() for _ in sides]
        builder.cbranch(condition, *starts)
        ends = []
        for start, side in zip(starts, sides, strict=True):
            builder.position_at_end(start)
            ends.append((side(), builder.block))
        kind = reduce(joined, (value.kind for value, _ in ends))
        after = builder.append_basic_block()
        incoming = []
        for value, block in ends:
            builder.position_at_end(block)
            incoming.append((converted(builder, value, kind), block))
            builder.branch(after)
        builder.position_at_end(after)
        result = builder.phi(llvm_type(kind))
        for code, block in incoming:
            result.add_incoming(code, block)
        return Value(kind, result)

    def _lazily(self, parts: Sequence[Callable[[], Value]], operator: ast.boolop) -> Value:
        """`and` and `or` give the operand that decided, as in Python."""
        first = parts[0]()
        if not parts[1:]:
            return first
        sides: list[Callable[[], Value]] = [partial(self._lazily, parts[1:], operator), lambda: first]
        if isinstance(operator, ast.Or):
            sides.reverse()
        return self._either(converted(self.builder, first, bool), *sides)

    def _comparison(self, node: ast.Compare) -> Value:
        operands = [self.value(node.left)]

        def link(operator: ast.cmpop, right: ast.expr) -> Value:
            if isinstance(operator, ast.In) and isinstance(right, ast.Tuple):
                tests = [arithmetic.compared(self.builder, ast.Eq, operands[-1], self.value(it)) for it in right.elts]
                return Value(bool, reduce(self.builder.or_, tests))
            operands.append(self.value(right))
            return Value(bool, arithmetic.compared(self.builder, type(operator), *operands[-2:]))

        return self._lazily([partial(link, *pair) for pair in zip(node.ops, node.comparators, strict=True)], ast.And())

    def _call(self, callee: Any, given: list[Value]) -> Value:
        builder = self.builder
        if callee in arithmetic.FUNCTIONS:
            return arithmetic.FUNCTIONS[callee](builder, given)
        if not isinstance(callee, Helper) and callee not in EMITTERS:
            raise Unsupported("only a `@compiled` function or an `@intrinsic` can be called")
        is_helper = isinstance(callee, Helper)
        kinds, result = signature(callee.function if is_helper else callee)
        if len(kinds) != len(given):
            raise Unsupported(f"`{callee.__name__}` takes {len(kinds)} inputs")
        inputs = [
            value.code if not is_helper and _takes_any(kind) else converted(builder, value, kind)
            for kind, value in zip(kinds, given, strict=True)
        ]
        code = (
            builder.call(self._declared(callee.function), inputs) if is_helper else EMITTERS[callee](builder, *inputs)
        )
        return Value(result, code)


def _takes_any(kind: Kind) -> bool:
    return kind in (Any, Struct) or is_a(kind, IntEnum)


def _item(pointer: Value) -> Place:
    if not is_a(pointer.kind, Numbers):
        raise Unsupported("a struct is changed field by field, or with `copy`")
    return Place(item_of(pointer.kind)[0], pointer.code)
