"""One seat's notes of a game, taken a step at a time.

A note says much less than a log entry does. So each is first given to the replay sampler as it stands, which finds
worlds that fit it. If the seat would have the same entry in all of them, that entry takes the note's place.
"""

from collections import Counter

from attrs import evolve

from rulekit.beliefs.paper.conflict import Noted, conflict
from rulekit.beliefs.paper.gaps import Gap, Unheard, announced, gap_among, unconfirmed
from rulekit.beliefs.paper.reading import Pattern, Reader
from rulekit.beliefs.paper.search import Fit, Search
from rulekit.beliefs.worlds import play_step
from rulekit.errors import IllegalMove, RuleError, RulekitError
from rulekit.i18n import _, ngettext, paragraph
from rulekit.play import Game, LogEntry, Move, View
from rulekit.play.records import Played, Record
from rulekit.play.words import typeable
from rulekit.program import abi
from rulekit.program.abi import Entry

USUAL_WORLDS = 32
_PROBING_WORLDS = 8
_MOST_SHOWN = 4


class Incomplete(RulekitError):
    """A note leaves out something that the seat saw or heard."""

    def __init__(self, gap: Gap) -> None:
        super().__init__(str(gap))
        self.gap = gap


class Contradiction(RulekitError):
    """A note cannot be true together with those before it."""

    def __init__(self, message: str, earlier: list[int]) -> None:
        super().__init__(message)
        self.earlier = earlier  # the numbers of the moves that it contradicts; 0 is the set-up


