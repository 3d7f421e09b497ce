"""Mutated rule files, variant files and maps. Loading and playing one may raise a `RulekitError`, and nothing else."""

import random
import re
import shutil
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import rulekit
from rulekit.language import bundled_files, show
from rulekit.language.merge.catalogue import listing
from rulekit.play.scenarios import run_scenario

CASES = Path(__file__).parents[1] / "language" / "cases"
SECONDS = 20  # of processor time for one input, after which it counts as a hang
MEMORY = 4 << 30

TBSMAP = """SIZEX[5];SIZEY[4];\nTURNLIMIT[9];HPTHRESHOLD[0];\nMAPCOM[ゼロ];\nUNIT[1,1,panzer,0,10,0];
UNIT[3,2,infantry,1,7,1];\nMAP[0,0,0,0,0];\nMAP[0,1,3,1,0];\nMAP[0,2,5,1,0];\nMAP[0,0,0,0,0];\n"""
TOML = 'format = 1\ngame = "pig"\nrules = ["loaded-die"]\n\n[params]\ngoal = 20\n"load" = 3\nplayers = 2\n'
SPEC = "pig+loaded-die:goal=20,load=3,players=2"
TOKEN = re.compile(r'"[^"\n]*"|\w+|\.\.|[-+=!<>]=|\s+|.')
ODDITIES = [
    *"(){}[]:,.|\"'#\\\t\n@+=;?\0\ufeff\u3000“”１あ\u202e",
    *["0", "1", "-1", "2147483647", "2147483648", "9" * 5000, "1000", "none", "old", "it", "me", "true", "{}", "\n  "],
    *["nobody", "stuck", "seat", "cell", "int", "bool", "file", "random(1..6)", "1..0", "do old", "ask", "replace "],
    *["over", " together", " depth 2", "subsets(seat)", "repeats(heap)", " seen by me", "ensure ", "on ", "or ", "²"],
]

Trial = Callable[[random.Random, Path], None]  # it makes one input in an empty folder, and tries it


class Seed(NamedTuple):
    text: str
    suffix: str
    spec: str  # with {} for the mutant's path
    weight: float


class Hang(BaseException):
    pass


@cache
def seeds() -> list[Seed]:
    """Small files, and rules of small games, are chosen most, since many more of them can be tried in a minute."""
    found = [Seed(TBSMAP, ".tbsmap", "tubstap:map={}", 0.5), Seed(TOML, ".toml", "{}", 2), Seed(SPEC, "", "{}", 1)]
    sizes = {entry.name: len(entry.path.read_bytes()) for entry in bundled_files() if entry.kind == "game"}
    hosts = {"map": "tubstap:map={}", "library": "pig+{}"}
    for entry in bundled_files():
        text = entry.path.read_text("utf-8")
        size = len(text) + sizes.get(entry.amends or "", 4000 * (entry.kind != "game" or "\nuse " in text))
        found.append(Seed(text, ".rk", hosts.get(entry.kind, "{}"), min(1, (900 / size) ** 2)))
    base = CASES / "base.rk"
    found.append(Seed(base.read_text("utf-8"), ".rk", "{}", 0.5))
    for path in sorted(CASES.glob("*/**/*.rk")):
        others = [
            str(other) for other in sorted(path.parent.glob("*.rk")) if other != path and path.parent.parent != CASES
        ]
        is_game = (header := listing(path)) and header.kind == "game"
        spec = "{}" if is_game else "+".join([str(base), "{}", *others])
        found.append(Seed(path.read_text("utf-8"), ".rk", spec, 0.3))
    return found


