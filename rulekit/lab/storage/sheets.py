"""A row of CSV for each game. The rows stream from the journal, so memory stays flat."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from rulekit.lab.running.task import Task
from rulekit.lab.statistics.measures import DIGEST
from rulekit.lab.statistics.tally import unpacked
from rulekit.lab.storage.digests import as_cell, digest_text
from rulekit.lab.storage.journal import Journal
from rulekit.play import Game
from rulekit.program import abi
from rulekit.program.types import ones

_LEADING = ("variant", "agents", "seed", "game", "result")
_SLICE = 4096


def write_sheet(file: BinaryIO, journal: Journal, work: Sequence[tuple[Game, Task]]) -> None:
    """A cell is empty where a variant has no such column, or a metric has no value."""
    # A trial may have been played as several tasks, with others in between. Its rows go together, in order.
    trials: dict[tuple[object, ...], list[tuple[Game, Task]]] = {}
    for game, task in work:
        trials.setdefault((task.name, task.agents, task.seed), []).append((game, task))
    work = [part for parts in trials.values() for part in sorted(parts, key=lambda part: part[1].first)]
    header = _header(journal, [task for _, task in work])
    names = [*header, *(name for game, task in work for name in _names(game, task))]
    # Excel needs a byte order mark to read more than ASCII. Without that need it would only trip up scripts.
    encoding = "utf-8" if all(map(str.isascii, names)) else "utf-8-sig"
    with io.TextIOWrapper(file, encoding=encoding, errors="replace", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(header)
        for game, task in work:
            writer.writerows(_rows(journal, game, task, header))


def _names(game: Game, task: Task) -> list[str]:
    return [task.name, *task.agents, *(ending.name for ending in game.program.endings)]


def _header(journal: Journal, tasks: Sequence[Task]) -> list[str]:
    """Every column of any task."""
    header = list(_LEADING)
    for task in tasks:
        names, _ = unpacked(next(journal.batches(task)))
        header += names.tolist()
    return list(dict.fromkeys(header))


def _slices(journal: Journal, task: Task) -> Iterator[dict[str, Sequence[Any]]]:
    """The raw columns, a few thousand games at a time, since lists take far more room than arrays."""
    for names, table in map(unpacked, journal.batches(task)):
        for start in range(0, table.shape[1], _SLICE):
            yield dict(zip(names.tolist(), table[:, start : start + _SLICE].tolist(), strict=True))


def _rows(journal: Journal, game: Game, task: Task, header: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    endings = ("", *(ending.name for ending in game.program.endings))
    without_winner = (
        "unfinished",
        *("defeat" if end in game.program.defeats else "draw" for end in game.program.endings),
    )
    first = task.first
    for columns in _slices(journal, task):
        count = len(columns["moves"])
        seats = {winners: " ".join(map(str, ones(winners))) for winners in set(columns["winners"])}
        columns |= {
            "variant": [as_cell(task.name)] * count,
            "agents": [as_cell(" ".join(task.agents))] * count,
            "seed": [task.seed] * count,
            "game": range(first, first + count),
            "result": [
                "win" if won else without_winner[end]
                for won, end in zip(columns["winners"], columns["ending"], strict=True)
            ],
            "winners": [seats[winners] for winners in columns["winners"]],
            "ending": [endings[ending] for ending in columns["ending"]],
        }
        if DIGEST in columns:
            columns[DIGEST] = list(map(digest_text, columns[DIGEST]))
        for name in [name for name in columns if name.startswith("metric.")]:
            columns[name] = [None if value == abi.NONE else value for value in columns[name]]
        yield from zip(*(columns.get(name, [None] * count) for name in header), strict=True)
        first += count
