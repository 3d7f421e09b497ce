"""Tables from CSV files, and cells as params."""

import pickle
import shutil

import pytest

import rulekit
from rulekit.lab import read_results
from rulekit.language import cells, fingerprint, load_rules, parse_variant, show
from rulekit.play.scenarios import run_scenarios
from rulekit.web.workbench import Workbench

GAME = """game shop "Buy one card." language 2
seats 1
type hue: {red, sea_blue}
TABLE
piece card: design
var worth: int = 0
step main: ask
action buy(c in card) during main "Buy.": worth = c.kind.cost + c.kind.land_value + (1 if c.kind.colour == red else 0)
look faces(c in card): note = c.kind.text
ending done "Done.": me wins when worth != 0
metric gained "What the card was worth.": worth
"""
FROM = 'table design from "cards.csv"'
INLINE = """table design:
  | name      | cost | land_value | colour   | text                   |
  | copper    | 0    | 0          | red      | "One \\"coin\\", no more." |
  | old_forge | 4    | -1         | sea_blue | "Draw; then stop."     |
  | province  | 1200 | 6          | red      | ""                     |"""
ROWS = [
    ["name", "cost", "land value", "colour", "text"],
    ["copper", "0", "0", "red", '"One ""coin"", no more."'],
    ["old forge", "4", "-1", "sea blue", '"Draw; then stop."'],
    ["province", "1200", "6", "red", ""],
]
CSV = "".join(",".join(row) + "\n" for row in ROWS)


def joined(separator):
    return "".join(separator.join(row) + "\n" for row in ROWS)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def saved(sheet=CSV, table=FROM, more=""):
        (tmp_path / "cards.csv").write_bytes(sheet if isinstance(sheet, bytes) else sheet.encode())
        (tmp_path / "shop.rk").write_text(GAME.replace("TABLE", table) + more, "utf-8")
        return "./shop.rk"

    return saved


def mark(name):
    variant = parse_variant(name)
    return fingerprint(load_rules(variant), variant.params)


def value(name, expression):
    return str(rulekit.load(name, engine="interpreter").start(0).evaluate(expression))


SAVED = {
    "commas": CSV,
    "semicolons": joined(";"),
    "tabs": joined("\t"),
    "Excel's Unicode text": joined("\t").replace("\n", "\r\n").encode("utf-16"),
    "a byte order mark": CSV.encode("utf-8-sig"),
    "a declared separator": "sep=|\n" + joined("|"),
    "blanks": joined("  ,  "),
    "empty rows": "\n,,,,\n" + CSV.replace("\n", "\n\n , ,,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CSV.splitlines()),
    "a short row": CSV.replace("red,\n", "red"),
    "a title": "Cards, second draft\n\n" + joined(";"),
    "titles above other headings": "My cards,,,,\nBy,Me,,,\n# 2024\n" + CSV.replace("name,", "Card,"),
    "no first heading": CSV.removeprefix("name"),
    "capitals": CSV.replace("name,cost,land value", "NAME,Cost,Land Value").replace("old forge", "Old Forge"),
    "other spellings": CSV.replace("sea blue", "Sea-Blue").replace("-1", "−1").replace(",4,", ",４.0,"),
    "thousands": CSV.replace("1200", "1\u00a0200"),
    "a line break": CSV.replace("Draw; then", "Draw;\nthen"),
    "totals": CSV + "Total,1204,5,,\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_gives_the_same_table_however_it_is_saved(shop, way):
    assert mark(shop(table=INLINE)) == mark(shop(SAVED[way]))


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (",4,", ",four,", r"cards.csv:3:11: error: `four` is not a number.* row 3, column B \(`cost`\)"),
        (",4,", ",n/a,", "`n/a` is not a number"),
        (",4,", ",,", r"`old_forge` has no `cost`.* row 3, column B"),
        (",4,", ",4.5,", "Numbers are whole"),
        (",4,", ",(4),", "not a plain number"),
        ("1200", '"1,200"', "could be thousands, or a fraction"),
        ("1200", "1.200", "could be thousands, or a fraction"),
        ("1200", "9999999999", "too large"),
        ("sea blue", "sea_blu", r"no name `sea_blu`.* row 3, column D(?s:.*)Did you mean `sea_blue`"),
        ('"Draw; then stop."', "Draw, then stop.", "no heading.* row 3, column F"),
        ('stop."', "stop.", "quotation marks"),
        ("province", "Copper", "already a row `copper`"),
        ("province", "", "no name.* row 4, column A"),
        ("colour", "Cost", "already a column `cost`"),
        ("name,cost", "cost,name", "The first column names the rows"),
        ("name,cost,land value,colour,text\n", "", "A heading is needed here"),
        (CSV, "", "`cards.csv` is empty"),
        (CSV, "name,cost\n", "no rows"),
        (CSV, "name,a;b\nx,1;2\n", "commas or by semicolons"),
    ],
)
def test_a_fault_names_its_cause_and_its_cell(shop, before, after, said):
    with pytest.raises(rulekit.LoadError, match=said):
        rulekit.load(shop(CSV.replace(before, after)))


