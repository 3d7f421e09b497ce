import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit.cli import main
from rulekit.editor.formatter import formatted
from rulekit.files import bundled, read_source, unsaved
from rulekit.language import fingerprint, load_rules, parse_variant
from rulekit.language.syntax.parser import parse_file
from rulekit.language.syntax.roles import stretches
from rulekit.source import Source

VARIANTS = bundled("variants")
HEADER = 'library sample "A sample." language 2\n'
SAMPLES = ["pig/pig", "kaisen/mines", "hex/swap", "connect-four/逆四目", "ur/long-path", "deck-builder/riches"]
WIDE = str.maketrans(":,()=+|0123456789", "：，（）＝＋｜０１２３４５６７８９")


def laid_out(text):
    return formatted(Source("sample.rk", text))


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["fmt", *map(str, arguments)])
    return stop.value.code


def test_the_bundled_files_are_formatted():
    sources = map(read_source, sorted(VARIANTS.rglob("*.rk")))
    assert [source.path for source in sources if formatted(source) != source.text] == [], "run: rulekit fmt variants"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def a( n:int,m : 0 .. 9 ? ):n*- 2-(m)", "def a(n: int, m: 0..9?): n * -2 - (m)"),
        ("def a: not(b)and c in(1 .. 2)", "def a: not (b) and c in (1..2)"),
        ("def a: to (1) - play . first", "def a: to(1) - play.first"),
        ("DEF　ａ “It is “so”.”：１２", 'def a "It is “so”.": 12'),
        ("def 印 「そのまま。」: 0304", "def 印 「そのまま。」: 0304"),
        ("step a:\n\n\tif b:\n\t\t\tc=1\n\n\n\telse : c=2", "step a:\n  if b:\n    c = 1\n\n  else: c = 2"),
        ("def a: b\n       +c\n\n   +d", "def a: b\n  + c\n  + d"),
        ("def a: f(\nb,g(\nc),\nd\n)", "def a: f(\n  b, g(\n    c),\n  d\n)"),
        ('action a\n during b "C.":\n d=1', 'action a\n    during b "C.":\n  d = 1'),
        ("def a: 1# one  \n\n\n   # two\ndef b: 2\n#end", "def a: 1  # one\n\n# two\ndef b: 2\n#end"),
        (
            "step a:\n# first\n    if b:\n        c=1\n        # inner\n    # outer\n# next\nstep d: ask",
            "step a:\n  # first\n  if b:\n    c = 1\n    # inner\n  # outer\n# next\nstep d: ask",
        ),
        (
            'table t:\n |name|速さ=1|mark|\n |戦艦||"🎲"| # big\n # small\n |a|-1|"x|y"|',
            'table t:\n  | name | 速さ = 1 | mark  |\n  | 戦艦 |          | "🎲"  |  # big\n  # small\n'
            '  | a    | -1       | "x|y" |',
        ),
        ("grid cell.g:\n 1 - 2 .\n 森 10 a", "grid cell.g:\n  1  -2 .\n  森 10 a"),
    ],
)
def test_the_layout(before, after):
    assert laid_out(HEADER + before) == f"{HEADER}{after}\n"
    assert laid_out(HEADER + after) == f"{HEADER}{after}\n"


def disarranged(text, random):
    """The same tokens with other blanks, lookalikes, comments and line breaks. Also the comments that were added."""
    unit = random.choice([" ", "    ", "\t", "   "])
    result, comments, done, depth = [], [], 0, 0
    for start, end, role in stretches(text):
        gap, word = text[done:start], text[start:end]
        if "\n" in gap:
            if random.random() < 0.2:
                comments.append(f'# "{len(comments)}(: 森')
                result.append(random.choice([" ", "\n", "\n\n\t\t"]) + comments[-1])
            gap = "\n" * random.randint(1, 3) + unit * (len(gap.rpartition("\n")[2]) // 2)
        elif depth and role != "comment" and random.random() < 0.1:
            gap = "\n" + unit * 9
        elif done:
            gap += random.choice(["", "", " ", "\t", "\u3000"])
        if role in ("sign", "number") and random.random() < 0.1:
            word = word.translate(WIDE)
        depth += (text[start:end] in "({") - (text[start:end] in ")}")
        result += [gap, word]
        done = end
    return "".join(result), comments


def fingerprint_of(path, text):
    with unsaved({path: text}):
        return fingerprint(load_rules(parse_variant(path)))


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=True))
def test_only_the_layout_changes_and_only_once(name, random):
    path = VARIANTS / f"{name}.rk"
    original = read_source(path).text
    messy, comments = disarranged(original, random)
    tidy = laid_out(messy)

    assert laid_out(tidy) == tidy
    assert fingerprint_of(path, tidy) == fingerprint_of(path, messy) == fingerprint_of(path, original)
    assert re.findall(r'# "\d+\(: 森', tidy) == comments
    before, after = (parse_file(Source("a.rk", text), Path("a.rk")) for text in (messy, tidy))
    assert [comment.text for comment in after.comments] == [comment.text for comment in before.comments]
    assert re.findall(r'"[^"\n]*\."', tidy) == re.findall(r'"[^"\n]*\."', original)


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp932", "\r\n")]
)
def test_a_file_keeps_its_encoding_and_its_line_endings(tmp_path, encoding, ending):
    lines = ['library sample "これは日本語で書いた見本のファイルです。"', "def a{}", ""]
    path = tmp_path / "sample.rk"
    path.write_bytes(ending.join(lines).format(":1").encode(encoding))
    assert run("--check", path) == 1
    assert run(tmp_path) == 0
    assert path.read_bytes() == ending.join(lines).format(": 1").encode(encoding)
    assert run("--check", path) == 0


def test_a_file_with_errors_is_left_alone_and_the_others_are_not(tmp_path, capsys):
    broken, sound = tmp_path / "broken.rk", tmp_path / "sound.rk"
    broken.write_text(f"{HEADER}def a:1\ndef b: (")
    sound.write_text(f"{HEADER}def a:1")
    assert run(broken, tmp_path / "absent.rk", sound, "--json") == 1
    files = json.loads(capsys.readouterr().out)["files"]
    assert [(file["changed"], len(file["diagnostics"])) for file in files] == [(False, 1), (False, 1), (True, 0)]
    assert broken.read_text() == f"{HEADER}def a:1\ndef b: ("
    assert sound.read_text() == f"{HEADER}def a: 1\n"
