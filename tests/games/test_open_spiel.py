"""Seeded random games, move for move against OpenSpiel."""

import random

import pytest

pyspiel = pytest.importorskip("pyspiel")

BATTLESHIP = (
    "battleship(board_width=10,board_height=10,ship_sizes=[5;4;3;3;2],ship_values=[1;1;1;1;1],"
    "num_shots=100,allow_repeated_shots=False,loss_multiplier=1.0)"
)
FLEET = ["carrier", "battleship", "cruiser", "submarine", "destroyer"]


def cell(index, width):
    return f"{chr(ord('A') + index % width)}{index // width + 1}"


def breakthrough(theirs, action):
    """OpenSpiel numbers its rows from the south."""
    text = theirs.action_to_string(action).upper()
    return f"move {text[0]}{9 - int(text[1])} {text[2]}{9 - int(text[3])}"


def kuhn_poker(theirs, action):
    facing_a_bet = theirs.history()[2:][-1:] == [1]
    return (("fold", "call") if facing_a_bet else ("check", "bet"))[action]


def battleship(theirs, action):
    kind, index = divmod(action, 100)
    if kind == 0:
        return f"fire {cell(index, 10)}"
    return f"place {FLEET[theirs.move_number() // 2]} {cell(index, 10)} {'east' if kind == 1 else 'south'}"


GAMES = {  # our name: their name, how many games, and our notation for their action
    "tic-tac-toe": ("tic_tac_toe", 200, lambda _, action: f"place {cell(action, 3)}"),
    "connect-four": ("connect_four", 100, lambda _, action: f"drop {action + 1}"),
    "breakthrough": ("breakthrough", 30, breakthrough),
    "hex": ("hex", 15, lambda _, action: f"place {cell(action, 11)}"),
    "othello": ("othello", 40, lambda _, action: "pass" if action == 64 else f"place {cell(action, 8)}"),
    "kuhn-poker": ("kuhn_poker", 100, kuhn_poker),
    "battleship": (BATTLESHIP, 10, battleship),
}


def shot_result(theirs, shooter):
    """The letter that ends the shooter's record, as in `/shot_3_4:H`."""
    return theirs.information_state_string(shooter)[-1]


@pytest.mark.parametrize("name", GAMES)
def test_move_for_move(load, name):
    their_name, games, notation = GAMES[name]
    their_game, rng = pyspiel.load_game(their_name), random.Random(1)
    for _ in range(games):
        theirs = their_game.new_initial_state()
        while theirs.is_chance_node():
            theirs.apply_action(rng.choice(theirs.legal_actions()))
        ours = load(name).start(chance=[("jack", "queen", "king")[card] for card in theirs.history()])
        while not theirs.is_terminal():
            mover = theirs.current_player()
            moves = {notation(theirs, action): action for action in theirs.legal_actions()}
            assert (ours.player, sorted(map(str, ours.legal_moves()))) == (mover, sorted(moves))
            move = rng.choice(list(moves))
            theirs.apply_action(moves[move])
            reports = ours.play(move)
            if move.startswith("fire"):
                assert {"miss": "W", "hit": "H", "sunk": "S"}[str(reports[-1]).split()[0]] == shot_result(theirs, mover)
        assert ours.is_over
        assert ours.winners == tuple(seat for seat, value in enumerate(theirs.returns()) if value > 0)
        assert name == "battleship" or list(ours.payoffs) == theirs.returns()
