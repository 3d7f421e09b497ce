import json
import re

import pytest
from markdown_it import MarkdownIt

import rulekit
from rulekit.language import bundled_files
from rulekit.play.wording.lessons import Lessons
from rulekit.present.rulebook import rulebook_gaps, rulebook_html, rulebook_markdown
from tests.games.shelf import GAMES, sampled, stacks

CODE = re.compile(r"`|\w_\w|[a-z]\.[a-z]|[a-z]\(|[{}]|[=!<>]=|\.\.|\b(?:me|elif)\b|\| (?:true|false)\b")


def prose(page):
    """Without the pictures."""
    return re.sub(r"(?s)```text.*?```", "", page)


def assert_it_is_all_words(game, page):
    assert not [line for line in prose(page).split("\n") if CODE.search(line)]
    assert not [str(fault) for fault in (*Lessons.of(game).faults(), *rulebook_gaps(game))]


@pytest.fixture
def amended(tmp_path):
    """A bundled variant with one more house rule, written in language 1."""

    def amended(variant, text):
        game = re.match(r"[\w-]+", variant)[0]
        (tmp_path / "ours.rk").write_text(f'rule ours amends {game} "Our own way."\n{text}\n', "utf-8")
        return rulekit.load(variant, [tmp_path / "ours.rk"], engine="interpreter")

    return amended


def book(game):
    return rulebook_markdown(game, examples=False)


@pytest.mark.parametrize("name", [entry.name for entry in bundled_files() if entry.kind == "game"])
def test_every_move_condition_and_ending_is_in_the_book(start, name):
    game = start(name).game
    page = rulebook_markdown(game, examples=False).replace("\\", "")
    tests = [test for ask in game.program.asks for offer in ask.offers for test in offer.tests if test.argument is None]
    for clause in (*game.program.actions, *game.program.endings, *game.program.reports, *tests):
        assert (clause.sentence or "") in page
    assert " by " + name not in page
    assert_it_is_all_words(game, page)


def test_house_rules_are_marked_and_params_filled_in(start):
    page = book(start("kaisen+torpedo-limit+triple-shot+friendly-fire:turn_limit=60,torpedoes@1=5").game)
    assert "- You need a torpedo to fire. *(added by torpedo-limit)*" in page
    assert "Shots allowed in a turn. It is 3. *(changed by triple-shot)*" in page
    assert "It removes a condition of “fire”." in page
    assert "You cannot fire at your own ship." not in page
    assert "After 60 turns the game is a draw." in page
    assert re.search(r"\| torpedoes +\| 20 / 5 \*\(set for this variant\)\*", page)
    assert re.search(r"\| warship +\| 1 +\| 3 +\|", page)


def test_a_changed_cell_of_a_table_is_marked(start):
    page = book(start("battleship+duplicate-units").game)
    assert re.search(r"\| cruiser +\| 2 \*\(changed by duplicate-units\)\* +\| 3 ", page)


def test_markup_in_a_sentence_stays_text(tmp_path):
    sentence = "1. <script>x</script> [a](b) *c* _d_ `e` | # &amp;"
    (tmp_path / "odd.rk").write_text(
        f'rule odd amends pig "Odd."\nparam p "{sentence}" = true\nrequire roll.r "{sentence}": p\n'
    )
    game = rulekit.load("pig", [tmp_path / "odd.rk"], engine="interpreter")
    shown = sentence.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert rulebook_html(game).count(shown) == 2
    assert MarkdownIt().enable("table").render(rulebook_markdown(game)).count(shown) == 2


def test_the_command_writes_html_for_an_html_file(run, tmp_path):
    assert run("rulebook", "connect-four", "--out", "rules.html") == (0, "")
    assert "<svg" in (tmp_path / "rules.html").read_text()
    assert run("rulebook", "connect-four")[1].startswith("# Connect Four\n")


RULES = [entry for entry in bundled_files() if entry.kind == "rule"]


