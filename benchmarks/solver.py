"""Measure the solver against published answers, and its CFR beside OpenSpiel's in one run.

    python benchmarks/solver.py             # everything: about eight minutes
    python benchmarks/solver.py duels cfr   # some parts

Times are CPU time on one core. They include compiling the rules, except in the race with OpenSpiel.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pyspiel

import rulekit
from rulekit.agents.match import play_match
from rulekit.agents.solving.answers import answer
from rulekit.agents.solving.cfr import minimise, new_regrets
from rulekit.agents.solving.keys import find
from rulekit.agents.solving.methods import solve_in
from rulekit.agents.solving.workspace import Workspace

GAMES = Path(__file__).with_name("games")
MINUTE = 60
# By width and height: the first seat's value, from Tromp's table.
CONNECT_FOUR = {
    (4, 4): 0, (5, 4): 0, (6, 4): -1, (7, 4): 0, (4, 5): 0, (5, 5): 0, (6, 5): 0, (4, 6): 0, (5, 6): 0,
}  # fmt: skip
HEX = {3: "C1 A2 B2 C2 A3", 4: "D1 C2 B3 A4"}
FACES = ("one", "two", "three", "four", "five", "six")
RANKS = ("jack", "queen", "king")


class Peer(NamedTuple):
    """A game that both libraries have."""

    ours: str
    theirs: str
    value: float
    target: float  # exploitability
    outcome: Callable[[int], str] | None  # our names for their outcomes of chance, and
    move: Callable[[list[str], int], str]  # for their actions, given our legal moves


def liars_move(legal, action):
    return "challenge" if action == 12 else f"bid {action // 6 + 1} {FACES[action % 6]}"


def kuhn_move(legal, action):
    return (("check", "bet") if "bet" in legal else ("fold", "call"))[action]


def bids(cards):
    theirs = f"turn_based_simultaneous_game(game=goofspiel(num_cards={cards},imp_info=True,points_order=descending))"
    return Peer(f"{GAMES / 'sealed-bids.rk'}:cards={cards}", theirs, 0, 0.005, None, lambda _, n: f"bid {n + 1}")


PEERS = {
    "kuhn poker": Peer("kuhn-poker", "kuhn_poker", -1 / 18, 0.001, RANKS.__getitem__, kuhn_move),
    "liar's dice, 1 die": Peer(
        f"liars-dice+{GAMES / 'wild-sixes.rk'}:dice=1", "liars_dice", -7 / 258, 0.005, FACES.__getitem__, liars_move
    ),
    "sealed bids, 4 cards": bids(4),
    "sealed bids, 5 cards": bids(5),
}


def load_peer(name, **params):
    return rulekit.load(PEERS[name].ours, params=params)


def exploitability_in_open_spiel(name, solution):
    """Walk both games in step, to write our strategy as one of their policies."""
    peer = PEERS[name]
    game = pyspiel.load_game(peer.theirs)
    policy = {}

    def deal(theirs, chance):
        if not theirs.is_chance_node():
            return walk(theirs, solution.game.start(0, chance))
        for action, _ in theirs.chance_outcomes():
            deal(theirs.child(action), [*chance, peer.outcome(action)])

    def walk(theirs, ours):
        if theirs.is_terminal():
            return
        legal = [str(move) for move in ours.legal_moves()]
        moves = {action: peer.move(legal, action) for action in theirs.legal_actions()}
        if theirs.information_state_string() not in policy:
            odds = {str(move): chance for move, chance in solution.odds(ours.view(ours.player)).items()}
            policy[theirs.information_state_string()] = [(action, odds[move]) for action, move in moves.items()]
        for action, move in moves.items():
            if not (following := theirs.child(action)).is_terminal():
                child = ours.copy()
                child.play(move)
                walk(following, child)

    deal(game.new_initial_state(), [])
    return pyspiel.exploitability(game, policy)


def timed(work, *arguments, **options):
    start = time.process_time()
    result = work(*arguments, **options)
    return result, time.process_time() - start


def row(what, measured, target="", met=None):
    print(f"| {what} | {measured} | {target} | {'' if met is None else 'met' if met else 'MISSED'} |", flush=True)


def duels():
    for (width, height), value in CONNECT_FOUR.items():
        solution, seconds = timed(rulekit.solve, f"connect-four:width={width},height={height}")
        met = solution.values[0] == value and seconds < MINUTE
        row(f"Connect Four, {width} × {height}", f"{solution.values[0]:g} in {seconds:.1f} s", f"{value} in 60 s", met)
    for side, cells in HEX.items():
        answers, seconds = timed(lambda side: answer(rulekit.solve(f"hex:side={side}"), rows=0), side)
        found = " ".join(str(each.move).split()[1] for each in answers.openings if each.keeps_result)
        row(
            f"Hex, {side} × {side}",
            f"{found} in {seconds:.1f} s",
            f"{cells} in 60 s",
            found == cells and seconds < MINUTE,
        )


def dice():
    solution, seconds = timed(rulekit.solve, "pig")
    wins = (1 + solution.values[0]) / 2
    met = abs(wins - 0.530593) < 5e-6 and seconds < MINUTE
    row("Pig to 100", f"{wins:.7f} in {seconds:.1f} s", "0.530593 in 60 s", met)


def secrets():
    for name, peer in PEERS.items():
        solution, seconds = timed(rulekit.solve, load_peer(name))
        theirs = exploitability_in_open_spiel(name, solution)
        met = theirs < peer.target and abs(theirs - solution.exploitability) < 1e-9
        measured = f"{solution.exploitability:.3g} in {seconds:.1f} s; OpenSpiel finds {theirs:.3g}"
        row(f"Exploitability, {name}", measured, f"< {peer.target}", met)
        met = abs(solution.values[0] - peer.value) <= solution.error
        row(f"Value, {name}", f"{solution.values[0]:.6f} ± {solution.error:.1g}", f"{peer.value:.6f}", met)


def their_seconds(peer, target):
    """Setting up and iterating. Their measuring of the exploitability is left out, though ours counts."""
    game = pyspiel.load_game(peer.theirs)
    solver, seconds = timed(pyspiel.CFRPlusSolver, game)
    iterations = 0
    while True:
        for _ in range(1 + iterations // 10):
            seconds += timed(solver.evaluate_and_update_policy)[1]
            iterations += 1
        if pyspiel.exploitability(game, solver.average_policy()) <= target:
            return seconds


def cfr():
    races = [("kuhn poker", 1e-3), ("kuhn poker", 1e-5), ("liar's dice, 1 die", 5e-3), ("sealed bids, 5 cards", 5e-3)]
    for name, target in races:
        game = load_peer(name)
        rulekit.solve(game, tolerance=1)
        _, ours = timed(rulekit.solve, game, tolerance=target)
        theirs = their_seconds(PEERS[name], target)
        measured = f"{ours:.3g} s against {theirs:.3g} s: {theirs / ours:.1f} times as fast"
        row(f"CFR to {target:g}, {name}", measured, "≥ 10", theirs >= 10 * ours)


def agent_exploitability(solution, name, tries):
    """Sample an agent's move in each situation, and measure that policy by best responses."""
    tree = solution.tree
    solver = new_regrets(tree)
    pending = [outcome.state for outcome in solution.game.outcomes()]
    seen = set()
    while pending:
        state = pending.pop()
        if state.is_over:
            continue
        pending += [outcome.state for move in state.legal_moves() for outcome in state.outcomes(move)]
        view = state.view(state.player)
        if view not in seen:
            seen.add(view)
            first = tree.first_sequences[find(tree.index, view.key)]
            for seed in range(tries):
                solver.plan_sums[first + view.legal_moves().index(rulekit.agent(name, seed).choose(view))] += 1
    minimise(solver)
    return (solver.best_responses.array - solver.values.array).mean()


