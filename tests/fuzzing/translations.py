"""Translations. One that is taken loses no entry, changes no rule, and never makes a typed move mean another."""

import random
import re
from contextlib import suppress
from pathlib import Path

import rulekit
from rulekit import i18n
from rulekit.language.translation.glossary import read
from rulekit.play.words import typeable
from rulekit.present.rulebook import rulebook_markdown
from rulekit.present.translating import Entry, add_entries
from tests.fuzzing.mutations import mutated, saved

GAME = """game dash "Be first to step {goal}."
param goal "Steps to go.": 1..99 = 9
seats 2
type gait: {slow, fast}
var seat.at "Steps so far.": int = 0
step main:
  repeat:
    for me in seat: ask
action walk(g in gait) during main "Go on.":
  require calm "Go slowly before step {goal / 3}.": g == slow or me.at >= goal / 3
  me.at += 2
  report went(g)
action rest during main "Wait.": me.at += 1
report went(g: gait) "Somebody went on."
ending home "The first to {goal} wins.": me wins when me.at >= goal
"""
HEADER = """msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\\n"
"Language: ja\\n"
"PO-Revision-Date: 2024-05-01 12:00+0900\\n"
"Plural-Forms: nplurals=1; plural=0;\\n"
"""
NAMES = {"dash": "競走", "walk": "歩く, 進む", "rest": "休む", "slow": "遅く", "fast": "速く", "went": "進んだ"}
WORDS = [
    *["", " ", ",", "{", "}", "{}", "{0}", "{goal", "{goal}", "{{goal}}", "{goal!r:>9999999999}", "%s", "100%", "\\\\"],
    *["\\n", '\\"', "\\x", "\\1", "(", "[", "*", "?", "7", "#", "休む", "速く", "a b", "あ" * 50_000],
]
LINES = [
    *["#, fuzzy", "#, python-format", "#: dash.rk:x", "#: :", "#~", '#~ msgid "Wait."', '#~ msgstr "x"'],
    *['msgid_plural "b"', 'msgstr[0] "c"', 'msgstr[99999999999] "c"', 'msgctxt "name"', 'msgctxt ""', 'msgid ""', '""'],
    *['msgid "Wait."', 'msgstr "d"', '#| msgid "a"'],
    *['"Plural-Forms: nplurals=999999999; plural=n;\\n"', '"Content-Type: a; charset=b"'],
]
PLAIN_ENTRY = re.compile(r'(?m)^msgstr.*\n\n(msgctxt "name"\n)?msgid "([\w .]+)"\n(?=msgstr "(\w[^"\\\n]*)"\n\nmsg)')


def translation(chance: random.Random) -> str:
    entries = [("", sentence, f"訳：{sentence}") for sentence in re.findall(r'"(.*?)"', GAME)]
    entries += [('msgctxt "name"\n', name, words) for name, words in NAMES.items()]
    way = chance.randrange(3)
    for index in chance.sample(range(len(entries)), 2 * (way == 0)):
        context, original, words = entries[index]
        entries[index] = context, original, chance.choice([words, ""]) + chance.choice(WORDS)
    text = "\n".join([HEADER, *('{}msgid "{}"\nmsgstr "{}"\n'.format(*entry) for entry in entries)])
    if way == 1:
        lines = text.split("\n")
        at = chance.randrange(len(lines))
        lines[at : at + chance.randrange(2)] = chance.choices(LINES + lines, k=chance.randrange(3))
        text = "\n".join(lines)
    return mutated(text, text, chance) if way == 2 else text


def trial(chance: random.Random, folder: Path) -> None:
    text = translation(chance)
    path = folder / "dash.ja.po"
    path.write_bytes(data := saved(text, chance))
    (folder / "dash.rk").write_text(GAME, "utf-8")
    with i18n.speaking("ja"):
        found = read(path)
        if data == text.encode() and "fuzzy" not in text:
            for is_name, original, words in PLAIN_ENTRY.findall(text):
                assert words.startswith(found.names[original][0] if is_name else found.sentences[original])
        game = rulekit.load(folder / "dash.rk", engine="interpreter")
        state = game.start(1)
        assert str(state.why_not("walk fast")) and str(state)
        for move in state.legal_moves():
            with suppress(rulekit.IllegalMove):
                typed = state.copy()
                typed.play(typeable(game.rules, move))
                assert typed.last.move == move
        if chance.random() < 0.1:
            assert rulebook_markdown(game)
    add_entries(path, "ja", [Entry("One more.", False, "dash")])
    again = read(path)
    assert (again.sentences, again.names) == (found.sentences, found.names)
