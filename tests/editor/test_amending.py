"""Changes that the workbench makes to a text for its author: to a clause, a cell of a table or a sheet, and a map."""

import pytest

from rulekit.editor.amending import amendable, replacement
from rulekit.editor.painting import Painter
from rulekit.editor.sheets import SheetEditor
from rulekit.editor.tables import TableEditor, grids
from rulekit.errors import RulekitError
from rulekit.files import bundled, read_source, unsaved
from rulekit.language import Variant, load_rules
from rulekit.language.syntax.trees import digest
from tests.games.shelf import GAMES, sampled

SKIRMISH = read_source(bundled("variants") / "tubstap" / "maps" / "skirmish.rk").text


def header(game):
    return f'rule mine amends {game} "Mine." language 2\n'


def analysed(draft, text):
    with draft.service.analysing(draft.type(text, header="")[0]) as analysis:
        assert not analysis.diagnostics, "\n".join(map(str, analysis.diagnostics))
        return analysis


@pytest.mark.parametrize(
    ("game", "path", "text", "selected"),
    [
        ("kaisen", "width", "replace param width = 5", "5"),
        ("kaisen", "allowance", 'replace def allowance "Shots allowed in a turn.": 1', "1"),
        ("kaisen", "fire.count", "replace step fire.count: shots += 1", "shots += 1"),
        ("kaisen", "fire.target", "replace def fire.target: cell", "cell"),
        ("kaisen", "fire.defender", "replace let fire.defender = next(me, in_play)", "next(me, in_play)"),
        (
            "kaisen",
            "damage.sink",
            "replace step damage.sink:\n  if s.hp == 0: s.at = none",
            "if s.hp == 0: s.at = none",
        ),
        ("kaisen", "seats", "replace seats players", "players"),
        ("battle-line", "turn", "replace step turn:\n  do old", "do old"),
    ],
)
def test_the_line_that_changes_a_clause(draft, game, path, text, selected):
    rule = analysed(draft, header(game))
    start = replacement(next(symbol for symbol in amendable(rule) if symbol.path == path), rule)
    assert (start.text, start.text[slice(*start.selected)]) == (text, selected)


@pytest.mark.parametrize("game", sampled(GAMES, ["pig"]))
def test_every_such_line_merges_and_changes_nothing_as_it_stands(draft, game):
    rule = analysed(draft, header(game))
    for symbol in (symbol for symbol in amendable(rule) if symbol.kind != "table"):
        text = replacement(symbol, rule).text
        with unsaved({draft.path: header(game) + text}):
            clauses = load_rules(Variant(game, [str(draft.path)])).clauses
        # A wrap adds a node, a map goes by its name, and an action in an `ask` comes last.
        if game in ("pig", "kaisen", "chess", "hearts") and "old" not in text:
            assert digest(clauses) == digest(rule.rules.clauses), text


def edit(draft, text, verb, *details, table="class"):
    return getattr(TableEditor(analysed(draft, text), table), verb)(*details)


def test_a_house_rule_says_just_the_cells_that_differ(draft):
    blank = header("kaisen")
    text = edit(draft, blank, "set_cell", "warship", "armour", "４")
    text = edit(draft, text + "# mine\n", "set_cell", "submarine", "glyph", 'S | "')
    assert text == blank + (
        "\nreplace table class:\n  | name      | armour | glyph    |\n  | warship   | 4      |          |\n"
        '  | submarine |        | "S | \\"" |\n# mine\n'
    )
    (grid,) = grids(analysed(draft, text))
    assert [(cell.text, cell.is_own) for cell in grid.rows["submarine"][1:]] == [
        ("submarine_hp", False),
        ('S | "', True),
    ]
    text = edit(draft, text, "set_cell", "submarine", "glyph", "")
    assert edit(draft, text, "set_cell", "warship", "armour", "").split() == [*blank.split(), "#", "mine"]


def test_rows_and_columns_come_and_go(draft):
    text = edit(draft, header("kaisen"), "add_row", "Heavy Cruiser")
    text = edit(draft, text, "add_column", "speed")
    text = edit(draft, text, "set_cell", "heavy_cruiser", "count", "2")
    text = edit(draft, text, "set_cell", "warship", "speed", "3")
    text = edit(draft, text, "remove_row", "destroyer")
    rows = grids(analysed(draft, text))[0].rows
    assert {name: (cells[0].text, cells[-1].text) for name, cells in rows.items()} == {
        "warship": ("1", "3"),
        "submarine": ("1", ""),
        "heavy_cruiser": ("2", ""),
    }
    assert "heavy_cruiser" not in grids(analysed(draft, edit(draft, text, "remove_row", "heavy_cruiser")))[0].rows


def test_the_cards_of_a_bundled_sheet_are_changed_by_a_house_rule(draft):
    text = edit(draft, header("deck-builder"), "set_cell", "forge", "cost", "5", table="design")
    assert analysed(draft, text).game.start(0).evaluate("forge.cost").python == 5


@pytest.mark.parametrize(("verb", "details"), [("set_cell", ["warship", "count", "1 | 2"]), ("add_row", ["warship"])])
def test_a_bad_entry_is_refused(draft, verb, details):
    with pytest.raises(RulekitError, match=r"is no value|There is already"):
        edit(draft, header("kaisen"), verb, *details)


def test_a_sheet_keeps_the_rows_that_are_not_touched():
    text = 'Our cards\nName; Cost\n"Forge"; "4"\nWell;3\n'
    assert SheetEditor(text).set_cell(3, 1, "a;b") == text.replace("Well;3", 'Well;"a;b"')
    assert SheetEditor(text).copy_row(3, "Pond") == text + "Pond;3\n"
    assert SheetEditor(SheetEditor(text).set_cell(1, 2, "Text")).rows[2] == ["Forge", "4", ""]


def test_a_painted_map_plays_as_it_was_painted(draft):
    text = Painter(analysed(draft, SKIRMISH)).paint("cell.ground", ["B1", "C1"], "forest")
    text = Painter(analysed(draft, text)).place("roster", ["C1", "A1"], {"class": "antiair", "owner": "1"})
    text = Painter(analysed(draft, text)).place("roster", ["D2"], None)
    text = Painter(analysed(draft, text)).resize(4, 4)
    state = analysed(draft, text).game.start(0)
    assert str(state.evaluate("{c for c in cell if c.ground == forest}")) == "{B1,C1,D2}"
    assert str(state.evaluate("{u.at for u in unit if u.class == antiair and u.owner == 1}")) == "{A1,C1}"
    assert (state.evaluate("size(unit)").python, state.evaluate("size(cell)").python) == (3, 16)


def test_a_board_that_counts_from_the_south_keeps_its_names_as_it_grows(draft):
    text = 'game hills "A." language 2\nseats 1\nboard square(2, 2, southwest)\ngrid cell.level:\n  0 0\n  2 0\n'
    text += 'step main: ask\naction rest during main "B."\nending done "C.": me wins when over\n'
    painter = Painter(analysed(draft, text))
    assert painter.terrains[0].values == ["0", "1", "2", "3", "4"]
    assert analysed(draft, painter.resize(3, 3)).game.start(0).evaluate("A1.level").python == 2
