"""Training is repeatable, can be stopped, and is stored as data."""

import io
import json
import pickle
from itertools import pairwise
from pathlib import Path

import attrs
import numpy as np
import pytest

import rulekit
from rulekit.agents.batch import play_games, replay_game
from rulekit.agents.learning import regime, schools, styles
from rulekit.agents.learning.duels import Arena
from rulekit.agents.learning.fitting import Fitter
from rulekit.agents.learning.school import Enrolment, School, Style
from rulekit.agents.learning.syllabus import Syllabus
from rulekit.agents.learning.trainee import Trainee
from rulekit.agents.learning.work import Meter
from rulekit.agents.match import Match, play_match
from rulekit.agents.seating import play_named
from rulekit.agents.spec import resolve_specs
from rulekit.kernels.jit import plain_python

BIDS = str(Path(__file__).parents[3] / "benchmarks" / "games" / "sealed-bids.rk")
BRIEF = Enrolment(0, 2)
EXPERT = "expert:school=0,training=2"


def quietly(share):
    pass


def trained(variant, enrolment=BRIEF):
    game = rulekit.load(variant)
    return game, schools.obtain(game, enrolment, quietly)


def test_a_school_depends_on_the_rules_and_its_number_alone(tmp_path):
    first = trained("liars-dice")[1].to_bytes()
    for file in (tmp_path / "cache" / "schools").iterdir():
        file.unlink()
    assert trained("liars-dice")[1].to_bytes() == first
    assert trained("liars-dice", Enrolment(1, 2))[1].to_bytes() != first


@pytest.mark.parametrize("variant", ["connect-four", "pig", "liars-dice"])
def test_a_game_is_the_same_in_any_batch_and_from_views(variant):
    game, _ = trained(variant)
    agent = f"{EXPERT},thought=5"
    together = play_games(game, agent, 5, 0, 4).digest.tolist()
    assert [play_games(game, agent, 5, number, 1).digest[0] for number in range(4)] == together
    assert len(set(together)) > 1
    history = replay_game(game, agent, 5, 3).history
    player = rulekit.agent(agent, seed=5, number=3)
    for before, step in list(pairwise(history))[:12]:
        assert player.choose(rulekit.State(before).view(step.seat)) == step.move


def test_the_schools_of_a_seat_share_a_work_area_and_play_as_they_do_alone():
    game, agent = rulekit.load("crazy-eights"), "expert:schools=2,training=2"
    match = Match(game, 5, 0, 6, detail=False, payoffs=False)
    play_named(match, resolve_specs(game, agent))
    assert len({player.machine for seat in match.players for player in seat}) == game.seats
    assert match.batch().digest.tolist() == [play_games(game, agent, 5, number, 1).digest[0] for number in range(6)]


def test_it_cannot_see_secrets():
    game, _ = trained("liars-dice")
    own = ["two", "two", "five", "six", "one"]
    states = [game.start(1, chance=own + [face] * 5) for face in ("two", "three")]
    assert states[0].view(0) == states[1].view(0)
    for level in ("novice", "regular", "expert"):
        players = [rulekit.agent(f"{level}:training=2", seed=1) for _ in states]
        assert players[0].choose(states[0].view(0)) == players[1].choose(states[1].view(0))


def test_the_cache_saves_training_and_damage_costs_only_time(tmp_path):
    game, school = trained("pig")
    path = schools.cache_path(game, BRIEF)
    shares = []
    assert schools.obtain(rulekit.load("pig"), BRIEF, shares.append).to_bytes() == school.to_bytes() and not shares
    data = path.read_bytes()
    path.write_bytes(data[:-900] + bytes(8) + data[-892:])
    assert schools.obtain(rulekit.load("pig"), BRIEF, shares.append).to_bytes() == data
    assert shares == sorted(shares) and shares[-1] == 1 and len(shares) > 10


def test_training_can_be_stopped_and_leaves_nothing_behind():
    def stop(share):
        if share > 0.3:
            raise KeyboardInterrupt

    game = rulekit.load("pig")
    with pytest.raises(KeyboardInterrupt):
        schools.obtain(game, BRIEF, stop)
    assert schools.find(game, BRIEF) is None


