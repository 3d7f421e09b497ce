"""A progress bar with the time left, on standard error. A log or a pipe gets a line now and then instead."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

_LOG_SECONDS = 10


class _Pace:
    """Timed from the first batch that this process plays, so neither compiling nor resumed games distort it."""

    def __init__(self) -> None:
        self._resumed: int | None = None
        self._start: tuple[float, int] | None = None

    def words(self, done: int, planned: int) -> str:
        now, words = time.monotonic(), f"{done:,} of {planned:,} games"
        if self._resumed is None:
            self._resumed = done
        elif self._start is None:
            self._start = (now, done)
        elif self._start[1] < done < planned and now - self._start[0] > 1:
            left = round((now - self._start[0]) * (planned - done) / (done - self._start[1]))
            return f"{words}, {left // 3600}:{left // 60 % 60:02}:{left % 60:02} left"
        return words


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A function to call with the games played and the games planned."""
    console, pace, logged = Console(stderr=True), _Pace(), time.monotonic()
    columns = (SpinnerColumn(), BarColumn(30), TextColumn("{task.description}"))
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("Reading the rules", total=None)

    def draw(done: int, planned: int) -> None:
        words = pace.words(done, planned)
        words = "Compiling the rules" if not done else words if done < planned else "Summing up"
        bar.update(task, completed=done, total=planned + 1, description=words)  # the spinner stops at the total

    def log(done: int, planned: int) -> None:
        nonlocal logged
        words = pace.words(done, planned)
        if time.monotonic() - logged >= _LOG_SECONDS:
            print(words, file=sys.stderr, flush=True)
            logged = time.monotonic()

    if console.is_terminal:
        with bar:
            yield draw
    else:
        yield log