@pytest.mark.parametrize("rule", sampled(RULES, RULES[::12]), ids=lambda rule: f"{rule.amends}+{rule.name}")
def test_every_house_rule_is_told_in_words(rule):
    game = rulekit.load(rule.amends, [rule.name], engine="interpreter")
    page = book(game)
    assert f" by {rule.name})" in page or "It removes" in page
    assert_it_is_all_words(game, page)


@pytest.mark.parametrize("name", sampled(GAMES, ["kaisen"]))
def test_a_stack_of_house_rules_holds_no_code_even_in_its_examples(name):
    game = rulekit.load(name, stacks(name)[0], engine="interpreter")
    for page in rulebook_markdown(game), rulebook_markdown(game, changes=True):
        assert not [line for line in prose(page).split("\n") if CODE.search(line)]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("hearts", "Each heart that you take is 1 penalty point, and the queen of spades is 13."),
        ("kaisen", "Diagonals count"),
        ("tubstap", "(power × striker's HP + 70) ÷ (100 + cover × victim's HP)"),
        ("schotten-totten", "One colour, and values in a row"),
        ("battle-line", "A wild card of any colour, with the value 8."),
        ("five-dice", "If three dice show one face and two another, 25."),
    ],
)
def test_a_book_tells_what_a_newcomer_must_know(start, name, words):
    page = book(start(name).game)
    assert words in page
    headings = re.findall(r"(?m)^## (Aim|Components|Set-up|A turn|Rounds and turns|The end)$", page)
    assert [heading[:3] for heading in headings if "turn" not in heading] == ["Aim", "Com", "Set", "The"]


def test_what_is_switched_off_is_not_stated(start):
    page = book(start("kaisen+silent-reports:hide_splash=false").game)
    assert "Nobody learns which ship it was." in page and "Some ship is next to the target." in page
    assert "Nobody hears a splash." not in page and "Splashes are not reported." not in page
    assert "no splash is announced" not in page


def test_the_computers_heuristics_are_no_terms_of_the_game(amended):
    text = 'replace def stone.shape(cards: set of card) "Stone 5 counts totals.": host if it == 5 else old'
    page = book(amended("schotten-totten", text))
    assert "Stone 5 counts totals. *(changed by ours)*" in page
    assert "fills up" not in page and "`" not in prose(page)


def test_teaching_text_follows_params_and_defs_and_changes_no_fingerprint(amended):
    text = """teach setup:
  "A {width} wide chart, {allowance} shot, and {warship.armour} hits."
  "It is a long game." if turn_limit > 100
  "It is a short game." if turn_limit <= 100
teach fire.in_range about firing_range: "Mind the range."
"""
    game = amended("kaisen:width=6,warship_hp=4,turn_limit=50", text)
    page = book(game)
    assert "A 6 wide chart, 1 shot, and 4 hits. *(added by ours)*" in page
    assert "a short game" in page and "a long game" not in page
    assert game.fingerprint == amended("kaisen:width=6,warship_hp=4,turn_limit=50", "").fingerprint


def test_teaching_text_goes_when_what_it_describes_is_replaced(amended):
    game = amended("kaisen", "replace def firing_range(berths: set of cell): near(berths, orthogonal)")
    assert "Diagonals count" not in book(game)
    gaps = {
        gap.message: (gap.span.line, [span.source.path[-9:] for _, span in gap.related]) for gap in rulebook_gaps(game)
    }
    assert gaps == {
        "This change to `firing_range` needs a sentence of its own.": (2, []),
        "This outdates the teaching text on `fire.in_range`, so the rulebook leaves that out.": (2, ["kaisen.rk"]),
    }


def test_teaching_text_goes_quietly_with_what_is_removed(amended):
    game = amended("kaisen", "remove fire.wash")
    assert "They take no damage" not in book(game) and rulebook_gaps(game) == []


def test_teaching_text_on_what_is_wrapped_is_marked_as_former(start):
    page = book(start("hearts+spot-hearts").game)
    assert "the queen of spades is 13. *(before spot-hearts)*" in page and "The queen of spades is 25." in page


