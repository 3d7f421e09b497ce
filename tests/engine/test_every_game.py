"""The laws that hold of any game, tried on every bundled one and on sets of its house rules."""

import pickle
import random
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
from scipy.stats import chisquare

import rulekit
from rulekit.engine.machine import blank_words
from rulekit.files import bundled
from rulekit.play.position import hidden_addresses
from rulekit.program import abi
from rulekit.program.abi import Entry
from tests.games.shelf import GAMES, rules_of, sampled, stacks

MOVES = 40
FAIR = str(Path(__file__).parent / "games" / "fair.rk")


STACKED = ["kaisen", "battle-line", "tubstap", "liars-dice", "goofspiel", "go"]
PLAIN = ["connect-four", "ridge", "hearts", "pig", "backgammon", "card-draft"]
OPTIMISED = ["kaisen", "schotten-totten", "connect-four", "othello", "pig", "go", "backgammon", "card-draft"]


def named(game, rules):
    return "+".join([game, *sorted(rules)])


def variants(game):
    """The game, sets of its rules that hold them all, and some random parts of those."""
    full, rng = stacks(game), random.Random(game)
    parts = [rng.sample(rules, rng.randint(0, len(rules))) for rules in full * 2]
    return sorted({named(game, rules) for rules in [[], *full, *parts]})


VARIANTS = [*(variant for game in GAMES for variant in variants(game)), FAIR]
USUAL = [*PLAIN, *(named(game, stacks(game)[0]) for game in STACKED), FAIR]


def walk(state, seed, moves=MOVES):
    for n in range(moves):
        if state.is_over:
            return
        yield (move := state.random_move(abi.mix(seed, n)))
        state.play(move)


def rows(machine, games):
    program = machine.program
    machine.run(Entry.BATCH, blank_words(program.state_words), 0, games)
    return [machine.work[abi.ROWS + n * program.row_words :][: program.row_words].tolist() for n in range(games)]


def test_every_folder_of_rules_is_covered():
    assert set(GAMES) == {path.name for path in bundled("variants").iterdir() if path.is_dir()} - {"libraries"}


@pytest.fixture(scope="module", params=sampled(VARIANTS, USUAL))
def game(request):
    return rulekit.load(request.param)


def test_the_engines_agree(game):
    fast, slow = game.start(seed=1), rulekit.load(game.variant, engine="interpreter").start(seed=1)
    for n, move in enumerate(walk(fast, 1)):
        assert (fast.words, fast.last.events, fast.last.stream) == (slow.words, slow.last.events, slow.last.stream)
        assert fast.legal_moves() == slow.legal_moves() and slow.random_move(abi.mix(1, n)) == move
        slow.play(str(move))
    assert all(fast.view(seat) == slow.view(seat) for seat in range(game.seats))


def test_copies_are_independent(game):
    state = game.start(seed=2)
    for move in walk(state, 2, 20):
        before, twin = state.words, state.copy()
        reports = twin.play(move)
        assert state.words == before and state.copy().play(move) == reports and twin.undo() == move
    assert pickle.loads(pickle.dumps(state)).view(0) == state.view(0)


def test_moves_print_uniquely_and_parse_back(game):
    state, earlier, rng = game.start(seed=3), [], random.Random(3)
    for _ in walk(state, 3, 30):
        legal = state.legal_moves()
        assert len({str(move) for move in legal}) == len(legal)
        for move in rng.sample(legal, min(10, len(legal))):
            assert state.why_not(f" {move}  ".upper()) is None and move.code in game.notation.codes(str(move))
        for move in set(earlier) - set(legal):
            assert state.why_not(move).clause and state.view(state.player).why_not(move)
        earlier = rng.sample(legal, min(3, len(legal)))


def test_every_game_ends_and_batches_are_the_games_that_stepping_gives(game):
    played = rows(game.new_machine(fast=False), 8)
    assert all(row[abi.ROW_ENDING] for row in played)
    state, digest = game.start(seed=0, number=7), 0
    while not state.is_over:
        move = state.random_move(abi.mix(abi.stream_key(0, 7, state.player), state.last.number))
        state.play(move)
        digest = abi.mix(digest, move.code)
    assert played[7][: abi.ROW_HEADER] == [state.last.number, state.words[abi.WINNERS], state.words[abi.ENDING], digest]


@pytest.mark.parametrize("name", sampled(GAMES, OPTIMISED))
@pytest.mark.one_in(2)
def test_optimised_machine_code_plays_the_same_games(name):
    game = rulekit.load(name)
    assert rows(game.new_machine(fast=True), 30) == rows(game.new_machine(fast=False), 30)


def test_random_moves_are_uniform(game):
    state = game.start(seed=4)
    for n, _ in enumerate(walk(state, 4, 40)):
        if n % 13 == 0 and len(legal := game.machine.legal_codes(words := state.words)) > 1:
            drawn = Counter(game.machine.run(Entry.DRAW, words, abi.mix(n, k)) for k in range(25 * len(legal)))
            assert drawn.keys() == set(legal) and chisquare(list(drawn.values())).pvalue > 1e-5


def test_a_view_is_the_same_whatever_the_secrets_it_does_not_hold(game):
    if not game.program.has_secrets:
        state = game.start(seed=5)
        list(walk(state, 5, 10))
        assert state.view(0).readings() == state.readings() and state.view(0).marks() == state.marks()
        return
    state, rng = game.start(seed=5), random.Random(5)
    list(walk(state, 5, 14))
    view = state.view(seat := rng.randrange(game.seats))
    worlds = view.worlds(3, seed=5)
    assert worlds
    for world in worlds:
        other = world.view(seat)
        assert other.log[-1].observation == view.log[-1].observation and other.legal_moves() == view.legal_moves()
        assert (other.marks(), other.readings(), str(other)) == (view.marks(), view.readings(), str(view))
    assert not any(
        view.log[-1].observation[at] for at in hidden_addresses(game.program.variables, view.log[-1].observation)
    )


@pytest.mark.parametrize("part", range(4))
def test_sets_of_the_nine_kaisen_rules_play_to_an_end(part, request):
    """All 512 with `--exhaustive`. Otherwise 16, among which any two rules are on and off in every way."""
    nine = [rule for rule in rules_of("kaisen") if rule != "mines"]
    sets = [chosen for size in range(10) for chosen in combinations(nine, size)]
    assert len(sets) == 512
    if not request.config.getoption("exhaustive", False):
        sets = [[rule for n, rule in enumerate(nine, 7) if (n & row).bit_count() % 2] for row in range(16)]
    for chosen in sets[part::4]:
        game = rulekit.load("kaisen", rules=chosen, params={"turn_limit": 12}, engine="interpreter")
        assert rows(game.machine, 1)[0][abi.ROW_ENDING], chosen
