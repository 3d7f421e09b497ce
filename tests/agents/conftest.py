from functools import cache

import pytest

import rulekit


@pytest.fixture(scope="session")
def load():
    """Each variant is compiled once."""
    return cache(rulekit.load)


@pytest.fixture
def game_of(tmp_path):
    def game_of(text):
        path = tmp_path / "game.rk"
        path.write_text(text, encoding="utf-8")
        return rulekit.load(path)

    return game_of


@pytest.fixture(scope="session")
def played(load):
    def played(variant, moves, seed=1):
        """A game after these moves, or after so many random ones, short of its end."""
        state = load(variant).start(seed)
        if isinstance(moves, str):
            for move in moves.split(","):
                state.play(move)
            return state
        while state.last.number < moves and not state.is_over:
            state.play(state.random_move(seed * 100_003 + state.last.number))
        if state.is_over:
            state.undo()
        return state

    return played
