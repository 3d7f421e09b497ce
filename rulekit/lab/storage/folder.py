"""The folder that `--out` names. It belongs to one experiment, and holds its journal until the results are whole."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w
from attrs import asdict, frozen

from rulekit import hooks
from rulekit.errors import LoadError, fault
from rulekit.files import (
    PathLike,
    discard_drafts,
    explaining_write_errors,
    open_atomically,
    read_toml,
    structure,
    write_atomically,
)
from rulekit.lab.experiment import Entry, Options, map_paths, to_table
from rulekit.lab.results import FORMAT, Balance, Comparison, Results, Sweep, Tournament, Tuning
from rulekit.lab.running.task import Task
from rulekit.lab.storage import shelf, snapshot
from rulekit.lab.storage.journal import Journal
from rulekit.lab.storage.sheets import write_sheet
from rulekit.lab.storage.shelf import Shelf, Shelved
from rulekit.play import Game

RESULTS = "results.toml"
EXPERIMENT = "experiment.toml"
REPORT = "report.html"
JOURNAL = "progress.sqlite"
RESULTS_BYTES = 200_000_000

_CLASSES: dict[str, type[Results]] = {
    "compare": Comparison,
    "sweep": Sweep,
    "tune": Tuning,
    "balance": Balance,
    "tournament": Tournament,
}


class Folder:
    """Once it is open, it has either `finished` results or a `journal`."""

    def __init__(
        self, path: PathLike, settings: Mapping[str, str], release: str, in_format_1: Callable[[], Mapping[str, str]]
    ) -> None:
        self.path = Path(path)
        self.shelf = Shelf(self.path / shelf.FOLDER)
        self.finished: Results | None = None
        self.journal: Journal | None = None
        with explaining_write_errors(self.path):
            if self.path.exists() and not self.path.is_dir():
                raise fault(f"`{self.path}` is a file, and results need a folder.")
            self.path.mkdir(parents=True, exist_ok=True)
            names = set(os.listdir(self.path))
        if JOURNAL not in names and RESULTS in names:
            self.finished = self._own_results(settings, in_format_1)
            return
        taken = names & {EXPERIMENT, REPORT, snapshot.FOLDER, "games.csv", "skill.csv"}
        if JOURNAL not in names and taken:
            raise self._refusal(f"already holds `{min(taken)}`, which this run would overwrite")
        self.journal = Journal(self.path / JOURNAL)
        try:
            wanted = {**settings, "release of rulekit": release}
            self._expect(self.journal.claim(wanted), wanted)
            if JOURNAL in names:
                self._discard_drafts()
        except BaseException:
            self.close()
            raise

    def _discard_drafts(self) -> None:
        with explaining_write_errors(self.path):
            for folder in (self.path, self.shelf.folder, *self.path.glob(f"{snapshot.FOLDER}/**/")):
                discard_drafts(folder)

    def _own_results(self, settings: Mapping[str, str], in_format_1: Callable[[], Mapping[str, str]]) -> Results:
        try:
            results = read_results(self.path)
        except LoadError as error:
            raise self._refusal(f"holds a {RESULTS} that cannot be read", error.diagnostics[0].message) from None
        self._expect(results.settings, in_format_1() if results.format == 1 else settings)
        if not (self.path / REPORT).exists():
            self._write_report(results)
        return results

    def _expect(self, found: Mapping[str, str], wanted: Mapping[str, str]) -> None:
        for key in {**wanted, **found}:
            there = found.get(key, "not set")
            here = wanted.get(key, "not set")
            if there == here:
                continue
            if key == "fingerprint":
                reason = "The rule files have changed since it was run."
            elif key == "players' code":
                reason = "The code of a Python player has changed since it was run."
            else:
                reason = f"It differs in its {key}: `{there:.200}` there, and `{here:.200}` here."
            raise self._refusal("holds a different experiment", reason)

    def _refusal(self, problem: str, reason: str = "") -> LoadError:
        hint = "Nothing in it was changed. Choose another folder, or move this one away."
        return fault(f"`{self.path}` {problem}. {reason}".strip(), hint=hint)

    def write(
        self, results: Results, options: Options, files: snapshot.Snapshot, work: Sequence[tuple[Game, Task]]
    ) -> None:
        """The journal goes last, so whatever stops this, the same command can do it again."""
        assert self.journal
        for sheet in dict.fromkeys(task.sheet for _, task in work if task.sheet):
            with open_atomically(self.path / f"{sheet}.csv") as draft:
                write_sheet(draft, self.journal, [(game, task) for game, task in work if task.sheet == sheet])
        for place, data in files.copies().items():
            write_atomically(self.path / place, data)
        heading = f"# Repeat this run with: rulekit {options.command} {EXPERIMENT}\n"
        write_atomically(self.path / EXPERIMENT, heading + tomli_w.dumps(to_table(options)))
        sources = {}
        for summary in results.variants:
            variant = map_paths(results.game(summary.name).variant, files.place)
            sources[summary.name] = {"game": variant.game, "rules": variant.rules, "params": variant.params}
        table = {**results.to_dict(), "sources": sources}
        if self.shelf.files:
            table["schools"] = [asdict(file) for file in sorted(self.shelf.files, key=lambda file: file.file)]
            results.shelves.append(self.shelf)
        write_atomically(self.path / RESULTS, tomli_w.dumps(table))
        self._write_report(results)
        self.discard_journal()

    def _write_report(self, results: Results) -> None:
        write_atomically(self.path / REPORT, hooks.results_html(results, page=True))

    def discard_journal(self) -> None:
        self.close()
        with explaining_write_errors(self.path / JOURNAL):
            for name in (JOURNAL, f"{JOURNAL}-journal"):  # after a kill, SQLite may leave a file of its own
                (self.path / name).unlink(missing_ok=True)

    def close(self) -> None:
        if self.journal:
            self.journal.close()


@frozen
class _Sources:
    """Where the rules of each variant are, from the folder, and its trained players."""

    sources: dict[str, Entry]
    schools: tuple[Shelved, ...]


def holds_results(path: str) -> bool:
    """A folder may well have the name of a game, so it takes more than being one."""
    return os.path.basename(path) == RESULTS or any(os.path.exists(os.path.join(path, n)) for n in (RESULTS, JOURNAL))


def read_results(path: PathLike) -> Results:
    """The results in a folder that `out` named, or in its results.toml: a `Comparison`, a `Sweep` and so on."""
    if os.path.isdir(path):
        if os.path.exists(os.path.join(path, JOURNAL)) and not os.path.exists(os.path.join(path, RESULTS)):
            raise fault(f"The run in `{os.fspath(path)}` is not finished.", hint="Give its command again to go on.")
        path = os.path.join(path, RESULTS)
    table, source = read_toml(path, RESULTS_BYTES)
    table.setdefault("format", 1)
    where: dict[str, Any] = {"sources": table.pop("sources", {}), "schools": table.pop("schools", [])}
    results = structure(table, source, _CLASSES.get(str(table.get("command")), Results), version=FORMAT)
    if not results.variants:
        raise fault(f"`{source.path}` holds no variant.")
    folder = os.path.dirname(os.path.abspath(path))
    kept = structure(where, source, _Sources)
    for name, entry in kept.sources.items():
        results.rules[name] = entry.variant(folder)
    results.shelves.append(Shelf(Path(folder, shelf.FOLDER), list(kept.schools)))
    results.folders.append(Path(folder))
    return results
