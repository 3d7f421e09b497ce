"""The intermediate representation: all that an engine has to know.

An expression is a graph of `Node`s. Equal nodes are one object, so `is` finds common subexpressions, and a `let` or a
def's input in a rule file is nothing more than a shared node. A statement is an instruction in a block of a procedure.

Every value is a 64-bit number or a bit set, and every node has a `Sort` that bounds its value. Each operation is total
over the sorts of its operands, and only FAIL, CHECK and SPEND can go wrong. That is what makes native code safe with no
bounds checks of its own, and what lets the optimiser move any node that does not fault.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from attrs import define, field, frozen

from rulekit.program.abi import NONE


class Op(Enum):
    """Each operation, with its operands and, in brackets, its `data`."""

    CONST = "[value]"
    LOCAL = "[local]"
    LOAD = "address [region]: from the state"
    PEEK = "address: from the work area"
    TABLE = "index [rows]"
    ADD = "a + b"
    SUB = "a - b"
    MUL = "a * b"
    DIV = "a // (b or 1)"
    MOD = "a % (b or 1)"
    MIN = "min(a, b)"
    MAX = "max(a, b)"
    EQ = "a == b, for numbers or sets"
    LT = "a < b"
    AND = "a & b"
    OR = "a | b"
    XOR = "a ^ b"
    SHL = "a << n, cut to the size of a set"
    SHR = "a >> n"
    RESIZE = "a: the same low bits, as a set of another size or as a number"
    BIT = "n: the set of just bit n; empty if n is outside"
    HAS = "set, n: whether bit n is in the set"
    COUNT = "set: its members"
    LOWEST = "set: its lowest bit; its size if it is empty"
    HIGHEST = "set: its highest bit; -1 if it is empty"
    NTH = "set, n: bit number n of those in the set, from 0; its size if there is none"
    MIX = "key, n: see abi.mix"
    SCALE = "word, n: a random word scaled to 0..n-1"
    CLAMP = "a [low, high]: a if it is in that range, else low"
    CHECK = "a [fault, low, high, optional]: a if it is in that range, else the fault"
    FAIL = "detail [fault]"
    SPEND = "rounds, then [fault]: take fuel, or fail if it has run out"
    IF = "condition, then, otherwise"
    SWITCH = "index, cases..."
    LET = "value, body [local]"
    LAZY = "value, body [local]: the value is worked out when the local is first read"
    KEYED = "key, value [local]: the value is worked out once for each key in a call of the function"
    OVER_SET = "initial, step, done, set [loop]"
    OVER_RANGE = "initial, step, done, low, high [loop]"
    OVER_SUBSETS = "initial, step, done, set, n [loop]"
    CALL = "arguments... [function]"

    __hash__ = object.__hash__  # Enum's own hash is written in Python, and every node is hashed


FOLDS = (Op.OVER_SET, Op.OVER_RANGE, Op.OVER_SUBSETS)
_CAP = 10**9  # sizes and costs count a shared node at each use, so they can grow exponentially


class Sort(NamedTuple):
    """A number in `low..high`, or perhaps NONE. If `size` is not 0, a set of up to `most` of the bits `within`."""

    low: int
    high: int
    optional: bool = False
    size: int = 0
    within: int = 0
    most: int = 0

    @property
    def floor(self) -> int:
        """The least value, counting NONE as the number that it is."""
        return min(NONE, self.low) if self.optional else self.low

    @property
    def span(self) -> int:
        return self.high - self.low + 1

    @property
    def words(self) -> int:
        return max(1, (self.size + 63) // 64)


def bits(size: int, within: int = -1, most: int | None = None) -> Sort:
    within &= (1 << size) - 1
    return Sort(0, 0, False, max(1, size), within, min(within.bit_count(), size if most is None else most))


FLAG = Sort(0, 1)
WORD = Sort(-(2**63), 2**63 - 1)
_serials = count()


@frozen(eq=False, repr=False)
class Local:
    name: str
    sort: Sort
    lazy: bool = False
    show: Callable[[int], str] | None = None  # for the item of a loop that an author wrote, so that it can be a witness
    serial: int = field(factory=_serials.__next__, init=False)  # sets of locals are sorted by it, for repeatable code

    def __repr__(self) -> str:
        return f"{self.name}#{self.serial}"


class Loop(NamedTuple):
    """A fold starts its `total` at `initial`, and replaces it by `step` for each `item` until `done` holds of it."""

    item: Local
    total: Local
    fault: int  # raised if the loop runs out of fuel


class Node:
    __slots__ = (
        "__weakref__",
        "args",
        "cost",
        "data",
        "faults",
        "free",
        "impure",
        "loops",
        "op",
        "reads",
        "size",
        "sort",
    )

    op: Op
    args: tuple["Node", ...]
    data: Any
    sort: Sort
    free: frozenset[Local]
    reads: frozenset[int]  # the regions of the state that it loads from
    faults: bool  # it may raise a rule error, so it may run only where the author put it
    impure: bool  # it uses or changes the work area, so it is never shared, moved or dropped
    loops: bool
    size: int  # its operations, as a tree; 0 for a constant or a local
    cost: int  # a rough count of machine operations

    @property
    def is_const(self) -> bool:
        return self.op is Op.CONST

    @property
    def is_safe(self) -> bool:
        return not self.faults and not self.impure

    @property
    def is_static(self) -> bool:
        """It depends on nothing but its free locals."""
        return not self.reads and not self.impure

    def __repr__(self) -> str:
        if not self.args:
            return repr(self.data)
        data = "" if self.data is None or self.op is Op.TABLE else f"[{self.data}]"
        return f"{self.op.name}{data}({', '.join(map(repr, self.args)) if self.size < 500 else '…'})"


_nodes: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()
_nodes_lock = threading.Lock()
_EMPTY: frozenset[Any] = frozenset()


def make(op: Op, args: tuple[Node, ...], sort: Sort, data: Any = None) -> Node:
    """The one node with these parts. Use the functions of `build`, which also simplify."""
    key = (op, args, data, sort)
    if (node := _nodes.get(key)) is not None:
        return node
    node = Node()
    free = reads = _EMPTY
    faults = impure = loops = False
    size = cost = 0 if op is Op.CONST or op is Op.LOCAL else 1
    for arg in args:
        free = free | arg.free if free else arg.free
        reads = reads | arg.reads if reads else arg.reads
        faults = faults or arg.faults
        impure = impure or arg.impure
        loops = loops or arg.loops
        size += arg.size
        cost += arg.cost
    if op is Op.LOCAL:
        free = frozenset((data,))
        faults = data.lazy
    elif op is Op.LOAD:
        reads |= {data}
    elif op is Op.PEEK:
        impure = True
    elif op is Op.CHECK or op is Op.FAIL:
        faults = True
    elif op is Op.SPEND:
        faults = impure = True
    elif op is Op.SWITCH:
        cost = 2 + args[0].cost + max(arg.cost for arg in args[1:])
    elif op is Op.LET or op is Op.LAZY:
        free = args[0].free | (args[1].free - {data})
    elif op in FOLDS:
        free = ((args[1].free | args[2].free) - {data.item, data.total}).union(
            args[0].free, *(a.free for a in args[3:])
        )
        loops = True
        cost += most_rounds(op, args[3:]) * (2 + args[1].cost + args[2].cost)
    elif op is Op.CALL:
        reads |= data.reads
        faults = faults or data.faults
        impure = impure or data.impure
        loops = loops or (data.loops and not data.memo)
        cost += 12 if data.memo else 3 + data.cost
    node.op = op
    node.args = args
    node.data = data
    node.sort = sort
    node.free = free
    node.reads = reads
    node.faults = faults
    node.impure = impure
    node.loops = loops
    node.size = min(size, _CAP)
    node.cost = min(cost, _CAP)
    with _nodes_lock:  # another thread may have made it meanwhile
        return _nodes.setdefault(key, node)


def with_args(node: Node, args: Sequence[Node]) -> Node:
    """The same operation on operands that have the same values, with no simplifying."""
    return make(node.op, tuple(args), node.sort, node.data)


def most_rounds(op: Op, source: Sequence[Node]) -> int:
    if op is Op.OVER_RANGE:
        return max(0, source[1].sort.high - source[0].sort.low + 1)
    members = source[0].sort.most
    return members if op is Op.OVER_SET else min(_CAP, (members + 1) ** max(0, min(source[1].sort.high, 8)))


def nodes_of(*roots: Node) -> Iterator[Node]:
    """Each distinct node of some expressions, once. Calls are not followed."""
    seen = set(roots)
    pending = list(dict.fromkeys(roots))
    while pending:
        yield (node := pending.pop())
        for arg in node.args:
            if arg not in seen:
                seen.add(arg)
                pending.append(arg)


def sure_nodes(root: Node) -> set[Node]:
    """The nodes that are worked out whenever the root is."""
    found = {root}
    pending = [root]
    while pending:
        args = (node := pending.pop()).args
        if node.op in (Op.IF, Op.SWITCH, Op.KEYED):
            args = args[:1]
        elif node.op in FOLDS:
            args = args[:1] + args[3:]
        elif node.op is Op.CALL and node.data.body:
            needed = {part.data for part in node.data.sure if part.op is Op.LOCAL}
            args = tuple(arg for param, arg in zip(node.data.params, args, strict=True) if param in needed)
        pending += [arg for arg in args if arg not in found]
        found.update(args)
    return found


def in_order(locals_: frozenset[Local] | set[Local]) -> tuple[Local, ...]:
    return tuple(sorted(locals_, key=lambda local: local.serial))


# Statements


@frozen
class Assign:
    local: Local | None  # None to run the value just for its effects
    value: Node


@frozen
class Store:
    address: Node
    value: Node
    in_state: bool  # or else in the work area


@frozen
class Note:
    """Tells a watcher of the interpreter which clause is running. Native code leaves it out."""

    kind: str
    clause: Any


Instruction = Assign | Store | Note


@define(eq=False, repr=False)
class Block:
    """Instructions, and then a jump to `targets[exit]`. With no targets, `exit` is what the procedure returns."""

    instructions: list[Instruction] = field(factory=list)
    exit: Node | None = None
    targets: tuple["Block", ...] = ()

    def expressions(self) -> Iterator[Node]:
        for instruction in self.instructions:
            if isinstance(instruction, Store):
                yield instruction.address
            if not isinstance(instruction, Note):
                yield instruction.value
        if self.exit is not None:
            yield self.exit


@frozen(eq=False, repr=False)
class Function:
    """An expression of some locals or, with `blocks`, a procedure. Nothing is recursive."""

    name: str
    params: tuple[Local, ...]
    sort: Sort
    body: Node | None
    blocks: tuple[Block, ...]
    reads: frozenset[int]
    faults: bool
    impure: bool
    loops: bool
    cost: int
    memo: bool = False  # its results are worth keeping; it depends on its params alone
    copied: int = 0  # if not 0, it runs on a copy of so many words of the state, and what it stores is then dropped

    @cached_property
    def sure(self) -> set[Node]:
        return sure_nodes(self.body) if self.body else set()

    def __repr__(self) -> str:
        return self.name


def function(name: str, params: Sequence[Local], body: Node, *, memo: bool = False) -> Function:
    facts = (body.reads, body.faults, body.impure, body.loops, body.cost)
    return Function(name, tuple(params), body.sort, body, (), *facts, memo=memo)
