"""Compiled kernel code means what it does in Python."""

import math
from itertools import product

import pytest

from rulekit.kernels.intrinsics import wrapped
from rulekit.kernels.jit import compiled, kernel, plain_python
from rulekit.kernels.memory import Floats, Ints, Reals, Struct, Words
from rulekit.kernels.translation.functions import module_text

STEPS = (0.5, 2.0, -1.25)


class Pair(Struct):
    a: int
    b: int
    x: float
    flag: bool
    words: Words
    reals: Reals
    narrow: Ints
    floats: Floats


@compiled
def counted(pair: Pair, number: int) -> int:
    pair.words[15] += 1
    return number


@compiled
def factorial(n: int) -> int:
    return 1 if n < 2 else n * factorial(n - 1)


@kernel
def work(pair: Pair) -> int:
    a = pair.a
    b = pair.b
    words = pair.words
    words[0] = a // b if b else 0
    words[1] = a % b if b else 0
    words[2] = (a & b) | (~a ^ b) << 2
    words[3] = (a >> 1) - abs(b) * -a
    words[4] = a or counted(pair, b)
    words[5] = a and counted(pair, b) and 7
    words[6] = a < counted(pair, b) <= counted(pair, 3)
    words[7] = (a in (0, -7)) + (not b) + (a != b)
    words[8] = min(a, b, 1) + max(a, b)
    words[9] = int(pair.x) * 100 + math.floor(pair.x)
    for n in range(a, b, 2 if a < b else -3):
        if n == 1:
            continue
        if n == 4:
            break
        words[10] = words[10] * 3 + n
        n = 100
    while words[11] < a:
        words[11] += 2
    words[12], words[13] = words[10], words[12]
    (words + 10)[4] = factorial(b)
    total = 0
    for n in range(len(STEPS)):
        total += STEPS[n] * a
    pair.reals[0] = total
    pair.reals[1] = a / 4 + abs(-pair.x) ** 1.5
    pair.reals[2] = math.sqrt(abs(b)) + math.exp(pair.x) + math.log(2 + a * a)
    pair.reals[3] = max(a, pair.x) if pair.x else float(b)
    pair.narrow[0] = -a
    pair.floats[0] = pair.x / 3
    pair.flag = b > 0 and not pair.flag
    return pair.narrow[0] * (pair.floats[0] > 0)


def test_compiled_code_agrees_with_python():
    def outcome(a, b, x):
        blocks = {"words": Words.zeros(16), "reals": Reals.zeros(4), "narrow": Ints.zeros(1), "floats": Floats.zeros(1)}
        pair = Pair(a=a, b=b, x=x, flag=a > 0, **blocks)
        return work(pair), pair.flag, [block.array.tolist() for block in blocks.values()]

    for case in product([-7, -1, 0, 1, 6], [-4, 0, 3, 9], [-2.5, 0.0, 1.75]):
        with plain_python():
            plain = outcome(*case)
        assert outcome(*case) == plain, case


@kernel
def at_the_edges(pair: Pair) -> int:
    pair.words[0] = pair.a >> pair.b
    pair.words[1] = wrapped(pair.a << pair.b)
    pair.reals[0] = STEPS[pair.b % 3 - 3]
    return 0


@pytest.mark.parametrize(("a", "b"), list(product([-5, 5], [0, 63, 64, 65, 200])))
def test_long_shifts_and_negative_indexes_are_as_in_python(a, b):
    pair = Pair(a=a, b=b, words=Words.zeros(2), reals=Reals.zeros(1))
    at_the_edges(pair)
    assert (pair.words[0], pair.words[1], pair.reals[0]) == (a >> b, wrapped(a << b), STEPS[b % 3])


def a_list(pair: Pair) -> int:
    return [1, 2][pair.a]


def a_wrong_field(pair: Pair) -> int:
    return pair.c


def a_plain_call(pair: Pair) -> int:
    return round(pair.x)


def two_types(pair: Pair) -> int:
    pair.words = pair.reals


def a_real_index(pair: Pair) -> int:
    return pair.words[pair.x]


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (a_list, "is no part of kernel code"),
        (a_wrong_field, "has no field `c`"),
        (a_plain_call, "only a `@compiled` function"),
        (two_types, "no type holds both"),
        (a_real_index, "needs a pointer and a whole number"),
    ],
)
def test_what_cannot_be_translated_is_named_with_its_line(function, cause):
    with pytest.raises(TypeError, match=f"translation.py:{function.__code__.co_firstlineno + 1}: .*{cause}"):
        module_text(function)
