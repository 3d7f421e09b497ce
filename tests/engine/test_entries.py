"""The entries that players rest on: outcomes of chance, keys and payoff bounds. Their laws hold of every game."""

import gc
import types
from collections import Counter, defaultdict
from fractions import Fraction

import pytest
from scipy.stats import chisquare

import rulekit
from rulekit.program import abi
from rulekit.program.abi import Entry
from tests.games.shelf import GAMES, sampled

USUAL = ["kaisen+mines", "kaisen+silent-reports", "schotten-totten", "othello", "pig", "liars-dice", "kuhn-poker"]
USUAL += ["crazy-eights", "goofspiel", "five-dice"]
WITH_MORE_SECRETS = ["kaisen+silent-reports", "kaisen+mines"]


@pytest.fixture(scope="module", params=sampled(GAMES + WITH_MORE_SECRETS, USUAL))
def game(request):
    return rulekit.load(request.param)


def states_of(game, seed, moves, start=None):
    """The states of a random game, from its first decision on."""
    state = start.copy() if start else game.start(seed)
    yield state.copy()
    for n in range(moves):
        if state.is_over:
            return
        state.play(state.random_move(abi.mix(seed, n)))
        yield state.copy()


def whole_tree(state):
    yield state
    for move in state.legal_moves():
        for outcome in state.outcomes(move):
            yield from whole_tree(outcome.state)


def check_frequencies(outcomes, sample):
    """`sample(seed)` gives a state by the stream of chance."""
    assert sum(outcome.probability for outcome in outcomes) == 1
    assert len({outcome.chance for outcome in outcomes}) == len(outcomes)
    samples = max(200, 10 * len(outcomes))
    counts = Counter(sample(seed).last.chance for seed in range(samples))
    assert counts.keys() <= {outcome.chance for outcome in outcomes}
    if len(outcomes) > 1:
        expected = [float(outcome.probability) * samples for outcome in outcomes]
        assert chisquare([counts[outcome.chance] for outcome in outcomes], expected).pvalue > 1e-5


def after(game, words, move, seed):
    state = game.state_from(words, seed)
    state.play(move)
    return state


def test_the_outcomes_of_the_set_up_have_the_frequencies_of_their_weights(game):
    try:
        outcomes = game.outcomes(limit=200)
    except rulekit.ChanceError:
        assert len({game.start(seed).last.chance for seed in range(400)}) > 200
        return
    check_frequencies(outcomes, game.start)
    assert all(game.start(chance=outcome.chance).words == outcome.state.words for outcome in outcomes)


