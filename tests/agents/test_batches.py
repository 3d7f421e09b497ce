import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import pytest

import rulekit
from rulekit.agents.batch import play_games, replay_game, resolve_agents, split_agents, styles
from rulekit.program import abi

RACE = """game race "Add to your total."
seats 2
var seat.total: int = 0
var moves: int = 0
def gain: 1 if moves == 0 else 2 if moves == 1 else 0 if moves < 4 else 5 if moves == 4 else 0
step main:
  repeat:
    for me in seat: ask
action add during main "Add.":
  me.total += gain
  moves += 1
ending over "The higher total wins.": best(p.total for p in seat) wins when moves == 6
score total "Be ahead.": me.total
"""

TRAP = """game trap "One move in the third round divides by zero."
seats 1
var rounds: int = 0
var share: int = 0
step main:
  repeat: ask
action split(n in 0..9) during main "Split.":
  rounds += 1
  if rounds == 3: share = 10 / n
ending over "Over.": me wins when rounds == 3
"""


def columns(batch):
    return {name: value.tolist() for name, value in attrs.asdict(batch).items() if isinstance(value, np.ndarray)}


@pytest.mark.parametrize("variant", ["tic-tac-toe", "kaisen", "pig", "liars-dice"])
def test_the_referee_plays_the_random_games_that_the_engine_plays(load, variant):
    plain, watched = (play_games(load(variant), ["random"], 7, 3, 20, detail=detail) for detail in (False, True))
    assert columns(plain) == columns(watched)


@pytest.mark.parametrize(("variant", "agents"), [("kaisen", "greedy,random"), ("tic-tac-toe", "mcts:budget=20")])
def test_a_game_depends_on_its_number_and_not_on_its_batch_or_thread(load, variant, agents):
    game = load(variant)
    whole = play_games(game, agents, 5, 0, 8).digest.tolist()
    with ThreadPoolExecutor(2) as pool:
        apart = pool.map(lambda n: int(play_games(game, agents, 5, n, 1, detail=True).digest[0]), range(8))
    assert list(apart) == whole
    assert play_games(game, agents, 6, 0, 8).digest.tolist() != whole


@pytest.mark.parametrize(
    ("variant", "agents"), [("kaisen", "random"), ("kaisen", "greedy"), ("pig", "monte-carlo:budget=8")]
)
def test_any_game_can_be_replayed_from_its_number(load, variant, agents):
    game = load(variant)
    batch, state = play_games(game, agents, 2, 10, 3, detail=True), replay_game(game, agents, 2, 12)
    digest = 0
    for step in state.history[1:]:
        digest = abi.mix(digest, step.move.code)
    assert (digest, state.last.number) == (batch.digest[2], batch.moves[2])
    assert sum(1 << seat for seat in state.winners) == batch.winners[2]
    assert list(state.payoffs) == batch.detail.payoffs[2].tolist()
    assert sum(len(rulekit.State(step).legal_moves()) for step in state.history) == batch.detail.choices[2]


def test_both_engines_give_the_same_batch(load):
    games = load("tic-tac-toe"), load("tic-tac-toe", engine="interpreter")
    for agents in ("random", "mcts:budget=10,random"):
        native, interpreted = (columns(play_games(game, agents, 1, 0, 5)) for game in games)
        assert native == interpreted


def test_leads_and_comebacks(game_of):
    detail = play_games(game_of(RACE), "random", 0, 0, 1, detail=True).detail
    assert (detail.choices[0], detail.lead_changes[0], detail.comeback[0]) == (6, 2, 1)
    early = play_games(
        game_of(RACE.replace("moves < 4 else 5 if moves == 4", "moves < 2 else 5 if moves == 2")),
        "random",
        0,
        0,
        1,
        detail=True,
    )
    assert (early.detail.lead_changes[0], early.detail.comeback[0]) == (2, 0)


