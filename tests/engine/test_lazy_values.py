"""A lazy value is written out at its first uses, and is a function at the rest."""

import rulekit
from rulekit.engine.native import module_text
from rulekit.program.abi import Entry


def chained(folder, links):
    """Each def may fault, so it is lazy, and is used in some branches of the next two."""
    defs = [
        f"def d{n}: 60 / d{n - 1} + 1 if x % {n + 1} > 0 else d{n - 1} % 7 + 1 if x % 3 == 0 else 60 / d{n - 2} + 1"
        for n in range(2, links + 1)
    ]
    lines = [
        'game chain "A test."',
        "seats 1",
        "var x: 1..999 = 1",
        "var d: 0..9 = 1",
        "def d0: 5000 / (x + d - 1) + 1",
        "def d1: 7000 / (x + d) + 1",
        *defs,
        "step main:\n  repeat: ask",
        f'action go(n in 1..9) during main "Go.":\n  d = n\n  x = (7 * x + d{links}) % 999 + 1',
        'ending done "Done.": me wins when x == 500',
    ]
    (path := folder / f"chain{links}.rk").write_text("\n".join(lines), "utf-8")
    return path


def test_nested_lazy_values_do_not_multiply_the_code():
    """Written out at every use, those of flying kings make twelve times the code of plain checkers."""
    programs = (rulekit.load(variant).program for variant in ("checkers", "checkers+flying-kings"))
    plain, flying = (module_text(program, (Entry.BATCH,)).count("\n") for program in programs)
    assert flying < 6 * plain


def test_they_give_what_the_interpreter_does(tmp_path):
    path = chained(tmp_path, 10)
    slow, fast = (rulekit.load(path, engine=engine).start(0) for engine in ("interpreter", "native"))
    assert "noinline" in module_text(fast.game.program, (Entry.APPLY,))
    for word in range(40):
        move = str(slow.random_move(word))
        slow.play(move)
        fast.play(move)
        assert slow.words == fast.words
