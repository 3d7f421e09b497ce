"""How long the companion keeps a player waiting, over Kaisen games of 60 moves.

    python -m benchmarks.paper

A wait is the CPU time to take one move with its announcements and to work out the chart. Each chart must be exact.
"""

import time

import rulekit
from benchmarks.speed import peer_rate, row
from rulekit.beliefs.paper.gaps import Unheard
from rulekit.present.table.companion import Companion

GAMES = 5
MOVES = 60


def waits(game, seed):
    state = game.start(seed)
    companion = Companion.start(game, seed % 2)
    while not state.is_over and state.last.number < MOVES:
        state.play(state.random_move(1000 * seed + state.last.number))
        entry = state.view(seed % 2).log[-1]
        start = time.process_time()
        companion.enter(str(entry.move))
        if isinstance(companion.gap, Unheard):
            companion.announce(map(str, entry.reports))
        assert rulekit.deduce(companion.view).exact
        yield time.process_time() - start


def main():
    game = rulekit.load("kaisen")
    list(waits(game, 0))  # compiling is done once, after installing
    every = sorted(wait for seed in range(1, GAMES + 1) for wait in waits(game, seed))
    print("| What | Measured | Figure | Target | |\n|---|---|--:|--:|---|")
    for what, wait in (("median", every[len(every) // 2]), ("longest", every[-1])):
        moves = wait * peer_rate("connect-four") / 1e6
        row(f"{what} of {len(every)} waits, in millions of OpenSpiel moves", f"{wait:.2f} s", moves, 2, at_most=True)


if __name__ == "__main__":
    main()
