"""Measure rulekit beside OpenSpiel in one run, and print each figure as a ratio with its target.

    python benchmarks/speed.py                      # everything: about eight minutes
    python benchmarks/speed.py random --map FILE    # one part; TUBSTAP is also played on that map

Times are CPU time on one core, the best of three, except where a row is about wall time.
"""

import argparse
import json
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from unittest import mock

import pyspiel

import rulekit
from rulekit.engine.native import module_text
from rulekit.files import bundled
from rulekit.language import bundled_files
from rulekit.program.abi import Entry

PEERS = {"connect-four": 10, "othello": 10, "breakthrough": 5, "tic-tac-toe": 4, "hex": 3}
PEERS |= {"chess": 3, "go": 3, "backgammon": 3, "kalah": 3}
PEER_NAMES = {"go": "go(board_size=9)", "kalah": "mancala"}
OWN = {"kaisen": 3, "battleship": 3, "schotten-totten": 0.5, "ridge": 0.5, "battle-line": 0.25, "tubstap": None}
SECONDS = 0.6  # of work in each timed run


def row(what, measured, ratio, target=None, *, at_most=False):
    met = "" if target is None else "met" if (ratio <= target if at_most else ratio >= target) else "MISSED"
    goal = "" if target is None else f"{'≤' if at_most else '≥'} {target:g}"
    print(
        f"| {what} | {measured} | {ratio:,.{2 if ratio < 10 else 1 if ratio < 100 else 0}f} | {goal} | {met} |",
        flush=True,
    )


def best(work, clock=time.process_time, runs=3):
    times = []
    for _ in range(runs):
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


def our_rate(game, seconds=SECONDS):
    """Uniformly random moves a second, through `rulekit.simulate`."""

    def play(games):
        return rulekit.simulate(game, agents=["random"], games=games, seed=1, jobs=1)

    play(games := 1)
    while (spent := best(partial(play, games), runs=1)[0]) < seconds / 4:
        games *= 4
    spent, result = best(lambda: play(max(1, round(games * seconds / spent))))
    return result.games * result.mean_moves / spent


def searcher(name, simulations, rollouts):
    game = pyspiel.load_game(PEER_NAMES.get(name, name.replace("-", "_")))
    evaluator = pyspiel.RandomRolloutEvaluator(rollouts, 1)
    bot = pyspiel.MCTSBot(game, evaluator, 2, simulations, 1000, False, 1, False)
    start = game.new_initial_state()
    while start.is_chance_node():  # the bot crashes the process if it is asked to move for chance
        start.apply_action(start.legal_actions()[0])
    return lambda: bot.mcts_search(start)


@cache
def peer_rate(name):
    """OpenSpiel's rate, wholly in C++: one simulation with n rollouts plays n random games."""
    length = rulekit.simulate(rulekit.load(name), agents=["random"], games=20_000, seed=1, jobs=1).mean_moves
    games = max(100, round(200 * SECONDS / best(searcher(name, 1, 200))[0]))
    return games * length / best(searcher(name, 1, games))[0]


def random_play(options):
    for name, target in PEERS.items():
        ours, theirs = our_rate(rulekit.load(name)), peer_rate(name)
        row(f"{name}, × OpenSpiel", f"{ours / 1e6:.1f} M against {theirs / 1e6:.2f} M moves/s", ours / theirs, target)
    games = [(name, rulekit.load(name), target) for name, target in OWN.items()]
    games += [
        (f"tubstap on {path.name}", rulekit.load("tubstap", params={"map": str(path)}), 0.25) for path in options.map
    ]
    for name, game, target in games:
        ours = our_rate(game)
        row(
            f"{name}, × OpenSpiel's Connect Four",
            f"{ours / 1e6:.2f} M moves/s",
            ours / peer_rate("connect-four"),
            target,
        )
    native, slow = (our_rate(rulekit.load("kaisen", engine=engine)) for engine in ("native", "interpreter"))
    row("kaisen, native × interpreter", f"interpreter: {slow:,.0f} moves/s", native / slow, 100)


def search(options):
    simulations, view = 20_000, rulekit.load("connect-four").start(seed=1).view(0)
    (player := rulekit.agent(f"mcts:budget={simulations}", seed=1)).choose(view)
    ours, theirs = best(lambda: player.choose(view))[0], best(searcher("connect-four", simulations, 1))[0]
    rates = f"{simulations / ours:,.0f} against {simulations / theirs:,.0f} simulations/s"
    row("mcts on connect-four, × MCTSBot", rates, theirs / ours, 8)
    variants = ["kaisen", "kaisen+torpedo-limit"]
    rulekit.compare(variants, games=10, seed=1, jobs=1)
    spent, _ = best(lambda: rulekit.compare(variants, games=2000, seed=1, jobs=1), runs=1)
    moves = spent * peer_rate("connect-four") / 1e6
    row(
        "2 × 2,000 Kaisen games, default players, in millions of OpenSpiel moves",
        f"{spent:.1f} s",
        moves,
        150,
        at_most=True,
    )


