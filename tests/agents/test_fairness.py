"""No player can know more than its seat does."""

import pytest

import rulekit
from rulekit.agents.batch import play_games, replay_game
from rulekit.agents.spec import untrained_spec
from rulekit.language import bundled_files
from tests.games.shelf import sampled

EXTRAS = ["kaisen+mines+silent-reports", "kaisen:players=3", "ridge+fog-of-war:rounds=3"]
USUAL = ["kaisen", "liars-dice", "kuhn-poker", "crazy-eights", EXTRAS[0]]
SHORTER = {"hearts": "hearts:limit=30"}


def secret_games():
    """A game has secrets if its file, or one that it uses, declares any."""
    games = [entry.name for entry in bundled_files() if entry.kind == "game"]
    uses = {name: rulekit.language.load_rules(rulekit.language.parse_variant(name)) for name in games}
    return [SHORTER.get(name, name) for name in games if uses[name].of(rulekit.language.syntax.Secret)]


@pytest.mark.parametrize("variant", sampled(secret_games() + EXTRAS, USUAL))
def test_the_same_log_gives_the_same_move(load, variant):
    """Take a move from a simulation, and ask for it again in other games that give its seat the same log."""
    game, others = load(variant), 0
    specs = [str(untrained_spec(game)), "mcts:budget=30,worlds=4"]
    for number, spec in enumerate(specs * (3 if variant == "kuhn-poker" else 1)):
        steps = replay_game(game, spec, 11, number).history[1:80]
        for step in steps[len(steps) // 5 :: max(1, len(steps) // 3)]:
            true = rulekit.State(step.previous)
            view = true.view(step.seat)
            for world in view.worlds(2, seed=number):
                assert world.view(step.seat) == view
                assert rulekit.agent(spec, seed=11, number=number).choose(world.view(step.seat)) == step.move
                others += world.words != true.words
    assert others


def test_an_agent_moves_alike_whatever_it_was_asked_before(load):
    game, veteran = load("kaisen"), rulekit.agent("greedy", seed=3)
    history = replay_game(game, "random", 1, 0).history
    for step in (history[40], history[20], history[20], history[21], history[60]):
        view = rulekit.State(step).view(rulekit.State(step).player)
        assert veteran.choose(view) == rulekit.agent("greedy", seed=3).choose(view)


GUESS = """game guess "Call a number that is hidden, or still to be rolled."
param rolled_first "The number is rolled before the call." = true
seats 1
var number: 1..4 = 1
var called: 1..4? = none
secret cup "Nobody sees the number.": number seen by nobody
step main:
  if rolled_first: number = random(1..4)
  ask
action call(n in 1..4) during main "Call it.":
  if not rolled_first: number = random(1..4)
  called = n
ending right "A right call wins.": me wins when called == number
ending wrong "A wrong call loses.": me loses when called != none
score correct "Be right.": 1 if called == number else 0
"""


@pytest.mark.parametrize("rolled_first", ["true", "false"])
def test_no_player_foresees_or_peeks_at_a_roll(game_of, rolled_first):
    game = game_of(GUESS.replace("= true", f"= {rolled_first}"))
    for spec in ("greedy", "monte-carlo:budget=40", "mcts:budget=40"):
        assert 0.2 < play_games(game, spec, 1, 0, 1000).winners.mean() < 0.3