def rewritten(school, change):
    arrays = dict(np.load(io.BytesIO(school.to_bytes())))
    description = json.loads(arrays["description"].tobytes())
    change(arrays, description)
    arrays["description"] = np.frombuffer(json.dumps(description).encode(), np.uint8)
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def test_stored_weights_are_checked_and_never_unpickled():
    game, school = trained("pig")
    name = next(iter(school.networks))
    changes = [
        lambda arrays, _: arrays.update({f"{name}.rows": np.array([{"a": 1}], object)}),
        lambda arrays, _: arrays.update({f"{name}.indices": arrays[f"{name}.indices"] + np.int32(10**6)}),
        lambda arrays, _: arrays.pop(f"{name}.heads"),
        lambda _, description: description["styles"]["expert"].update(worlds=10**9),
        lambda _, description: description["styles"].pop("novice"),
    ]
    for data in [b"", pickle.dumps([1]), *(rewritten(school, change) for change in changes)]:
        with pytest.raises(rulekit.LoadError, match=r"`theirs\.npz` is damaged"):
            School.from_bytes(data, "theirs.npz")
    with pytest.raises(rulekit.LoadError, match="later release"):
        School.from_bytes(rewritten(school, lambda _, description: description.update(format=2)), "theirs.npz")
    with pytest.raises(rulekit.LoadError, match="other rules"):
        schools.adopt(rulekit.load("pig:goal=90"), school)
    larger = {name: attrs.evolve(weights, size=weights.size + 1) for name, weights in school.networks.items()}
    schools.adopt(game, School(school.description, larger))
    with pytest.raises(rulekit.LoadError, match="do not fit"):
        play_games(game, "novice:school=0,training=2", 1, 0, 1)


def test_a_damaged_length_of_a_header_does_not_shift_the_weights():
    data = trained("liars-dice")[1].to_bytes()
    at = data.index(b"NUMPY", data.index(b".rows.npy")) + 7
    for shift in range(2, 20, 2):
        with pytest.raises(rulekit.LoadError, match="is damaged"):
            School.from_bytes(data[:at] + bytes([data[at] - shift]) + data[at + 1 :], "theirs.npz")


def test_a_rule_error_in_practice_names_its_line(game_of):
    game = game_of(
        'game over "Count."\nseats 1\nvar n: 0..3 = 0\nstep main:\n  repeat: ask\n'
        'action add(k in 1..2) during main "Add.": n += k\nending done "Three.": seat wins when n == 3\n'
    )
    with pytest.raises(rulekit.RuleError, match=r"game\.rk:6"):
        schools.obtain(game, BRIEF, quietly)


@pytest.mark.parametrize(("variant", "closed"), [("pig:goal=10", False), ("liars-dice:dice=2", True), (BIDS, True)])
@pytest.mark.one_in(2)
def test_the_kernels_keep_within_their_memory_and_learn_the_same_as_plain_python(syllabus, variant, closed):
    plan = syllabus(variant)

    def practise_and_play():
        trainee = Trainee(plan, regime.CLOSED if closed else regime.OPEN, 1, 300_000, closed=closed)
        trainee.train(trainee.plan, quietly)
        learned = trainee.snapshot()
        style = Style("worlds", "c", "a", 5000, 50, 2, trust=0.1) if closed else Style("tree", "c", "", 5000, 50)
        players = [styles.build(plan, style, {"c": learned.critic, "a": learned.actor}, Meter()) for _ in range(2)]
        assert trainee.practice.games > 1 and learned.critic.rows.any()
        return learned.critic.indices.tolist(), play_match(plan.game, players, 1, 0, 1).moves[0] > 0

    compiled = practise_and_play()
    with plain_python():
        assert practise_and_play() == compiled


def test_no_worlds_are_tried_where_listing_the_moves_is_dear(syllabus):
    plan = syllabus("liars-dice")
    dear = Syllabus(plan.game, attrs.evolve(plan.survey, list_price=250_000))
    arena = Arena(dear, 1, quietly)
    assert Fitter(arena, {}, 1).estimate(Style("monte-carlo"), 10, 10) is None and arena.spent == 0


def test_a_payoff_far_beyond_those_of_random_play_still_gives_a_school(game_of):
    game = game_of(
        'game climb "Twenty steps in a row win a fortune."\nseats 1\nvar height: 0..20 = 0\nvar tries: int = 0\n'
        "var luck: 0..999999 = 0\nstep main:\n  repeat:\n    ask\n    tries += 1\n"
        'action up during main "Climb.":\n  height += 1\n  luck = random(0..999999)\n'
        'action slip(n in 1..4) during main "Fall.": height = 0\n'
        'ending over "The top, or 200 tries.": seat wins when height == 20 or tries == 200\n'
        'score high "Climb.": height\npayoff 2000000000 if height == 20 else 0\n'
    )
    school = schools.obtain(game, Enrolment(0, 3), quietly)
    assert School.from_bytes(school.to_bytes(), "school.npz").description == school.description
    assert play_games(game, "expert:school=0,training=3", 1, 0, 20, detail=True).detail.payoffs.mean() > 1e9


def test_a_search_can_leave_its_hidden_moves_to_the_actor(syllabus):
    plan = syllabus("kaisen")
    trainee = Trainee(plan, regime.CLOSED, 1, 5_000_000, closed=True)
    trainee.train(trainee.plan, quietly)

    def moves(style):
        match = Match(plan.game, 1, 0, 1, detail=False, payoffs=True)
        match.seat([[styles.build(plan, style, {"a": trainee.snapshot().actor}, Meter())] for _ in range(2)])
        match.play()
        return match.last_moves()

    acting = moves(Style("actor", actor="a"))
    sharing = moves(Style("greedy", actor="a", score="hunter", worlds=2))
    assert sharing[:6] == acting[:6] and sharing != acting
