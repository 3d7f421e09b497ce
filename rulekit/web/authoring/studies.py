"""The lab's commands, run in the background on the text as it stands, or on the rules that are on the table."""

import os
import threading
from collections.abc import Callable
from contextvars import copy_context
from pathlib import Path
from typing import TYPE_CHECKING

from rulekit.errors import RulekitError
from rulekit.files import shown_path, unsaved
from rulekit.i18n import _
from rulekit.language import Variant
from rulekit.play import Game, load
from rulekit.web.agents import agent_names
from rulekit.web.authoring.drafts import Drafts
from rulekit.web.comparison import baseline
from rulekit.web.file_index import stamps
from rulekit.web.protocol import BadRequest, Json
from rulekit.web.workbench import Workbench

if TYPE_CHECKING:
    from rulekit.lab import Results

COMMANDS = ("compare", "simulate", "balance", "tournament", "solve")
_SITUATIONS = 24  # that are listed of a solved game with secrets
_FIRST_LOOK = 100  # games
_GAMES = range(2, 10_000_001)


class StudyCommands:
    def __init__(self, drafts: Drafts, workbench: Workbench) -> None:
        self._drafts = drafts
        self._bench = workbench
        self.study: Study | None = None
        workbench.on_close.append(self._wind_up)

    def start(self, path: str, text: str, command: str, of_table: bool, agents: list[str], games: int | None) -> Json:
        if command not in COMMANDS:
            raise BadRequest(f"The lab has no command `{command[:40]}`.")
        if self.study and self.study.thread.is_alive():
            raise RulekitError(_("The lab is busy. Stop it first."))
        if games is not None and games not in _GAMES:
            raise RulekitError(_("Give a whole number from {low} to {high}.").format(low=_GAMES[0], high=_GAMES[-1]))
        named, texts = (self._on_the_table(), {}) if of_table else self._in_the_file(path, text)
        if command == "compare" and len(named) < 2:
            raise RulekitError(_("These are the game's own rules, so there is nothing to compare them with."))
        wanted = list(named.items())[0 if command in ("compare", "solve") else -1 :]
        with unsaved(texts):
            loaded = {name: load(variant, engine=self._bench.engine) for name, variant in wanted}
            if strange := set(agents) - set(agent_names(loaded[wanted[-1][0]])):
                raise RulekitError(_("This game has no player called “{name}”.").format(name=min(strange)[:40]))
            in_hand = None if of_table else self._drafts.location(path)
            self.study = Study(command, loaded, agents, games, in_hand)
        return self.study.state()

    def players(self, path: str, text: str, of_table: bool) -> Json:
        named, texts = (self._on_the_table(), {}) if of_table else self._in_the_file(path, text)
        with unsaved(texts):
            names = agent_names(load(list(named.values())[-1], engine="interpreter"))
        return {"agents": [name for name in names if name != "default"]}

    def _on_the_table(self) -> dict[str, Variant]:
        with self._bench.working():
            self._bench.notice_files()
            if self._bench.error:
                raise RulekitError(self._bench.error)
            game = self._bench.playing.game
        try:
            return {str(it): it for it in (baseline(game), game.variant)}
        except RulekitError:
            return {game.name: game.variant}

    def _in_the_file(self, path: str, text: str) -> tuple[dict[str, Variant], dict[Path, str]]:
        """The game without the file, unless that is the same, and then with it."""
        with self._drafts.analysing(path, text) as file:
            variant = _shortened(file.game.variant)
            game = file.game.rules.game.name
            header = file.file.header
            is_blank = not (file.file.items or file.file.uses)
        named = {game: Variant(variant.game)}
        if header.kind in ("rule", "map") and not is_blank:
            named[f"{game}+{header.name}"] = variant
        return named, dict(self._drafts.service.texts)

    def state(self) -> Json:
        return self.study.state() if self.study else {}

    def stop(self) -> None:
        if self.study:
            self.study.cancel.set()

    def _wind_up(self) -> None:
        self.stop()
        if self.study:
            self.study.thread.join(5)


