"""Python's operators and a few of its functions, on machine numbers. Nothing is fused or reordered."""

import ast
import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from rulekit.kernels.memory import Numbers
from rulekit.kernels.translation.values import WORD, Unsupported, Value, constant, converted, is_a, is_real, joined

_ON_REALS = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_ON_WORDS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}  # which are taken never to overflow
_ON_BITS = {ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


def binary(builder: Any, operator: Any, left: Value, right: Value) -> Value:
    """`operator` is the class of its syntax node."""
    if is_a(left.kind, Numbers) and operator is ast.Add:
        return Value(left.kind, builder.gep(left.code, [converted(builder, right, int)]))
    kind = joined(left.kind, right.kind)
    if operator in (ast.Div, ast.Pow) and not is_real(kind):
        kind = float
    elif kind is bool and operator not in _ON_BITS:
        kind = int
    a = converted(builder, left, kind)
    b = converted(builder, right, kind)
    if is_real(kind) and operator in _ON_REALS:
        return Value(kind, getattr(builder, _ON_REALS[operator])(a, b))
    if is_real(kind) and operator is ast.Pow and (is_real(left.kind) or is_real(right.kind)):
        return Value(kind, builder.call(builder.module.declare_intrinsic("llvm.pow", [a.type]), [a, b]))
    if kind is int and operator in _ON_WORDS:
        return Value(int, getattr(builder, _ON_WORDS[operator])(a, b, flags=["nsw"]))
    if kind in (bool, int) and operator in _ON_BITS:
        return Value(kind, getattr(builder, _ON_BITS[operator])(a, b))
    if kind is int and operator in (ast.LShift, ast.RShift):
        return Value(int, _shifted(builder, operator, a, b))
    if kind is int and operator in (ast.FloorDiv, ast.Mod):
        return Value(int, _divided(builder, a, b)[operator is ast.Mod])
    raise Unsupported(f"{operator.__name__} does not work on {kind}")


def _shifted(builder: Any, operator: Any, word: Any, places: Any) -> Any:
    """In LLVM a shift by 64 or more is undefined. In Python it moves every bit out."""
    is_short = builder.icmp_unsigned("<", places, WORD(64))
    if operator is ast.LShift:
        return builder.select(is_short, builder.shl(word, places), WORD(0))
    return builder.ashr(word, builder.select(is_short, places, WORD(63)))


def _divided(builder: Any, a: Any, b: Any) -> tuple[Any, Any]:
    """Rounded down, as in Python. A divisor of 0 gives 0, where the processor would stop the program."""
    is_zero = builder.icmp_signed("==", b, WORD(0))
    a = builder.select(is_zero, WORD(0), a)
    b = builder.select(is_zero, WORD(1), b)
    quotient = builder.sdiv(a, b)
    rest = builder.srem(a, b)
    signs_differ = builder.icmp_signed("<", builder.xor(rest, b), WORD(0))
    is_over = builder.and_(signs_differ, builder.icmp_signed("!=", rest, WORD(0)))
    return builder.sub(quotient, builder.zext(is_over, WORD)), builder.select(is_over, builder.add(rest, b), rest)


def unary(builder: Any, operator: Any, value: Value) -> Value:
    if operator is ast.USub and is_real(value.kind):
        return Value(value.kind, builder.fneg(value.code))
    if is_real(value.kind) or operator not in (ast.USub, ast.Invert):
        raise Unsupported(f"{operator.__name__} does not work on {value.kind}")
    word = converted(builder, value, int)
    return Value(int, builder.neg(word) if operator is ast.USub else builder.not_(word))


def compared(builder: Any, operator: Any, left: Value, right: Value) -> Any:
    kind = joined(left.kind, right.kind)
    if operator not in _COMPARISONS or (kind not in (bool, int) and not is_real(kind)):
        raise Unsupported(f"{operator.__name__} does not work on {kind}")
    if is_real(kind):
        compare = builder.fcmp_unordered if operator is ast.NotEq else builder.fcmp_ordered
    else:
        compare = builder.icmp_unsigned if kind is bool else builder.icmp_signed
    return compare(_COMPARISONS[operator], converted(builder, left, kind), converted(builder, right, kind))


def _chosen(builder: Any, condition: Any, then: Value, otherwise: Value) -> Value:
    kind = joined(then.kind, otherwise.kind)
    return Value(kind, builder.select(condition, converted(builder, then, kind), converted(builder, otherwise, kind)))


def looked_up(builder: Any, table: Sequence[object], index: Value) -> Value:
    """An item of a short tuple of constants."""
    from_the_end = binary(builder, ast.Add, index, constant(len(table)))
    index = _chosen(builder, compared(builder, ast.Lt, index, constant(0)), from_the_end, index)
    found = constant(table[0])
    for place, item in enumerate(table[1:], 1):
        found = _chosen(builder, compared(builder, ast.Eq, index, constant(place)), constant(item), found)
    return found


def _extreme(operator: Any, builder: Any, values: Sequence[Value]) -> Value:
    return reduce(lambda best, new: _chosen(builder, compared(builder, operator, new, best), new, best), values)


def _absolute(builder: Any, values: Sequence[Value]) -> Value:
    (value,) = values
    if is_real(value.kind):
        return _of_a_real("fabs", builder, values)
    return _chosen(builder, compared(builder, ast.Lt, value, constant(0)), unary(builder, ast.USub, value), value)


def _of_a_real(name: str, builder: Any, values: Sequence[Value]) -> Value:
    (value,) = values
    kind = value.kind if is_real(value.kind) else float
    code = converted(builder, value, kind)
    return Value(kind, builder.call(builder.module.declare_intrinsic(f"llvm.{name}", [code.type]), [code]))


def _cast(kind: type, builder: Any, values: Sequence[Value]) -> Value:
    (value,) = values
    return Value(kind, converted(builder, value, kind))


FUNCTIONS: dict[object, Callable[[Any, Sequence[Value]], Value]] = {
    min: partial(_extreme, ast.Lt),
    max: partial(_extreme, ast.Gt),
    abs: _absolute,
    bool: partial(_cast, bool),
    int: partial(_cast, int),
    float: partial(_cast, float),
    math.sqrt: partial(_of_a_real, "sqrt"),
    math.log: partial(_of_a_real, "log"),
    math.exp: partial(_of_a_real, "exp"),
    math.floor: lambda builder, values: _cast(int, builder, [_of_a_real("floor", builder, values)]),
}
