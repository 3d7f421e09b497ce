"""What the lab adds to the games themselves: time, the gain from a second core, and memory as a run grows.

python benchmarks/lab_scaling.py
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import rulekit
from rulekit.agents.batch import play_games

PEAK = """
import resource, sys, rulekit
games, out = int(sys.argv[1]), sys.argv[2]
rulekit.{call}
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""
CALLS = {
    "simulate": ("simulate('tic-tac-toe', 'random', games).metrics", 10**7),
    "compare": ("compare(['tic-tac-toe', 'tic-tac-toe'], 'random', games // 2)", 10**7),
    "compare with out": ("compare(['tic-tac-toe', 'tic-tac-toe'], 'random', games // 2, out=out)", 10**7),
}


def best_times(clock: Callable[[], float], *runs: Callable[[], object]) -> list[float]:
    """The runs take turns, so that a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(5):
        for run, taken in zip(runs, times, strict=True):
            began = clock()
            run()
            taken.append(clock() - began)
    return list(map(min, times))


def overhead(name: str, games: int) -> None:
    game, size = rulekit.load(name), games // 50
    bare, whole = best_times(
        time.process_time,
        lambda: [len(play_games(game, "random", 1, first, size)) for first in range(0, games, size)],
        lambda: rulekit.simulate(game, "random", games, jobs=1),
    )
    print(f"{name}: simulate takes {whole / bare:.2f} × the games alone ({games / whole:,.0f} games a second)")


def two_jobs(name: str, agents: str, games: int) -> None:
    game = rulekit.load(name)
    one, two = best_times(
        time.perf_counter, *(lambda n=n: rulekit.simulate(game, agents, games, jobs=n) for n in (1, 2))
    )
    print(f"{name}, {agents}: two jobs are {one / two:.2f} × as fast as one")


def peak(call: str, games: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        return float(subprocess.check_output([sys.executable, "-c", PEAK.format(call=call), str(games), out]))


def main() -> None:
    overhead("tic-tac-toe", 3_000_000)
    overhead("kaisen", 20_000)
    two_jobs("tic-tac-toe", "random", 5_000_000)
    two_jobs("kaisen", "random", 40_000)
    two_jobs("kaisen", "default", 200)
    for name, (call, most) in CALLS.items():
        print(f"{name}: {peak(call, 10_000):.0f} MB at 10,000 games, {peak(call, most):.0f} MB at {most:,}")


if __name__ == "__main__":
    main()
