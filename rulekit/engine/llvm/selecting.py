"""Finding bit number n of those in a set. Every random move and every dealt card waits for one or two of these."""

from rulekit.engine.llvm.arithmetic import bit, count, lowest, without_lowest, words_of
from rulekit.engine.llvm.writer import Writer, type_of
from rulekit.program.ir import Sort

_FEW = 8  # up to so many members, clearing them one by one beats any other way but PDEP
_EACH_BYTE = 0x0101010101010101
_TOP_BITS = 0x80 * _EACH_BYTE
_PLACES = [[place for place in range(8) if byte >> place & 1] for byte in range(256)]
_IN_BYTE = "".join(f"\\{place:02}" for places in _PLACES for place in (places + [0] * 8)[:8])


def nth(w: Writer, sort: Sort, members: str, n: str, *, missing: int, deposit: bool) -> str:
    """`missing` if there is none. `deposit` says that the processor has a quick PDEP instruction."""
    parts = words_of(w, members, sort.words)
    word = parts[0]
    rank = n
    base = "0"
    before = "0"
    for k in range(1, sort.words):
        before = w.op(f"add i64 {before}, {count(w, parts[k - 1], 'i64')}")
        beyond = w.op(f"icmp uge i64 {n}, {before}")
        word = w.select(beyond, "i64", parts[k], word)
        base = w.select(beyond, "i64", 64 * k, base)
        rank = w.select(beyond, "i64", w.op(f"sub i64 {n}, {before}"), rank)
    found = w.op(f"add i64 {base}, {_in_word(w, word, rank, sort.most, deposit=deposit)}")
    return w.select(w.op(f"icmp ult i64 {n}, {count(w, members, type_of(sort))}"), "i64", found, missing)


def _in_word(w: Writer, word: str, rank: str, most: int, *, deposit: bool) -> str:
    """The word has at most `most` bits. A rank that is too high gives some number, and does no harm."""
    if deposit:
        return lowest(w, w.intrinsic("x86.bmi.pdep.64", "i64", f"i64 {bit(w, rank, 1)}", f"i64 {word}"), "i64")
    return _by_clearing(w, word, rank, most) if most <= _FEW else _by_bytes(w, word, rank)


def _by_clearing(w: Writer, word: str, rank: str, most: int) -> str:
    chosen = word
    for cleared in range(1, most):
        word = without_lowest(w, word, "i64")
        chosen = w.select(w.op(f"icmp eq i64 {rank}, {cleared}"), "i64", word, chosen)
    return lowest(w, chosen, "i64")


def _by_bytes(w: Writer, word: str, rank: str) -> str:
    """Vigna's broadword selection. The running totals need no rank, so they are ready before the random number is."""
    totals = w.op(f"mul i64 {_bits_in_bytes(w, word)}, {_EACH_BYTE}")
    ranks = w.op(f"or i64 {w.op(f'mul i64 {rank}, {_EACH_BYTE}')}, {_TOP_BITS}")
    passed = w.op(f"and i64 {w.op(f'sub i64 {ranks}, {totals}')}, {_TOP_BITS}")
    start = w.op(f"shl i64 {count(w, passed, 'i64')}, 3")
    start = w.op(f"and i64 {start}, 63")
    before = w.op(f"lshr i64 {w.op(f'shl i64 {totals}, 8')}, {start}")
    left = w.op(f"and i64 {w.op(f'sub i64 {rank}, {before}')}, 7")
    byte = w.op(f"and i64 {w.op(f'lshr i64 {word}, {start}')}, 255")
    w.declarations[f'@in_byte = private unnamed_addr constant [2048 x i8] c"{_IN_BYTE}"'] = None
    at = w.op(f"getelementptr inbounds [8 x i8], ptr @in_byte, i64 {byte}, i64 {left}")
    return w.op(f"add i64 {start}, {w.convert(w.op(f'load i8, ptr {at}'), 'i8', 'i64')}")


def _bits_in_bytes(w: Writer, word: str) -> str:
    """Each byte replaced by the number of its bits."""
    for width, pattern in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        low = w.op(f"and i64 {word}, {pattern * _EACH_BYTE}")
        high = w.op(f"and i64 {w.op(f'lshr i64 {word}, {width}')}, {pattern * _EACH_BYTE}")
        word = w.op(f"add i64 {low}, {high}")
    return word
