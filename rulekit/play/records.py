"""Saved games: the variant, a fingerprint of its rules, and every move and outcome of chance, as TOML.

A record of a game on paper has a `seat`, and holds only what that seat saw and heard.
"""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import tomli_w
from attrs import evolve, field, frozen

from rulekit import hooks, toml
from rulekit.errors import ChanceError, IllegalMove, LoadError, RulekitError, fault
from rulekit.files import PathLike, read_toml, structure, write_atomically
from rulekit.i18n import _, paragraph
from rulekit.language import Variant, parse_variant
from rulekit.play.game import Game, State, View
from rulekit.play.saved import saved_game
from rulekit.play.steps import Step
from rulekit.source import Diagnostic, Source, Span, printable

FORMAT = 1  # of a whole game, and of a game on paper
_MOST_BYTES = 20_000_000  # room for the longest game that a simulation plays
_HEADING = "# A saved game. Check it, or step through it, with `rulekit replay`."
_PAPER_HEADING = (
    "# One seat's notes of a game. Chart them with `rulekit deduce`, or go on with `rulekit paper --record`."
)
_COMMENT_COLUMN = 36
_TEXT_OR_COMMENT = re.compile(r"""["“”„＂]([^"“”＂\n]*)["“”＂]|['‘’＇]([^'‘’＇\n]*)['‘’＇]|[#＃].*""")


class ReplayError(LoadError):
    """The rules do not allow a recorded game. `number` is the move at fault, from 1, or 0 for the set-up."""

    number: int
    state: State | None  # the game just before it; None for a game on paper
    earlier: tuple[int, ...]  # the moves that it contradicts, in a game on paper


Sights = tuple[tuple[str, tuple[str, ...]], ...]  # places, each with what was seen there. "" is anywhere in view


@frozen
class Played:
    """A move, and the outcomes of chance from there to the next decision. On paper, what was heard and seen."""

    move: str
    chance: tuple[str, ...] = ()
    remark: str = field(default="", eq=False)  # written as a comment, and never read back
    reports: tuple[str, ...] | None = None  # None if the record does not say
    saw: Sights = ()


