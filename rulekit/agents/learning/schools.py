"""Where a game's schools come from: memory, the cache, or training. Each is trained once, however many threads ask."""

import sys
from contextlib import suppress
from pathlib import Path

from rulekit.agents import scratch
from rulekit.agents.learning.school import LEARNER, Enrolment, School, layout_of
from rulekit.agents.learning.survey import Survey, survey
from rulekit.agents.learning.syllabus import Syllabus
from rulekit.agents.learning.training import Progress, train
from rulekit.errors import LoadError, fault
from rulekit.files import cache_folder, write_atomically
from rulekit.play import Game

_CACHED_SCHOOLS = 600


def find(game: Game, enrolment: Enrolment) -> School | None:
    """The school, if it can be had without training."""
    school: School | None = game.kept.get(enrolment)
    if school is None and (school := _cached(game, enrolment)):
        school = game.kept.once(enrolment, lambda: school)
    return school


def obtain(game: Game, enrolment: Enrolment, progress: Progress | None = None) -> School:
    """The school, which is trained and cached if need be. Without `progress`, a line on standard error says so."""
    return game.kept.once(enrolment, lambda: _cached(game, enrolment) or _trained(game, enrolment, progress))


def adopt(game: Game, school: School) -> None:
    """Have a game use a school that was trained elsewhere, such as one from a folder of results."""
    if not school.suits(game):
        raise fault(f"These players were trained on other rules than those of {game.name}.")
    game.kept.set(school.description.enrolment, school)


def syllabus_of(game: Game, found: Survey) -> Syllabus:
    return game.kept.once(found, lambda: Syllabus(game, found))


def file_name(game: Game, enrolment: Enrolment) -> str:
    return f"{game.fingerprint}-{layout_of(game)}-school{enrolment.number}-{enrolment.training}-v{LEARNER}.npz"


def cache_path(game: Game, enrolment: Enrolment) -> Path:
    return cache_folder() / "schools" / file_name(game, enrolment)


def _cached(game: Game, enrolment: Enrolment) -> School | None:
    """A file that is damaged, or under the wrong name, is simply a miss."""
    path = cache_path(game, enrolment)
    with suppress(LoadError, OSError):
        school = School.from_bytes(path.read_bytes(), str(path))
        if school.suits(game) and school.description.enrolment == enrolment:
            return school
    return None


def _trained(game: Game, enrolment: Enrolment, progress: Progress | None) -> School:
    if progress is None and sys.stderr:
        print(f"rulekit: training the computer players (school {enrolment.number}). This is cached.", file=sys.stderr)
    found = game.kept.once(Survey, lambda: survey(game))
    with scratch.sharing(False):  # what a work area remembers would change the price of practice
        school = train(syllabus_of(game, found), enrolment, progress or (lambda share: None))
    cache(game, school)
    return school


def cache(game: Game, school: School) -> None:
    path = cache_path(game, school.description.enrolment)
    with suppress(LoadError, OSError):  # the cache only saves time, so a folder that cannot be written is no error
        write_atomically(path, school.to_bytes())
        for old in sorted(path.parent.iterdir(), key=lambda file: file.stat().st_mtime)[:-_CACHED_SCHOOLS]:
            old.unlink()
