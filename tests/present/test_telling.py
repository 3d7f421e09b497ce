"""What the looks add to a log, and whose thing a report is about."""

import pytest

from rulekit.present.table.narration import tell
from rulekit.present.table.tableau import Tableau
from tests.present.clicking import clicked

FLEETS = [f"place {ship}" for ship in ("warship B2", "warship A1", "destroyer D2", "destroyer A2")]
FLEETS += ["place submarine C4", "place submarine A3"]
COINS = """game coins "Hide a coin." language 2
seats 2
var seat.coin: 0..9 = 3 + it
secret fists "Hidden.": seat.coin seen by it
step main:
  repeat:
    for me in seat: do turn
step turn:
  ask wait "Wait.": me.coin = 7
look palms(p in seat, n in {p.coin}) "holds": about = "turn", owner = p%s
"""


def remarks(state, seat):
    view = state.view(seat)
    told = tell(view.log[-1], Tableau(view).looks, state.last)
    return [(remark.seat, remark.sentence, remark.words) for remark in told.remarks]


def notes(state, seat):
    places = Tableau(state.view(seat)).places
    return {(place.seat, face.text): face.style.note for place in places for face in place.tray if face.style.note}


def test_every_trick_names_its_winner_even_the_last_of_a_deal(start):
    state = start("hearts:pass_size=0")
    takers = []
    for number in range(52):
        state.play(state.random_move(number))
        takers += [(seat, cards) for seat, sentence, cards in remarks(state, 0) if "trick" in sentence]
        if number % 4 == 3 and number < 51:
            assert takers[-1][0] == state.player
    assert len(takers) == 13 and len({card for _, cards in takers for card in cards.split(", ")}) == 52


def test_the_cups_that_are_lifted_are_those_of_the_bout_that_ended(start):
    state = start("liars-dice:dice=2", "bid 3 two", "challenge", chance=["one", "two", "two", "five"])
    assert remarks(state, 1) == [(0, "had", "one, two"), (1, "had", "two, five"), (0, "loses the bout.", "")]


@pytest.mark.parametrize(("hint", "seats"), [("", [1]), (', shape = "open"', [0, 1])])
def test_a_remark_tells_a_secret_only_if_it_is_open(written, hint, seats):
    state = written(COINS % hint)
    state.play("wait")
    assert [seat for seat, _, _ in remarks(state, 1)] == seats


def test_a_report_goes_under_the_ship_of_the_seat_that_it_is_about(start):
    state = start("kaisen", *FLEETS, "fire A3")
    assert notes(state, 0) == {(1, "submarine"): "sunk", (1, "destroyer"): "splash"}
    assert notes(state, 1) == {(1, "submarine"): "sunk"}


def test_it_goes_under_no_ship_if_the_seat_is_in_doubt(start):
    ships = [f"place {ship}" for ship in ("warship A1", "destroyer B1", "submarine C1") for _ in range(3)]
    assert notes(start("kaisen:players=3", *ships, "fire B2"), 2) == {}


def test_a_pile_shows_the_card_that_came_last(start):
    state = start("battle-line", chance=[f"{suit}{n}" for suit in ("red", "blue") for n in range(1, 8)])
    turns = [
        ("play red1 1", "traitor"),
        ("play blue1 1", "banshee"),
        ("betray blue1 2", "red9"),
        ("banish red1", "red8"),
    ]
    tops = []
    for move, drawn in turns:
        state.play(move)
        state.play("done")
        state.play("draw clan" if drawn[-1].isdigit() else "draw tactics", chance=[drawn])
        [pile] = [heap for heap in Tableau(state.view(0)).middle.heaps if heap.name == "discards"]
        tops += [face.text for face in pile.faces[:1]]
    assert tops[0] == "traitor" and tops[1] in ("banshee", "red1")


def test_a_ruse_over_the_limit_is_refused_as_that_ruse(start):
    state = start("battle-line", chance=[f"{suit}{n}" for suit in ("red", "purple") for n in range(1, 8)])
    for move, drawn in [("play red1 1", "banshee"), ("play purple1 1", "blue1"), ("play red2 1", "fog")]:
        state.play(move)
        state.play("done")
        state.play("draw clan" if drawn[-1].isdigit() else "draw tactics", chance=[drawn])
    for move in (
        "play purple2 1",
        "done",
        "draw clan",
        "fog 1",
        "done",
        "draw clan",
        "play purple3 2",
        "done",
        "draw clan",
    ):
        state.play(move)
    move, refusal = clicked(state, "card:banshee").refused
    assert move == "banish" and "tactics limit" in refusal.message


@pytest.mark.parametrize(
    ("variant", "moves", "spots", "meant"),
    [
        ("kaisen", FLEETS, ["cell:B2", "cell:C5"], "move"),
        ("ridge", [], ["cell:B3", "cell:L3"], "fire infantry1 L3"),
        ("tubstap:map=skirmish", [], ["cell:A1", "cell:E3"], "attack A1 A1 E3"),
        ("tubstap:map=skirmish", [], ["cell:A1", "cell:B3"], "move A1 B3"),
    ],
)
def test_a_piece_and_a_cell_are_refused_as_what_they_most_likely_mean(start, variant, moves, spots, meant):
    assert clicked(start(variant, *moves), *spots).refused[0] == meant


def test_a_headline_says_what_each_seat_chose(start):
    state = start("goofspiel")
    for number in range(2):
        state.play(state.legal_moves()[number])
    told = tell(state.view(0).log[-1], Tableau(state).looks)
    assert [line for line in told.headlines if "chose" in line] == ["Seat 0 chose: bid 1", "Seat 1 chose: bid 2"]


def test_red_is_red(start):
    looks = Tableau(start("tubstap")).looks
    assert [(looks.seat_name(n), looks.seat(n).colour) for n in (0, 1)] == [("Red", "#cf3d34"), ("Blue", "#2563b8")]