@frozen
class Record:
    """A game or its beginning: secrets and all, or else as one `seat` knows it."""

    variant: Variant
    fingerprint: str | None  # of the rules that it was played under; a record written by hand may have none
    chance: tuple[str, ...]  # of the set-up
    moves: tuple[Played, ...]
    winners: tuple[int, ...] | None = None  # None if the game was not over
    players: tuple[str, ...] = ()
    note: str = ""
    source: Source | None = field(default=None, eq=False, repr=False)
    seat: int | None = None
    set_up: Played = Played("")  # what that seat heard and saw of it

    @classmethod
    def of(cls, state: State, players: Iterable[str] = (), note: str = "") -> Self:
        """The record of a game so far. Raises `RulekitError` if its moves do not lead to it, as after an edit."""
        if not isinstance(state, State):
            raise RulekitError(f"A record is made of a State, which has the secrets, not a {type(state).__name__}.")
        game = state.game
        setup, *steps = state.history
        moves = tuple(Played(str(step.move), step.chance, _remark(step)) for step in steps)
        winners = state.winners if state.is_over else None
        record = cls(game.variant, game.fingerprint, setup.chance, moves, winners, tuple(map(str, players)), note)
        try:
            if _observations(record.replay(game)) == _observations(state):
                return record
        except ReplayError:
            pass
        raise RulekitError("This game cannot be saved: its position was edited or set up, so its moves do not give it.")

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Raises `LoadError` if the file is no record. The rules are not looked at until `replay`."""
        return cls._of_table(*read_toml(path, _MOST_BYTES), os.path.dirname(path))

    @classmethod
    def parse(cls, text: str, folder: PathLike | None = None) -> Self:
        """As `read` does. Paths in the text start from `folder`, or else from the working directory."""
        if not isinstance(text, str) or len(text) > _MOST_BYTES:
            raise fault(f"A record is a text of at most {_MOST_BYTES / 1e6:g} MB.")
        source = Source("record", re.sub(r"\r*\n|\r", "\n", text.lstrip("\ufeff")))
        return cls._of_table(toml.parse(source), source, folder)

    @classmethod
    def _of_table(cls, table: dict[str, Any], source: Source, folder: PathLike | None) -> Self:
        is_paper = any(unicodedata.normalize("NFKC", key).strip().casefold() == "seat" for key in table)
        file: _File | _PaperFile
        if is_paper:
            file = structure(table, source, _PaperFile, version=FORMAT)
        else:
            file = structure(table, source, _File, version=FORMAT)
        try:
            variant = parse_variant(file.game, file.rules, file.params, folder=folder)
        except LoadError as error:
            first = error.diagnostics[0]
            place = toml.place_of(source, "game")
            raise fault(first.message, first.span or place, first.hint) from None
        moves = tuple(Played(entry) if isinstance(entry, str) else entry.played() for entry in file.moves)
        fingerprint = file.fingerprint and unicodedata.normalize("NFKC", file.fingerprint).strip().lower()
        variant = evolve(variant, warnings=(*source.warnings, *variant.warnings))
        record = cls(variant, fingerprint, (), moves, file.winners, file.players, file.note, source)
        if isinstance(file, _PaperFile):
            return evolve(record, seat=file.seat, set_up=_Noted("", file.reports, file.saw).played())
        return evolve(record, chance=tuple(map(str, file.chance)))

    def to_toml(self, folder: PathLike | None = None) -> str:
        """Its paths start from `folder`, where it is to be saved, or else are absolute."""
        named = toml.parse(Source("variant", self.variant.to_toml(folder)))
        named |= {"format": FORMAT, "fingerprint": self.fingerprint, "players": self.players, "note": self.note}
        lines = [_HEADING if self.seat is None else _PAPER_HEADING]
        lines += [f"{key} = {_value(value)}" for key, value in named.items() if value]
        lines += [] if self.winners is None else [f"winners = {_value(self.winners)}"]
        lines += [f"chance = {_value(self.chance)}"] if self.chance else []
        lines += [] if self.seat is None else [f"seat = {self.seat}"]
        lines += [f"{key} = {_value(value)}" for key, value in _details(self.set_up).items()]
        # The moves come last, so that a file which is cut short anywhere is an error.
        return "\n".join([*lines, "moves = [", *map(_line, self.moves), "]", ""])

    def save(self, path: PathLike) -> None:
        write_atomically(path, self.to_toml(os.path.dirname(os.path.abspath(path))))

    def game(self, engine: str = "native") -> Game:
        """Its variant as that is today, with the bundled files as they were if that gives the very rules."""
        return saved_game(self.variant, self.fingerprint, engine)

    def replay(self, game: Game | None = None, *, engine: str = "native", seed: int | None = None) -> State:
        """The game as it stood, under its own rules or under `game`. Later chance follows `seed`.

        Raises `ReplayError`, which names the first move that the rules do not allow.
        """
        if self.seat is not None:
            message = f"This record holds only what seat {self.seat} knows, so the whole game cannot be replayed."
            hint = "`rulekit deduce` charts it, and `rulekit paper --record` goes on with it. In Python, use `view()`."
            raise fault(message, self._seat_line, hint)
        game = game or self.game(engine)
        state = None
        for number, played in enumerate((Played("", self.chance), *self.moves)):
            before = state.copy() if state else None
            try:
                if state:
                    state.play(played.move, played.chance)
                else:
                    state = game.start(seed, played.chance)
                if len(state.last.chance) > len(played.chance):
                    raise ChanceError(
                        f"It takes {len(state.last.chance)} chance outcomes, but has {len(played.chance)}."
                    )
            except (IllegalMove, ChanceError) as error:
                raise self._refusal(game, number, before, error) from None
        assert state
        return state

    def view(self, seat: int | None = None, game: Game | None = None) -> View:
        """What a seat knows: by default the record's own seat, or else the one to move. Raises as `replay` does."""
        if self.seat is None:
            state = self.replay(game, seed=0)
            return state.view((state.player or 0) if seat is None else seat)
        game = game or self.game()
        place = self._seat_line
        if self.seat not in range(game.seats):
            raise fault(f"There is no seat {self.seat}. The seats are 0 to {game.seats - 1}.", place)
        if seat not in (None, self.seat):
            raise fault(f"This record holds only what seat {self.seat} knows, and not what seat {seat} does.", place)
        view: View = hooks.paper_view(self, game)
        return view

    def _refusal(self, game: Game, number: int, state: State | None, error: RulekitError) -> ReplayError:
        reason = str(error)
        related = []
        if state and isinstance(error, IllegalMove) and (refusal := state.why_not(self.moves[number - 1].move)):
            reason = refusal.reason
            related = [(f"refused by `{refusal.clause}`", refusal.span)] if refusal.span else []
        failure = self.error_at(game, number, paragraph([_("cannot be replayed."), reason]), *related)
        failure.state = state
        return failure

    def error_at(
        self, game: Game, number: int, problem: str, *related: tuple[str, Span], earlier: Sequence[int] = ()
    ) -> ReplayError:
        """An error that points at a move. The problem's first line ends the sentence, and any others are a hint."""
        first, *hints = problem.split("\n")
        move = " ".join(self.moves[number - 1].move.split())[:80] if number else ""
        what = _("Move {number}, `{move}`, {problem}") if number else _("The set-up {problem}")
        message = what.format(number=number, move=move, problem=first)
        hints += [_("The rules are not those that the game was saved under.")] * self.rules_differ(game)
        failure = ReplayError(Diagnostic(message, self._place(number), "\n".join(hints) or None, related))
        failure.number = number
        failure.state = None
        failure.earlier = tuple(earlier)
        return failure

    @property
    def _seat_line(self) -> Span | None:
        return toml.place_of(self.source, "seat") if self.source else None

    def _place(self, number: int) -> Span | None:
        """Where a move is written."""
        if self.source is None:
            return None
        place = toml.place_of(self.source, "moves" if number else "chance" if self.seat is None else "saw")
        texts = _TEXT_OR_COMMENT.finditer(self.source.text, place.end)
        for played in self.moves[:number]:
            if found := next((text for text in texts if played.move in (text[1], text[2])), None):
                place = Span(self.source, *found.span())
        return place

    def rules_differ(self, game: Game) -> bool:
        """Whether the game's rules say something other than those that this was played under."""
        return bool(self.fingerprint) and self.fingerprint != game.fingerprint

    def result_differs(self, state: State | View) -> bool:
        """Whether the record states a result, and its replay does not have that one."""
        return self.winners is not None and (not state.is_over or set(self.winners) != set(state.winners))