def bluffing():
    solution = rulekit.solve("kuhn-poker")
    for name in ("perfect", "expert"):
        found = agent_exploitability(solution, name, tries=2000)
        row(f"`{name}` on Kuhn poker, from 2,000 choices a situation", f"{found:.3f}", "≤ 0.02", found <= 0.02)


def players():
    for variant in ("connect-four:width=5,height=5", "hex:side=4", "pig:goal=50", "liars-dice:dice=1"):
        solution = rulekit.solve(variant)
        _, seconds = timed(play_match, solution.game, [solution.player(), solution.player()], 1, 0, 2000)
        row(f"2,000 games of `perfect`, {variant}", f"{seconds:.1f} s", "≤ 30 s", seconds <= 30)


def refusals():
    for variant in ("connect-four", "othello", "checkers", "hearts", "kaisen"):
        game = rulekit.load(variant)
        start = time.process_time()
        try:
            rulekit.solve(game)
        except rulekit.TooLarge:
            seconds = time.process_time() - start
            row(f"Refusing {variant}", f"{seconds:.1f} s", "≤ 10 s", seconds <= 10)
        workspace = Workspace(game, 10**8, 1 << 29)
        try:
            solve_in(workspace, None)
        except rulekit.TooLarge:
            share = workspace.engine.calls / 10**8
            row(f"Giving up on {variant}", f"{share:.3%} of 100 million calls", "≤ 3%", share <= 0.03)


def main():
    parts = {part.__name__: part for part in (duels, dice, secrets, cfr, bluffing, players, refusals)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    for variant in ("tic-tac-toe", "pig:goal=5", "kuhn-poker"):  # each method is compiled once, and cached
        solution = rulekit.solve(variant)
        play_match(solution.game, [solution.player(), solution.player()], 1, 0, 1)
    print("| What | Measured | Target | |\n|---|---|---|---|")
    for name in parser.parse_args().parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
