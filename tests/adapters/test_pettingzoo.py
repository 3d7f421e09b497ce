import pickle
import random
import warnings
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import rulekit
from rulekit.adapters.numbering import Numbering
from rulekit.adapters.pettingzoo import env
from tests.games.shelf import GAMES, sampled

TOO_MANY = {"daifugo"}
NUMBERED = [game for game in GAMES if game not in TOO_MANY]


@pytest.mark.parametrize("name", sampled(NUMBERED, ["kaisen", "pig", "goofspiel"]))
def test_it_passes_pettingzoos_own_tests(name):
    game = rulekit.load(name)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # advice, such as not to use a dict for the mask
        api_test(env(game, max_moves=60), num_cycles=70)
        seed_test(lambda: env(game, max_moves=60), num_cycles=30)


@pytest.mark.parametrize("name", sampled(NUMBERED, ["kaisen", "hearts"]))
def test_the_mask_is_the_legal_moves_and_the_rewards_are_the_payoffs(name):
    game, chooser = rulekit.load(name), random.Random(0)
    table, state = env(game, max_moves=300), game.start(5)
    table.reset(seed=5)
    while not state.is_over and state.last.number < 300:
        numbers = np.flatnonzero(table.last()[0]["action_mask"])
        assert table.agent_selection == f"player_{state.player}"
        assert sorted(map(table.moves.number, state.legal_moves())) == list(numbers)
        table.step(number := chooser.choice(numbers))
        state.play(table.moves.move(number))
    assert tuple(table.rewards.values()) == (state.payoffs or (0,) * game.seats)
    assert all(table.terminations.values()) or all(table.truncations.values())


def seen_after(moves, agent):
    table = env(rulekit.load("kaisen", engine="interpreter"))
    table.reset(seed=0)
    for move in moves:
        table.step(
            next(table.moves.number(it) for it in table.view(table.agent_selection).legal_moves() if str(it) == move)
        )
    vector = table.observe(agent)["observation"]
    return {name: value for name, value in zip(table.encoder.names, vector, strict=True) if value}


def test_an_observation_has_what_the_seat_heard_and_nothing_of_another_seats_secret():
    def game(submarine):
        berths = zip(
            ["warship"] * 2 + ["destroyer"] * 2 + ["submarine"] * 2,
            ["B2", "C3", "A1", "E1", "A5", submarine],
            strict=True,
        )
        return [*(f"place {ship} {cell}" for ship, cell in berths), "fire C3"]

    assert seen_after(game("E5"), "player_0") == seen_after(game("E4"), "player_0")
    assert seen_after(game("E5"), "player_1") != seen_after(game("E4"), "player_1")
    assert {"seat 0: fire #1 C3", "seat 0: hit #1 warship"} <= seen_after(game("E5"), "player_0").keys()


def test_an_illegal_action_is_refused_and_changes_nothing():
    table = env(rulekit.load("tic-tac-toe", engine="interpreter"))
    table.reset()
    table.step(4)
    for action, message in [(4, "is not legal"), (9, "There is no move 9"), ("B2", "whole number")]:
        with pytest.raises(rulekit.IllegalMove, match=message):
            table.step(action)
    assert table.agent_selection == "player_1" and table.last()[0]["action_mask"].sum() == 8


def test_too_many_moves_are_refused_with_the_reason(tmp_path):
    path = Path(tmp_path, "wide.rk")
    path.write_text(
        'game wide "Bid."\nseats 1\nstep main: ask\nending done "Done.": me wins when over\n'
        'action bid(a in 1..1000, b in 1..2000) during main "Bid."\n'
    )
    with pytest.raises(rulekit.LoadError, match=r"2,000,000.*`bid` has 1,000 values of `a` and 2,000 values of `b`"):
        Numbering(rulekit.load(path, engine="interpreter"))


def test_an_environment_is_pickled_with_its_game_in_progress():
    table = env("kuhn-poker")
    table.reset(seed=1)
    table.step(np.array([table.moves.number("bet")]))
    twin = pickle.loads(pickle.dumps(table))
    assert twin.agent_selection == "player_1"
    assert np.array_equal(twin.last()[0]["observation"], table.last()[0]["observation"])
    for each in (table, twin):
        each.step(each.moves.number("call"))
    assert twin.rewards == table.rewards and any(twin.rewards.values())


@pytest.mark.parametrize("action", [np.array(0.7), np.array([0, 1])])
def test_an_array_that_is_not_one_whole_number_is_refused(action):
    table = env("kuhn-poker")
    table.reset(seed=1)
    with pytest.raises(rulekit.IllegalMove, match="whole number"):
        table.step(action)
