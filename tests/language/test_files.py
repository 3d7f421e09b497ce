"""Files as people really save them."""

import os
from pathlib import Path

import attrs
import pytest

from rulekit import LoadError
from rulekit.files import confined, read_source, read_toml, structure, write_atomically
from rulekit.language import fingerprint, load_rules, parse_variant

RULE = """rule 欲張り amends base "たくさん取れる。"
param 追加 "追加の数。": 0..99 = 12  # 注釈
step take.おまけ:
  if n > 1 and heap >= 追加:
    heap -= 1
"""
WIDE = {c: c + 0xFEE0 for c in range(0x21, 0x7F)} | {0x20: 0x3000}
SAVED = {
    "bom": RULE.encode("utf-8-sig"),
    "utf-16": RULE.encode("utf-16"),
    "utf-16-be with no mark": RULE.encode("utf-16-be"),
    "utf-32": RULE.encode("utf-32"),
    "shift-jis": RULE.encode("cp932"),
    "crlf": RULE.replace("\n", "\r\n"),
    "cr": RULE.replace("\n", "\r"),
    "no final newline": RULE.rstrip(),
    "trailing blanks": RULE.replace("\n", " \t\n   \n"),
    "tabs": RULE.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"),
    "all indented": "".join(f"    {line}" for line in RULE.splitlines(keepends=True)),
    "full-width": RULE.translate(WIDE),
    "no-break spaces": RULE.replace(" ", "\xa0"),
    "curly quotes": RULE.replace(' "', " “").replace('"', "”"),
    "minus sign": RULE.replace("-=", "−="),
    "capital keywords": RULE.replace("rule", "Rule").replace("amends base", "AMENDS Base").replace("param", "Param"),
    "decomposed": RULE.replace("げ", "け\u3099"),
}


def merged(path):
    return load_rules(parse_variant("./base.rk", [path]))


@pytest.mark.parametrize("way", SAVED)
def test_a_rule_means_the_same_however_it_is_saved(write, way):
    clean, saved = merged(write("clean.rk", RULE)), merged(write("saved.rk", SAVED[way]))
    assert fingerprint(saved) == fingerprint(clean)
    assert saved.files[1].sentence == "たくさん取れる。"


def test_western_text_is_not_taken_for_japanese(write):
    assert read_source(write("a.rk", "Défense “élan” isn’t".encode("cp1252"))).text == "Défense “élan” isn’t"


def test_a_caret_stands_under_the_authors_own_characters(write):
    with pytest.raises(LoadError) as caught:
        merged(write("a.rk", 'rule a amends base "あ"\nｄｅｆ ㍍: １ ＋ ＝\n'))
    assert caught.value.diagnostics[0].span.text == "＝"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bytes(range(256)), "binary"),
        (b"PK\x03\x04\x14", "binary"),
        (RULE.encode()[:38], "cut off"),
        (b"#" * 1_000_001, "the limit is 1 MB"),
    ],
    ids=["bytes", "zip", "half a character", "oversized"],
)
def test_what_is_no_text_is_refused(write, content, cause):
    with pytest.raises(LoadError, match=cause):
        read_source(write("a.rk", content))


@pytest.mark.skipif(os.name != "posix", reason="Windows has no named pipes among its files")
def test_what_is_no_file_is_refused(folder):
    os.mkfifo("pipe.rk")
    os.mkdir("folder.rk")
    os.symlink("loop.rk", "loop.rk")
    causes = {"pipe.rk": "a pipe", "folder.rk": "a folder", "loop.rk": "Cannot read", "bsae.rk": "mean `base.rk`"}
    for name, cause in causes.items():
        with pytest.raises(LoadError, match=cause):
            read_source(name)


@pytest.mark.skipif(os.name != "posix", reason="on Windows, a link needs a privilege")
def test_confinement_follows_links_and_spares_bundled_files(write):
    outside = write("a.rk", RULE)
    os.mkdir("inner")
    os.symlink("../a.rk", "inner/link.rk")
    with confined("inner"):
        assert load_rules(parse_variant("pig")).game.name == "pig"
        for path in (outside, "inner/link.rk", "inner/../a.rk"):
            with pytest.raises(LoadError, match="outside the folder"):
                read_source(path)


def test_a_failed_write_leaves_the_old_file(folder):
    write_atomically("deep/a.txt", "old")
    with pytest.raises(LoadError, match="Cannot write"):
        write_atomically("deep/a.txt", "half a pair \ud800")
    assert [(path.name, path.read_text()) for path in Path("deep").iterdir()] == [("a.txt", "old")]


@attrs.frozen
class Plan:
    name: str
    games: int = 1
    fast: bool = False
    seats: tuple[str, ...] = ()


def test_toml_as_people_type_it(write):
    text = 'Name　＝　“金曜 ＃１”\r\nGAMES = １２ ＃ 回\r\nfast = True\r\nseats = [‘a’， "maps\\new.rk"]'
    assert structure(*read_toml(write("a.toml", text.encode("cp932"))), Plan) == Plan(
        "金曜 ＃１", 12, True, ("a", "maps/new.rk")
    )


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('name = "a"\ngaems = 2', 2, "Did you mean `games`"),
        ('name = "a"\n\nfast = "no"', 3, "`fast` must be true or false"),
        ('name = "a"\ngames = 1.5', 2, "`games` must be a whole number"),
        ('name = "a"\nName = "b"', 1, "set twice"),
        ("games = 2", 1, "`name` is missing"),
        ('name = "a"\nformat = 2', 2, "Upgrade rulekit"),
        ("\nname = kaisen", 2, "a text needs quotes"),
        ('name = "a"\nseats = ["b",', 2, "not valid TOML"),
    ],
)
def test_a_toml_mistake_has_its_cause_and_line(write, text, line, cause):
    with pytest.raises(LoadError, match=cause) as caught:
        structure(*read_toml(write("a.toml", text)), Plan)
    assert caught.value.diagnostics[0].span.line == line
