"""Translation files: other sentences, other names, and the same fingerprint."""

import pickle
from pathlib import Path

import pytest

import rulekit
from rulekit import i18n
from rulekit.present.translating import add_entries, untranslated

GAME = """\
game duel "Play a card."
use playing-cards
param goal "Points to reach.": 1..9 = 3
seats 2
table gem:
  | name | count |
  | ruby | 2     |
piece stone: numbered gem
var points: int = 0
step main:
  for me in seat: put card & ace in me.hand
  repeat:
    for me in seat: ask
action show(c in card, s in stone) during main "Show a card.":
  require high "Only an ace reaches {goal}.": c in ace
  step gain: points += 1
ending won "Reach {goal}.": me wins when points >= goal
"""
NAMES = {
    "show": "見せる、出す",
    "ace": "A",
    "two": "2",
    "spades": "スペード",
    "ruby": "紅玉",
    "points": "点",
    "high": "強い",
}
SENTENCES = {"Only an ace reaches {goal}.": "{goal}点に届くのはエースだけ。", "Play a card.": "カードを出す。"}


def translate(path="duel.ja.po", names=NAMES, sentences=SENTENCES):
    entries = [f'msgctxt "name"\nmsgid "{name}"\nmsgstr "{words}"\n' for name, words in names.items()]
    entries += [f'msgid "{original}"\nmsgstr "{new}"\n' for original, new in sentences.items()]
    Path(path).write_text("\n".join(entries), "utf-8")


def load(*rules, language="en"):
    for number, text in enumerate(rules):
        Path(f"r{number}.rk").write_text(f'rule r{number} amends duel "Mine."\n{text}\n', "utf-8")
    with i18n.speaking(language):
        return rulekit.load("./duel.rk", [f"./r{number}.rk" for number in range(len(rules))], engine="interpreter")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("duel.rk").write_text(GAME)
    translate()


def test_sentences_follow_the_language_and_the_params():
    game = pickle.loads(pickle.dumps(load(language="ja")))
    assert game.rules.game.sentence == "カードを出す。"
    assert game.start().why_not("show two_of_spades ruby1").message == "3点に届くのはエースだけ。"
    assert load().start().why_not("show two_of_spades ruby1").message == "Only an ace reaches 3."
    assert game.fingerprint == load().fingerprint


def test_a_name_is_shown_by_its_first_word_or_by_its_parts():
    shown = map(load(language="ja").rules.called, ["show", "ruby2", "ace_of_spades", "ace_of_clubs", "main"])
    assert list(shown) == ["見せる", "紅玉2", "スペードのA", "ace_of_clubs", "main"]
    assert load().rules.called("show") == "show"


@pytest.mark.parametrize("typed", ["見せる スペードのA 紅玉2", "出す　ace_of_spades　紅玉２", "show スペードのa ruby2"])
def test_other_names_work_in_moves_in_any_language(typed):
    state = load().start()
    state.play(typed)
    assert str(state.last.move) == "show ace_of_spades ruby2"


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ('require 見せる.x "X.": s != 紅玉1 and 点 < 2', 'require show.x "X.": s != ruby1 and points < 2'),
        ("replace require 出す.強い: c != スペードの2", "replace require show.high: c != two_of_spades"),
        ("remove 見せる.強い", "remove show.high"),
    ],
)
def test_other_names_work_in_house_rules(theirs, ours):
    assert load(theirs).fingerprint == load(ours).fingerprint != load().fingerprint


def test_a_word_that_means_something_keeps_its_meaning():
    translate(names={"points": "点, size, goal"})
    state = load("def 点: 7\ndef both: 点 + size(seat) + goal").start()
    assert state.evaluate("both").python == 12


def test_a_word_for_two_things_is_refused_in_a_house_rule():
    translate(names={"points": "点", "goal": "点"})
    with pytest.raises(rulekit.LoadError, match="rk:2:8: error: `点` is another name for both `points` and `goal`"):
        load("def x: 点")


def test_an_unknown_name_lists_those_that_fit():
    with pytest.raises(rulekit.LoadError, match=r"The names that fit here are ruby\."):
        load('require show.x "X.": s not in 翠玉')


