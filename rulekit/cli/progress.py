"""A progress bar with the time left, on standard error. A log or a pipe gets a line now and then instead."""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn

from rulekit.i18n import _
from rulekit.source import counted

_LOG_SECONDS = 10
_WINDOW_SECONDS = 15
_FIRST_GAMES = 50  # these come slowly, between the compiling of one variant and the next


class _Pace:
    """The pace of late, so that neither compiling nor resumed games distort the time left."""

    def __init__(self) -> None:
        self._marks: deque[tuple[float, int]] = deque()
        self._last: int | None = None

    def words(self, done: int, planned: int) -> str:
        now = time.monotonic()
        words = _("{done:,} of {planned:,} games").format(done=done, planned=planned)
        marks = self._marks
        if self._last is not None and done > self._last:
            marks.append((now, done))
        self._last = done
        while len(marks) > 2 and now - marks[1][0] > _WINDOW_SECONDS:
            marks.popleft()
        seconds, games = (now - marks[0][0], done - marks[0][1]) if marks else (0.0, 0)
        is_steady = seconds > 1 if games > planned / 50 else seconds > _WINDOW_SECONDS / 3 and done > _FIRST_GAMES
        if not (is_steady and games and done < planned):
            return words
        return _with_time_left(words, seconds * (planned - done) / games)


class Bar:
    """It is told of the players' training, and of the games."""

    def __init__(self, drawn: Progress | None) -> None:
        self._drawn = drawn
        self._task = drawn.add_task(_("Reading the rules"), total=None) if drawn else TaskID(0)
        self._pace = _Pace()
        self._logged = time.monotonic()
        self._training_since: tuple[float, float] | None = None  # when it got under way, and the schools done by then

    def games(self, done: int, planned: int) -> None:
        words = self._pace.words(done, planned)
        if self._drawn and not done:
            words = _("Compiling the rules")
        elif self._drawn and done >= planned:
            words = _("Summing up")
        self._show(words, done, planned + 1)  # the spinner stops at the total

    def training(self, done: float, planned: int) -> None:
        now = time.monotonic()
        words = f"Training the players: {done / planned:.0%} of {counted(planned, 'school')}"
        if done >= planned:
            self._training_since = None
        elif done and not self._training_since:  # what came before was compiling
            self._training_since = now, done
        elif self._training_since:
            began, done_then = self._training_since
            if now - began > 1 and done > done_then:
                words = _with_time_left(words, (now - began) * (planned - done) / (done - done_then))
        self._show(words, done, planned * 1.001)

    def _show(self, words: str, done: float, total: float) -> None:
        if self._drawn:
            self._drawn.update(self._task, completed=done, total=total, description=words)
        elif time.monotonic() - self._logged >= _LOG_SECONDS:
            print(words, file=sys.stderr, flush=True)
            self._logged = time.monotonic()


def _with_time_left(words: str, seconds: float) -> str:
    """A run plans its later stages from the results of the earlier ones, so only the present stage can be timed."""
    whole = round(seconds)
    clock = f"{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}"
    return _("{words}, {time} left in this stage").format(words=words, time=clock)


@contextmanager
def progress_bar() -> Iterator[Bar]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield Bar(None)
        return
    columns = (SpinnerColumn(), BarColumn(30), TextColumn("{task.description}"))
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as drawn:
        yield Bar(drawn)
