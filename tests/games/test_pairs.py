"""Every pair of a game's house rules either stacks or clashes with a message, as the game's page says."""

import re
from itertools import combinations

import pytest

import rulekit
from rulekit.language import Variant, bundled_files, load_rules, read_file
from rulekit.program import abi
from tests.games.shelf import GAMES, clashes, rules_of, stacks

games = pytest.mark.parametrize("game", GAMES)


def play_to_the_end(game, rules):
    loaded = rulekit.load(game, rules, engine="interpreter")
    assert not loaded.warnings, rules
    state = loaded.start(seed=1)
    while not state.is_over:
        state.play(state.random_move(abi.mix(1, state.last.number)))


@games
def test_the_pairs_that_clash_are_those_on_the_page(game):
    assert set().union(*clashes(game)) <= set(rules_of(game))
    for pair in combinations(rules_of(game), 2):
        if set(pair) in clashes(game):
            with pytest.raises(rulekit.LoadError) as refused:
                rulekit.load(game, pair, engine="interpreter").start(seed=1)
            assert all(rule in str(refused.value) for rule in pair), refused.value
        else:
            assert not load_rules(Variant(game, pair)).warnings, pair


@games
def test_rules_that_stack_play_to_an_end(game, request):
    """The largest sets but the first, which `test_every_game.py` tries. With `--exhaustive`, every pair too."""
    pairs = [pair for pair in combinations(rules_of(game), 2) if set(pair) not in clashes(game)]
    for rules in stacks(game) + pairs if request.config.getoption("exhaustive", False) else stacks(game)[1:]:
        play_to_the_end(game, rules)


@games
def test_a_game_has_at_least_three_house_rules(game):
    assert len(rules_of(game)) >= 3


def lines_of(path):
    """The lines of its clauses: not its header, comments, looks, scenarios, or words for people."""
    blocks = re.split(r"\n(?=[^\s#])", path.read_text("utf-8"))
    aside = r"(rule|(replace )?look|scenario|teach|question|why|say) "
    lines = "\n".join(block for block in blocks if not re.match(aside, block)).split("\n")
    return [line for line in map(str.strip, lines) if line and not line.startswith("#")]


def test_most_house_rules_take_five_lines_or_fewer():
    """Those in language 1 are left out, as records and other people's rules rest on their very clauses."""
    rules = [file.path for file in bundled_files() if file.kind == "rule"]
    short = [len(lines_of(path)) <= 5 for path in rules if read_file(path).header.language > 1]
    assert sum(short) >= 0.8 * len(short)
