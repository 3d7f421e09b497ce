"""With `--lang ja`, nothing at the table is left in English but what must be typed."""

import re
from pathlib import Path

import pytest
from rich.cells import cell_len

from rulekit import i18n, load
from rulekit.present.table.svg import wrapped
from rulekit.present.table.text import position_text

FLEETS = [f"place {ship}" for ship in ("warship B2", "warship A1", "destroyer D2", "destroyer A2")]
FLEETS += ["place submarine C4", "place submarine A3"]


def english(said):
    """Words, but for commands, files and options."""
    said = re.sub(r"`[^`]*`|rulekit[ ：].*|\S+\.toml|^  [a-z]+ (\[\w+\])?|Enter", "", said, flags=re.MULTILINE)
    return re.findall(r"[A-Za-z]{3,}", said)


def test_a_game_is_played_in_japanese_words(run):
    typing = ["B2", "", "", "戦艦 A1", "", "", "help", "moves", "B2", "log", "chart 戦艦", "save"]
    status, said = run("--lang", "ja", "play", "kaisen", "--engine", "interpreter", "--agents", "human", typing=typing)
    assert status == 0
    assert not english(re.sub(r"\(place\.vacant, .*\)", "", said))
    assert "配置 艦 配置先" in said
    assert "place warship A1" in Path("kaisen-1.toml").read_text("utf-8")


@pytest.mark.parametrize("command", [["replay", "--boards"], ["deduce"], ["deduce", "--table", "--piece", "戦艦"]])
def test_a_record_is_told_in_japanese(run, command):
    Path("mine.toml").write_text(f'game = "kaisen"\nmoves = {[*FLEETS, "fire A3"]}')
    status, said = run("--lang", "ja", command[0], "mine.toml", *command[1:])
    assert (status, english(said)) == (0, []) and "戦艦" in said


def test_notes_on_paper_are_kept_in_japanese(run):
    typing = ["戦艦 B2", "戦艦 ?", "D4", "駆逐艦 ?", "A4", "潜水艦 ?", "攻撃A1", "なし", "1", "help", "log", "board"]
    status, said = run("--lang", "ja", "paper", "kaisen", typing=typing)
    assert (status, english(said)) == (0, []) and "攻撃 A1" in said and "ありえません" in said


@pytest.mark.parametrize("game", ["kaisen", "battle-line"])
def test_what_is_printed_is_in_japanese(run, game):
    _, page = run("--lang", "ja", "print", game)
    assert '<html lang="ja">' in page
    assert not english(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL))


def test_wide_names_line_up():
    with i18n.speaking("ja"):
        state = load("schotten-totten", engine="interpreter").start(1)
        for number in range(20):
            state.play(state.random_move(number))
        posts = [line for line in position_text(state.view(0)).split("\n") if "[" in line]
    assert not "".join(posts).isascii() and len({cell_len(line.partition("[")[0]) for line in posts}) == 1


@pytest.mark.parametrize("inputs", [["赤1,桃2"], ["赤1", "yours=赤2"], ["mine=赤1"], ["赤1"] * 6])
def test_a_question_is_refused_in_japanese(run, inputs):
    status, said = run("--lang", "ja", "ask", "schotten-totten", "claim", *inputs)
    assert status == 1 and not english(re.sub("入力項目は .*", "", said))


def test_japanese_fills_its_lines_and_starts_none_with_a_full_stop():
    assert wrapped("6. あいうえ。かきく", 10, 62) == ["6. あいう", "え。かきく"]
    assert wrapped("one two three", 10, 48) == ["one two", "three"]
