"""Keeping some worlds that fit a player's notes, as steps are added, filled in and taken back."""

from array import array
from collections.abc import Sequence
from enum import Enum
from typing import Final

from rulekit.beliefs import enumeration
from rulekit.beliefs.counting import Tally
from rulekit.beliefs.log import NOBODY, record_entries
from rulekit.beliefs.notes import Note
from rulekit.beliefs.paper.reading import Pattern
from rulekit.beliefs.replay import filtering
from rulekit.beliefs.replay.playing import replay
from rulekit.beliefs.replay.structs import Choice, Filter, World, copy_world, forget_replay, state_before
from rulekit.beliefs.worlds import choices_by_step, filter_of, play_step
from rulekit.engine.machine import Words
from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.kernels import memory
from rulekit.kernels.jit import kernel
from rulekit.kernels.memory import Struct
from rulekit.play import Game, LogEntry, View
from rulekit.play.log import log_entry

# Efforts, in replayed steps.
_QUICK_REPAIR = 50_000  # before the worlds are counted instead
_QUICK_COUNT = 300_000
_LONG_COUNT = 5_000_000
_LONG_REPAIR = 3_000_000  # where there are too many to count

_TRY_WORLD: Final = 0
_REPAIR: Final = 1
_RESUME: Final = 2
_COPY_FIRST_WORLD: Final = 3
_NOTE_LAST_STEP: Final = 4


class Fit(Enum):
    FOUND = "found"
    NONE = "none"  # every world was tried
    NOT_FOUND = "not found"


class _Job(Struct):
    kind: int
    sampler: Filter
    world: World


@kernel
def _perform(job: _Job) -> int:
    """One kernel for all the jobs, since each kernel that replays takes seconds to compile."""
    sampler = job.sampler
    if job.kind == _TRY_WORLD:
        forget_replay(sampler)
        return replay(sampler, job.world, sampler.log.length, 0, False) == 0
    if job.kind == _REPAIR:
        return filtering.try_again(sampler)
    if job.kind == _RESUME:
        filtering.resume(sampler, job.world)
    elif job.kind == _COPY_FIRST_WORLD:
        copy_world(sampler, job.world, sampler.worlds)
    else:
        filtering.note_last_step(sampler)
    return 0


class Search:
    def __init__(self, game: Game, seat: int, size: int) -> None:
        self.game = game
        self.seat = seat
        self.sampler = filter_of(View(game, seat, ()), size, 0)
        self.sampler.update(compares_kinds=True)
        self.log = self.sampler.log
        words = memory.Words.zeros(game.program.state_words)
        self._witness = World(choices=Choice.many(self.sampler.most_choices + 1), state=words)
        self._job = _Job(sampler=self.sampler)

    def append(self, mover: int | None, pattern: Pattern | None, note: Note, events: Sequence[int]) -> None:
        """Add a step that is only noted. The set-up has no mover and no move."""
        log = self.log
        blank = LogEntry(mover, None, (), -1, tuple(events), (0,) * log.observation_words, (), self.seat)
        record_entries(log, [blank])
        if log.overflowed:
            log.overflowed = False
            problem = _("This game is too long to follow: the limit for it is {count} moves.")
            raise RulekitError(problem.format(count=f"{log.length - 1:,}"))
        step = log.steps[log.length - 1]
        step.update(mover=NOBODY if mover is None else mover, is_noted=True, note=note)
        if pattern:
            step.update(code=pattern.move.code, seen=pattern.seen)

    def fill_in(self, entry: LogEntry) -> None:
        """Put all that the seat knows of the last step in the place of its note."""
        self._cut(self.log.length - 1)
        record_entries(self.log, [entry])
        self._do(_NOTE_LAST_STEP)

    def _do(self, kind: int, world: World | None = None) -> bool:
        self._job.update(kind=kind, world=world or self._witness)
        return bool(_perform(self._job))

    def _cut(self, length: int) -> None:
        if length < self.log.length:
            self.log.update(length=length, used_words=self.log.steps[length].start)

    def keep(self) -> None:
        """Remember a world, from which the search can go on after `rewind`."""
        self._do(_COPY_FIRST_WORLD, self._witness)

    def keep_only_the_first(self) -> None:
        self._do(_RESUME, self.sampler.worlds)

    def follow(self, other: "Search", entries: Sequence[LogEntry]) -> None:
        """Take up the world that another search has kept, which fits these entries."""
        self._cut(0)
        record_entries(self.log, entries)
        self._witness = other._witness
        self.rewind(len(entries))

    def rewind(self, length: int) -> None:
        """Go back to so many steps, which must be no more than at the last `keep`."""
        self._cut(length)
        self.sampler.belief.is_new = length == 0
        if length:
            self._do(_RESUME, self._witness)

    def advance(self, *, is_thorough: bool = True) -> Fit:
        """Find worlds for the steps that were appended."""
        sampler = self.sampler
        sampler.patience = _QUICK_REPAIR
        filtering.update(sampler)
        sampler.belief.is_new = False
        if not sampler.lost:
            return Fit.FOUND
        fit = self.count(_LONG_COUNT if is_thorough else _QUICK_COUNT)
        if fit is Fit.NOT_FOUND and is_thorough:
            sampler.patience = _LONG_REPAIR
            return Fit.FOUND if self._do(_REPAIR) else fit
        return fit

    def count(self, effort: int = _LONG_COUNT) -> Fit:
        """Go through the worlds until one fits."""
        sampler = self.sampler
        walk = enumeration.new_walk(Tally(sampler=sampler))
        walk.stops_at_fit = True
        sampler.current.count = sampler.replayed.steps = 0
        outcome = enumeration.walk_to_the_end(walk, effort)
        if outcome != enumeration.FOUND:
            return Fit.NONE if outcome == enumeration.FINISHED else Fit.NOT_FOUND
        self._do(_RESUME, sampler.current)
        return Fit.FOUND

    @property
    def worlds(self) -> range:
        return range(self.sampler.alive)

    def state(self, world: int) -> Words:
        return self._copied(self.sampler.worlds[world].state)

    def fits(self, world: int) -> bool:
        return self._do(_TRY_WORLD, self.sampler.worlds[world])

    def last_entry(self, world: int) -> LogEntry:
        """What the seat would know of the last step in a world. That must fit the steps before it."""
        self.fits(world)
        step = self.log.length - 1
        codes, outcomes = choices_by_step(self.sampler.worlds[world])
        before = self._copied(state_before(self.sampler, step)) if step else None
        move = self.game.notation.move(codes.get(step, self.log.steps[step].code)) if step else None
        after = play_step(self.game, before, move, outcomes[step])
        return log_entry(self.game, self.seat, before, move, after, self.game.machine.events())

    def _copied(self, state: memory.Words) -> Words:
        return array("q", state.span(self.game.program.state_words).tobytes())
