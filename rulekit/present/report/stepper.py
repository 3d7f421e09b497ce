"""Games to step through. Their pictures are much alike, so they travel gzipped, and the browser unpacks them."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import frozen
from markupsafe import Markup

from rulekit.i18n import _, ngettext
from rulekit.lab.results import Results, Summary
from rulekit.lab.statistics.wording import counted, listed
from rulekit.play import State, Step
from rulekit.play.words import typeable
from rulekit.present.table.scene import position_svg
from rulekit.source import printable

MOST_FRAMES = 400
_FRAME_BYTES = 4_000_000  # for a game, before they are packed
_MOST_LINES = 8


@frozen
class Playback:
    title: str
    note: str
    last: Markup  # shown where scripts do not run
    frames: str


def playbacks(results: Results, summary: Summary) -> Iterator[Playback]:
    numbers = {summary.longest_game: _("The longest game"), summary.typical_game: _("A typical game")}
    for kill in results.kills:
        if kill.variant == summary.name:
            del numbers[summary.typical_game]
            numbers[kill.game] = _("A game that strong play killed")
    for number, title in reversed(numbers.items()):
        state = results.replay(number, summary.name)
        history = state.history
        last = position_svg(state)
        moves = len(history) - 1
        most = max(20, min(MOST_FRAMES, _FRAME_BYTES // len(last)))
        stops = sorted({n * moves // most for n in range(most + 1)})
        frames = [(0, position_svg(State(history[0])), [_("The start")])]
        frames += [(b, position_svg(State(history[b])), _told(history[a + 1 : b + 1])) for a, b in pairwise(stops)]
        packed = base64.b64encode(gzip.compress(json.dumps(frames).encode(), mtime=0)).decode()
        yield Playback(
            title,
            _("Game {number}, of {moves}. {outcome}").format(
                number=number, moves=counted(moves, "move"), outcome=outcome(state)
            ),
            Markup(last),
            packed,
        )


def _told(steps: Sequence[Step]) -> list[str]:
    lines = [move_line(step) for step in steps[-_MOST_LINES:]]
    return ["…", *lines[1:]] if len(steps) > _MOST_LINES else lines


def move_line(step: Step) -> str:
    rules = step.game.rules
    reports = ", ".join(typeable(rules, report) for report in step.reports)
    line = _("{number}. Seat {seat}: {move}").format(
        number=step.number, seat=step.seat, move=typeable(rules, step.move)
    )
    return printable(f"{line} → {reports}" if reports else line)


def outcome(state: State) -> str:
    if not state.ending:
        return _("It was stopped unfinished.")
    seats = listed(map(str, state.winners))
    if seats:
        result = ngettext("Seat {seats} wins", "Seats {seats} win", len(state.winners)).format(seats=seats)
    else:
        result = _("A draw") if state.is_draw else _("Every seat loses")
    return printable(_("{result}, by `{ending}`.").format(result=result, ending=state.ending.name))