class Notebook:
    def __init__(self, game: Game, seat: int, worlds: int = USUAL_WORLDS) -> None:
        if seat not in range(game.seats):
            problem = _("There is no seat {seat}. The seats are 0 to {last}.")
            raise RulekitError(problem.format(seat=repr(seat), last=game.seats - 1))
        self.game = game
        self.seat = seat
        self.log: list[LogEntry] = []  # empty until the set-up is noted
        self._steps: list[Noted] = []
        self._reader = Reader(game, seat)
        self._search = Search(game, seat, worlds)
        self._probe = Search(game, seat, _PROBING_WORLDS)

    @property
    def view(self) -> View:
        return View(self.game, self.seat, tuple(self.log))

    @property
    def notes(self) -> list[Played]:
        """The set-up, and then each move."""
        return [step.played for step in self._steps]

    def add(self, played: Played, *, asks: bool = False) -> None:
        """Note the next step, or raise `RulekitError` and stay as it was.

        If the note has no `reports` and there may have been none, there were none, unless it `asks`.
        """
        step = self._read(played)
        try:
            entry = self._entry_for(step, asks=asks)
        except Incomplete as error:
            is_silent = isinstance(error.gap, Unheard) and () in error.gap.options
            if asks or played.reports is not None or not is_silent:
                raise
            return self.add(evolve(played, reports=()))
        self.log.append(entry)
        self._steps.append(evolve(step, played=evolve(self._reader.in_own_names(played), move=str(entry.move or ""))))

    def undo(self) -> Played:
        if not self.log:
            raise IllegalMove(_("There is nothing to take back."))
        self.log.pop()
        self._search.rewind(len(self.log))
        return self._steps.pop().played

    def likely_moves(self) -> list[Move]:
        """The seat's legal moves, or else those that it could see the mover make in the worlds at hand."""
        view = self.view
        if view.player in (None, self.seat):
            return view.legal_moves()
        machine = self.game.machine
        moves: dict[int, Move] = {}
        for state in map(self._search.state, self._search.worlds):
            for code in set(machine.legal_codes(state)) - moves.keys():
                try:
                    after = play_step(self.game, state, self.game.notation.move(code), ())
                except RuleError:
                    continue
                moves[code] = self.game.notation.move(code, machine.seen_bits(state, after, code, self.seat))
        return list(dict.fromkeys(sorted(moves.values(), key=self._order)))

    def _order(self, move: Move) -> tuple[int, ...]:
        if move.code == abi.ILLEGAL:
            return (abi.ILLEGAL,)
        index = move.code & abi.ACTION_MASK
        return index, *(argument.value(move.code) for argument in self.game.program.actions[index].arguments)

    def _read(self, played: Played) -> Noted:
        if not self.log:
            return Noted(played, None, None)
        view = self.view
        if view.player is None:
            raise IllegalMove(_("The game is over."))
        patterns = self._reader.patterns(played.move)
        if view.player == self.seat:
            if patterns[0].seen != -1:
                problem = _("It is your own move, as you are seat {seat}, so write it whole.")
                raise IllegalMove(problem.format(seat=self.seat))
            if refusal := view.why_not(played.move):
                raise IllegalMove(paragraph([_("It is not legal."), refusal.reason]))
        return Noted(played, view.player, max(patterns, key=lambda it: self._plausibility(it, view.player)))

    def _plausibility(self, pattern: Pattern, mover: int | None) -> tuple[bool, bool]:
        """Where two seats have a piece of one name, the move names the one that it can, or else the mover's."""
        machine = self.game.machine
        states = map(self._search.state, self._search.worlds[:USUAL_WORLDS])
        is_whole = pattern.seen == -1
        is_legal = is_whole and any(machine.run(Entry.LEGAL, state, pattern.move.code) >= 0 for state in states)
        return is_legal, pattern.owners <= {mover}

    def _entry_for(self, step: Noted, *, asks: bool) -> LogEntry:
        search = self._search
        search.append(step.mover, step.pattern, *self._reader.note(step.played))
        try:
            fit = search.advance()
            entry = self._agreed_entry(step) if fit is Fit.FOUND else None
            if entry and step.played.reports is None:
                self._confirm_reports(step, entry, asks=asks)
            if entry and asks and self.log:
                self._confirm_sights(step, entry)
        except BaseException:
            search.rewind(len(self.log))
            raise
        if entry is None:
            search.rewind(len(self.log))
            raise self._contradiction(step, is_exact=fit is Fit.NONE)
        search.keep()
        return entry

    def _agreed_entry(self, step: Noted) -> LogEntry:
        search = self._search
        entry = evolve(search.last_entry(0), is_unordered=True)
        if step.pattern and str(entry.move) != str(step.pattern.move):
            has_more = str(entry.move).count("?") < str(step.pattern.move).count("?")
            problem = _("Seat {seat} sees more of this move.") if has_more else _("Seat {seat} sees less of this move.")
            like = _("Write it like `{move}`.").format(move=self._typeable(entry.move))
            advice = _("Write it whole.") if has_more and "?" not in str(entry.move) else like
            raise IllegalMove(paragraph([problem.format(seat=self.seat), advice]))
        search.fill_in(entry)
        if all(map(search.fits, search.worlds)):
            return entry
        if gap := gap_among(self.game, [search.last_entry(world) for world in search.worlds]):
            raise Incomplete(gap)
        search.keep_only_the_first()  # the worlds differ in nothing that words can tell
        return entry

    def _confirm_reports(self, step: Noted, entry: LogEntry, *, asks: bool) -> None:
        """The worlds at hand may agree on the announcements by luck, so look for one that differs."""
        reports = announced(entry)
        can_report = any(event.kind == "report" for event in self.game.program.events)
        if not can_report or not (asks or reports):
            return
        probe = self._probe
        probe.follow(self._search, self.log)
        note, events = self._reader.note(evolve(step.played, reports=reports))
        note.is_contrary = True
        probe.append(step.mover, step.pattern, note, events)
        if probe.advance(is_thorough=False) is Fit.FOUND:
            raise Incomplete(Unheard((reports, announced(probe.last_entry(0)))))
        # Even a certain answer to the seat's own move comes from another player, who may get it wrong.
        if asks and reports and step.mover == self.seat and self.game.program.has_secrets:
            raise Incomplete(Unheard((reports,)))

    def _confirm_sights(self, step: Noted, entry: LogEntry) -> None:
        if gap := unconfirmed(self.view, View(self.game, self.seat, (*self.log, entry)), dict(step.played.saw)):
            raise Incomplete(gap)

    def _contradiction(self, step: Noted, *, is_exact: bool) -> Contradiction:
        earlier = conflict(self._reader, [*self._steps, step], is_exact=is_exact)
        lines = [_("It cannot be true.") if is_exact else _("No way was found in which it could be true.")]
        if earlier:
            lines[0] = paragraph(
                [lines[0], _("It contradicts these together:") if earlier[1:] else _("It contradicts this:")]
            )
            lines += [f"  {self._told(number)}" for number in earlier]
        if any(place for place, _things in step.played.saw) and any(it.has_copies for it in self.game.program.pieces):
            lines.append(_("Where cards have copies, give all that are in the place."))
        if step.played.reports is not None and (options := self._possible_reports(step)):
            shown = [self._typeable(", ".join(reports)) or _("nothing") for reports in options[:_MOST_SHOWN]]
            if more := len(options[_MOST_SHOWN:]):
                shown.append(ngettext("and {count} other", "and {count} others", more).format(count=f"{more:,}"))
            lines.append(_("What could have been announced: {options}.").format(options="; ".join(shown)))
        return Contradiction("\n".join(lines), earlier or [])

    def _possible_reports(self, step: Noted) -> list[tuple[str, ...]]:
        search = self._search
        search.append(step.mover, step.pattern, *self._reader.note(evolve(step.played, reports=None)))
        worlds = search.worlds if search.advance(is_thorough=False) is Fit.FOUND else ()
        counts = Counter(announced(search.last_entry(world)) for world in worlds)
        search.rewind(len(self.log))
        return [reports for reports, _ in counts.most_common()]

    def _told(self, number: int) -> str:
        entry = self.log[number]
        sights = (self._typeable(", ".join(things)) for _place, things in self._steps[number].played.saw)
        seen = [_("saw {things}").format(things=things) for things in sights]
        news = "; ".join(filter(None, [", ".join(map(self._typeable, entry.reports)), *seen]))
        move = _("move {number}, by seat {seat}: {move}")
        what = (
            move.format(number=number, seat=entry.seat, move=self._typeable(entry.move)) if number else _("the set-up")
        )
        return f"{what} ({news})" if news else what

    def _typeable(self, text: object) -> str:
        return typeable(self.game.rules, text)


def notebook_of(record: Record, game: Game, worlds: int = USUAL_WORLDS) -> Notebook:
    """Raises `ReplayError` at the first note that cannot be taken."""
    assert record.seat is not None
    notebook = Notebook(game, record.seat, worlds)
    for number, played in enumerate((record.set_up, *record.moves)):
        try:
            notebook.add(played)
        except RulekitError as error:
            problem = _("leaves something out.") if isinstance(error, Incomplete) else _("cannot be followed.")
            earlier = error.earlier if isinstance(error, Contradiction) else []
            raise record.error_at(game, number, paragraph([problem, str(error)]), earlier=earlier) from None
    return notebook