def test_the_outcomes_of_a_move_have_the_frequencies_of_their_weights(game):
    sampled = 0
    for state in states_of(game, 1, 30):
        if state.is_over:
            break
        move = state.random_move(state.last.number)
        try:
            outcomes = state.outcomes(move, limit=100)
        except rulekit.ChanceError:  # a new deal
            assert len({after(game, state.words, move, seed).last.chance for seed in range(400)}) > 100
            continue
        assert sum(outcome.probability for outcome in outcomes) == 1
        for outcome in outcomes[:: 1 + len(outcomes) // 4]:
            twin = state.copy()
            twin.play(move, outcome.chance)
            assert (twin.words, twin.last.events) == (outcome.state.words, outcome.state.last.events)
        if len(outcomes) > 1 and sampled < 2:
            sampled += 1
            check_frequencies(outcomes, lambda seed, words=state.words, move=move: after(game, words, move, seed))


def engine_key(state, seat):
    """The key as a kernel makes it: move by move, from the true states."""
    machine = state.game.machine
    key = abi.NO_KEY
    for step in state.history:
        if step.move:
            machine.run(Entry.WATCH, step.previous.words, step.move.code, -1)
        for n, word in enumerate(step.events):
            machine.work[abi.EVENTS + n] = word
        machine.work[abi.EVENT_END] = len(step.events)
        key = machine.run(Entry.INFO_KEY, step.words, seat, key)
    return key


@pytest.mark.one_in(2)
def test_two_states_share_a_seats_key_exactly_when_they_give_it_the_same_log(game):
    states = [state for seed in range(12) for state in states_of(game, seed, 7)]
    if game.program.has_secrets:
        states += [world for seat in range(game.seats) for world in states[-1].view(seat).worlds(3)]
    views_by_key = defaultdict(set)
    truths_by_key = defaultdict(set)
    for state in states:
        for seat in range(game.seats):
            key = engine_key(state, seat)
            assert key == state.view(seat).key
            views_by_key[key].add(state.view(seat))
            truths_by_key[key].add(state.key)
    assert all(len(views) == 1 for views in views_by_key.values())
    assert len(set().union(*views_by_key.values())) == len(views_by_key)
    assert any(len(truths) > 1 for truths in truths_by_key.values()) == game.program.has_secrets


def test_positions_that_share_a_key_have_the_same_future(game):
    def future(state):
        *_, last = states_of(game, 0, 6, game.state_from(state.words))
        return [step.move for step in last.history], last.readings(), last.payoffs

    by_key = defaultdict(dict)
    for seed in range(8):
        for state in states_of(game, seed, 30):
            by_key[state.key][state.words.tobytes()] = state
    assert len(by_key) > 8
    for first, *others in (group.values() for group in by_key.values()):
        assert all(future(other) == future(first) for other in others[:2])


def test_payoffs_lie_within_the_bounds(game):
    low, high = game.payoff_bounds
    for seed in range(2):
        *_, last = states_of(game, seed, 5000)
        assert all(low <= payoff <= high for payoff in last.payoffs)


def test_the_engines_agree(game):
    def facts(state):
        keys = [engine_key(state, seat) for seat in range(game.seats)]
        machine = state.game.machine
        words = state.words
        machine.work[abi.CHANCE_KEY] = machine.work[abi.CHANCE_COUNT] = 0
        cursor = machine.run(Entry.OUTCOME, words, abi.SET_UP if state.is_over else state.random_move(0).code)
        return state.key, keys, cursor, words, machine.work[abi.WEIGHT], machine.work[abi.TOTAL_WEIGHT]

    *_, fast = states_of(game, 3, 8)
    *_, slow = states_of(rulekit.load(game.variant, engine="interpreter"), 3, 8)
    assert facts(fast) == facts(slow)


def test_a_program_has_no_route_to_the_checker(game):
    seen, pending = set(), [game.program]
    while pending:
        item = pending.pop()
        if id(item) in seen or isinstance(item, type | types.ModuleType):
            continue
        seen.add(id(item))
        assert type(item).__name__ not in ("Environment", "Scope", "Rules")
        pending += (item.__closure__ or ()) if isinstance(item, types.FunctionType) else gc.get_referents(item)


def test_tic_tac_toe_has_5478_positions():
    keys, pending = set(), [rulekit.load("tic-tac-toe").start()]
    while pending:
        state = pending.pop()
        if state.key not in keys:
            keys.add(state.key)
            pending += [state.outcomes(move)[0].state for move in state.legal_moves()]
    assert len(keys) == 5478


def test_kuhn_poker_has_six_deals_and_twelve_information_sets(engine):
    deals = rulekit.load("kuhn-poker", engine=engine).outcomes()
    assert [deal.probability for deal in deals] == [Fraction(1, 6)] * 6
    states = [state for deal in deals for state in whole_tree(deal.state)]
    assert len({state.view(state.player).key for state in states if not state.is_over}) == 12


DICE = """
    seats 1
    var total: 0..999 = 0
    step main:
      repeat: ask
    action roll during main "Roll.":
      {}
    ending done "Done.": me wins when total > 900
"""


def odds(game):
    return {outcome.chance: outcome.probability for outcome in game.start(0).outcomes("roll")}


def test_a_later_draw_may_depend_on_an_earlier_one(game_of):
    found = odds(game_of(DICE.format("total = random(1..weighted(n for n in 0..2))")))
    assert found == {("1", "1"): Fraction(1, 3), ("2", "1"): Fraction(1, 3), ("2", "2"): Fraction(1, 3)}


def test_a_draw_that_is_not_reached_adds_no_outcome(game_of):
    found = odds(game_of(DICE.format("if random(1..2) == 1: total = random({3, 7})")))
    assert found == {("1", "3"): Fraction(1, 4), ("1", "7"): Fraction(1, 4), ("2",): Fraction(1, 2)}


def test_rolling_until_a_six_has_too_many_outcomes(game_of):
    state = game_of(DICE.format("repeat while random(1..6) != 6: total = 1")).start(0)
    with pytest.raises(rulekit.ChanceError, match="too many outcomes"):
        state.outcomes("roll")


def test_outcomes_refuses_bad_requests():
    state = rulekit.load("pig").start(0)
    with pytest.raises(rulekit.ChanceError, match="limit of 5"):
        state.outcomes("roll", limit=5)
    with pytest.raises(rulekit.RulekitError, match="whole number"):
        state.outcomes("roll", limit="many")
    with pytest.raises(rulekit.IllegalMove):
        state.outcomes("fly")
    assert len(state.outcomes("roll", limit=6)) == 6


DETOURS = """
    seats 2
    var flag: bool = false
    step main:
      repeat:
        do round
    step round afresh:
      repeat: ask
    var taken: -1..1 = -1
    action give(s in seat) during round "Give the round to a seat.": taken = s
    action detour(n in 1..3) during round "Come back by way of a frame.":
      ask
      if n == 3: flag = false
    action back during detour "Come back.":
      require possible "Possible.": {}
    ending given "Given.": taken wins when taken >= 0
"""


def key_after(game, *moves):
    state = game.start(0)
    for move in moves:
        state.play(move)
    return state.key


def test_a_frame_counts_only_while_play_waits_on_it(game_of):
    game = game_of(DETOURS.format("true"))
    assert key_after(game, "detour 1") != key_after(game, "detour 3")
    assert key_after(game, "detour 1", "back") == key_after(game, "detour 3", "back") == key_after(game)


@pytest.mark.parametrize(("condition", "matters"), [("true", False), ("me in winners", True)])
def test_the_winners_of_the_last_round_count_only_if_the_rules_can_read_them(game_of, condition, matters):
    game = game_of(DETOURS.format(condition))
    assert (key_after(game, "give 0") != key_after(game, "give 1")) == matters


@pytest.mark.parametrize(("payoff", "bounds"), [("", (0, 1)), ("payoff total / 10 - 5", (-5, 94))])
def test_payoff_bounds_follow_the_ranges(game_of, payoff, bounds):
    assert game_of(DICE.format("total = 1") + f"    {payoff}\n").payoff_bounds == bounds