def test_check_lists_what_lacks_a_sentence_and_mistakes_in_teaching_text(run, tmp_path):
    (tmp_path / "odd.rk").write_text(
        'rule odd amends pig "Odd."\n'
        "step roll.twist: pot = sum(n * pot for n in 1..3 if n != face) % 7\n"
        'teach rol: "Misspelt."\n'
        'teach hold: "You have {pot} now."\n'
    )
    status, said = run("check", "./odd.rk", "--seconds", "0", "--rulebook", "--json")
    found = [(each["line"], each["message"]) for each in json.loads(said)["variants"][0]["diagnostics"]]
    assert status == 0 and found == [
        (3, "There is no `rol` to teach."),
        (4, "The text shows `{pot}`, which has no fixed value, so it is left out."),
        (2, "The rulebook cannot put this line of `roll.twist` into words."),
    ]
    said = run("check", "./odd.rk", "--seconds", "0", "--json")[1]
    assert len(json.loads(said)["variants"][0]["diagnostics"]) == 2


def test_an_example_is_played_under_the_rules_of_the_variant(start, amended):
    page = rulebook_markdown(start("kaisen").game)
    assert "Seat 0 may not play “fire A1”. The target must be next to one of your ships." in page
    assert "Seat 0 plays “fire E4”. Announced: “hit submarine”, “sunk submarine” and “splash destroyer”." in page
    assert "sunk submarine" not in rulebook_markdown(start("kaisen:submarine_hp=2").game)


def test_the_page_of_changes_has_just_the_house_rules(run):
    status, page = run("rulebook", "kaisen+torpedo-limit+friendly-fire+big-fleet:torpedoes=12", "--changes")
    assert status == 0 and page.startswith("# Kaisen: our house rules\n")
    assert "- **Fire:**\n  - You need a torpedo to fire." in page and "Torpedoes for the whole game: 12" in page
    assert "This no longer holds: “You cannot fire at your own ship.”" in page and "destroyer (count 2)" in page
    assert "The target must be next to" not in page and page.count("\n") < 50
    assert run("rulebook", "pig", "--changes")[1].endswith("There are none.\n")
    page = run("rulebook", "schotten-totten+expert-claims", "--changes")[1]
    assert "- Claim any stones that you can. This now comes before: “Play a card.”" in page


OWN_GAME = """game own "Dig for gems." language 2
seats 2
table find:
  | name | count | worth |
  | ruby | 9     | 3     |
  | dirt | 9     | 0     |
piece card: find
zone deck: card = card seen by nobody
zone seat.hand: card seen by it
zone heap: card
var seat.coins: 0..999 = 5
var rounds: int = 0
def card.price: 7 if it in ruby else 1
step main:
  for p in seat: put top(deck, 2) in p.hand
  repeat:
    for me in seat: do turn
step turn:
  if no(me.hand) and any(deck): put top(deck) in me.hand
  if rounds % 2 == 1: rounds += 3
  else: ask
action dig during turn "Dig.":
  let luck = random(1..6)
  if luck >= 5: me.coins = min(me.coins + luck, 20)
  elif luck == 1: next(me).coins += 1 if me.coins > 10 else 0
action sell(c in me.hand, n in 1..3) during turn "Sell.":
  put c in heap
  me.coins += c.kind.worth * n
action appraise(c in me.hand) during turn "Appraise.": me.coins += c.price
ending rich "Twenty coins win.": me wins when me.coins >= 20
"""


@pytest.mark.parametrize(
    "sentence",
    [
        "For each player, put the top 2 cards of the deck into that player's hand.",
        "If your hand is empty and the deck is not empty, put the top card of the deck into your hand.",
        "If the rounds are an odd number, add 3 to the rounds.",
        "Otherwise:",
        "Roll a die.",
        "If the roll is at least 5:",
        "Add the roll to your coins, up to 20 at most.",
        "If your coins are more than 10, add 1 to your opponent's coins.",
        "**Card:** A card in your hand.",
        "**Number:** A number from 1 to 3.",
        "Add the card's worth times the number to your coins.",
        "**Coins:** It starts at 5.",
        "**Price:** It is 7 if the card is a ruby; otherwise 1.",
        "**Hand:** Each player sees only their own.",
    ],
)
def test_common_forms_are_worded_without_help(own_book, sentence):
    assert sentence in own_book