def test_a_bundled_game_is_translated_from_the_working_directory_and_keeps_its_fingerprint():
    english = rulekit.load("pig+loaded-die", engine="interpreter")
    translate(
        "pig.fr.po",
        {"roll": "lancer"},
        {english.rules.game.sentence: "Lancez.", english.program.actions[0].sentence: "Dé."},
    )
    with i18n.speaking("fr"):
        french = rulekit.load("pig+loaded-die", engine="interpreter")
    assert (french.rules.game.sentence, french.program.actions[0].sentence) == ("Lancez.", "Dé.")
    assert french.fingerprint == english.fingerprint


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "Play a card."\nmsgstr "カード\n', "2:1: error: This line is not part of a translation"),
        ('msgid "Play a card."\nmsgstr “カード”\n', "2:1: error: This line is not part of a translation"),
        ('\n"カード"\n', "2:1: error: This line is out of place"),
        ('msgctxt "name"\nmsgstr "見せる"\nmsgid "a"\nmsgstr "b"', "2:1: error: This line is out of place"),
        ('msgid "Play a card."\nmsgstr ""\nmsgstr "カード"', "3:1: error: This line is out of place"),
        ('msgid "Play a card."\n#~ msgstr "カード"', "2:1: error: This line is out of place"),
        ('msgid "a"\nmsgstr "b"\nmsgctxt "name"', "3:1: error: This entry is not finished"),
        ('msgid "ab"\nmsgstr ""\nmsgid "a"\n"b"\nmsgstr "c"', "3:1: error: This has an entry already"),
        ('msgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"', "2:1: error: A game's sentences have no plural"),
        ('msgid "Reach {goal}."\nmsgstr "{目標}点"\n', "1:1: error: The translation has `{目標}`"),
        ('msgctxt "名前"\nmsgid "show"\nmsgstr "見せる"\n', "neither a sentence nor a name"),
    ],
)
def test_a_broken_file_stops_only_its_own_language(text, message):
    Path("duel.ja.po").write_text(text, "utf-8")
    with pytest.raises(rulekit.LoadError, match=message):
        load(language="ja")
    assert load("def x: points").start().evaluate("x").python == 0


def test_entries_that_an_editor_has_set_aside_are_passed_over():
    old = '#, fuzzy\n#~| msgid "Play."\n#~ msgid "Play a card."\n#~ msgstr ""\n#~ "古い。"\n'
    Path("duel.ja.po").write_text(f'msgid "Play a card."\nmsgstr "新しい。"\n\n{old}', "utf-8")
    assert load(language="ja").rules.game.sentence == "新しい。"


def test_a_word_for_two_things_is_not_taken_for_either():
    translate(names=NAMES | {"hearts": "スペード", "wait": "出す", "points": "紅玉"})
    state = load('action wait during main "Wait.": points += 0').start()
    with pytest.raises(rulekit.MalformedMove, match="both `show` and `wait`"):
        state.play("出す")
    with pytest.raises(rulekit.MalformedMove, match="both `ace_of_spades` and `ace_of_hearts`"):
        state.play("見せる スペードのA ruby1")
    state.play("見せる ace_of_spades 紅玉1")


def test_a_template_adds_what_is_missing_and_keeps_what_is_there():
    missing = untranslated("./duel.rk", "ja")
    texts = {entry.text for entry in missing}
    assert {"Reach {goal}.", "goal", "king"} <= texts and not texts & {*NAMES, *SENTENCES}
    add_entries(Path("duel.ja.po"), "ja", missing)
    once = Path("duel.ja.po").read_text("utf-8")
    assert untranslated("./duel.rk", "ja") == missing
    add_entries(Path("duel.ja.po"), "ja", missing)
    assert Path("duel.ja.po").read_text("utf-8") == once
    assert 'msgid "Reach {goal}."\nmsgstr ""' in once


def test_bundled_files_and_their_things_go_by_their_japanese_names():
    rule = 'rule mine amends {} "Mine."\nuse {}\nrequire move.slow "It cannot move.": s not in {}\n'
    Path("ja.rk").write_text(rule.format("海戦ゲーム", "魚雷制限", "戦艦"), "utf-8")
    Path("en.rk").write_text(rule.format("kaisen", "torpedo-limit", "warship"), "utf-8")
    games = [rulekit.load(spec, engine="interpreter") for spec in ("./ja.rk", "海戦ゲーム+./ja.rk", "./en.rk")]
    assert len({game.fingerprint for game in games}) == 1
    assert str(games[0].notation.move(games[0].notation.codes("攻撃B2")[0])) == "fire B2"


def test_a_wide_or_no_break_space_outside_the_quotes_is_a_space():
    Path("duel.ja.po").write_text('msgid\xa0"Play a card."\u3000\nmsgstr\u3000"カードを\u3000出す。"\n', "utf-8")
    assert load(language="ja").rules.game.sentence == "カードを\u3000出す。"


def test_a_title_is_translated_apart_from_a_piece_of_that_name():
    translate(names={"duel": "決闘札"}, sentences={"Duel": "デュエル"})
    rules = load(language="ja").rules
    assert (rules.title("duel"), rules.called("duel")) == ("デュエル", "決闘札")