@pytest.mark.parametrize(
    ("path", "said"), [("card.csv", "Did you mean `cards.csv`"), ("cards.xlsx", "not a CSV"), ("/a.csv", "starts from")]
)
def test_a_wrong_path(shop, path, said):
    with pytest.raises(rulekit.LoadError, match=rf"(?s)shop.rk:4.*{said}"):
        rulekit.load(shop(table=FROM.replace("cards.csv", path)))


def test_names_are_spelled_as_the_rules_spell_them(shop):
    sheet = "Name,COST,Land value,colour,text\nKing's Court,7,0,red,\n2 coins,1,0,red,\nसोना,1,0,red,\n"
    assert value(shop(sheet, more="def dearest: Kings_Court.cost\n"), "design") == "{Kings_Court,design_2_coins,सोना}"


def test_cells_are_expressions_truths_and_sets(shop):
    sheet = (
        "name,cost,land value = 2,colour,text: text,shiny,likes: set of hue,then: design?\n"
        'copper,2 * price,,red,7,TRUE,"red, sea blue",old forge\n'
        "old forge,price,3,red,8,no,{},\n"
    )
    name = shop(sheet, more='param price "Price.": 0..9 = 3\n')
    wanted = {"copper.cost": "6", "copper.land_value": "2", "copper.shiny": "true", "old_forge.shiny": "false"}
    wanted |= {"copper.likes": "{red,sea_blue}", "copper.then": "old_forge", "old_forge.then": "none"}
    state = rulekit.load(name, engine="interpreter").start(0)
    assert {expression: str(state.evaluate(expression)) for expression in wanted} == wanted


def test_a_column_that_no_rule_reads_is_no_error(shop):
    sheet = "name,cost,land value,colour,text,rating,sold\ncopper,0,0,red,,3.5,\ngold,6,0,red,,4,12\n"
    game = rulekit.load(shop(sheet), engine="interpreter")
    assert [warning.message.split(".")[0] for warning in game.warnings] == [
        "No rule reads `rating`, and it is kept as text"
    ]


def test_a_block_gives_defaults_and_more_rows(shop):
    table = f'{FROM}:\n  | name | cost = 9 | land_value | colour | text |\n  | gift | | 1 | red | "" |'
    name = shop(CSV.replace(",4,", ",,"), table)
    assert value(name, "old_forge.cost + gift.cost") == "18"


def test_a_table_of_two_inputs(shop, tmp_path):
    (tmp_path / "odds.csv").write_text("Die;Red;Sea blue\n1;5;6\n2;7;8\n")
    assert value(shop(more='table odds(n: 1..2, h: hue) from "odds.csv"\n'), "odds(2, red)") == "7"


