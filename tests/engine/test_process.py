"""Loading and playing leave the settings of the process as they found them."""

import gc
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest

import rulekit
from rulekit.process import STACK_FRAMES, deep_recursion, paused_gc
from rulekit.program.ir import WORD, Op, make


def settings():
    return sys.getrecursionlimit(), gc.isenabled()


def test_threads_that_load_and_play_change_nothing():
    def play(name):
        state = rulekit.load(name, engine="interpreter").start(0)
        return state.view(0).marks(), state.game.fingerprint

    before = settings()
    assert before[0] < STACK_FRAMES
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(play, ["pig", "tic-tac-toe", "kuhn-poker", "connect-four"] * 2))
    with pytest.raises(rulekit.LoadError):
        rulekit.load("pig:no_such_param=1")
    assert settings() == before


def test_a_setting_lasts_until_its_last_user_leaves_in_any_order():
    before = settings()
    first, second = ExitStack(), ExitStack()
    for user in (first, second):
        user.enter_context(deep_recursion())
        user.enter_context(paused_gc())
    first.close()
    assert settings() == (STACK_FRAMES, False)
    second.close()
    assert settings() == before


def test_the_hosts_own_choices_are_kept():
    limit = sys.getrecursionlimit()
    gc.disable()
    try:
        with paused_gc(), deep_recursion():
            sys.setrecursionlimit(limit + 1)
        assert settings() == (limit + 1, False)
    finally:
        sys.setrecursionlimit(limit)
        gc.enable()


def test_deep_rules_need_no_help_from_the_caller(game_of):
    defs = "".join(f"def d{n}: {'(1 + ' * 12}d{n + 1}{') * x % 7' * 12}\n" for n in range(40))
    game = game_of(
        f"\nseats 1\nvar x: 0..9 = 1\n{defs}def d40: {'(x + ' * 80}x{')' * 80}\n"
        "step main:\n  repeat: ask\n"
        'action go during main "Go.":\n  require never "Never.": all(d0 > n for n in 7..8)\n  x = 2\n'
        'action stay during main "Stay.": x = d0\n'
        'ending done "Done.": me wins when x == 9\n'
    )
    state = pickle.loads(pickle.dumps(game.start(0)))
    assert state.why_not("go").witness == (("n", "7"),)
    expected = state.evaluate("d0").python
    state.play("stay")
    assert state.evaluate("x").python == expected and state.last.trace()


def test_threads_that_make_equal_nodes_at_once_get_one_object():
    both_inside = threading.Barrier(2, timeout=10)

    class Slow:
        """A function whose cost is asked for after a call of it has been looked up, and before that is kept."""

        reads, faults, impure, loops, memo = frozenset(), False, False, False, False

        @property
        def cost(self):
            both_inside.wait()
            return 1

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(partial(make, Op.CALL, (), WORD), [Slow()] * 2)
    assert first is second
