"""Who sees what in the bundled games. Scenarios see everything, so they cannot pin this."""

import pytest

from rulekit.play.position import Hidden

KAISEN = (
    "place warship C2, place warship C3, place destroyer B2, place destroyer D3, place submarine E5, place submarine A1"
)


def played(game, moves, edit=None, chance=()):
    state = game.start(seed=0, chance=chance)
    if edit:
        state.edit(edit)
    for move in moves.split(", ") if moves else ():
        state.play(move)
    return state


def hidden(state, seat):
    """The names of the vars and zones of which a seat misses any part."""
    return {reading.variable.name for reading in state.view(seat).readings() if reading.value is None}


def last_move(state, seat):
    return str(state.view(seat).log[-1].move)


@pytest.mark.parametrize(
    ("variant", "names"),
    [
        ("kaisen+torpedo-limit+forced-attack", {"ship.at", "ship.hp"}),
        ("kaisen+mines", {"ship.at", "ship.hp", "seat.mines"}),
        ("battleship+special-attacks+salvo", {"ship.at"}),
        ("battle-line", {"seat.hand", "deck.pile"}),
        ("kuhn-poker", {"seat.hand", "deck"}),
        ("hearts", {"seat.hand", "seat.gift", "deck"}),
        ("crazy-eights", {"seat.hand", "deck"}),
        ("liars-dice", {"die.kind"}),
        ("tubstap", set()),
        ("ridge", set()),
    ],
)
def test_just_these_are_hidden(load, variant, names):
    assert hidden(load(variant, engine="interpreter").start(seed=0), 0) == names


@pytest.mark.parametrize(
    ("variant", "moves", "overheard"),
    [
        ("kaisen", "place warship C2", "place warship ?"),
        ("kaisen", f"{KAISEN}, move warship north 1", "move warship north 1"),
        ("kaisen+mines", f"{KAISEN}, lay B1", "lay ?"),
        ("battleship", "place carrier A1 east", "place carrier ? ?"),
    ],
)
def test_what_the_other_seat_hears(load, variant, moves, overheard):
    state = played(load(variant, engine="interpreter"), moves)
    assert (last_move(state, 0), last_move(state, 1)) == (moves.split(", ")[-1], overheard)


def test_damage_by_friendly_fire_is_secret(load):
    game = load("kaisen+friendly-fire", engine="interpreter")
    bluff = played(game, f"{KAISEN}, fire B2")
    plain = played(game, f"{KAISEN.replace('destroyer B2', 'destroyer B3')}, fire B2")
    assert bluff.view(1) == plain.view(1)
    assert bluff.view(0).evaluate("sum(s.hp for s in ship if s.owner == me)").python == 5


def test_a_returned_card_shows_only_its_deck(load):
    moves = "recruit, draw clan, draw clan, draw clan, return red1"
    state = played(load("battle-line", engine="interpreter"), moves, "put {recruiter1, red1} in me.hand")
    assert (last_move(state, 0), last_move(state, 1)) == ("return red1", "return ?")
    assert [str(report) for report in state.view(1).log[-1].reports] == ["returned clan"]


def test_a_passed_card_is_face_down(load):
    state = played(load("hearts", engine="interpreter"), "give two_of_clubs", "put two_of_clubs in me.hand")
    assert [last_move(state, seat) for seat in range(4)] == ["give two_of_clubs", "give ?", "give ?", "give ?"]


def test_poker_hands_are_shown_at_a_showdown_but_not_after_a_fold(load):
    game = load("kuhn-poker", engine="interpreter")
    assert hidden(played(game, "bet, call"), 0) == {"deck"}
    assert hidden(played(game, "bet, fold"), 0) == {"deck", "seat.hand"}


def test_fog_of_war_hides_a_unit_and_its_moves_only_while_it_is_out_of_sight(load):
    game = load("ridge+fog-of-war", engine="interpreter", editable=True)
    lone = "for u in enemy.army if u.at != L3:\n  u.strength = 0\n  u.at = none\n"
    state = played(game, "move cavalry1 north", lone + "first(enemy.army).at = I3\nfirst(me.army & cavalry).at = E3")
    rider = "first(u for u in unit if u.owner == 0 and u in cavalry).at"
    assert "cavalry1" not in last_move(state, 1)
    with pytest.raises(Hidden):
        state.view(1).evaluate(rider)
    state.edit("first(enemy.army).at = G3")
    state.play("move cavalry1 north")
    assert (last_move(state, 1), state.view(1).evaluate(rider).python) == ("move cavalry1 north", "E1")
    state.play("end")
    assert last_move(state, 1) == "end"
