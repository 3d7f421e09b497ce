"""Stored schools. Damaged bytes are refused or change nothing. A rewritten archive is refused, or plays legal games."""

import copy
import io
import json
import math
import random
from functools import cache
from pathlib import Path
from typing import Any, get_args

import numpy as np

import rulekit
from rulekit.agents.batch import play_games
from rulekit.agents.learning import schools
from rulekit.agents.learning.school import LEVELS, Enrolment, Method, School

VARIANTS = ("pig:goal=20", "liars-dice:dice=2")
BRIEF = Enrolment(0, 2)
VALUES = [0, 1, -1, 2, 4096, 2**31, 2**40, 2**63, 10**30, 0.5, 1e308, math.nan, math.inf, None, True, [], {}, "", "x"]
CHANGES = [
    lambda array: array[:-1],
    lambda array: array[:0],
    lambda array: array[::-1],
    lambda array: array[..., :-1],
    lambda array: array[None],
    lambda array: array.ravel()[0],
    lambda array: np.concatenate([array, array]),
    lambda array: array.astype(np.float64),
    lambda array: array.astype(array.dtype.newbyteorder()),
    lambda array: array.astype(object),
    np.asfortranarray,
    np.zeros_like,
    lambda array: np.full_like(array, np.nan if array.dtype.kind == "f" else 1),
    lambda array: np.full_like(array, (np.finfo if array.dtype.kind == "f" else np.iinfo)(array.dtype).max),
]


@cache
def trained(variant: str) -> tuple[rulekit.Game, bytes]:
    game = rulekit.load(variant)
    school = schools.obtain(game, BRIEF, lambda share: None)
    return game, School.from_bytes(school.to_bytes(), variant).to_bytes()


def damaged(data: bytes, chance: random.Random) -> bytes:
    """Headers are few of the bytes, and most of the ways to go wrong."""
    header = data.find(chance.choice([b"PK", b"NUMPY"]), chance.randrange(len(data)))
    at = chance.choice([chance.randrange(len(data)), max(0, header) + chance.randrange(chance.choice([10, 80]))])
    at %= len(data)
    if chance.random() < 0.3:
        return data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]
    size = chance.choice([1, 1, 1, 4, 512])
    new = chance.choice([bytes(size), b"\xff" * size, chance.randbytes(size), chance.randbytes(size), b"9" * size, b""])
    return data[:at] + (new + data[at + size :] if chance.random() < 0.9 else b"")


def _slots(table: Any) -> list[tuple[Any, Any]]:
    keys = table if isinstance(table, dict) else range(len(table)) if isinstance(table, list) else ()
    return [slot for key in keys for slot in [(table, key), *_slots(table[key])]]


def rewritten(data: bytes, chance: random.Random) -> bytes:
    arrays = dict(np.load(io.BytesIO(data)))
    description = json.loads(arrays.pop("description").tobytes())
    if chance.random() < 0.3:
        name = chance.choice(sorted(arrays))
        arrays[name] = chance.choice(CHANGES)(arrays[name])
    else:
        table, key = chance.choice(_slots(description))
        names = [*description["sizes"], *get_args(Method)] if isinstance(table[key], str) else VALUES
        table[key] = chance.choice(chance.choice([VALUES, names]))
    np.savez(file := io.BytesIO(), description=np.frombuffer(json.dumps(description).encode(), np.uint8), **arrays)
    return file.getvalue()


def trial(chance: random.Random, folder: Path, variants: tuple[str, ...] = VARIANTS) -> None:
    game, data = trained(chance.choice(variants))
    if chance.random() < 0.8:
        assert School.from_bytes(damaged(data, chance), "school.npz").to_bytes() == data
        return
    school = School.from_bytes(rewritten(data, chance), "school.npz")
    fresh = copy.copy(game)
    schools.adopt(fresh, school)
    if school.description.enrolment == BRIEF:
        for level in LEVELS:
            play_games(fresh, f"{level}:school=0,training=2,thought=5", 1, 0, 1)