def hand_written(options):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "playouts"
        subprocess.run(
            ["cc", "-O3", "-march=native", Path(__file__).with_name("playouts.c"), "-o", program], check=True
        )
        for name, games in (("connect-four", 2_000_000), ("othello", 200_000), ("breakthrough", 500_000)):
            runs = [subprocess.check_output([program, name, str(games)]).split() for _ in range(3)]
            moves, seconds = int(runs[0][0]), min(float(run[1]) for run in runs)
            game = rulekit.load(name)
            length = rulekit.simulate(game, agents=["random"], games=20_000, seed=1, jobs=1).mean_moves
            assert abs(moves / games / length - 1) < 0.01, "the two must play the same game"
            ours, theirs = our_rate(game), moves / seconds
            row(f"{name}, share of C", f"{ours / 1e6:.1f} M against {theirs / 1e6:.1f} M moves/s", ours / theirs, 0.5)


def cores(options):
    """Two cores may be two threads of one, or be shared with others, so unrelated processes set the bar."""
    game = rulekit.load("connect-four")
    spin = [sys.executable, "-c", "sum(n * n % 7 for n in range(20_000_000))"]

    def play(jobs):
        return rulekit.simulate(game, agents=["expert"], games=200, seed=1, jobs=jobs)

    def unrelated(count):
        return [child.wait() for child in [subprocess.Popen(spin) for _ in range(count)]]

    play(2)
    one, two = (best(partial(play, jobs), time.perf_counter, runs=2)[0] for jobs in (1, 2))
    alone, together = (best(partial(unrelated, count), time.perf_counter, runs=2)[0] for count in (1, 2))
    ours, theirs = one / two, 2 * alone / together
    row("two cores with `expert`, share of two processes' gain", f"{ours:.2f} against {theirs:.2f}", ours / theirs, 0.9)


def python(*arguments, cache=None):
    environment = os.environ | ({"RULEKIT_CACHE": cache} if cache else {})
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    return subprocess.check_output([sys.executable, *arguments], text=True, stderr=subprocess.DEVNULL, env=environment)


def command_time(*arguments, cache=None):
    """The CPU seconds of a command, start-up and all, and what it printed."""
    before = os.times()
    printed = python("-m", "rulekit", *arguments, cache=cache)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, printed


def wait(what, seconds, target):
    moves = seconds * peer_rate("connect-four") / 1e6
    row(f"{what}, in millions of OpenSpiel moves", f"{seconds:.2f} s", moves, target, at_most=True)


def waits(options):
    with tempfile.TemporaryDirectory() as folder:
        variants = "kaisen", "kaisen+torpedo-limit"
        seconds, _ = command_time("compare", *variants, "--games", "20", "--agents", "greedy", cache=folder)
        wait("the first `compare`, of 20 games", seconds, 20)
        path = Path(folder) / "kaisen.rk"
        times = []
        for number in range(3):
            # A new ending changes the code, so nothing that has been compiled before can be used again.
            ending = f'\nending edited "An edit.": nobody wins when turns == {10**6 + number}\n'
            path.write_text((bundled("variants") / "kaisen" / "kaisen.rk").read_text("utf-8") + ending, "utf-8")
            times.append(command_time("check", str(path), cache=folder)[0])
        wait("edit, then `check`, of Kaisen", min(times), 1.5)
        checked = json.loads(command_time("check", "deck-builder", "--seconds", "3", "--json")[1])
        row("games of `check --seconds 3` on the deck-builder", "", checked["variants"][0]["games"], 200)


