"""Each limit of the language is met and then passed."""

import pickle
import subprocess
import sys

import pytest

import rulekit
from rulekit import LoadError, limits
from rulekit.files import read_toml
from rulekit.language import fingerprint, load_rules, parse_variant, show

HEADER = 'rule deep amends base "Deep."\n'
SHAPES = {
    "brackets": lambda n: f"def x: {'(' * n}1{')' * n}",
    "calls": lambda n: f"def x: {'max(0, ' * n}1{')' * n}",
    "chain": lambda n: f"def x: heap{' + 1' * n}",
    "signs": lambda n: f"def x: {'not ' * n}true",
    "choices": lambda n: f"def x: {'1 if true else ' * n}0",
    "blocks": lambda n: (
        "step take.x:\n" + "".join(f"{' ' * k}if heap > 0:\n" for k in range(1, n)) + " " * n + "heap = 1"
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_nesting(write, shape):
    game = rulekit.load("./base.rk", [write("a.rk", HEADER + SHAPES[shape](limits.NESTING))], engine="interpreter")
    rules = pickle.loads(pickle.dumps(game.rules))
    assert (fingerprint(rules), show(rules)) == (game.fingerprint, show(game.rules))
    for depth in (limits.NESTING + 1, 1000 if shape == "blocks" else 50_000):
        with pytest.raises(LoadError, match="the limit is 100 levels"):
            rulekit.load("./base.rk", [write("a.rk", HEADER + SHAPES[shape](depth))])


@pytest.mark.parametrize(
    ("body", "count", "cause"),
    [("old + old", 30, "200,000 nodes"), ("old" + " + 1" * 90, 12, "100 levels"), ("old + 1", 101, "100 levels")],
    ids=["doubling", "deep", "many"],
)
def test_stacks_of_wraps(write, body, count, cause):
    path = write("a.rk", HEADER + f"replace def bonus: {body}\n" * count)
    with pytest.raises(LoadError, match=cause):
        load_rules(parse_variant("./base.rk", [path]))


@pytest.mark.parametrize(
    "text", ["a = " + "[" * 5000 + "]" * 5000, "a = " + "[" * 101 + "]" * 101, "a." * 200_000 + "a = 1"], ids=len
)
def test_nesting_in_toml(write, text):
    with pytest.raises(LoadError, match="the limit is 100 levels"):
        read_toml(write("a.toml", text))


def test_a_run_reports_ten_errors_at_most(write):
    with pytest.raises(LoadError) as caught:
        load_rules(parse_variant(write("a.rk", HEADER + "def\n" * 1000)))
    assert len(caught.value.diagnostics) == 10


def test_a_damaged_or_unwritable_grammar_cache_does_no_harm(folder, monkeypatch):
    def listed():
        return subprocess.run([sys.executable, "-m", "rulekit", "list", "pig"], capture_output=True, check=True).stdout

    monkeypatch.setenv("RULEKIT_CACHE", "cache")
    expected = listed()
    (stored,) = (folder / "cache").iterdir()
    whole = stored.read_bytes()
    stored.write_bytes(whole[:1000] + b"?" + whole[1001:])
    assert listed() == expected
    monkeypatch.setenv("RULEKIT_CACHE", "base.rk/no-folder")
    assert listed() == expected
