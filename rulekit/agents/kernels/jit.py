"""The bridge to numba: pointers as types, a few machine operations, and the two decorators of kernel code.

A `@kernel` is a C function of one struct, compiled on first use and cached on disk. A `@compiled` helper is part of
each kernel that calls it. Kernels reach one another by address, so a game compiles only those that its players need.
"""

import ctypes
import hashlib
import operator
import pickle
import sys
import threading
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar, cast, get_type_hints

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, event, imputils
from numba.core.typing import templates

from rulekit.agents.kernels.memory import Reals, S, Struct, Words, fields_of
from rulekit.program import abi

F = TypeVar("F", bound=Callable[..., Any])

_WORD = ir.IntType(64)
_POINTER = _WORD.as_pointer()
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_SCALARS = {int: types.int64, bool: types.boolean, float: types.float64, type(None): types.void}
_compiling = threading.Lock()


@cache
def _edition() -> str:
    """numba notices an edit only in a kernel's own file. This digest, as part of every type, covers the rest."""
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), Path(abi.__file__), here.parents[1] / "limits.py"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]


class Pointer(types.Type):  # type: ignore[misc]
    """Points to numbers of the type `item`, or else to structs with these fields."""

    def __init__(self, name: str, item: Any = None, fields: tuple[tuple[str, Any], ...] = ()) -> None:
        self.item, self.fields = item, {field: (index, kind) for index, (field, kind) in enumerate(fields)}
        super().__init__(f"{name}_{_edition()}")


@cache
def _type_of(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    if hint in (Words, Reals):
        return Pointer(hint.__name__, types.int64 if hint is Words else types.float64)
    return Pointer(hint.__name__, None, tuple((name, _type_of(kind)) for name, (_, kind) in fields_of(hint).items()))


def _signature(function: Callable[..., Any]) -> Any:
    *inputs, result = map(_type_of, get_type_hints(function).values())
    return result(*inputs)


class _PointerModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Pointer) -> None:
        super().__init__(manager, kind, _POINTER)


class _Fields(templates.AttributeTemplate):  # type: ignore[misc]
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:
        return pointer.fields[name][1] if name in pointer.fields else None


def _place(context: Any, builder: Any, pointer: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), context.get_data_type(kind).as_pointer())


def _get_field(context: Any, builder: Any, pointer: Pointer, value: Any, name: str) -> Any:
    index, kind = pointer.fields[name]
    return context.unpack_value(builder, kind, _place(context, builder, value, _WORD(index), kind))


def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    index, kind = signature.args[0].fields[name]
    value = context.cast(builder, arguments[1], signature.args[1], kind)
    context.pack_value(builder, kind, value, _place(context, builder, arguments[0], _WORD(index), kind))


def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer, (start, index) = signature.args[0], arguments
    if pointer.fields:
        return builder.gep(start, [builder.mul(index, _WORD(len(pointer.fields)))])
    return builder.load(_place(context, builder, start, index, pointer.item))


def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    builder.store(arguments[2], _place(context, builder, arguments[0], arguments[1], signature.args[0].item))