@pytest.fixture(scope="module")
def own_book(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "own.rk"
    path.write_text(OWN_GAME)
    return book(rulekit.load(path, engine="interpreter"))


def test_a_game_for_one_is_worded_too(written):
    state = written(
        'game own "Own." language 2\nseats 1\nvar total: int = 0\nstep main:\n'
        "  if total > 0: finish main\n  else: ask\n"
        'action go during main "Go.": total = 1\nending done "Done.": me wins when over\n'
    )
    text = book(state.game)
    assert "If the total is more than 0, play is over." in text and "For 1 player." in text


def test_a_bare_map_has_a_book(tmp_path):
    (tmp_path / "hill.rk").write_text('game hill "A hill."\nuse sight\nboard hex(3, 3)\n')
    assert "3 × 3 hexes" in rulebook_markdown(rulekit.load(tmp_path / "hill.rk", engine="interpreter"))


def test_a_branch_that_only_sets_a_flag_is_not_said_to_do_nothing(written):
    state = written(
        'game own "Own." language 2\nseats 1\nvar found = false\nvar total: int = 0\nstep main:\n  repeat: ask\n'
        'action guess(n in 1..4) during main "Guess.":\n'
        "  if n == 2: found = true\n  elif n < 2: total += 1\n  else: total += 3\n"
        'ending done "Done.": me wins when found\n'
    )
    text = book(state.game)
    assert "- If the number is not 2:\n  - If the number is less than 2, add 1" in text and "nothing" not in text


THEFT = """game theft "Steal." language 2
seats 2
var seat.coins: 0..99 = 1
var pot: 0..99 = 0
step main:
  for me in seat: ask
action steal during main "Steal.":
  me.coins += 1
  {}
step pay(loot: int):
  next(me).coins -= loot
  pot += loot
step offer:
  ask
action bribe during offer "Bribe.": next(me).coins += 1
report alarm "An alarm."
step alarm.fine: next(me).coins = 0
ending done "Done.": me wins when over
"""


@pytest.mark.parametrize(
    ("effect", "is_named"),
    [
        ("let loot = next(me).coins;next(me).coins -= loot;pot += loot", True),
        ("let loot = next(me).coins;pot += loot;next(me).coins -= loot", False),
        ("let loot = pot;for n in 1..2: pot += loot", True),
        ("let loot = pot;if me.coins == 1: pot += loot;else: me.coins += loot", False),
        ("do pay(next(me).coins)", True),
        ("do pay(2)", False),
        ("let loot = next(me).coins;do pay(loot)", True),
        ("let loot = next(me).coins;let haul = loot;next(me).coins = 0;pot += haul", True),
        ("let loot = next(me).coins;do offer;pot += loot", True),
        ("let loot = pot;do offer;pot += loot", False),
        ("let loot = next(me).coins;report alarm;pot += loot", True),
        ("let loot = me.coins;let me = next(me);pot += loot", True),
        ("let loot = me.coins;for me in seat: pot += loot", True),
        ("let loot = pot;let me = next(me);pot += loot", False),
    ],
)
def test_an_amount_is_named_if_it_could_not_be_worked_out_again(written, effect, is_named):
    page = book(written(THEFT.format(effect.replace(";", "\n  "))).game)
    assert (" as the loot." in page) == ("Add the loot to the pot" in page.replace(", add", " Add")) == is_named


def test_two_amounts_never_share_a_name(written):
    page = book(written(THEFT.format("let a = pot\n  let b = me.coins\n  pot = 0\n  me.coins = a\n  pot = b")).game)
    assert "Set your coins to the number." in page and "Set the pot to the second number." in page
