"""Following a game that is played on paper, as the terminal and the browser both do it."""

from collections.abc import Iterable

from attrs import evolve

from rulekit.agents import agent
from rulekit.beliefs.paper.gaps import Gap, Unheard, Unseen
from rulekit.beliefs.paper.notebook import Incomplete, Notebook, notebook_of
from rulekit.errors import IllegalMove, RulekitError
from rulekit.i18n import N_, _, paragraph
from rulekit.play import Game, Move, View
from rulekit.play.records import Played, Record
from rulekit.play.words import place_called

_WORLDS = 256  # the moves and announcements on offer come from these, and any other can be typed
_QUESTIONS = {"next": N_("Which seat moves next?"), "ending": N_("How did it end?"), "winners": N_("Which seats won?")}


class Companion:
    """It asks for a move, and then for whatever that leaves in doubt. The first questions are about the set-up."""

    def __init__(self, notebook: Notebook, record: Record) -> None:
        self.notebook = notebook
        self.game = notebook.game
        self.gap: Gap | None = None
        self.pending = Played("")  # the note that the gap is in
        self._heading = record
        if not notebook.log:
            self._try(Played(""))

    @classmethod
    def start(cls, game: Game, seat: int) -> "Companion":
        return cls(Notebook(game, seat, _WORLDS), Record(game.variant, game.fingerprint, (), (), seat=seat))

    @classmethod
    def resume(cls, record: Record, game: Game) -> "Companion":
        if record.seat is None:
            raise RulekitError(_("This record has no `seat`, so it is a whole game. `rulekit play --record` opens it."))
        return cls(notebook_of(record, game, _WORLDS), record)

    @property
    def view(self) -> View | None:
        """None until the set-up is noted."""
        return self.notebook.view if self.notebook.log else None

    @property
    def record(self) -> Record:
        if (view := self.view) is None:
            raise RulekitError(_("There is nothing to save yet."))
        set_up, *moves = self.notebook.notes
        winners = view.winners if view.is_over else None
        return evolve(self._heading, set_up=set_up, moves=tuple(moves), winners=winners)

    @property
    def question(self) -> str:
        if isinstance(self.gap, Unheard):
            return _("What was announced?")
        if isinstance(self.gap, Unseen) and self.gap.place in _QUESTIONS:
            return _(_QUESTIONS[self.gap.place])
        if isinstance(self.gap, Unseen):
            which = _("Give all of them.") if self.gap.is_whole else _("Give what is new.")
            which = paragraph([which, _("Start from the top, or from the first place.") * self.gap.is_ordered])
            return paragraph(
                [_("What do you see of {place}?").format(place=place_called(self.game.rules, self.gap.place)), which]
            )
        player = self.notebook.view.player
        if player is None:
            return _("The game is over.")
        if player == self.notebook.seat:
            return _("What did you play?")
        return _("What did seat {seat} play?").format(seat=player)

    def enter(self, move: str) -> None:
        if self.view is None:
            raise IllegalMove(paragraph([_("The set-up comes first."), self.question]))
        self._try(Played(move))

    def announce(self, reports: Iterable[str]) -> None:
        self._try(evolve(self._open_note(), reports=tuple(reports)))

    def show(self, things: Iterable[str]) -> None:
        note = self._open_note()
        place = self.gap.place if isinstance(self.gap, Unseen) else ""
        sights = dict(note.saw) | {place: tuple(things)}
        self._try(evolve(note, saw=tuple(sight for sight in sights.items() if any(sight))))

    def _open_note(self) -> Played:
        if self.gap is None:
            raise IllegalMove(paragraph([_("The move comes first."), self.question]))
        return self.pending

    def _try(self, played: Played) -> None:
        try:
            self.notebook.add(played, asks=True)
        except Incomplete as error:
            self.pending = played
            self.gap = error.gap
        else:
            self.gap = None

    @property
    def can_undo(self) -> bool:
        notes = self.notebook.notes
        is_answered = self.gap is not None and self.pending != Played("")
        return is_answered or (bool(notes) and notes != [Played("")])

    def undo(self) -> None:
        """Drop the note in hand, or else take back the last."""
        if not self.can_undo:
            raise IllegalMove(_("There is nothing to take back."))
        if self.gap is None:
            self.notebook.undo()
        self.gap = None
        if not self.notebook.log:
            self._try(Played(""))

    def hint(self) -> Move:
        view = self.view
        if view is None or view.player != view.seat:
            raise IllegalMove(_("A hint is for your own move."))
        return agent("default", seed=0).choose(view)
