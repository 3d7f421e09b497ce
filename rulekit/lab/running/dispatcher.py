"""Cutting tasks into batches, keeping the workers busy, and adding up what comes back.

A task's tally depends on nothing but the task. So batches may be sized by the clock, and a run resumes by simply
starting again: each task that it asks for is found in the journal, whole or in part.
"""

import copy
import gc
import heapq
import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from threading import Event
from typing import TypeAlias

from attrs import define, evolve, field

from rulekit.lab.running.cancelling import check_cancel
from rulekit.lab.running.schooling import Need, Schooling
from rulekit.lab.running.task import BatchResult, Task
from rulekit.lab.running.workers import Workers
from rulekit.lab.statistics.measures import needed_columns
from rulekit.lab.statistics.tally import Tally
from rulekit.lab.storage.journal import Journal
from rulekit.play import Game

Progress: TypeAlias = Callable[[int, int], object]  # games played, and games planned so far

BATCH_SECONDS = 0.4  # what a kill can lose, and how long a cancel can take
SCHOOLS_BATCH_SECONDS = 2.0  # each batch builds its learned players anew, which can take some tenths of a second
BATCHES_A_SECOND = 40  # one thread takes them all in, so very many workers get longer ones
BATCH_WORDS = 1 << 20  # of rows, which bounds the memory that a batch takes
# The quickest games are a fifth faster in batches that fit the processor's cache and need no fresh pages. With a
# journal the larger ones are better, since each batch then costs a transaction.
UNSAVED_BATCH_WORDS = 1 << 18
GROWTH = 16  # how many times as large as the last a batch may be, since a few games time poorly
MOST_COMPILED = 32  # variants whose machine code is all kept at once
WAVE = 16  # with more variants than that, so many are played at a time


@define(eq=False)
class _ActiveTask:
    """A task in progress."""

    game: Game
    task: Task
    tally: Tally | None
    issued: int = 0  # games handed to workers, or found in the journal
    batch_size: int | None = None  # None until a batch has been timed
    out_of_order: dict[int, BatchResult] = field(factory=dict)  # by first game: those that wait for an earlier batch

    @property
    def done(self) -> int:
        return self.tally.games if self.tally else 0

    def next_batch(self, slots: int) -> Task:
        left = self.task.count - self.issued
        fair_share = math.ceil(self.task.count / slots)
        count = min(self.batch_size or 1, left, fair_share)
        if self.task.enrolments:  # long batches shrink towards the end, so that the workers finish together
            count = min(count, max(math.ceil(left / slots), count // 4))
        batch = evolve(self.task, first=self.task.first + self.issued, count=count)
        self.issued += count
        return batch

    def resize(self, last: BatchResult, slots: int, most_words: int) -> None:
        """Size the next batch from the time that the last one took."""
        seconds = max(SCHOOLS_BATCH_SECONDS if self.task.enrolments else BATCH_SECONDS, slots / BATCHES_A_SECOND)
        growth = min(GROWTH, seconds / max(last.seconds, 1e-9))
        most_games = most_words // self.game.program.row_words
        self.batch_size = max(1, min(int(last.tally.games * growth), most_games))


def _needs(tasks: Sequence[_ActiveTask], stand_ins: Mapping[Game, Game]) -> list[Need]:
    tasks = [active for active in tasks if active.game in stand_ins]
    return [(stand_ins[active.game], enrolment) for active in tasks for enrolment in active.task.enrolments]


@define(eq=False)
class Dispatcher:
    """Plays tasks on some workers. It remembers them all, as each becomes rows of a CSV file in the end."""

    workers: Workers
    schooling: Schooling
    journal: Journal | None = None
    progress: Progress | None = None
    cancel: Event | None = None
    history: list[tuple[Game, Task]] = field(factory=list, init=False)
    _games: set[Game] = field(factory=set, init=False)
    _done: int = field(default=0, init=False)
    _planned: int = field(default=0, init=False)

    def play(self, work: Sequence[tuple[Game, Task]]) -> list[Tally]:
        """The tally of each task. They advance side by side, so a fault shows early and the time left is steady."""
        self.history += work
        tasks = [self._begin(game, task) for game, task in work]
        self._report_progress()
        self.schooling.plan(_needs(tasks, {game: game for game, _ in work}))
        # A task that the journal has finished still has its schools, which the results must list.
        due = (active for active in tasks if active.done < active.task.count or active.task.enrolments)
        games = list(dict.fromkeys(active.game for active in due))
        self._games.update(games)
        if len(self._games) <= MOST_COMPILED:
            self._finish(tasks, {game: game for game in games})
        else:
            # Machine code and schools take megabytes and live as long as their game, so a large run plays copies.
            for start in range(0, len(games), WAVE):
                self._finish(tasks, {game: copy.copy(game) for game in games[start : start + WAVE]})
                gc.collect()
        return [active.tally for active in tasks if active.tally]

    def _begin(self, game: Game, task: Task) -> _ActiveTask:
        saved = self.journal.tally(task) if self.journal else None
        if self.journal and saved and not needed_columns(game, detail=task.detail) <= set(saved.names):
            self.journal.forget(task)  # they are random games, and quick to play again
            saved = None
        active = _ActiveTask(game, task, saved)
        active.issued = active.done
        self._done += active.done
        self._planned += task.count
        return active

    def _finish(self, tasks: Sequence[_ActiveTask], stand_ins: Mapping[Game, Game]) -> None:
        """Finish the tasks of some games, each on the game that stands in for it."""
        self.schooling.provide(_needs(tasks, stand_ins))
        ready: list[tuple[float, int]] = []  # a heap of (share issued, index), so the task furthest behind goes next
        running: dict[Future[BatchResult], tuple[int, Task]] = {}
        most_words = BATCH_WORDS if self.journal else UNSAVED_BATCH_WORDS

        def enqueue(index: int) -> None:
            active = tasks[index]
            if active.issued < active.task.count:
                heapq.heappush(ready, (active.issued / active.task.count, index))

        for index, active in enumerate(tasks):
            if active.game in stand_ins:
                enqueue(index)
        while ready or running:
            check_cancel(self.cancel)
            slots = self.workers.slots
            while ready and len(running) < slots:
                _, index = heapq.heappop(ready)
                active = tasks[index]
                batch = active.next_batch(slots)
                if not self.journal:
                    batch = evolve(batch, sheet=None)  # there is nowhere to keep its rows
                future = self.workers.submit(stand_ins[active.game], batch)
                running[future] = index, batch
                if active.batch_size is not None:  # a task's first batch compiles the game, so it goes alone
                    enqueue(index)
            wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
            for future in [future for future in running if future.done()]:
                index, batch = running.pop(future)
                active = tasks[index]
                result = self.workers.collect(future)
                if active.batch_size is None:
                    enqueue(index)
                active.resize(result, slots, most_words)
                self._add(active, batch, result)

    def _add(self, active: _ActiveTask, batch: Task, result: BatchResult) -> None:
        """Batches are added in the order of their games, so the journal always holds an unbroken run of them."""
        active.out_of_order[batch.first - active.task.first] = result
        while due := active.out_of_order.pop(active.done, None):
            active.tally = active.tally + due.tally if active.tally else due.tally
            if self.journal:
                self.journal.record(active.task, active.tally, due.rows)
            self._done += due.tally.games
        self._report_progress()

    def _report_progress(self) -> None:
        if self.progress:
            self.progress(self._done, self._planned)
