"""Cards at the table: their faces, their clues, and which of them a click means."""

from xml.etree import ElementTree

import pytest

from rulekit.present.printing.cards import cards_of
from rulekit.present.rulebook import rulebook_markdown
from rulekit.present.table.scene import Scene, position_svg
from rulekit.present.table.tableau import Tableau
from rulekit.present.table.text import position_text
from rulekit.present.table.typed import meant
from tests.present.clicking import clicked

SHOP = """game shop "Buy cards." language 2
seats 1
table design:
  | name | count | cost | coins | points |
  | mill | 3     | 4    | 2     | 0      |
  | barn | 3     | 1    | 0     | 7      |
piece card: design
zone supply: card = card - first(card)
zone seat.hand: card = card & first(card)
step main:
  repeat: ask
action buy(c in supply) during main "Buy a card.": put c in me.hand
on buy(mill) "{}"
ending gone "Nothing is left.": me wins when no(supply)
look faces(k in design): shape = "large", label = k.cost, figures = "coins points"
"""


def elements(svg):
    return list(ElementTree.fromstring(svg).iter())


def words(position):
    return [element.text for element in elements(position_svg(position)) if element.tag.endswith("text")]


def spots(position):
    found = (element.get("data-spot") for element in elements(Scene(Tableau(position), clickable=True).svg()))
    return [spot for spot in found if spot]


def test_a_large_card_has_its_figures_and_its_text(written):
    state = written(SHOP.format("Grind <b> & corn for all of the village."))
    shown = words(state)
    assert {"mill", "4", "coins 2", "points 7"} <= set(shown) and "points 0" not in shown
    assert "Grind <b> & corn for all of the village." in " ".join(shown)
    assert "mill [4]: coins 2. Grind" in position_text(state)


def test_a_long_text_with_no_spaces_is_wrapped_and_cut(written):
    lines = [line for line in words(written(SHOP.format("粉" * 400))) if "粉" in line]
    assert max(map(len, lines)) < 20 and lines[-1].endswith("…")


def test_a_copy_in_hand_does_not_buy_another(written):
    assert spots(written(SHOP.format("Grind."))).count("card:mill") == 2


def test_only_the_movers_numbers_can_be_clicked(start):
    view = start("goofspiel:cards=3", "bid 1", "bid 2").view(0)
    assert sorted(spots(view)) == ["rank:2", "rank:3"]
    assert str(clicked(view, "rank:3").move) == "bid 3"


def test_a_hidden_card_has_clues_and_is_clicked_by_its_place(start):
    deal = ["one_of_red", "one_of_blue", "three_of_red", "four_of_green"]
    view = start("fireworks:hand_size=2", "hint_colour 1 red", chance=deal).view(1)
    assert "hand: ? (R 12345) ? (YGWB 12345)" in position_text(view)
    assert "three_of_red" not in Scene(Tableau(view), clickable=True).svg().replace(" ", "_")
    assert sorted(map(str, clicked(view, "place:2").ready)) == ["discard 2", "play 2"]


def test_a_set_of_cards_is_picked_without_naming_its_rank(start):
    deal = ["0", "three_of_diamonds", "joker", "two_of_clubs", "ace_of_clubs", "three_of_spades"]
    view = start("daifugo", chance=deal).view(0)
    hand = [face.text for face in Tableau(view).places[0].heaps[0].faces]
    assert "three_of_spades" in hand[:4]
    chosen = clicked(view, "card:three_of_spades", "card:three_of_diamonds", "confirm:play 1")
    assert str(chosen.move) == "play three {three_of_diamonds,three_of_spades}"


def test_a_rulebook_leaves_out_a_column_of_paints(start):
    book = rulebook_markdown(start("fireworks").game)
    assert "ff6b5e" not in book and "| five  | 5     | 1     |" in book


FAIR = """game fair "Buy cards." language 2
seats 1
table design from "cards.csv"
piece card: design
zone supply: card = card
zone seat.hand: card
var spent: int = 0
step main:
  repeat: ask
action buy(c in supply) during main "Buy a card.":
  spent += c.kind.cost
  put c in me.hand
ending gone "Nothing is left.": me wins when no(supply)
"""


@pytest.fixture
def fair(written, tmp_path):
    (tmp_path / "cards.csv").write_text("Name,Cost,Text\nGrandma's Grill,7,The best skewers in town.\nFire-Eater,5,\n")
    return written(FAIR)


def test_a_card_with_no_look_shows_its_row_as_the_sheet_spells_it(fair):
    assert {"Grandma's Grill", "cost 7", "Fire-Eater", "cost 5"} <= set(words(fair))
    assert [(card.title, card.figures, card.text) for card in cards_of(fair.game)] == [
        ("Grandma's Grill", (("cost", "7"),), "The best skewers in town."),
        ("Fire-Eater", (("cost", "5"),), ""),
    ]
    assert "| Grandma's Grill" in rulebook_markdown(fair.game)


@pytest.mark.parametrize("line", ["buy Grandma's Grill", "buy grandmas grill", "Grandma’s Grill", "buy grandmas_grill"])
def test_a_card_is_typed_as_it_is_shown(fair, line):
    assert meant(line, fair.view(0)) == "buy grandmas_grill"


def test_a_card_may_begin_with_a_digit_and_its_text_with_a_symbol(written, tmp_path):
    (tmp_path / "cards.csv").write_text("Name,Cost,Text\n7 Seas,7,{T}: Draw a card. Then pay {2}\nRaft,5,{T}: Float.\n")
    state = written(FAIR)
    assert [(card.text, card.figures[1:]) for card in cards_of(state.game)] == [
        ("{T}: Draw a card. Then pay {2}", ()),
        ("", (("text", "{T}: Float."),)),
    ]
    assert meant("buy 7 Seas", state.view(0)) == "buy design_7_seas"