def _shortened(variant: Variant) -> Variant:
    """A verdict names the variant, so its paths are given from the working directory."""

    def spelled(word: str) -> str:
        short = shown_path(Path(word)) if os.path.isabs(word) else word
        return word if short == word else f"./{Path(short).as_posix()}"

    params = {name: spelled(str(path)) for name, path in variant.params.items()}
    return Variant(spelled(variant.game), map(spelled, variant.rules), params)


class _Stopped(Exception):
    pass


class Study:
    def __init__(
        self, command: str, games: dict[str, Game], agents: list[str], count: int | None, in_hand: Path | None
    ) -> None:
        """The text of the file `in_hand` is the page's, which watches that itself."""
        self.command = command
        self.games = games
        paths = {os.path.abspath(path) for game in games.values() for path in game.rules.locations}
        self._stamps = stamps(path for path in paths if Path(path) != in_hand)
        self.cancel = threading.Event()
        self._results: Results | None = None
        self._is_first_look = False
        self._solved: list[Json] = []
        self._news = _("Getting the players ready…")
        self._share: float | None = None
        self._error = ""
        self._context = copy_context()  # with the unsaved texts, and the folder that may be read
        work = self._solve if command == "solve" else lambda: self._play(agents, count)
        self.thread = threading.Thread(target=self._context.copy().run, args=(self._run, work), daemon=True)
        self.thread.start()

    def _run(self, work: Callable[[], None]) -> None:
        from rulekit.lab import Cancelled  # the page need not wait for SciPy

        try:
            work()
        except (Cancelled, _Stopped):
            self._error = _("Stopped.")
        except RulekitError as error:
            self._error = str(error)

    def _play(self, agents: list[str], count: int | None) -> None:
        from rulekit import lab

        def note(done: int, planned: int) -> None:
            self._news = _("Played {done} of {planned} games.").format(done=f"{done:,}", planned=f"{planned:,}")
            self._share = done / max(1, planned)

        def note_training(done: float, planned: int) -> None:
            self._news = _("The computer players are learning these rules.")
            self._share = done / planned

        run = getattr(lab, self.command)
        subject = self.games if self.command in ("compare", "tournament") else next(iter(self.games.values()))
        # A rule can make games many times as long, and its author should not wait long to hear that.
        looks_first = count is None and self.command in ("compare", "simulate")
        for games in [_FIRST_LOOK, None] if looks_first else [count]:
            found = run(subject, agents or None, games, progress=note, on_training=note_training, cancel=self.cancel)
            self._results = found.results if isinstance(found, lab.Simulation) else found
            self._is_first_look = games != count

    def _solve(self) -> None:
        from rulekit.agents.solving.answers import answer
        from rulekit.agents.solving.methods import solve
        from rulekit.present import solution

        def hear(news: str) -> None:
            if self.cancel.is_set():
                raise _Stopped
            self._news = _("Looking through the whole game…")

        solved = []
        for name, game in self.games.items():
            solved.append(answers := answer(solve(game, progress=hear), rows=_SITUATIONS, progress=hear))
            sentences = [solution.verdict(answers), *([solution.change(solved[0], answers)] if solved[1:] else [])]
            working = "\n".join(list(solution.solution_lines(answers))[1:])
            self._solved.insert(0, {"title": name, "sentences": sentences, "more": [], "working": working})

    def state(self) -> Json:
        is_running = self.thread.is_alive()
        results = self._results
        verdict = self._solved
        if results:
            parts = list(results.verdict)
            if self.command == "compare":  # what changed comes before how the baseline plays
                parts.append(parts.pop(int(bool(results.kills))))
            verdict = [{"title": it.title, "sentences": it.sentences, "more": it.more} for it in parts]
        failed = "" if is_running or verdict else _("It failed. See the server's terminal.")
        return {
            "command": self.command,
            "subject": list(self.games)[-1],
            "running": is_running,
            "news": self._news,
            "share": self._share,
            "verdict": verdict,
            "cautions": [caution.text for caution in results.cautions] if results else [],
            "first_look": _("A first look, from {count} games.").format(count=_FIRST_LOOK)
            if self._is_first_look
            else "",
            "files_changed": stamps(self._stamps) != self._stamps,
            "has_report": results is not None,
            "fault": self._error or failed,
        }

    def report(self) -> str | None:
        from rulekit.present.report import report_page  # it needs NumPy, which the first page does not

        return self._context.copy().run(report_page, self._results) if self._results else None