def compiling(options):
    """From the rule files to a first random game, with nothing cached but the parser's tables."""
    variants = [file.name for file in bundled_files() if file.kind == "game"]
    rules = [f"{file.amends}+{file.name}" for file in bundled_files() if file.kind == "rule"]
    # House rules are many, so only those that make the most code are timed.
    variants += sorted(rules, key=lambda rule: len(module_text(rulekit.load(rule).program, (Entry.BATCH,))))[-6:]
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, RULEKIT_CACHE=empty):
        rulekit.simulate("tic-tac-toe+wild", agents=["random"], games=1, jobs=1)
        times = {
            name: best(partial(rulekit.simulate, name, agents=["random"], games=1, jobs=1), runs=1)[0]
            for name in variants + options.variant
        }
    ranked = sorted(times, key=times.get)
    for what, name in [("median", ranked[len(ranked) // 2]), *(("slowest", name) for name in ranked[-3:])]:
        wait(f"compiling {name}, {what}", times[name], 10)


def memory(options):
    code = (
        "import re, sys, rulekit; rulekit.simulate(sys.argv[1], agents=[sys.argv[2]], games=int(sys.argv[3]), seed=1);"
        "print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    )
    if sys.platform == "linux":
        few, many = (int(python("-c", code, "connect-four", "random", str(n))) / 1024 for n in (10**4, 10**7))
        row(
            "peak memory, 10 million games against 10,000",
            f"{many:.0f} MB and {few:.0f} MB",
            many / few,
            1.1,
            at_most=True,
        )
        heavy = int(python("-c", code, "battle-line", "greedy:score=builder,worlds=2", "4")) / 1024
        row("peak MB, battle-line with greedy players", "", heavy, 500, at_most=True)


def battlefield(folder, side, units):
    """A TUBSTAP map with mixed terrain, and armies that face each other."""
    rng, kinds = random.Random(1), ("infantry", "panzer", "cannon", "antiair", "attacker", "fighter")
    rows = [[0, *(rng.choice((1, 1, 1, 3, 5)) for _ in range(side)), 0] for _ in range(side)]
    records = [f"SIZEX[{side + 2}]", f"SIZEY[{side + 2}]", "TURNLIMIT[20]", "HPTHRESHOLD[0]"]
    records += [f"MAP[{','.join(map(str, codes))}]" for codes in ([0] * (side + 2), *rows, [0] * (side + 2))]
    for n in range(units // 2):
        y, x = divmod(n, side)
        records += [
            f"UNIT[{x + 1},{y + 1},{kinds[n % 6]},0,10,0]",
            f"UNIT[{side - x},{side - y},{kinds[n % 6]},1,10,0]",
        ]
    (path := Path(folder) / f"{side}-{units}.tbsmap").write_text(";".join(records))
    return f"tubstap:map={path}"


def growth(options):
    @cache
    def measured(variant):
        with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, RULEKIT_CACHE=empty):
            game = rulekit.load(variant)
            compiling, _ = best(
                lambda: rulekit.simulate(rulekit.load(variant), agents=["random"], games=1, seed=1), runs=1
            )
            rate = our_rate(game, SECONDS / 2)
        return 1 / rate, compiling

    with tempfile.TemporaryDirectory() as folder:
        wide, fleet = "width=16,height=16", "warships=10,destroyers=10,submarines=10"
        crowd = Path(__file__).with_name("games") / "crowd.rk"
        pairs = {
            "kaisen, 10 × the cells": ("kaisen", f"kaisen:{wide}"),
            "kaisen, 10 × the pieces": (f"kaisen:{wide}", f"kaisen+big-fleet:{wide},{fleet}"),
            "tubstap, 10 × the cells": (battlefield(folder, 6, 12), battlefield(folder, 19, 12)),
            "tubstap, 10 × the pieces": (battlefield(folder, 19, 12), battlefield(folder, 19, 120)),
            "go, 10 × the cells": ("go:board_size=6", "go:board_size=19"),
            "crowd, 10 × the cards": (f"{crowd}", f"{crowd}:pack=1000"),
            "crowd, 10 × the seats": (f"{crowd}", f"{crowd}:players=30"),
        }
        for what, pair in pairs.items():
            before, after = map(measured, pair)
            times = f"{before[0] * 1e9:,.0f} to {after[0] * 1e9:,.0f} ns"
            row(f"{what}: time a move", times, after[0] / before[0], 15, at_most=True)
            times = f"{before[1]:.1f} to {after[1]:.1f} s"
            row(f"{what}: compile time", times, after[1] / before[1], 10, at_most=True)


PARTS = {
    "random": random_play,
    "search": search,
    "cores": cores,
    "c": hand_written,
    "waits": waits,
    "compiling": compiling,
    "memory": memory,
    "growth": growth,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--map", type=Path, action="append", default=[], help="a .tbsmap file, such as map01.tbsmap")
    parser.add_argument("--variant", action="append", default=[], help="another variant whose compiling is timed")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(f"OpenSpiel's Connect Four: {peer_rate('connect-four') / 1e6:.2f} M moves/s\n")
    print("| What | Measured | Figure | Target | |\n|---|---|--:|--:|---|")
    for name in options.parts or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