def mutate(text: str, donor: str, chance: random.Random) -> str:
    """Most changes keep the syntax sound, and so reach the merge and the checker."""
    tokens, lines = TOKEN.findall(text) or [""], text.splitlines(keepends=True) or [""]
    at, line = chance.randrange(len(tokens)), chance.randrange(len(lines))
    words = [n for n, token in enumerate(tokens) if token.isidentifier() or token.isdigit()] or [0]
    match chance.randrange(12):
        case 0 | 1 | 2:
            tokens[chance.choice(words)] = tokens[chance.choice(words)]
        case 3:
            tokens[chance.choice(words)] = chance.choice(ODDITIES + TOKEN.findall(donor))
        case 4:
            signs = ["+", "-", "*", "/", "%", "&", "..", "==", "<=", "in", "and", "or"]
            tokens[chance.choice([n for n, token in enumerate(tokens) if token in signs] or [0])] = chance.choice(signs)
        case 5:
            tokens[at : at + chance.randint(0, 3)] = [chance.choice(ODDITIES) * chance.choice([0, 1, 1, 1, 2, 150])]
        case 6:
            return text[: chance.randrange(len(text) + 1)]
        case 7:
            return "".join(lines[:line] + lines[line + 1 :])
        case 8:
            lines.insert(chance.randrange(len(lines)) + 1, lines.pop(line) if chance.random() < 0.5 else lines[line])
            return "".join(lines)
        case 9 | 10:
            clause = chance.choice(re.split(r"(?m)^(?=\w)", chance.choice([text, text, donor])))
            return f"{text}\n{chance.choice(['replace ', 'replace ', ''])}{mutate(clause, donor, chance)}"
        case _:
            path = ".".join(tokens[chance.choice(words)] for _ in range(chance.randint(1, 2)))
            return f"{text}\nremove {chance.choice([path, *re.findall(r'(?m)^[a-z]+ ([a-z_.]+)', text)])}\n"
    return "".join(tokens)


def saved(text: str, chance: random.Random) -> bytes:
    if chance.random() < 0.95:
        return text.encode()
    data = bytearray(text.encode(chance.choice(["utf-8", "utf-16", "utf-16-be", "cp932", "cp1252"]), "replace") or b" ")
    if chance.random() < 0.7:
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data)


def exercise(spec: str, text: str) -> None:
    game = rulekit.load(spec, engine="interpreter")
    game.interpreter.fuel = 50_000
    assert game.fingerprint and show(game.rules, game.variant.params)
    state = game.start(seed=1)
    for number in range(4):
        if not state.is_over:
            state.play(state.random_move(number))
    for scenario in game.rules.scenarios:
        if len(text) < 700 and scenario.home.text == text:
            "".join(map(str, run_scenario(game, scenario).failures))


@contextmanager
def time_limit() -> Iterator[None]:
    def expire(*_: object) -> None:
        raise Hang

    if not hasattr(signal, "setitimer"):  # on Windows, a hang is left to show itself
        yield
        return
    before = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def mutated(text: str, donor: str, chance: random.Random) -> str:
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        text = mutate(text, donor, chance)
    return text


def rule_file(chance: random.Random, folder: Path) -> None:
    seed, donor = chance.choices(seeds(), [seed.weight for seed in seeds()], k=2)
    text = mutated(seed.text, donor.text, chance)
    path = folder / f"input{seed.suffix}"
    path.write_bytes(saved(text, chance))
    exercise(seed.spec.format(path) if seed.suffix else text, text)


def fuzz(trial: Trial, numbers: range, folder: Path) -> Iterator[tuple[int, str, str]]:
    """For each input: its number; `played`, `refused` or the place of the failure; and the story of a failure."""
    for number in numbers:
        own = folder / str(number)
        own.mkdir(exist_ok=True)
        outcome, story = "played", ""
        try:
            with time_limit():
                try:
                    trial(random.Random(number), own)
                except rulekit.RulekitError as error:
                    outcome = "refused" if str(error) else "an error with no message"
        except (Exception, Hang) as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            outcome = (
                "Hang"
                if isinstance(error, Hang)
                else f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
            )
            story = f"{own}\n{traceback.format_exc(-5)}"
        if not story and len(numbers) > 1:
            shutil.rmtree(own)
        yield number, outcome, story
