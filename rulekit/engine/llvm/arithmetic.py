"""The plain operations in LLVM. `program.operations` says what each one must give."""

from rulekit.engine.llvm.writer import Writer, type_of
from rulekit.program import abi
from rulekit.program.ir import Node, Op

_DIRECT = {Op.ADD: "add nsw", Op.SUB: "sub nsw", Op.MUL: "mul nsw", Op.AND: "and", Op.OR: "or", Op.XOR: "xor"}


def test(w: Writer, node: Node, a: str, b: str) -> str:
    """EQ, LT or HAS, as an i1."""
    kind = type_of(node.args[0].sort)
    if node.op is not Op.HAS:
        return w.op(f"icmp {'eq' if node.op is Op.EQ else 'slt'} {kind} {a}, {b}")
    word = _word_holding(w, a, node.args[0].sort.words, b)
    found = w.op(f"trunc i64 {w.op(f'lshr i64 {word}, ' + w.op(f'and i64 {b}, 63'))} to i1")
    if _is_inside(node.args[1], node.args[0].sort.size):
        return found
    return w.op(f"and i1 {found}, {w.op(f'icmp ult i64 {b}, {node.args[0].sort.size}')}")


def compute(w: Writer, node: Node, args: list[str]) -> str:
    op = node.op
    kind = type_of(node.sort)
    operand = node.args[0].sort
    source = type_of(operand)
    a = args[0]
    b = args[-1]
    if op in _DIRECT:
        return w.op(f"{_DIRECT[op]} {kind} {a}, {b}")
    match op:
        case Op.EQ | Op.LT | Op.HAS:
            return w.op(f"zext i1 {test(w, node, a, b)} to i64")
        case Op.DIV | Op.MOD:
            return _divide(w, node, a, b)
        case Op.MIN | Op.MAX:
            return w.intrinsic(f"s{op.name.lower()}.i64", "i64", f"i64 {a}", f"i64 {b}")
        case Op.SHR:
            return w.op(f"lshr {kind} {a}, {w.convert(b, 'i64', kind)}")
        case Op.SHL | Op.RESIZE:
            moved = w.op(f"shl {kind} {a}, {w.convert(b, 'i64', kind)}") if op is Op.SHL else w.convert(a, source, kind)
            return w.op(f"and {kind} {moved}, {(1 << (node.sort.size or 63)) - 1}")
        case Op.BIT:
            single = bit(w, a, node.sort.words)
            if _is_inside(node.args[0], node.sort.size):
                return single
            return w.select(w.op(f"icmp ult i64 {a}, {node.sort.size}"), kind, single, 0)
        case Op.COUNT:
            return count(w, a, source)
        case Op.LOWEST:
            return w.intrinsic("umin.i64", "i64", f"i64 {lowest(w, a, source)}", f"i64 {operand.size}")
        case Op.HIGHEST:
            return highest(w, a, source)
        case Op.MIX:
            return _mix(w, a, b)
        case Op.SCALE:
            wide = w.op(f"mul i128 {w.convert(a, 'i64', 'i128')}, {w.convert(b, 'i64', 'i128')}")
            return w.convert(w.op(f"lshr i128 {wide}, 64"), "i128", "i64")
    assert op is Op.CLAMP
    return w.select(in_range(w, a, *node.data), "i64", a, node.data[0])


def in_range(w: Writer, value: str, low: int, high: int) -> str:
    return w.op(f"icmp ult i64 {w.op(f'sub i64 {value}, {low}')}, {max(0, high - low + 1)}")


def count(w: Writer, members: str, kind: str) -> str:
    return w.convert(w.intrinsic(f"ctpop.{kind}", kind, f"{kind} {members}"), kind, "i64")


def lowest(w: Writer, members: str, kind: str) -> str:
    return w.convert(w.intrinsic(f"cttz.{kind}", kind, f"{kind} {members}", "i1 false"), kind, "i64")


def highest(w: Writer, members: str, kind: str) -> str:
    zeros = w.convert(w.intrinsic(f"ctlz.{kind}", kind, f"{kind} {members}", "i1 false"), kind, "i64")
    return w.op(f"sub i64 {int(kind[1:]) - 1}, {zeros}")


def without_lowest(w: Writer, members: str, kind: str) -> str:
    return w.op(f"and {kind} {members}, {w.op(f'sub {kind} {members}, 1')}")


def words_of(w: Writer, members: str, words: int) -> list[str]:
    kind = f"i{64 * words}"
    return [w.convert(w.op(f"lshr {kind} {members}, {64 * n}"), kind, "i64") for n in range(words)]


def bit(w: Writer, n: str, words: int) -> str:
    """Built word by word: LLVM shifts a wide integer by a variable amount through memory, which stalls."""
    single = w.op(f"shl i64 1, {w.op(f'and i64 {n}, 63')}")
    kind = f"i{64 * words}"
    if words == 1:
        return single
    which = w.op(f"lshr i64 {n}, 6")
    whole = "0"
    for k in range(words):
        part = w.convert(w.select(w.op(f"icmp eq i64 {which}, {k}"), "i64", single, 0), "i64", kind)
        whole = w.op(f"or {kind} {whole}, {w.op(f'shl {kind} {part}, {64 * k}')}")
    return whole


def _word_holding(w: Writer, members: str, words: int, n: str) -> str:
    chosen, *rest = words_of(w, members, words)
    for k, word in enumerate(rest, 1):
        chosen = w.select(w.op(f"icmp uge i64 {n}, {64 * k}"), "i64", word, chosen)
    return chosen


def _is_inside(index: Node, size: int) -> bool:
    return index.sort.floor >= 0 and index.sort.high < size


def _mix(w: Writer, key: str, n: str) -> str:
    word = w.op(f"add i64 {key}, " + w.op(f"mul i64 {w.op(f'add i64 {n}, 1')}, {abi.signed(abi.MIX_STEP)}"))
    for shift, factor in abi.MIX_ROUNDS:
        word = w.op(f"xor i64 {word}, {w.op(f'lshr i64 {word}, {shift}')}")
        word = w.op(f"mul i64 {word}, {abi.signed(factor)}")
    return word


def _divide(w: Writer, node: Node, a: str, b: str) -> str:
    """Division floors, where the processor's rounds towards zero."""
    b = w.select(w.op(f"icmp eq i64 {b}, 0"), "i64", 1, b)
    if all(arg.sort.floor >= 0 for arg in node.args):
        return w.op(f"{'udiv' if node.op is Op.DIV else 'urem'} i64 {a}, {b}")
    remainder = w.op(f"srem i64 {a}, {b}")
    opposed = w.op(f"icmp slt i64 {w.op(f'xor i64 {remainder}, {b}')}, 0")
    adjust = w.op(f"and i1 {opposed}, {w.op(f'icmp ne i64 {remainder}, 0')}")
    if node.op is Op.MOD:
        return w.op(f"add i64 {remainder}, {w.select(adjust, 'i64', b, 0)}")
    return w.op(f"sub i64 {w.op(f'sdiv i64 {a}, {b}')}, {w.convert(adjust, 'i1', 'i64')}")
