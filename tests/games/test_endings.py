"""Games end under random play even with params at their extremes."""

import pytest

import rulekit

EXTREME = [
    "kaisen+forced-attack+ship-firepower:max_moves_in_a_row=0,warship_shots=0,destroyer_shots=0,submarine_shots=0",
    "battleship+duplicate-units+no-touching+special-attacks:width=5,height=5,carriers=9,scout_cost=0,barrage_cost=0",
    "schotten-totten:top_value=2,stone_count=1",
    "breakthrough:width=2,height=4",
    "crazy-eights:players=6,hand_size=8",
    "liars-dice:players=6,dice=6",
    "nine-mens-morris:men_each=12,flying=false",
    "pig:players=1,goal=1000",
]


@pytest.mark.parametrize("variant", EXTREME)
def test_random_games_end(variant):
    game = rulekit.load(variant)
    for seed in range(3):
        state = game.start(seed)
        while not state.is_over:
            assert state.last.number < 10_000
            state.play(state.random_move(seed * 10_000 + state.last.number))
