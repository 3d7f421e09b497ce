"""Notes of a game on paper. Those that are taken give a view with every move, and just the announcements noted."""

import random
import re
from functools import cache
from pathlib import Path

import rulekit
from tests.fuzzing.mutations import mutated, saved

NOTES = [
    """game = "kaisen"
seat = 0
moves = [
  "place warship B2", "place warship ?", "place destroyer D4", "place destroyer ?",
  "place submarine A4", "place submarine ?",
  { move = "fire C1", reports = ["miss", "splash warship"] },
  { move = "move warship north 1" },
  { move = "fire E5", reports = ["hit submarine", "sunk submarine"] },
]
""",
    """game = "schotten-totten"
seat = 0
saw = ["red7", "orange5", "orange9", "green6", "purple5", "purple9"]
moves = [
  { move = "play red7 5" },
  { move = "done", saw = { hand = ["blue2"] } },
  { move = "play green1 5" },
]
""",
    """game = "pig"
seat = 1
moves = [
  { move = "roll", reports = ["rolled 4"], saw = { pot = 4, next = 0 } },
  "hold",
  { move = "roll", reports = ["rolled 1"] },
]
""",
]
WORDS = [
    *["", "?", "? ?", "0", "-1", "7", "99", "2147483648", "9" * 30, "none", "true", "{}", "{A1,B2}", "{0,9}", "Z99"],
    *["reveal", "next", "ending", "winners", "nobody", "hand of seat 1", "deck", "card", "ship", "戦艦", "攻撃", "²"],
]
VALUES = ["[]", "{}", "[[]]", "true", "1.5", "nan", "-1", "9" * 30, "2024-05-01", '"?"', '["?"]', '[""]', '{ "" = "" }']
load = cache(rulekit.load)


def changed(text: str, chance: random.Random) -> str:
    """The TOML mostly stays sound."""
    places = [reading.name for reading in load(text.split('"')[1]).start(0).readings()]
    words = WORDS + re.findall(r"\w+", text)
    start = text.index("seat")
    match chance.randrange(4):
        case 0:
            pattern, new = r"(?<== )(\d+|\[[^][]*\])", chance.choice(VALUES)
        case 1:
            seen = [" ".join(chance.choices(words, k=chance.choice([1, 1, 2, 300]))), chance.choice(words)]
            place = chance.choice([*places, "next", "ending", "winners"])
            pattern, new = r"(?<={) (?=move(?!.*saw))", f' saw = {{ "{place}" = "{chance.choice(seen)}" }}, '
        case 2:
            lines = text.splitlines(keepends=True)
            at = chance.randrange(3, len(lines))
            return "".join([*lines[:at], *[chance.choice([*lines[3:], '"?",\n'])] * chance.randint(1, 3), *lines[at:]])
        case _:
            pattern, new = r'(?<=[" ])[\w?]+(?=[ \w?]*")(?! =)', chance.choice(words)
    found = list(re.compile(pattern).finditer(text, start))
    first, last = chance.choice(found).span() if found else (0, 0)
    return text[:first] + new * bool(found) + text[last:]


def trial(chance: random.Random, folder: Path, notes: list[str] = NOTES) -> None:
    text, donor = chance.choice(notes), chance.choice(NOTES)
    text = mutated(text, donor, chance) if chance.random() < 0.3 else changed(text, chance)
    path = folder / "notes.toml"
    path.write_bytes(saved(text, chance))
    record = rulekit.Record.read(path)
    view = record.view(game=load(str(record.variant)))
    assert rulekit.Record.parse(record.to_toml()).moves == record.moves
    for played, entry in zip(record.moves, view.log[1:], strict=True):
        if played.reports is not None:
            assert len(played.reports) == sum(report.event.kind == "report" for report in entry.reports)
    assert str(view)
