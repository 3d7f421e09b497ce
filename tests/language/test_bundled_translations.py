"""The games that come in Japanese lack no sentence and no name, and their books hold no English."""

import re

import pytest
from babel.messages.pofile import read_po

import rulekit
from rulekit.files import bundled
from rulekit.i18n import speaking
from rulekit.present.rulebook import rulebook_markdown
from rulekit.present.translating import untranslated
from tests.games.shelf import sampled, stacks

GAMES = ["kaisen", "battleship", "schotten-totten", "battle-line", "tubstap", "ridge", "daifugo"]
FILES = sorted(bundled("variants").rglob("*.ja.po"))


@pytest.mark.parametrize("game", GAMES)
def test_every_sentence_and_shown_name_has_a_translation(game):
    for stack in stacks(game):
        assert untranslated("+".join([game, *stack]), "ja") == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["pass", "strait", "skirmish"])
def test_so_has_every_map(name):
    assert untranslated(f"tubstap:map={name}", "ja") == []


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_file_is_marked_as_model_written_and_keeps_each_blank(path):
    assert "Model-written" in path.read_text("utf-8").partition("\n")[0]
    with path.open("rb") as file:
        pairs = [(message.id, message.string) for message in read_po(file) if message.id]
    assert not [pair for pair in pairs if len({frozenset(re.findall(r"\{.*?\}", text)) for text in pair}) > 1]


@pytest.mark.parametrize("game", sampled(GAMES, ["tubstap"]))
def test_a_japanese_book_holds_no_english(game):
    with speaking("ja"):
        page = rulebook_markdown(rulekit.load(game, stacks(game)[0], engine="interpreter"))
    assert re.findall(r"[a-z]{2,}", re.sub(r"(?s)```text.*?```", "", page)) == []


def test_a_card_that_is_called_by_a_number_can_be_typed():
    notation = rulekit.load("daifugo", engine="interpreter").notation
    assert notation.codes("出す 3 {スペードの3}") == notation.codes("play three {three_of_spades}")