def test_cell_uses_count_each_cell_argument(load):
    game = load("tic-tac-toe")
    uses = np.zeros((2, 9), int)
    for number in range(4):
        for step in replay_game(game, "random", 1, number).history[1:]:
            uses[step.seat, game.program.board.names.index(step.move.arguments[0])] += 1
    assert play_games(game, "random", 1, 0, 4, detail=True).detail.cell_uses.tolist() == [uses.tolist()]


def test_a_rule_error_names_its_game_and_seed(game_of):
    game, messages = game_of(TRAP), set()
    for detail in (False, True):
        with pytest.raises(rulekit.RuleError, match=r"(?s)game.rk:9.*game \d+ of seed 4") as caught:
            play_games(game, "random", 4, 0, 200, detail=detail)
        messages.add(str(caught.value))
    assert len(messages) == 1
    for agent in ("mcts", "monte-carlo"):
        with pytest.raises(rulekit.RuleError, match=r"(?s)game.rk:9.*looked ahead.*game 0 of seed 4"):
            play_games(game, agent, 4, 0, 1)


def test_a_game_without_end_is_unfinished(game_of):
    game = game_of(RACE.replace("moves == 6", "moves < 0"))
    batch = play_games(game, "greedy", 0, 0, 1, detail=True)
    assert (batch.moves[0], batch.ending[0], batch.winners[0]) == (100_000, 0, 0)


def test_no_games(load):
    assert len(play_games(load("kaisen"), "greedy", 0, 0, 0, detail=True)) == 0


def test_random_games_need_no_kernel():
    program = """import sys, rulekit
from rulekit.agents.batch import play_games
game = rulekit.load("tic-tac-toe")
play_games(game, "random", 1, 0, 10)
rulekit.Record.of(game.start())
rulekit.agent("random").choose(game.start().view(0))
assert "rulekit.kernels.bridge" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_agents_are_spelled_out(load):
    game = load("kaisen")
    assert resolve_agents(game, ["default"]) == ("greedy:score=hunter",) * 2
    assert resolve_agents(game, "default:score=careful, ＭＣＴＳ : worlds=8,budget=5_000") == (
        "greedy:score=careful",
        "mcts:budget=5000,worlds=8",
    )
    assert split_agents("mcts:budget=5,depth=2,my.Bot:a=1,b=2,random") == [
        "mcts:budget=5,depth=2",
        "my.Bot:a=1,b=2",
        "random",
    ]
    assert styles(game)[:2] == ("greedy:score=hunter", "greedy:score=careful")


@pytest.mark.parametrize(
    ("agents", "message"),
    [
        ("gredy", "Did you mean `greedy`"),
        ("", "There is no agent"),
        ("random,random,random", "2 seats, but 3 agents"),
        ("random:budget=3", "takes no options"),
        ("mcts:budgt=3", "Did you mean `budget`"),
        ("mcts:budget=0", "from 1 to 1,000,000"),
        ("mcts:budget=lots", "not `lots`"),
        ("mcts:budget=" + "9" * 5000, "from 1 to 1,000,000"),
        ("mcts:budget", "NAME=VALUE"),
        ("mcts:budget=1,budget=2", "twice"),
        ("greedy:score=carefull", "Did you mean `careful`"),
        ("no_such_module.Bot", "Cannot import"),
        ("os.getcwd", "not an agent"),
        ([3], "named by a text"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_wrong_agent_is_refused(load, agents, message):
    with pytest.raises(rulekit.LoadError, match=message):
        resolve_agents(load("kaisen"), agents)


def test_greedy_needs_a_score(game_of):
    with pytest.raises(rulekit.LoadError, match="needs a `score`"):
        resolve_agents(game_of(TRAP), "greedy")


@pytest.mark.parametrize("player", ["os.path.join", "default", "mcts:budget=0"])
def test_a_rule_file_names_only_a_sound_built_in_player(game_of, player):
    with pytest.raises(rulekit.LoadError, match=r"game.rk:11"):
        resolve_agents(game_of(f'{TRAP}player "{player}"\n'), "default")
