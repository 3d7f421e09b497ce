"""Raw memory that Python sets up and kernels use, with the same spelling on both sides.

To a compiled kernel each of these is a bare pointer, as in C: `words + 3` is three words on, and `structs[3]` is three
structs on. Compiled code checks no index.
Python checks each one against the block that was allocated, also when it runs a kernel.
"""

import mmap
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from rulekit.program import abi

T = TypeVar("T", int, float)
S = TypeVar("S", bound="Struct")

_MAPPED_BYTES = 1 << 15  # longer blocks are mapped lazily, so room that is never used costs nothing
_ALIGNMENT = 64  # a cache line, and the widest vector


class Numbers(Generic[T]):
    """A pointer into a block of numbers. A subclass needs only a `dtype`, and kernels can use it at once.

    Python frees a block along with the last object that points into it.
    """

    dtype: ClassVar[type]

    def __init__(self, block: NDArray[Any], offset: int = 0) -> None:
        self._block = block
        self._offset = offset

    @classmethod
    def zeros(cls, count: int) -> Self:
        size = count * np.dtype(cls.dtype).itemsize
        if size >= _MAPPED_BYTES:
            return cls(np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), cls.dtype))
        padded = np.zeros(size + _ALIGNMENT, np.uint8)
        start = -padded.ctypes.data % _ALIGNMENT
        return cls(padded[start : start + size].view(cls.dtype))

    @classmethod
    def of(cls, values: Iterable[T]) -> Self:
        listed: NDArray[Any] = np.fromiter(values, cls.dtype)
        numbers = cls.zeros(len(listed))
        numbers.array[:] = listed
        return numbers

    @property
    def array(self) -> NDArray[Any]:
        """The numbers from here to the end of the block. Only for Python's side."""
        return self._block[self._offset :]

    @property
    def address(self) -> int:
        return int(self._block.ctypes.data) + self._offset * self._block.itemsize

    def span(self, count: int) -> NDArray[Any]:
        """The next `count` numbers, which must lie within the block. Only for Python's side."""
        if count < 0 or (count and not 0 <= self._offset <= len(self._block) - count):
            raise IndexError(f"{count} numbers from {self._offset} do not lie in a block of {len(self._block)}")
        return self._block[self._offset : self._offset + count]

    def _checked(self, index: int) -> int:
        at = self._offset + index
        if not 0 <= at < len(self._block):
            raise IndexError(f"{at} is outside a block of {len(self._block)}")
        return at

    def __getitem__(self, index: int) -> T:
        value: T = self._block.item(self._checked(index))
        return value

    def __setitem__(self, index: int, value: T) -> None:
        self._block[self._checked(index)] = value

    def __add__(self, offset: int) -> Self:
        return type(self)(self._block, self._offset + offset)


class Words(Numbers[int]):
    dtype = np.int64

    def __setitem__(self, index: int, value: int) -> None:
        super().__setitem__(index, abi.signed(int(value)))  # machine arithmetic wraps round


class Ints(Numbers[int]):
    dtype = np.int32


class Reals(Numbers[float]):
    dtype = np.float64


class Floats(Numbers[float]):
    dtype = np.float32


class Struct:
    """A word for each annotated field: an int, a bool, a float, or a pointer to numbers or structs. All start as 0.

    A field of the type `Struct` itself points to any struct, which a kernel can only hand on.
    """

    _words: Words
    _pointees: dict[tuple[type, int], Any]  # what the fields point to, by type and address, which keeps it alive

    def __init__(self, **values: Any) -> None:
        vars(self).update(_words=Words.zeros(len(fields_of(type(self)))), _pointees={})
        self.update(**values)

    @classmethod
    def many(cls, count: int) -> Self:
        first = cls.__new__(cls)
        vars(first).update(_words=Words.zeros(count * len(fields_of(cls))), _pointees={})
        return first

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, Any]]) -> Self:
        """A run of structs with these values."""
        listed = list(rows)
        first = cls.many(len(listed))
        for index, row in enumerate(listed):
            first[index].update(**row)
        return first

    def update(self, **values: Any) -> None:
        for name, value in values.items():
            setattr(self, name, value)

    @property
    def address(self) -> int:
        return self._words.address

    def pointees(self) -> list["Struct"]:
        """The structs that it points to."""
        return [pointee for pointee in self._pointees.values() if isinstance(pointee, Struct)]

    def let_go(self) -> None:
        """Stop keeping alive what it points to. No kernel may use it after this."""
        self._pointees.clear()

    def span(self, count: int) -> NDArray[Any]:
        """The words of the next `count` structs, a row for each. Only for Python's side."""
        width = len(fields_of(type(self)))
        return self._words.span(count * width).reshape(count, width)

    def tabulate(self, count: int, *names: str) -> list[list[int]]:
        """Some int fields of a run of structs, all at once."""
        fields = fields_of(type(self))
        return list(self.span(count)[:, [fields[name].position for name in names]].tolist())

    def __getitem__(self, index: int) -> Self:
        other = type(self).__new__(type(self))
        vars(other).update(_words=self._words + index * len(fields_of(type(self))), _pointees=self._pointees)
        return other

    if not TYPE_CHECKING:  # so that a misspelt field is still an error

        def __getattr__(self, name):
            field = fields_of(type(self)).get(name)
            if field is None:
                raise AttributeError(name)
            word = self._words[field.position]
            if field.kind is float:
                return np.int64(word).view(np.float64).item()
            if field.kind in (int, bool):
                return field.kind(word)
            if not word:
                raise AttributeError(f"{type(self).__name__}.{name} points to nothing")
            return self._pointees[field.kind, word]

        def __setattr__(self, name, value):
            field = fields_of(type(self))[name]
            if field.kind is float:
                word = np.float64(value).view(np.int64)
            elif field.kind in (int, bool):
                word = field.kind(value)
            elif isinstance(value, field.kind):
                word = value.address
                self._pointees[field.kind, word] = value
            else:
                raise TypeError(f"{type(self).__name__}.{name} points to {field.kind.__name__}, not to {value!r}")
            self._words[field.position] = word


class Field(NamedTuple):
    position: int
    kind: type


_layouts: dict[type, Mapping[str, Field]] = {}


def fields_of(kind: type[Struct]) -> Mapping[str, Field]:
    if kind not in _layouts:
        public = [(name, hint) for name, hint in get_type_hints(kind).items() if not name.startswith("_")]
        if taken := [name for name, _ in public if hasattr(Struct, name)]:
            raise TypeError(f"{kind.__name__} cannot have a field called {taken[0]}, which every struct has")
        _layouts[kind] = {name: Field(position, hint) for position, (name, hint) in enumerate(public)}
    return _layouts[kind]