def test_house_rules_amend_a_sheet_and_bring_their_own(shop, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/prices.csv").write_text("name,cost,text\nOld Forge,old + 1,\n")
    (tmp_path / "more/dear.rk").write_text(
        'rule dear amends shop "Dear." language 2\nreplace table design from "prices.csv"\nremove design.copper\n'
        'scenario dear "Dear.":\n  param province.cost = 2\n  expect old_forge.cost + province.cost == 7\n'
    )
    game = rulekit.load(f"{shop()}+more/dear.rk", engine="interpreter")
    assert [verdict.failures for verdict in run_scenarios(game)] == [()]
    assert "Draw; then stop." in show(game.rules) and "copper |" not in show(game.rules)


def test_a_sheet_is_read_afresh_and_travels_with_games_and_results(shop, tmp_path):
    game = rulekit.load(shop(), engine="interpreter")
    assert tmp_path / "cards.csv" in game.rules.locations
    rulekit.simulate("./shop.rk", agents="random", games=4, jobs=1, out="out")
    assert mark(shop(CSV.replace(",4,", ",5,"))) != game.fingerprint
    (tmp_path / "cards.csv").unlink()
    assert pickle.loads(pickle.dumps(game)).fingerprint == game.fingerprint
    shutil.move("out", "moved")
    assert read_results("moved").game().fingerprint == game.fingerprint


def test_the_workbench_loads_a_sheet_again_when_it_is_saved(shop, tmp_path):
    bench = Workbench(tmp_path, shop(), engine="interpreter")
    for cost, error in (("five", "`five` is not a number"), ("55", "")):
        (tmp_path / "cards.csv").write_text(CSV.replace(",4,", f",{cost},"))
        bench.notice_files()
        assert error in bench.error and bool(error) == bool(bench.error)
    assert str(bench.match.state.evaluate("old_forge.cost")) == "55"


def test_a_sheet_in_an_old_encoding_is_warned_of(shop):
    game = rulekit.load(shop(CSV.replace("Draw", "Tirez une carte à côté, déjà").encode("cp1252")))
    assert "`cards.csv` is not in Unicode" in game.rules.encoding_warnings[0].message


# Cells as params


@pytest.mark.parametrize("table", [FROM, INLINE])
def test_a_cell_is_set_like_a_param(shop, table):
    name = shop(table=table)
    assert value(f"{name}:old_forge.cost=-5,design.Copper.Colour=sea_blue", "old_forge.cost") == "-5"
    assert value(f"{name}:copper.colour=sea_blue", "copper.colour") == "sea_blue"
    assert mark(f"{name}:old_forge.cost=4") == mark(name) != mark(f"{name}:old_forge.cost=5")


def test_cells_of_a_bundled_game():
    assert value("kaisen:warship.count=2", "size(me.fleet)") == "4"
    assert value("tubstap:power.panzer.cannon=1", "power(panzer, cannon)") == "1"
    assert mark("kaisen:warship.count=1") == mark("kaisen")
    assert "warship.armour" in cells(load_rules(parse_variant("kaisen")))
    game = rulekit.load("kaisen:warship.count=2")
    assert "set to warship.count=2" in show(game.rules, game.variant.params, changes_only=True)


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("copper.cots=1", "no column `cots`(?s:.*)Did you mean `cost`"),
        ("coper.cost=1", "no param or cell(?s:.*)Did you mean `copper.cost`"),
        ("copper.cost=red", "copper.cost"),
        ("copper.cost@1=2", "the same for all seats"),
        ("copper.cost=1,design.copper.cost=2", "set twice"),
        ("red.cost=1", "`design.red.cost` or `paint.red.cost`"),
    ],
)
def test_a_wrong_cell(shop, setting, said):
    name = shop(CSV + "red,1,1,hue.red,\n", more="table paint:\n  | name | cost |\n  | red | 1 |\n")
    with pytest.raises(rulekit.LoadError, match=said):
        rulekit.load(f"{name}:{setting}")


