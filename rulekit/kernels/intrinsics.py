"""Machine operations that Python has no spelling for. Each has an LLVM emitter, and a twin in plain Python."""

from typing import Any

from llvmlite import ir

from rulekit.kernels.jit import call_from_python, compiled, intrinsic
from rulekit.kernels.memory import Struct
from rulekit.program import abi

WORD = ir.IntType(64)
_BYTES = ir.IntType(8).as_pointer()
_FALSE = ir.IntType(1)(0)
_ALL_BITS = (1 << 64) - 1


def emit_call(builder: Any, address: Any, *inputs: Any) -> Any:
    function = ir.FunctionType(WORD, [value.type for value in inputs])
    return builder.call(builder.inttoptr(address, function.as_pointer()), inputs)


@intrinsic(emit_call)
def call(address: int, data: Struct) -> int:
    """Run the kernel at an address."""
    return call_from_python(address, data)


class Task(Struct):
    """A kernel with the struct that it works on. Whoever holds one needs to know neither."""

    function: int  # `kernel.address`, or 0 for none
    data: Struct


def untie(root: Struct) -> None:
    """A task's data mostly points back to its owner. Such a circle would hold megabytes until a full collection."""
    found = {id(root): root}
    pending = [root]
    while pending:
        new = {id(pointee): pointee for pointee in pending.pop().pointees() if id(pointee) not in found}
        found |= new
        pending += new.values()
    for struct in found.values():
        if isinstance(struct, Task):
            struct.let_go()


@compiled
def perform(task: Task) -> int:
    return call(task.function, task.data)


def _emit_mix(builder: Any, key: Any, n: Any) -> Any:
    word = builder.add(key, builder.mul(builder.add(n, WORD(1)), WORD(abi.signed(abi.MIX_STEP))))
    for shift, factor in abi.MIX_ROUNDS:
        word = builder.mul(builder.xor(word, builder.lshr(word, WORD(shift))), WORD(abi.signed(factor)))
    return word


@intrinsic(_emit_mix)
def mix(key: int, n: int) -> int:
    """Random word number `n` of a stream, or a hash of the two."""
    return abi.mix(key, n)


def _emit_below(builder: Any, word: Any, count: Any) -> Any:
    return builder.lshr(builder.mul(builder.lshr(word, WORD(32)), count), WORD(32))


@intrinsic(_emit_below)
def below(word: int, count: int) -> int:
    """A random word, scaled to 0..count - 1."""
    return (((word & _ALL_BITS) >> 32) * count & _ALL_BITS) >> 32


@intrinsic(lambda builder, word: word)
def wrapped(word: int) -> int:
    """Cut a left shift to 64 bits, as Python would not. It cannot help a sum or a product: see `wrapping_add`."""
    return abi.signed(word)


@intrinsic(lambda builder, a, b: builder.add(a, b))
def wrapping_add(a: int, b: int) -> int:
    """Compiled code takes it that a plain `+` or `*` never overflows."""
    return abi.signed(a + b)


@intrinsic(lambda builder, word: builder.ctpop(word))
def count_bits(word: int) -> int:
    return (word & _ALL_BITS).bit_count()


@intrinsic(lambda builder, word: builder.cttz(word, _FALSE))
def lowest_bit(word: int) -> int:
    """The position of the lowest bit that is set, or 64."""
    return (word & -word).bit_length() - 1 if word & _ALL_BITS else 64


@intrinsic(lambda builder, word: builder.and_(word, builder.sub(word, WORD(1))))
def without_lowest_bit(word: int) -> int:
    return abi.signed(word & word - 1)


def _emit_size(builder: Any, pointer: Any, count: Any) -> Any:
    """The bytes in so many of what a pointer points to."""
    return builder.ptrtoint(builder.gep(pointer.type(None), [count]), WORD)


def _emit_copy(builder: Any, target: Any, source: Any, count: Any) -> None:
    move = builder.module.declare_intrinsic("llvm.memmove", [_BYTES, _BYTES, WORD])
    size = _emit_size(builder, target, count)
    builder.call(move, [builder.bitcast(target, _BYTES), builder.bitcast(source, _BYTES), size, _FALSE])


@intrinsic(_emit_copy)
def copy(target: Any, source: Any, count: int) -> None:
    """Copy so many numbers or structs. The two runs may overlap."""
    if type(target) is not type(source):
        raise TypeError(f"cannot copy {type(source).__name__} to {type(target).__name__}")
    target.span(count)[:] = source.span(count)


def _emit_clear(builder: Any, target: Any, count: Any) -> None:
    fill = builder.module.declare_intrinsic("llvm.memset", [_BYTES, WORD])
    builder.call(fill, [builder.bitcast(target, _BYTES), ir.IntType(8)(0), _emit_size(builder, target, count), _FALSE])


@intrinsic(_emit_clear)
def clear(target: Any, count: int) -> None:
    """Set so many numbers or structs to zero."""
    target.span(count)[:] = 0
