"""The types of kernel code, which are its own annotations, and the conversions between them."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from rulekit.kernels.markers import Float32
from rulekit.kernels.memory import Numbers, Struct, fields_of

WORD = ir.IntType(64)
Kind = Any  # bool, int, float, Float32, or a subclass of Numbers or Struct
_SCALARS = {bool: ir.IntType(1), int: WORD, float: ir.DoubleType(), Float32: ir.FloatType(), type(None): ir.VoidType()}
_ITEMS = {np.int64: (int, WORD), np.int32: (int, ir.IntType(32)), np.float64: (float, ir.DoubleType())}
_ITEMS[np.float32] = (Float32, ir.FloatType())


class Unsupported(TypeError):
    """Kernel code has something that cannot be translated."""


class Value(NamedTuple):
    kind: Kind
    code: Any  # its LLVM value


def is_a(kind: Kind, base: type) -> bool:
    return isinstance(kind, type) and issubclass(kind, base)


def is_real(kind: Kind) -> bool:
    return kind in (float, Float32)


def item_of(kind: Kind) -> tuple[Kind, Any]:
    """What a pointer to numbers gives, and the LLVM type in which it keeps that."""
    return _ITEMS[kind.dtype]


def llvm_type(kind: Kind) -> Any:
    if is_a(kind, Numbers):
        return item_of(kind)[1].as_pointer()
    if is_a(kind, Struct):
        return ir.ArrayType(WORD, len(fields_of(kind))).as_pointer()
    if kind not in _SCALARS:
        raise Unsupported(f"kernels have no type {kind}")
    return _SCALARS[kind]


def constant(value: Any) -> Value:
    kind = next((kind for kind in (bool, int, float) if isinstance(value, kind)), None)
    if kind is None or (kind is int and not -(2**63) <= kind(value) < 2**63):
        raise Unsupported(f"{value!r} is no constant of a kernel")
    return Value(kind, llvm_type(kind)(kind(value)))


def joined(one: Kind, other: Kind) -> Kind:
    """The narrowest type that holds both. Only two of 32 bits stay that narrow."""
    if one == other:
        return one
    if not {one, other} <= {bool, int, float, Float32}:
        raise Unsupported(f"no type holds both {one} and {other}")
    return float if is_real(one) or is_real(other) else int


def converted(builder: Any, value: Value, kind: Kind) -> Any:
    given, code = value
    if given == kind:
        return code
    if kind is Struct and is_a(given, Struct):
        return builder.bitcast(code, llvm_type(kind))
    joined(given, kind)
    wanted = llvm_type(kind)
    if kind is bool:
        return (
            builder.fcmp_unordered("!=", code, code.type(0))
            if is_real(given)
            else builder.icmp_signed("!=", code, WORD(0))
        )
    if is_real(given):
        return {int: builder.fptosi, float: builder.fpext, Float32: builder.fptrunc}[kind](code, wanted)
    word = builder.zext(code, WORD)
    return word if kind is int else builder.sitofp(word, wanted)


class Place(NamedTuple):
    """A local, a field or an item. It may be kept in another width than that of its type."""

    kind: Kind
    address: Any

    def load(self, builder: Any) -> Value:
        code = builder.load(self.address)
        if self.kind is bool:
            return Value(bool, builder.icmp_unsigned("!=", code, code.type(0)))
        return Value(self.kind, builder.sext(code, WORD) if self.kind is int else code)

    def store(self, builder: Any, value: Value) -> None:
        code = converted(builder, value, self.kind)
        if self.kind in (bool, int):
            resize = builder.zext if self.kind is bool else builder.trunc
            code = resize(code, self.address.type.pointee)
        builder.store(code, self.address)


def field(builder: Any, struct: Value, name: str) -> Place:
    if not is_a(struct.kind, Struct) or name not in fields_of(struct.kind):
        raise Unsupported(f"{struct.kind} has no field `{name}`")
    position, kind = fields_of(struct.kind)[name]
    word = builder.gep(struct.code, [WORD(0), WORD(position)], inbounds=True)
    return Place(kind, word if kind is bool else builder.bitcast(word, llvm_type(kind).as_pointer()))