def _offset(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(arguments[0], [arguments[1]])


def _define(operation: Any, lowering: Any, inputs: int, signature: Callable[[Pointer], Any]) -> None:
    def generic(_: Any, arguments: Any, keywords: Any) -> Any:
        return signature(arguments[0]) if isinstance(arguments[0], Pointer) else None

    templates.infer_global(operation)(type("Template", (templates.AbstractTemplate,), {"generic": generic}))
    imputils.lower_builtin(operation, Pointer, *[types.Any] * (inputs - 1))(lowering)


extending.register_model(Pointer)(_PointerModel)
templates.infer_getattr(_Fields)
imputils.lower_getattr_generic(Pointer)(_get_field)
imputils.lower_setattr_generic(Pointer)(_set_field)
_define(operator.getitem, _get_item, 2, lambda pointer: (pointer.item or pointer)(pointer, types.int64))
_define(operator.setitem, _set_item, 3, lambda pointer: types.void(pointer, types.int64, pointer.item))
_define(operator.add, _offset, 2, lambda pointer: pointer(pointer, types.int64))


def _intrinsic(result: Any, emit: Callable[..., Any]) -> Any:
    """A function whose body `emit` writes in LLVM. Its inputs are pointers, or else become words."""

    def typed(_: Any, *inputs: Any) -> Any:
        kinds = [kind if isinstance(kind, Pointer | types.IntEnumMember) else types.int64 for kind in inputs]
        return result(*kinds), lambda context, builder, signature, arguments: emit(builder, *arguments)

    by_count: dict[int, Callable[..., Any]] = {
        2: lambda context, a: typed(context, a),
        3: lambda context, a, b: typed(context, a, b),
        4: lambda context, a, b, c: typed(context, a, b, c),
        6: lambda context, a, b, c, d, e: typed(context, a, b, c, d, e),
    }  # numba reads the number of inputs from the definition
    return extending.intrinsic(by_count[emit.__code__.co_argcount])


def _emit_call(builder: Any, address: Any, *arguments: Any) -> Any:
    function = ir.FunctionType(_WORD, [argument.type for argument in arguments])
    return builder.call(builder.inttoptr(address, function.as_pointer()), arguments)


def _emit_run(builder: Any, engine: Any, entry: Any, state: Any, a: Any, b: Any) -> Any:
    from rulekit.agents.kernels.structs import Engine

    work, entries = (
        builder.inttoptr(builder.load(builder.gep(engine, [_WORD(fields_of(Engine)[name][0])])), _POINTER)
        for name in ("work", "entries")
    )
    return _emit_call(builder, builder.load(builder.gep(entries, [entry])), work, state, a, b)


def _emit_mix(builder: Any, key: Any, n: Any) -> Any:
    word = builder.add(key, builder.mul(builder.add(n, _WORD(1)), _WORD(abi.signed(abi.MIX_STEP))))
    for shift, factor in abi.MIX_ROUNDS:
        word = builder.mul(builder.xor(word, builder.lshr(word, _WORD(shift))), _WORD(abi.signed(factor)))
    return word


def _emit_below(builder: Any, word: Any, count: Any) -> Any:
    return builder.lshr(builder.mul(builder.lshr(word, _WORD(32)), count), _WORD(32))


def _emit_copy(builder: Any, target: Any, source: Any, words: Any) -> None:
    cgutils.raw_memmove(builder, target, source, words, 8)


def _emit_clear(builder: Any, target: Any, words: Any) -> None:
    cgutils.memset(builder, target, builder.mul(words, _WORD(8)), 0)


run: Callable[[Struct, abi.Entry, Words, int, int], int] = _intrinsic(types.int64, _emit_run)
call: Callable[[int, Struct], int] = _intrinsic(types.int64, lambda b, address, data: _emit_call(b, address, data))
mix: Callable[[int, int], int] = _intrinsic(types.int64, _emit_mix)
below: Callable[[int, int], int] = _intrinsic(types.int64, _emit_below)  # a random word, scaled to 0..count - 1
copy: Callable[[Any, Any, int], None] = _intrinsic(types.void, _emit_copy)  # target, source, words
clear: Callable[[Any, int], None] = _intrinsic(types.void, _emit_clear)
count_bits: Callable[[int], int] = _intrinsic(types.int64, lambda b, word: b.ctpop(word))
lowest_bit: Callable[[int], int] = _intrinsic(types.int64, lambda b, word: b.cttz(word, ir.IntType(1)(0)))


class _Helper:
    """Compiled for its annotated types when a kernel first calls it. numba would compile it again for each literal."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    @cached_property
    def _numba_type_(self) -> Any:
        jit = numba.njit(_signature(self.function), no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
        self.dispatcher = jit(self.function)
        return numba.typeof(self.dispatcher)


def compiled(function: F) -> F:
    return cast(F, _Helper(function))


class _Notice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, _: Any) -> None:
        if not self.given and sys.stderr:
            print("rulekit: compiling the computer players. This takes some seconds, and is cached.", file=sys.stderr)
        _Notice.given = True

    def on_end(self, _: Any) -> None:
        pass


class kernel(Generic[S]):
    """A C function of one struct. Calling it from Python releases the GIL."""

    def __init__(self, function: Callable[[S], int]) -> None:
        self.function = function
        self._native: Any = None

    @property
    def address(self) -> int:
        with _compiling:
            if not self._native:
                with event.install_listener("numba:run_pass", _Notice()):
                    self._native = self._compile()
        return int(self._native.address)

    def _compile(self) -> Any:
        try:
            return numba.cfunc(_signature(self.function), cache=True, **_OPTIONS)(self.function)
        except (RuntimeError, OSError, EOFError, pickle.PickleError):  # no folder is writable, or the cache is damaged
            return numba.cfunc(_signature(self.function), **_OPTIONS)(self.function)

    @cached_property
    def _callable(self) -> Callable[[int], int]:
        return CALLBACK(self.address)

    def __call__(self, data: S) -> int:
        return self._callable(data.address)


CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


def address_of(callback: Any) -> int:
    """Where a kernel can call a Python function that `CALLBACK` has wrapped."""
    return ctypes.cast(callback, ctypes.c_void_p).value or 0
