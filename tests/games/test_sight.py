"""The sight library, as any hex game would use it."""

import re
from functools import cache
from pathlib import Path

import pytest

import rulekit

# The map is held in vars, and the answers come as reports, so that one compiled game serves all maps of a size.
SURVEY = """
game survey "Ask what a hex sees."
use sight
param width "Columns.": 1..32 = 1
param height "Rows.": 1..32 = 1
seats 1
board hex(width, height)

var cell.ground: 0..9 = 0
var feet: 0..999 = 50
var woods: set of cell = {}
var foot: set of cell = {}
var mounted: set of cell = {}
replace def cell.level: it.ground
replace def level_feet: feet
replace def cell.wooded: it in woods
replace def cell.has_foot: it in foot
replace def cell.has_mounted: it in mounted

step main:
  repeat: ask
action view(eye in cell) during main "Look round.":
  report seen(gbacw_view(eye))
  report seen(cwb_view(eye))
action trace(a in cell, b in cell) during main "Follow a line.":
  report span(distance(a, b))
  for k in 1..(distance(a, b) - 1): report seen(line(a, b, k))
  for k in 1..(width + height) if all(any(line(a, b, -j)) for j in 1..k): report seen(line(a, b, -k))
report seen(cells: set of cell) "These hexes."
report span(n: int) "This far."
ending never "The survey goes on.": nobody wins when feet == 0
"""

# One column of hexes: levels, w for woods, f for a foot unit, m for mounted cavalry, and the two ends in brackets.
PROFILES = [
    ("gbacw", True, "[2] 1w 0w [0]"),
    ("gbacw", True, "[2] 1w 0w 0 [0]"),
    ("gbacw", True, "[2] 0 0 0 0 0 0 0w 0 [0]"),
    ("gbacw", False, "[2] 0 0 0 0 0 0 0w [0]"),
    ("gbacw", True, "[0] 0f [0]"),
    ("gbacw", False, "[0] 0m [0]"),
    ("gbacw", True, "[0] 0f 0 0 0 0 0 [0]"),
    ("gbacw", False, "[0] 0m 0 0 0 0 0 [0]"),
    ("gbacw", True, "[2] 0 0 0 0 1f 0 0 0 0 [0]"),
    ("gbacw", False, "[2] 0 0 0 0 1m 0 0 0 0 [0]"),
    ("gbacw", False, "[1] 1 0 0 0 0 0 0 0 [0]"),
    ("gbacw", True, "[1] 1 0 0 0 0 0 0 0 0 [0]"),
    ("gbacw", True, "[1] 0w 0m [1]"),
    ("cwb", True, "1 2 2 2 [2] 1 0 [0]"),
    ("cwb", True, "1 2 2 2 [2] 1 [0] 0"),
    ("cwb", False, "1 2 [2] 2 2 1 0 [0]"),
    ("cwb", True, "1 2 2 [2] 2 1 0 [0]"),
    ("cwb", True, "1 2 2 [2] 2 1 [0] 0"),
    ("cwb", False, "1 2 2 [2] 0 1 [0] 0"),
    ("cwb", False, "1 2w [2] 2 2 1 0 [0]"),
    ("cwb", True, "1 3 [2] 2 2 1 0 [0]"),
    ("cwb", False, "[0] 0f [0]"),
    ("cwb", True, "[1] 0w [1]"),
    ("cwb", False, "[1] 0 0w 0 0 0 [0]"),
    ("cwb", True, "0 1 [1] 1 [0]"),
    ("cwb", True, "[1] 1 1 [0]"),
    ("cwb", False, "[2] 0 0 0 0 0 0 0w 0 [0]"),
]
COVER = {"w": "woods", "f": "foot", "m": "mounted"}


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    path = tmp_path_factory.mktemp("sight") / "survey.rk"
    path.write_text(SURVEY)

    @cache
    def blank(width, height, engine):
        return rulekit.load(path, params={"width": width, "height": height}, engine=engine, editable=True).start(0)

    def survey(levels, engine="native", level_feet=50, **cover):
        state = blank(len(levels[0]), len(levels), engine).copy()
        names = state.game.program.board.names
        edits = [f"feet = {level_feet}", *(f"{name} = {{{', '.join(cells)}}}" for name, cells in cover.items())]
        for level in set("".join(levels)) - {"0"}:
            cells = ", ".join(name for name, digit in zip(names, "".join(levels), strict=True) if digit == level)
            edits.append(f"for c in {{{cells}}}: c.ground = {level}")
        state.edit("\n".join(edits))
        return state

    return survey


