import pickle
import subprocess
import sys
import threading
from functools import reduce
from itertools import pairwise
from operator import add
from pathlib import Path

import numpy as np
import pytest

import rulekit
from rulekit import limits
from rulekit.agents.batch import play_games
from rulekit.lab import Cancelled
from rulekit.lab.running.task import Task, play_task


def test_counts_are_those_of_the_games():
    game = rulekit.load("./dash.rk+limit")
    result, batch = rulekit.simulate(game, "random", 5000, 7), play_games(game, "random", 7, 0, 5000)
    assert result.wins == [(batch.winners == 1).sum(), (batch.winners == 2).sum()]
    assert result.draws == (batch.winners == 0).sum() > 0
    assert result.mean_moves == batch.moves.mean() == result.metrics["moves"].value
    assert result.metrics["first_seat_score"].value == (result.wins[0] + result.draws / 2) / 5000
    assert result.metrics["metric.gap"].value == batch.metrics.mean()
    assert result.results[0].longest_game == batch.moves.argmax()
    assert result.replay(4321).last.number == batch.moves[4321]
    assert pickle.loads(pickle.dumps(result)) == result


def test_random_tic_tac_toe_meets_its_exact_figures():
    figures = rulekit.simulate("tic-tac-toe", "random", 200_000, seed=1).metrics
    for name, truth in {"first_seat_score": 817 / 1260, "draw_rate": 160 / 1260, "moves": 3203 / 420}.items():
        assert abs(figures[name].value - truth) < figures[name].high - figures[name].low < 0.02


def test_a_tally_does_not_depend_on_the_batches(dash):
    game = rulekit.load(dash)

    def tally(*cuts):
        tasks = (Task("dash", ("random",), 1, a, b - a, groups=64) for a, b in pairwise(cuts))
        return reduce(add, (play_task(game, task).tally for task in tasks))

    whole = tally(0, 3000)
    for cut in (tally(0, 1, 5, 63, 64, 200, 2047, 2050, 3000), tally(0, 100, 3000)):
        assert (cut.games, cut.longest) == (whole.games, whole.longest)
        assert all(np.array_equal(getattr(cut, part), getattr(whole, part)) for part in ("sums", "lengths", "traces"))


def test_jobs_and_detail_change_no_game(dash):
    one, three = (rulekit.simulate(dash, "random", 20_000, 3, jobs) for jobs in (1, 3))
    assert one.to_json() == three.to_json()
    detailed = rulekit.simulate(dash, "random", 20_000, 3, detail=True)
    assert detailed == one
    assert detailed.metrics["choices"].value == 2
    assert rulekit.simulate(dash, "random", 20_000, 4) != one


def test_counting_needs_no_scipy_or_kernel():
    program = (
        "import rulekit, sys, rulekit.lab\n"
        "assert 'numpy' not in sys.modules\n"
        "rulekit.simulate('./dash.rk', 'random', 10).wins\n"
        "assert not {'scipy', 'rulekit.kernels.bridge', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_progress_and_cancel(dash):
    seen, cancel = [], threading.Event()
    rulekit.simulate(dash, "random", 500, jobs=1, progress=lambda *counts: seen.append(counts))
    assert seen == sorted(seen) and (seen[0], seen[-1]) == ((0, 500), (500, 500))
    with pytest.raises(Cancelled):
        rulekit.simulate(dash, "random", 10**11, progress=lambda done, _: done and cancel.set(), cancel=cancel)


def test_defeats_unfinished_games_and_missing_metrics():
    Path("fate.rk").write_text(
        'game fate "Fall, win, or wander for ever."\nseats 1\nvar lot: 0..3 = 0\n'
        "step main:\n  step cast: lot = random(1..3)\n  repeat: ask\n"
        'action wait during main "Wait.":\n  step rest: lot = lot\n'
        'ending fall "Lost.": seat loses when lot == 1\nending rise "Won.": me wins when lot == 2\n'
        'metric prize "Only for a win.": 10 if lot == 2 else none\n'
    )
    result = rulekit.simulate("./fate.rk", "random", 60)
    assert result.draws == 0 and min(result.wins[0], result.defeats, result.unfinished) > 0
    assert result.wins[0] + result.defeats + result.unfinished == 60
    assert result.mean_moves == result.unfinished * limits.GAME_MOVES / 60
    assert result.metrics["metric.prize"].value == 10
    assert {caution.kind for caution in result.cautions} == {"unfinished", "near-copies", "few-games"}


def test_one_game_gives_valid_json(dash):
    assert '"high": null' in rulekit.simulate(dash, "random", 1).to_json()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 0}, "`games` is a whole number from 1"),
        ({"games": 2.5}, "not 2.5"),
        ({"seed": "x"}, "`seed` is a whole number"),
        ({"jobs": 0}, "`jobs` is a whole number"),
        ({"agents": ["random"] * 3}, "has 2 seats, but 3 agents"),
        ({"agents": []}, "names no agent"),
        ({"agents": [len]}, "a text or a list of texts"),
        ({"precision": 2}, "write 0.02 or 2%"),
        ({"skill": "greedy"}, "names two agents"),
    ],
)
def test_bad_options(dash, options, message):
    with pytest.raises(rulekit.RulekitError, match=message):
        rulekit.simulate(dash, **options)


def test_a_rule_error_names_its_game():
    with pytest.raises(rulekit.RuleError, match=r"(?s)broken.rk:2.*game \d+ of seed 5"):
        rulekit.simulate("./dash.rk+broken", "random", 1000, 5, jobs=2)
