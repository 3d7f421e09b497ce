"""Moves by clicking."""

import random

import pytest

from rulekit.language import bundled_files
from rulekit.present.table.text import position_text
from tests.present.clicking import clicked, table

GAMES = [entry.name for entry in bundled_files() if entry.kind == "game"]
FLEETS = [f"place {ship}" for ship in ("warship B2", "warship A1", "destroyer D2", "destroyer A2")]
FLEETS += ["place submarine C4", "place submarine A3"]


def reachable(picker, drawn, choosing):
    """Every move that some run of clicks on lit things and buttons makes."""
    moves = set(choosing.ready)
    for click in choosing.onward:
        spots = [spot for spot in click.spots if click.button or spot in drawn or spot.startswith("action:")]
        assert spots, f"{click} is nowhere to be seen"
        onward = picker.click(choosing.picks, spots[0])
        assert not onward.refused
        if onward.move:
            moves.add(onward.move)
        elif not spots[0].startswith("action:") or not onward.onward:  # an action's button only narrows the choice
            moves |= reachable(picker, drawn, onward)
    return moves


@pytest.mark.parametrize("variant", [*GAMES, "kaisen+mines", "battleship+special-attacks+one-cell-units"])
@pytest.mark.one_in(3)
def test_every_legal_move_can_be_clicked_and_no_click_fails(start, variant):
    state, chooser = start(variant), random.Random(1)
    for skipped in (0, 15, 16):
        for _ in range(skipped):
            if not state.is_over:
                state.play(state.random_move(chooser.getrandbits(60)))
        if state.is_over:
            break
        picker, drawn = table(state)
        assert reachable(picker, drawn, picker.choosing()) == set(state.legal_moves())
        choosing = picker.choosing()
        for spot in chooser.choices(sorted(drawn - {None}) or ["none:none"], k=4):
            choosing = picker.click(choosing.picks, spot)
            assert choosing.move is None or state.why_not(choosing.move) is None


def test_a_direction_and_a_distance_are_one_cell(start):
    assert str(clicked(start("kaisen", *FLEETS), "cell:B2", "cell:B5").move) == "move warship south 3"


def test_a_slip_after_picking_a_piece_up_does_not_fire(start):
    choosing = clicked(start("kaisen", *FLEETS), "cell:B2", "cell:C3")
    assert (choosing.move, choosing.picks) == (None, ("cell:B2",))


def test_a_second_click_puts_the_piece_down(start):
    assert clicked(start("kaisen", *FLEETS), "cell:B2", "cell:B2").picks == ()


def test_two_actions_on_one_cell_are_told_apart_by_buttons(start):
    state = start("kaisen+mines", *FLEETS)
    assert sorted(map(str, clicked(state, "cell:C3").ready)) == ["fire C3", "lay C3"]
    assert str(clicked(state, "action:lay", "cell:C3").move) == "lay C3"


def test_a_long_ship_is_aimed_at_any_of_its_cells(start):
    assert str(clicked(start("battleship"), "cell:B2@0", "cell:B6@0").move) == "place carrier B2 south"


@pytest.mark.parametrize(
    ("variant", "moves", "spots", "meant", "clause"),
    [
        ("kaisen", FLEETS, ["cell:E5"], "fire E5", "fire.in_range"),
        ("kaisen", FLEETS, ["action:pass"], "pass", "pass.forced"),
        ("battleship", [], ["cell:J10@0"], "place", "place.on_board"),
        ("connect-four", ["drop 1"] * 6, ["cell:A3"], "drop 1", "drop.room"),
        ("othello", [], ["cell:A1"], "place A1", "place.outflanks"),
    ],
)
def test_a_click_that_leads_nowhere_names_the_rule(start, variant, moves, spots, meant, clause):
    move, refusal = clicked(start(variant, *moves), *spots).refused
    assert (move, refusal.clause) == (meant, clause)


PURSE = """game purse "Pay with several coins." language 2
seats 1
board square(2, 1)
table metal:
  | name   | count |
  | copper | 3     |
  | gold   | 1     |
piece coin: metal
zone purse: coin = coin
step main:
  repeat:
    ask pay(some in subsets(purse, 0..3), spot in cell) "Pay.":
      require pure "Gold goes alone.": no(some & gold) or size(some) == 1
      purse -= some
"""


def test_a_set_is_picked_in_any_order_and_confirmed(written):
    state = written(PURSE)
    picker, drawn = table(state)
    assert reachable(picker, drawn, picker.choosing()) == set(state.legal_moves())
    three = clicked(state, *["coin:copper"] * 3)
    assert not three.move and [click.button for click in three.onward] == ["✓ pay: copper, copper, copper"]
    chosen = clicked(state, *["coin:copper"] * 3, "put back coin:copper", "confirm:pay 0", "cell:B1")
    assert str(chosen.move) == "pay {copper,copper} B1"


def test_a_member_that_does_not_fit_is_refused_with_its_rule(written):
    choosing = clicked(written(PURSE), "coin:copper", "coin:gold")
    assert choosing.picks == ("coin:copper",) and choosing.refused[1].clause == "pay.pure"


SUPPLY = """game supply "Buy from the supply." language 2
seats 1
table design:
  | name   | count |
  | copper | 12    |
  | forge  | 8     |
piece card: design
zone supply: card = card
zone seat.hand: card
step main:
  repeat:
    ask buy(c in supply) "Buy.": put c in me.hand
step played(k: design)
on played(forge) "Draw two.": put top(supply, 2) in me.hand
look faces(c in card & copper): note = "A coin."
"""


def test_a_supply_shows_each_kind_with_its_number_and_its_text(written):
    state = written(SUPPLY)
    for _ in range(2):
        state.play(clicked(state, "card:copper").move)
    assert {"card:copper", "card:forge"} <= table(state)[1]
    lines = position_text(state.view(0)).splitlines()
    assert lines[1:4] == [
        "  hand: copper copper (A coin.)",
        "supply: 10 copper (A coin.), 8 forge",
        "  forge: Draw two.",
    ]
