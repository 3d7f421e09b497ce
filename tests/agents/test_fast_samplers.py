"""The samplers that players use, beside an exact enumeration that shares no code with them."""

from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import rulekit
from rulekit.agents.batch import play_games, replay_game
from rulekit.agents.decision import Decision
from rulekit.agents.match import play_match
from rulekit.agents.player import Player
from rulekit.agents.spec import build_player
from rulekit.beliefs.belief import refresh
from rulekit.beliefs.log import record_entries
from rulekit.beliefs.samplers import method_for
from rulekit.engine.machine import blank_words
from rulekit.kernels.jit import kernel, plain_python
from rulekit.program import abi
from rulekit.program.abi import Entry

METHODS = {
    "tricks": "deal",
    "piles": "deal",
    "coins": "deal",
    "swaps": "deal",
    "purses": "deal",
    "guards": "deal",
    "passing": "deal",
    "showers": "copy",
    "sleeve": "window",
    "sleeve:told=true": "window",
    "fork": "window",
    "cups": "window",
    "auction": "window",
    "sealed-picks": "window",
    "echoes": "window",
}
FORGOTTEN = {"guards": 0.05}  # the share of worlds that may contradict a look which the dealer has let go


@cache
def small(name):
    stem, colon, params = name.partition(":")
    return rulekit.load(f"{Path(__file__).parent / 'games' / stem}.rk{colon}{params}")


def position_of(game, words):
    """Copies may change places, so then it goes by what the seats see."""
    state = blank_words(len(words))
    for n, word in enumerate(words):
        state[n] = word
    if any(pieces.has_copies for pieces in game.program.pieces):
        return tuple(game.machine.observation(state, seat) for seat in range(game.seats))
    return game.machine.attempt(Entry.POSITION_KEY, state)


def outcomes(machine, before, code):
    cursor = None
    while cursor != 0:
        state = before[:]
        machine.work[abi.RECORDING] = 1
        cursor = machine.run(Entry.OUTCOME, state, code, cursor or 0)
        yield state, machine.work[abi.WEIGHT] / machine.work[abi.TOTAL_WEIGHT]


def fits(machine, state, seat, entry):
    heard = tuple(machine.work[abi.HEARD : abi.HEARD + machine.run(Entry.HEARD, state, seat)])
    return heard == entry.events and machine.observation(state, seat) == entry.observation


@cache
def deals(game):
    """The states after the set-up, with the events of each."""
    found = {}
    machine = game.machine
    for state, weight in outcomes(machine, blank_words(game.program.state_words), abi.SET_UP):
        key = state.tobytes()
        if key not in found:
            heard = [
                tuple(machine.work[abi.HEARD : abi.HEARD + machine.run(Entry.HEARD, state, seat)])
                for seat in range(game.seats)
            ]
            found[key] = [state, heard, 0]
        found[key][2] += weight
    return list(found.values())


def exact_beliefs(view):
    """After each entry of a log, the chance of each position."""
    game, seat = view.game, view.seat
    machine = game.machine
    first = view.log[0]
    states = [
        (state, weight)
        for state, heard, weight in deals(game)
        if heard[seat] == first.events and machine.observation(state, seat) == first.observation
    ]
    for entry in (*view.log[1:], None):
        chances = Counter()
        for state, weight in states:
            chances[position_of(game, state)] += weight
        yield {position: weight / chances.total() for position, weight in chances.items()}
        if entry is None:
            return
        weights, later = Counter(), {}
        for before, weight in states:
            for code in machine.legal_codes(before):
                if code & entry.seen == entry.move.code & entry.seen:
                    for state, chance in outcomes(machine, before, code):
                        if fits(machine, state, seat, entry):
                            later[state.tobytes()] = state
                            weights[state.tobytes()] += weight * chance
        states = [(state, weights[key]) for key, state in later.items()]


@kernel
def refresh_only(decision: Decision) -> int:
    refresh(decision.belief)
    return 0


