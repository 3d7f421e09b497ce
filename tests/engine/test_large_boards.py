"""Boards of the largest size, and with names of other kinds, on both engines and in pictures."""

import re

import pytest

import rulekit
from rulekit.present.scene import position_svg

GAME = """game march "March to the far corner."
param start "Where seat 0 starts.": cell = first(cell)
seats 2
board BOARD
var seat.at: cell = start if it == 0 else max(cell)
var seat.trail: set of cell = {}
var turns: 0..99 = 0
def cell.toll: 1 + it.row % 2
step main:
  repeat:
    for me in seat: ask
action go(to in reach(me.at, 3, direction, cell, c.toll for c in cell - next(me).trail)) during main "March.":
  me.trail += near(me.at)
  me.at = to
  turns += 1
ending late "The longer trail wins.": best(size(p.trail) for p in seat) wins when turns == 12
look armies(p in seat): at = p.at, owner = p
"""


@pytest.fixture
def load(tmp_path):
    def loaded(board, engine="interpreter", **params):
        (tmp_path / "march.rk").write_text(GAME.replace("BOARD", board))
        return rulekit.load(tmp_path / "march.rk", params=params, engine=engine)

    return loaded


def test_the_engines_agree_on_4096_cells(load):
    one, other = (load("hex(64, 64, 0101)", engine).start(0) for engine in ("interpreter", "native"))
    while not one.is_over:
        assert one.legal_moves() == other.legal_moves()
        move = one.random_move(one.last.number)
        one.play(move)
        other.play(move)
    assert (one.words, str(one.evaluate("size(cell)"))) == (other.words, "4096")
    assert str(one.evaluate("distance(0101, 6464)")) == "95"


@pytest.mark.parametrize(
    ("board", "start", "labels"),
    [("square(2, 3, southwest)", "A1", "A B 3 2 1"), ("hex(2, 3, 0102)", 104, "01 02 02 03 04")],
)
def test_pictures_have_the_boards_own_legend(load, board, start, labels):
    state = load(board, start=start).start(0)
    assert state.evaluate("me.at").raw == 4
    lines = [line.split() for line in str(state).splitlines() if line.strip()]
    assert [*lines[0], *(line[0] for line in lines[1:] if line[0].isdigit())] == labels.split()
    assert set(labels.split()) <= set(re.findall(r">(\w+)</text>", position_svg(state)))


def test_a_round_restores_a_set_that_holds_only_the_top_bit_of_a_word(tmp_path):
    (path := tmp_path / "corner.rk").write_text("""game corner "Leave the corner."
seats 1
board square(8, 8)
var kings: set of cell = {H8}
var cell.level: 0..9 = it.row
step main:
  repeat:
    step bout afresh: ask
action go during main.bout "Go.":
  kings = {A1}
  A1.level = 0
""")
    state = rulekit.load(path).start(0)
    state.play("go")
    assert str(state.evaluate("kings")) == "{H8}"
