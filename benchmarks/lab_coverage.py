"""How often the lab's intervals hold an exact truth, and how often it calls a rule that changes nothing a change.

python benchmarks/lab_coverage.py [SEEDS]
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from scipy.stats import binomtest

import rulekit

TRUTHS = {
    "tic-tac-toe": {"first_seat_score": (737 + 160 / 2) / 1260, "draw_rate": 160 / 1260, "moves": 3203 / 420},
    "battleship": {"first_seat_score": 0.54761, "moves": 195.311},
}

# An action that is never legal leaves the game as it is, but changes how random moves are drawn. So the two variants
# play different games, and differ by luck alone.
PLACEBO = """rule placebo amends {game} "Adds a move that nobody can make."
var placebo_key: int = 0
action placebo(n in 1..3) during {step} "Never legal.":
  require ready "It is never ready.": n * placebo_key > 1
  step reset: placebo_key = n
"""


def with_placebo(name: str, folder: Path) -> rulekit.Game:
    path = folder / f"placebo-{name}.rk"
    path.write_text(PLACEBO.format(game=name, step=rulekit.load(name).program.asks[-1].name))
    return rulekit.load(name, [path])


def report(what: str, hits: list[bool]) -> None:
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    print(f"{what:72} {sum(hits) / len(hits):6.1%}  ({low:.1%} to {high:.1%}, {len(hits):,} seeds)", flush=True)


def coverage(name: str, games: int, seeds: int) -> None:
    game, hits = rulekit.load(name), defaultdict(list)
    for seed in range(seeds):
        figures = rulekit.simulate(game, "random", games, seed, jobs=1).metrics
        for metric, truth in TRUTHS[name].items():
            hits[metric].append(figures[metric].low <= truth <= figures[metric].high)
    for metric, found in hits.items():
        report(f"covered: {name}, {games:,} games, {metric}", found)


def false_findings(name: str, games: int, seeds: int, folder: Path) -> None:
    variants = [rulekit.load(name), with_placebo(name, folder)]
    called, covered = [], defaultdict(list)
    for seed in range(seeds):
        result = rulekit.compare(variants, "random", games, seed, jobs=1)
        assert all(caution.kind != "never-bit" for caution in result.cautions), "the placebo must change the draws"
        called.append(any(difference.significant for difference in result.differences))
        for metric in ("first_seat_score", "moves", "choices"):
            covered[metric].append(result.difference(metric).low <= 0 <= result.difference(metric).high)
    for metric, found in covered.items():
        report(f"covered: {name} against a placebo, {games:,} games, {metric}", found)
    report(f"called a change: {name} against a placebo, {games:,} games, any of {len(result.differences)}", called)


def main(seeds: int) -> None:
    for name, games in (
        ("tic-tac-toe", 100),
        ("tic-tac-toe", 2000),
        ("tic-tac-toe", 20_000),
        ("battleship", 100),
        ("battleship", 500),
    ):
        coverage(name, games, seeds)
    with tempfile.TemporaryDirectory() as folder:
        for name, games in (("tic-tac-toe", 2000), ("kaisen", 100)):
            false_findings(name, games, seeds // 2, Path(folder))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