@frozen
class _Entry:
    move: str
    chance: tuple[str | int, ...] = ()

    def played(self) -> Played:
        return Played(self.move, tuple(map(str, self.chance)))


_Seen = str | int | bool | tuple[str | int, ...]


@frozen
class _Noted:
    move: str
    reports: tuple[str, ...] | None = None
    saw: _Seen | dict[str, _Seen] = ()

    def played(self) -> Played:
        places = self.saw if isinstance(self.saw, dict) else {"": self.saw}
        sights = ((place, _names(seen)) for place, seen in places.items())
        return Played(self.move, reports=self.reports, saw=tuple(sight for sight in sights if any(sight)))


def _names(seen: _Seen) -> tuple[str, ...]:
    """A list of names, or a text of them."""
    text = " ".join(map(str, seen)) if isinstance(seen, tuple) else str(seen)
    return tuple(re.findall(r"[^\s,{}、，]+", text))


@frozen(kw_only=True)
class _Heading:
    game: str
    rules: tuple[str, ...] = ()
    params: dict[str, int | bool | str] = field(factory=dict)
    fingerprint: str | None = None
    players: tuple[str, ...] = ()
    note: str = ""
    winners: tuple[int, ...] | None = None


@frozen(kw_only=True)
class _File(_Heading):
    moves: tuple[str | _Entry, ...]
    chance: tuple[str | int, ...] = ()


@frozen(kw_only=True)
class _PaperFile(_Heading):
    seat: int
    moves: tuple[str | _Noted, ...]
    reports: tuple[str, ...] | None = None
    saw: _Seen | dict[str, _Seen] = ()


def _observations(state: State) -> list[tuple[int, ...]]:
    return [state.game.machine.observation(state.words, seat) for seat in range(state.game.seats)]


def _remark(step: Step) -> str:
    reports = ", ".join(str(report) for report in step.reports if report.event.kind == "report" and report.public)
    return f"{step.number}. seat {step.seat}{f': {reports[:200]}' if reports else ''}"


def _details(played: Played) -> dict[str, object]:
    places = dict(played.saw)
    details = {"chance": played.chance or None, "reports": played.reports, "saw": places.get("", places) or None}
    return {key: value for key, value in details.items() if value is not None}


def _line(played: Played) -> str:
    details = _details(played)
    entry = f"  {_value({'move': played.move} | details if details else played.move)},"
    return f"{entry:<{_COMMENT_COLUMN}} # {printable(played.remark)}" if played.remark else entry


def _value(value: object) -> str:
    """Any value on one line, which a TOML writer would spread over many."""
    if isinstance(value, dict):
        pairs: Iterator[str] = (tomli_w.dumps({key: 0})[:-2] + _value(item) for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, Sequence) and not isinstance(value, str):
        return f"[{', '.join(map(_value, value))}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")
