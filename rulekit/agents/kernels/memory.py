"""Raw memory that Python sets up and kernels use, with the same spelling on both sides.

To a kernel each is a bare pointer, as in C: `words + 3` is three words on, and `struct[3]` is three structs on.
NumPy arrays would cost a reference count at every call, and several times as long to compile. Nothing checks an index.
"""

import mmap
import struct
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T", int, float)
S = TypeVar("S", bound="Struct")
_MAPPED_WORDS = 4096
_layouts: dict[type, dict[str, tuple[int, type]]] = {}


class _Numbers(Generic[T]):
    """Python frees the memory along with the last object that points into it."""

    dtype: type

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array

    @classmethod
    def zeros(cls, count: int) -> Self:
        """Long runs are mapped lazily, so room that is never used costs nothing."""
        if count < _MAPPED_WORDS:
            return cls(np.zeros(count + 1, cls.dtype)[:count])
        return cls(np.frombuffer(mmap.mmap(-1, 8 * count, access=mmap.ACCESS_COPY), cls.dtype))

    @classmethod
    def of(cls, values: Iterable[T]) -> Self:
        return cls(np.fromiter(values, cls.dtype))

    @property
    def address(self) -> int:
        return int(self.array.ctypes.data)

    def __getitem__(self, index: int) -> T:
        value: T = self.array[index].item()
        return value

    def __setitem__(self, index: int, value: T) -> None:
        self.array[index] = value

    def __add__(self, offset: int) -> Self:
        return type(self)(self.array[offset:])


class Words(_Numbers[int]):
    dtype = np.int64


class Reals(_Numbers[float]):
    dtype = np.float64


class Struct:
    """A word for each annotated field: an int, a bool, a float, or a pointer to numbers or structs. All start as 0."""

    _words: Words
    _pointees: dict[int, Any]  # what the fields point to, by address, which keeps it alive

    def __init__(self, **values: Any) -> None:
        vars(self).update(_words=Words.zeros(len(fields_of(type(self)))), _pointees={})
        self.update(**values)

    @classmethod
    def many(cls, count: int) -> Self:
        first = cls.__new__(cls)
        vars(first).update(_words=Words.zeros(count * len(fields_of(cls))), _pointees={})
        return first

    def update(self, **values: Any) -> None:
        for name, value in values.items():
            setattr(self, name, value)

    @property
    def address(self) -> int:
        return self._words.address

    def tabulate(self, count: int, *names: str) -> list[list[int]]:
        """Some int fields of a run of structs, all at once."""
        fields = fields_of(type(self))
        whole = self._words.array[: count * len(fields)].reshape(count, len(fields))
        return list(whole[:, [fields[name][0] for name in names]].tolist())

    def __getitem__(self, index: int) -> Self:
        other = type(self).__new__(type(self))
        vars(other).update(_words=self._words + index * len(fields_of(type(self))), _pointees=self._pointees)
        return other

    if not TYPE_CHECKING:  # so that a misspelt field is still an error

        def __getattr__(self, name):
            if name not in fields_of(type(self)):
                raise AttributeError(name)
            index, kind = fields_of(type(self))[name]
            word = self._words[index]
            if kind is float:
                return struct.unpack("d", struct.pack("q", word))[0]
            return kind(word) if kind in (int, bool) else self._pointees[word]

        def __setattr__(self, name, value):
            index, kind = fields_of(type(self))[name]
            if kind is float:
                value = struct.unpack("q", struct.pack("d", value))[0]
            elif kind not in (int, bool):
                self._pointees[value.address], value = value, value.address
            self._words[index] = value


def fields_of(kind: type[Struct]) -> dict[str, tuple[int, type]]:
    """The position and the type of each field."""
    if kind not in _layouts:
        public = [(name, hint) for name, hint in get_type_hints(kind).items() if not name.startswith("_")]
        _layouts[kind] = {name: (index, hint) for index, (name, hint) in enumerate(public)}
    return _layouts[kind]
