"""The three kinds of loop in LLVM. Each yields its item, and the label by which the body can leave."""

from collections.abc import Iterator
from contextlib import contextmanager

from rulekit.engine.llvm import arithmetic
from rulekit.engine.llvm.writer import Writer
from rulekit.program.ir import Op


@contextmanager
def _members(w: Writer, kind: str, *source: str) -> Iterator[tuple[str, str]]:
    w.set(kind, cursor := w.cell(kind), source[0])
    with w.loop() as after:
        w.leave_if(w.op(f"icmp eq {kind} {(left := w.get(kind, cursor))}, 0"), after)
        w.set(kind, cursor, arithmetic.without_lowest(w, left, kind))
        yield arithmetic.lowest(w, left, kind), after


@contextmanager
def _numbers(w: Writer, kind: str, *source: str) -> Iterator[tuple[str, str]]:
    w.set(kind, cursor := w.cell(kind), source[0])
    with w.loop() as after:
        w.leave_if(w.op(f"icmp sgt i64 {(n := w.get(kind, cursor))}, {source[1]}"), after)
        w.set(kind, cursor, w.op(f"add nsw i64 {n}, 1"))
        yield n, after


@contextmanager
def _subsets(w: Writer, kind: str, *source: str) -> Iterator[tuple[str, str]]:
    """Each subset is what was kept of the last one, plus the highest members below the one that it gave up."""
    members, size = source
    chosen = w.cell(kind)
    below = w.cell(kind)
    wanted = w.cell("i64")
    w.set(kind, chosen, 0)
    w.set(kind, below, members)
    w.set("i64", wanted, size)
    with w.when(w.op(f"icmp ule i64 {size}, {arithmetic.count(w, members, kind)}")), w.loop() as after:
        with w.loop() as filled:
            w.leave_if(w.op(f"icmp eq i64 {(need := w.get('i64', wanted))}, 0"), filled)
            top = arithmetic.bit(w, arithmetic.highest(w, pool := w.get(kind, below), kind), int(kind[1:]) // 64)
            w.set(kind, chosen, w.op(f"or {kind} {w.get(kind, chosen)}, {top}"))
            w.set(kind, below, w.op(f"xor {kind} {pool}, {top}"))
            w.set("i64", wanted, w.op(f"sub i64 {need}, 1"))
        yield (subset := w.get(kind, chosen)), after
        # The members that are already as low as they can go start again, just under the next one, which drops.
        packed = w.op(f"and {kind} {subset}, {_under_lowest(w, w.op(f'xor {kind} {members}, {subset}'), kind)}")
        w.leave_if(w.op(f"icmp eq {kind} {(rest := w.op(f'xor {kind} {subset}, {packed}'))}, 0"), after)
        w.set(kind, chosen, arithmetic.without_lowest(w, rest, kind))
        w.set(kind, below, w.op(f"and {kind} {members}, {_under_lowest(w, rest, kind)}"))
        w.set("i64", wanted, w.op(f"add i64 {arithmetic.count(w, packed, kind)}, 1"))


def _under_lowest(w: Writer, members: str, kind: str) -> str:
    return w.op(f"and {kind} {w.op(f'sub {kind} {members}, 1')}, {w.op(f'xor {kind} {members}, -1')}")


LOOPS = {Op.OVER_SET: _members, Op.OVER_RANGE: _numbers, Op.OVER_SUBSETS: _subsets}
