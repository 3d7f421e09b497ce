"""CSV tables. One that is saved as a spreadsheet might must give its own values. A mutated one may be refused."""

import csv
import io
import random
from pathlib import Path

import rulekit
from rulekit.language import show
from tests.fuzzing.mutations import mutated, saved

GAME = """game shop "Buy a card." language 2
seats 1
param pile "Cards in a pile.": 1..9 = 3
type sort: {money, land}
table design from "cards.csv"
piece card: design
zone supply: card = card
var worth: int = 0
step main: ask
action buy(c in supply) during main "Buy.": worth = c.kind.cost if c.kind.sort == land and c.kind.rare else 0
ending rich "Any worth wins.": me wins when worth > 0
look faces(c in card): note = c.kind.text
"""
NAMES = {"Copper": "copper", "Old Forge": "old_forge", "King's Keep": "kings_keep", "7": "design_7", "城": "城"}
TEXTS = [
    "Cheap, and soon done.",
    'Say "go"; draw 2.',
    "a\tb c",
    "Two\nlines",
    "",
    "# of cards",
    "5 | 6 {x}",
    "城を 建てる",
]
CELLS = [
    *["", "-", "1e9", "1e99", "1E-3", "NaN", "inf", "1,200", "1 200", "1.5", "(3)", "3%", "٣", "²", "½", "0x10", "1_0"],
    *["#DIV/0!", "=A1+1", "'3", "1/0", "pile", "copper.cost", "design", "me", "it", "card", "{}", "{1, land}", "B2"],
    *["none", "if", "name", "Total", "count", "Cost", "kind", "owner", "cost = it", "cost: 0..2", "x: set of sort"],
    *["x(s in seat)", "x: text = 3", "x: design", "x = random(1..6)", '"', "(" * 500, "1+" * 2000, "x" * 200_000],
]


def table(chance: random.Random) -> list[list[str]]:
    rows = [["Name", "Count", "Cost", "Sort", "Rare", "Text"]]
    for name in chance.sample(sorted(NAMES), chance.randint(1, len(NAMES))):
        numbers = map(str, (chance.randint(1, 3), chance.randint(-9, 999)))
        words = chance.choice(["money", "Land"]), chance.choice(["TRUE", "FALSE"]), chance.choice(TEXTS)
        rows.append([name, *numbers, *words])
    return rows


def written(rows: list[list[str]], chance: random.Random) -> str:
    order = [0, *chance.sample(range(1, 6), 5)]
    margin = [""] * chance.choice([0, 0, 1])
    rows = [[*margin, *(row[column] for column in order), *margin] for row in rows]
    rows.insert(chance.randint(0, len(rows)), chance.choice([[], [""] * 6, ["# To do"]]))
    rows = chance.choice([[], [], [["My cards"]], [["My cards", *[""] * 5], []]]) + rows
    text = io.StringIO()
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=chance.choice(",;\t"), quoting=quoting).writerows(rows)
    return text.getvalue()


def load(folder: Path, data: bytes) -> rulekit.State:
    (folder / "cards.csv").write_bytes(data)
    (folder / "shop.rk").write_text(GAME, "utf-8")
    return rulekit.load(folder / "shop.rk", engine="interpreter").start(1)


def check_values(rows: list[list[str]], state: rulekit.State) -> None:
    assert state.evaluate("design").python == {NAMES[row[0]] for row in rows[1:]}
    for name, count, cost, sort, rare, _ in rows[1:]:
        facts = f"it.count == {count} and it.cost == {cost} and it.sort == {sort.lower()} and it.rare == {rare.lower()}"
        assert state.evaluate(facts.replace("it.", f"{NAMES[name]}.")).python


def trial(chance: random.Random, folder: Path) -> None:
    rows = table(chance)
    way = chance.random()
    if way < 0.2:
        try:
            state = load(folder, written(rows, chance).encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))
            return check_values(rows, state)
        except rulekit.RulekitError as error:
            raise AssertionError(f"A sound table was refused: {error}") from error
    if way < 0.7:
        for _ in range(chance.choice([1, 1, 2, 3])):
            chance.choice(rows)[chance.randrange(6)] = chance.choice(CELLS)
        text = written(rows, chance)
    else:
        text = mutated(written(rows, chance), ",".join(CELLS[:40]), chance)
    state = load(folder, saved(text, chance))
    assert show(state.game.rules, {}) and str(state)
    if not state.is_over:
        state.play(state.random_move(1))
