import random
from collections import defaultdict

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, expected_game_score, exploitability, mcts

import rulekit
from rulekit.adapters.open_spiel import game
from tests.adapters.test_pettingzoo import NUMBERED
from tests.games.shelf import sampled


@pytest.mark.parametrize("name", sampled(NUMBERED, ["kuhn-poker", "tic-tac-toe", "liars-dice"]))
def test_it_passes_open_spiels_own_test(name):
    pyspiel.random_sim_test(game(name), num_sims=1, serialize=True, verbose=False)


def test_cfr_finds_the_value_of_kuhn_poker():
    poker = game("kuhn-poker")
    solver = cfr.CFRPlusSolver(poker)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    assert len(policy.state_lookup) == 12
    assert expected_game_score.policy_value(poker.new_initial_state(), [policy] * 2)[0] == pytest.approx(
        -1 / 18, abs=1e-3
    )
    assert exploitability.exploitability(poker, policy) < 0.003


def test_mcts_takes_a_win_at_connect_four():
    four = game("connect-four")
    state = four.new_initial_state()
    for _ in range(3):
        state.apply_action(state.legal_actions()[3])
        state.apply_action(state.legal_actions()[0])
    stream = np.random.RandomState(0)
    bot = mcts.MCTSBot(four, 2, 40, mcts.RandomRolloutEvaluator(1, stream), random_state=stream)
    state.apply_action(bot.step(state))
    assert state.returns() == [1, -1]


def every_state(state):
    yield state
    for action in () if state.is_terminal() else state.legal_actions():
        yield from every_state(state.child(action))


def test_a_seat_is_told_its_own_card_and_the_bets_and_nothing_else():
    """Exactly the states that OpenSpiel's own Kuhn poker gives one information state have one here."""
    ours, theirs = (
        list(every_state(each.new_initial_state())) for each in (game("kuhn-poker"), pyspiel.load_game("kuhn_poker"))
    )
    for seat in (0, 1):
        groups = defaultdict(set)
        for our, their in zip(ours, theirs, strict=True):
            if their.current_player() >= 0:
                told = our.information_state_string(seat), our.observation_string(seat), *our.observation_tensor(seat)
                groups[their.information_state_string(seat)].add(told)
        assert all(len(told) == 1 for told in groups.values())
        assert len({told.pop()[0] for told in groups.values()}) == len(groups) == 12


def test_a_hidden_move_changes_nothing_that_the_other_seat_is_given():
    start = game("goofspiel").new_initial_state()
    while start.is_chance_node():
        start.apply_action(start.legal_actions()[0])
    bids = [start.child(action) for action in start.legal_actions()]
    for seat, count in [(1, 1), (0, len(bids))]:
        assert len({state.information_state_string(seat) for state in bids}) == count
        assert len({tuple(state.observation_tensor(seat)) for state in bids}) == count


@pytest.mark.parametrize("name", ["pig+loaded-die", "pig+two-dice", "five-dice"])
def test_the_draws_of_a_move_multiply_to_the_engines_own_odds(name):
    def leaves(state, probability):
        if not state.is_chance_node():
            yield state.rulekit_state.key, probability
            return
        for action, share in state.chance_outcomes():
            yield from leaves(state.child(action), probability * share)

    spiel, chooser = game(name), random.Random(1)
    state = spiel.new_initial_state()
    while state.is_chance_node():
        state.apply_action(chooser.choice(state.legal_actions()))
    moves = state.rulekit_state.legal_moves()
    move = next(move for move in moves if 1 < len(state.rulekit_state.outcomes(move)) < 50)
    ours, theirs = defaultdict(float), defaultdict(float)
    for key, probability in leaves(state.child(spiel.moves.number(move)), 1):
        ours[key] += probability
    for outcome in state.rulekit_state.outcomes(move):
        theirs[outcome.state.key] += float(outcome.probability)
    assert ours == pytest.approx(theirs)


def test_the_kind_of_game_is_declared():
    kinds = pyspiel.GameType
    four, pig = game("connect-four").get_type(), game("pig:players=3").get_type()
    assert (four.utility, four.chance_mode) == (kinds.Utility.ZERO_SUM, kinds.ChanceMode.DETERMINISTIC)
    assert (pig.utility, pig.chance_mode) == (kinds.Utility.GENERAL_SUM, kinds.ChanceMode.EXPLICIT_STOCHASTIC)
    assert pyspiel.load_game(str(game("pig:players=3"))).num_players() == 3


def test_an_illegal_action_is_refused():
    state = game("tic-tac-toe").new_initial_state()
    state.apply_action(4)
    with pytest.raises(rulekit.IllegalMove, match="B2` is not legal"):
        state.apply_action(4)