def sampled_beliefs(view, worlds, seeds):
    """At each of the seat's decisions, how often each position was imagined. Also how often a fast sampler failed."""
    game = view.game
    player = Player(game, worlds=worlds)
    belief, log = player.decision.belief, player.decision.log
    counts = {at: Counter() for at, entry in enumerate(view.log) if len(entry.legal) > 1}
    for seed in range(seeds):
        player.follow(view.seat, 0, seed)
        for at, counted in counts.items():
            record_entries(log, view.log[log.length : at + 1])
            refresh_only(player.decision)
            assert not belief.is_approximate
            states = belief.states.array[: belief.count * game.program.state_words].reshape(belief.count, -1)
            counted.update(position_of(game, words) for words in states.tolist())
    return counts, getattr(belief.sampler.data, "failures", 0)


def random_game(game, number):
    state = game.start(1, number=number)
    while not state.is_over and state.last.number < 20:
        state.play(state.random_move(abi.mix(number, state.last.number)))
    return state


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.one_in(2)
def test_worlds_are_those_of_an_exact_enumeration(name):
    game = small(name)
    assert method_for(game) == METHODS[name]
    errors, handed_over = [], 0
    for number in range(6):
        view = random_game(game, number).view(number % game.seats)
        exact = list(exact_beliefs(view))
        sampled, failures = sampled_beliefs(view, worlds=32, seeds=40)
        handed_over += failures > 0
        for at, counts in sampled.items():
            impossible = sum(count for position, count in counts.items() if position not in exact[at]) / counts.total()
            assert impossible <= FORGOTTEN.get(name, 0), f"an impossible world in game {number} after move {at}"
            assert all(position in counts for position, chance in exact[at].items() if chance > 0.03)
            errors.append(sum(abs(counts[p] / counts.total() - chance) for p, chance in exact[at].items()) / 2)
    assert sum(errors) / len(errors) < 0.08
    assert handed_over <= (1 if name == "piles" else 0)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.one_in(3)
def test_the_samplers_stay_within_their_memory(name):
    """Plain Python checks every index, and must give the very games that compiled code does."""
    game = small(name)
    compiled = play_games(game, "greedy:worlds=3", 1, 0, 2).digest.tolist()
    with plain_python():
        assert play_games(game, "greedy:worlds=3", 1, 0, 2).digest.tolist() == compiled


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.one_in(2)
def test_the_same_log_gives_the_same_move(name):
    game, spec = small(name), "monte-carlo:budget=12,worlds=4"
    for number in range(2):
        for step in replay_game(game, spec, 5, number).history[1:10]:
            view = rulekit.State(step.previous).view(step.seat)
            for world in view.worlds(2):
                assert rulekit.agent(spec, seed=5, number=number).choose(world.view(step.seat)) == step.move


@pytest.mark.parametrize(("name", "expected"), [("sleeve", 1.5), ("fork", 3), ("sleeve:told=true", 6)])
def test_a_player_knows_a_roll_only_if_its_log_tells(name, expected):
    payoffs = play_games(small(name), "greedy", 1, 0, 400, detail=True).detail.payoffs
    assert payoffs.mean() == pytest.approx(expected, abs=0.25)


@pytest.mark.parametrize("variant", ["hearts:limit=30", "crazy-eights:players=3", "schotten-totten", "battle-line"])
@pytest.mark.one_in(2)
def test_the_bundled_card_games_are_dealt_again(load, variant):
    game = load(variant)
    players = [build_player(game, "monte-carlo:budget=1,worlds=1") for _ in range(game.seats)]
    assert not play_match(game, players, 1, 0, 5).sampler_failures.any()
    assert method_for(game) == "deal"
    assert sum(player.decision.belief.sampler.data.failures for player in players) <= 1


def test_a_deck_builder_is_dealt_again():
    game = small("guards:rounds=30")
    players = [build_player(game, "greedy:worlds=8") for _ in range(2)]
    batch = play_match(game, players, 1, 0, 10)
    assert not batch.sampler_failures.any()
    assert not any(player.decision.belief.sampler.data.failures for player in players)
    assert players[0].sampler_calls < 200 * batch.moves.sum()


def test_a_long_game_costs_no_more_for_each_move():
    def calls(bouts):
        game = small(f"cups:bouts={bouts}")
        players = [build_player(game, "greedy:worlds=4") for _ in range(2)]
        moves = play_match(game, players, 1, 0, 4).moves.sum()
        return players[0].sampler_calls / moves

    assert calls(400) < 1.3 * calls(10)