def answers(state, move):
    return [sorted(re.findall(r"[A-Z]*\d+", str(report))) for report in state.play(move)]


def column(survey, hexes, engine="native"):
    cover = {name: [f"A{row}" for row, text in enumerate(hexes, 1) if letter in text] for letter, name in COVER.items()}
    return survey([text.strip("[]")[0] for text in hexes], engine, **cover)


@pytest.mark.parametrize(("system", "clear", "profile"), PROFILES)
def test_profiles(survey, system, clear, profile):
    state = column(survey, profile.split(), "interpreter")
    a, b = (f"A{row}" for row, text in enumerate(profile.split(), 1) if "[" in text)
    assert state.evaluate(f"{{{system}_clear({a}, {b}), {system}_clear({b}, {a})}}").python == {clear}


@pytest.mark.parametrize(
    ("ends", "between", "behind"),
    [
        ("C4 D4", "", "B3 A3"),
        ("C4 C7", "C5 C6", "C3 C2 C1"),
        ("C4 F4", "D4 E4", "B3 A4"),
        ("C4 G5", "D4 E4+E5 F4", "B3 A3+A4"),
        ("C4 E4", "D3+D4", "B3+B4 A4"),
        ("C4 D5", "C5+D4", "B3+C3 B2 A2+B1 A1"),
        ("A1 C1", "B1", ""),
        ("C4 H5", "D4 E5 F4 G5", "B3 A3"),
    ],
)
def test_lines(survey, ends, between, behind):
    steps = [step.split("+") for step in f"{between} {behind}".split()]
    assert answers(survey(["0" * 8] * 8), f"trace {ends}") == [[str(len(between.split()) + 1)], *steps]


def test_every_vector(survey, vectors):
    for map_ in vectors("line-of-sight"):
        engine = "interpreter" if map_["id"].startswith("example") else "native"
        state = survey(map_["levels"], engine, map_["level_feet"], **{name: map_[name] for name in COVER.values()})
        for view in map_["views"]:
            assert answers(state, f"view {view['from']}") == [view["gbacw"], view["cwb"]], (map_["id"], view["from"])
        for line in map_["lines"]:
            expected = [[str(line["distance"])], *line["between"], *line["behind"]]
            assert answers(state, f"trace {line['from']} {line['to']}") == expected, (map_["id"], line)


def test_the_largest_board(survey):
    state = survey(["0" * 32] * 32, "interpreter", woods=["AF31"])
    assert state.evaluate("cwb_clear(A1, AF30) and not gbacw_clear(AF1, AF32)").python


def test_the_blind_zone_table_in_the_manual(survey):
    page = (Path(__file__).parents[2] / "docs" / "sight.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| (\d+) \| [a-z, ]+ \((\d+)\) \|(.*)\|$", page)
    assert len(rows) == 11
    for observer, obstacle, cells in rows:
        level, above = divmod(int(obstacle), 50)
        hexes = [f"{level}{({0: '', 5: 'f', 10: 'm', 20: 'w'})[above]}"]
        hidden = dict.fromkeys(range(2, 21), 0)
        for gap in range(19):
            state = column(survey, [str(int(observer) // 50), *"0" * gap, *hexes, *"0" * (19 - gap)])
            seen = answers(state, "view A1")[0]
            for span in range(gap + 2, 21):
                hidden[span] += f"A{span + 1}" not in seen
        assert list(hidden.values()) == [int(cell) for cell in cells.split("|")]