def test_a_cell_can_be_swept(shop):
    name = shop("name,cost,land value,colour,text\ncopper,1,0,red,\n")
    results = rulekit.sweep(name, vary={"copper.cost": "1..2"}, agents="random", games=4, jobs=1)
    assert [summary.name for summary in results] == ["./shop.rk:copper.cost=1", "./shop.rk:copper.cost=2"]
    assert [str(results.replay(0, n).evaluate("worth")) for n in (0, 1)] == ["2", "3"]


def test_a_new_row_may_leave_out_texts_and_columns_that_no_rule_reads(shop, tmp_path):
    game = shop("name,cost,land value,colour,text,artist,print run\ncopper,0,0,red,A coin.,Ann Lee,500\n")
    rows = "| name | cost | land_value | colour |\n  | lab | 5 | 0 | red |"
    (tmp_path / "more.rk").write_text(f'rule more amends shop "More."\ntable design:\n  {rows}\n')
    state = rulekit.load(f"{game}+./more.rk", engine="interpreter").start(0)
    assert [str(state.evaluate(cell)) for cell in ("lab.cost", "lab.print_run", "copper.print_run")] == [
        "5",
        "none",
        "500",
    ]


def test_a_numbered_name_is_no_remark(shop):
    game = rulekit.load(shop(CSV + "#1 Fan,2,0,red,\n#dropped,2,0,red,\n"), engine="interpreter")
    assert [move.arguments[0] for move in game.start(0).legal_moves()][3:] == ["design_1_fan"]


def faults(name):
    with pytest.raises(rulekit.LoadError) as caught:
        rulekit.load(name, engine="interpreter")
    return caught.value.diagnostics


def test_every_column_with_an_empty_cell_is_named_at_once(shop):
    found = faults(shop("name,cost,land value,colour,text\na,1,,red,\nb,,,red,\nc,2,3,red,\n"))
    assert [fault.message.split("`")[-2] for fault in found] == ["land_value", "cost"]


@pytest.mark.parametrize(
    ("heading", "more", "is_warned"),
    [("Copies", "", True), ("Qty", "", True), ("Count", "", False), ("Copies", "def n: copper.copies", False)],
)
def test_copies_under_another_heading_are_not_lost_in_silence(shop, heading, more, is_warned):
    game = rulekit.load(shop(f"name,{heading},cost,land value,colour,text\ncopper,3,1,1,red,\n", more=more))
    assert ["`count`" in warning.hint for warning in game.pressing_warnings] == [True] * is_warned


SORTED = "name,cost,land value,colour,text,Sort\ncopper,1,1,red,,Hard Cash\nmill,2,2,red,,Work\n"


@pytest.mark.parametrize("test", ["mill.sort == Work", "work == mill.sort", "mill.sort in {work, hard_cash}"])
def test_a_text_taken_for_a_name_leads_to_its_type(shop, test):
    (fault,) = faults(shop(SORTED, more=f"def busy: {test}"))
    line = "type sort: {hard_cash, work}"
    assert f"`{line}`" in fault.hint
    assert rulekit.load(shop(SORTED, more=f"{line}\ndef busy: {test.lower()}")).start(0).evaluate("busy").python


@pytest.mark.parametrize(("text", "hints"), [("work", ["Did you mean `Work`?"]), ("Work", [])])
def test_a_text_that_no_row_has_gets_a_warning(shop, text, hints):
    game = rulekit.load(shop(SORTED, more=f'def busy: mill.sort == "{text}"'))
    assert [warning.hint for warning in game.warnings if "No row" in warning.message] == hints


def test_a_field_that_only_shares_a_columns_name_gets_no_warning(shop):
    game = rulekit.load(shop(SORTED, more='def seat.sort: "Human"\ndef busy: first(seat).sort == "Human"'))
    assert not [warning for warning in game.warnings if "No row" in warning.message]


def test_the_opponent_is_the_next_seat(shop):
    assert "`def opponent: next(me)`" in faults(shop(more="def other: opponent"))[0].hint
