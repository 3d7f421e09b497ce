"""Moves and reports as words."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import islice, product

from attrs import field, frozen

from rulekit.errors import MalformedMove
from rulekit.i18n import _, listed, paragraph, pgettext
from rulekit.language.translation.glossary import Glossary
from rulekit.program import abi
from rulekit.program.model import Action, Event, Program
from rulekit.program.subsets import Subsets
from rulekit.program.types import Scalar, ones, read_value, words_of
from rulekit.source import normalised, printable

HIDDEN = "?"
_MOST_READINGS = 4096
_NAME = re.compile(r"[\w・]+")
_UNSPACED = re.compile(r"^([^\x00-\x7f]+)([A-Za-z0-9]+)$")
_WORD = re.compile(r"\{[^{}]*\}|[^\s{]+|\{")  # a set is one word, whatever blanks it has


@frozen(repr=False)
class Move:
    """An action and its arguments, as they print. In a log, a part that the seat did not see is `?`."""

    action: str
    arguments: tuple[str, ...] = ()
    code: int = field(default=abi.ILLEGAL, eq=False)

    def __str__(self) -> str:
        return " ".join((self.action, *self.arguments))

    def __repr__(self) -> str:
        return f"<Move {self}>"


@frozen(repr=False)
class Report:
    """An announcement. A `reveal` is one too: its name is `reveal`, and its arguments are a var and its value."""

    name: str
    arguments: tuple[str, ...]
    public: bool  # all seats hear it
    audience: tuple[int, ...]  # in a log, just the seat itself unless the report is public
    event: Event = field(eq=False)
    values: tuple[int, ...] = field(eq=False)  # one for each of `event.types`

    def __str__(self) -> str:
        return " ".join((self.name, *self.arguments))

    def __repr__(self) -> str:
        return f"<Report {self}>"


class Notation:
    """Turns the codes and events of one program into words, and back."""

    def __init__(self, program: Program, glossary: Glossary | None = None) -> None:
        self.program = program
        self.glossary = glossary or Glossary()

    def in_own_names(self, text: str, first: Collection[str] = ()) -> str:
        """With `攻撃` turned into `fire`, and so on. `first` has the names with which the text may start."""

        def own(word: re.Match[str]) -> str:
            if word[0].casefold() in self._vocabulary or word[0].isdigit():
                return word[0]
            wanted = first if first and not word.start() else self._labels
            # Japanese needs no blank before a cell or a number, as in 攻撃B2.
            for stem, rest in [(word[0], ""), *_UNSPACED.findall(word[0])]:
                names = [name for name in self.glossary.meant(stem) if name in wanted]
                if names and not self._are_rivals(names, first):
                    return f"{names[0]} {rest}".strip()
            return word[0]

        return _NAME.sub(own, normalised(text).strip()) if self.glossary.paths else text

    def _are_rivals(self, names: list[str], first: Collection[str]) -> bool:
        """Whether two of them could stand in one place, so that the word for both must not be taken for either."""
        groups = [first, *(kind.labels or () for kind in self._kinds)]
        return len(names) > 1 and any(sum(name in group for name in names) > 1 for group in groups)

    @cached_property
    def _kinds(self) -> list[Scalar]:
        return [*self.program.types.values(), *(pieces.kinds for pieces in self.program.pieces)]

    @cached_property
    def _labels(self) -> set[str]:
        stores = (variable.name.rpartition(".")[2] for variable in self.program.variables)
        return {*stores, *(label for kind in self._kinds for label in kind.labels or ())}

    @cached_property
    def _vocabulary(self) -> set[str]:
        named = (each.name for each in (*self.program.actions, *self.program.events))
        return {word.casefold() for word in (*named, *self._labels, "true", "false", "none")}

    def move(self, code: int, seen: int = -1) -> Move:
        """The move with this code. `seen` has the bits of the code that the reader may know."""
        if not seen:
            return Move(HIDDEN)
        action = self.program.actions[code & abi.ACTION_MASK]
        words = tuple(a.type.show(a.value(code)) if a.is_seen(seen) else HIDDEN for a in action.arguments)
        return Move(action.name, words, code & seen)

    def codes(self, move: Move | str) -> list[int]:
        """The codes that print as this move: more than one if two seats have a piece of the same name."""
        index, readings = self.read(move)
        arguments = self.program.actions[index].arguments
        pairs = (list(zip(arguments, values, strict=True)) for values in readings)
        possible = (pair for pair in pairs if all(a.low <= value <= a.high for a, value in pair))
        return [index + sum(a.encoded(value) for a, value in pair) for pair in possible]

    def read(self, move: Move | str) -> tuple[int, list[tuple[int, ...]]]:
        """The index of the action, and each way to read its arguments. Raises `MalformedMove`."""
        index, choices = self.choices(move)
        return index, list(islice(product(*choices), _MOST_READINGS))

    def choices(self, move: Move | str, *, hidden: bool = False) -> tuple[int, list[list[int]]]:
        """As `read`, but argument by argument. With `hidden`, an argument may be `?`, which has no readings."""
        if not isinstance(move, Move | str):
            raise MalformedMove(f"A move is a Move or its text, not {type(move).__name__}.")
        text = self.in_own_names(str(move), [action.name for action in self.program.actions])
        name, *words = split_words(text) or [""]
        index = self._action_named(name)
        action = self.program.actions[index]
        last = len(action.arguments) - 1
        if (
            last >= 0
            and isinstance(action.arguments[last].type, Subsets)
            and words[last + 1 :]
            and "{" not in words[last]
        ):
            words[last:] = [" ".join(words[last:])]  # at the end of a move, a set needs no braces
        if len(words) != len(action.arguments):
            problem = _("`{text}` is not how this move is written.").format(text=_brief(move))
            raise MalformedMove(paragraph([problem, self._how_to_write(action)]))
        choices = []
        for argument, word in zip(action.arguments, words, strict=True):
            values = [] if word == HIDDEN else self._read(argument.type, word)
            if not values and not (hidden and word == HIDDEN):
                raise self._unreadable(word, argument.type, action)
            choices.append(values)
        return index, choices

    def _read(self, kind: Scalar, word: str) -> list[int]:
        """A row may be called by a number, as a three is by 3."""
        if values := kind.read(word):
            return values
        names = [name for name in self.glossary.meant(word) if kind.read(name)]
        _refuse_rivals(word, names)
        return kind.read(names[0]) if names else []

    def _action_named(self, name: str) -> int:
        name = unicodedata.normalize("NFKC", name)
        names = [action.name for action in self.program.actions]
        if name in names:
            return names.index(name)
        alike = [index for index, known in enumerate(names) if known.casefold() == name.casefold()]
        if len(alike) != 1:
            _refuse_rivals(name, [meant for meant in self.glossary.meant(name) if meant in names])
            problem = (
                _("This game has no move `{name}`.").format(name=_brief(name)) if name else _("The move is empty.")
            )
            moves = _("Its moves are {moves}.").format(moves=listed([self._called(known) for known in names]))
            raise MalformedMove(paragraph([problem, self._nearest(name, names) or moves]))
        return alike[0]

    def _called(self, name: str) -> str:
        return self.glossary.spoken.called(name) or name

    def _nearest(self, word: str, names: Iterable[str]) -> str | None:
        known = {self._called(name).casefold(): self._called(name) for name in names}
        known |= {name.casefold(): self._called(name) for name in names}
        nearest = get_close_matches(word.casefold()[:100], known, n=1)
        return _("Did you mean `{word}`?").format(word=known[nearest[0]]) if nearest else None

    def _how_to_write(self, action: Action) -> str:
        return _("Write `{usage}`.").format(usage=usage(action, self._called))

    def _unreadable(self, word: str, kind: Scalar, action: Action) -> MalformedMove:
        if isinstance(kind, Subsets):
            word = next(member for member in kind.words(word) if not kind.member.read(member))
            kind = kind.member
        built_in = {
            "int": _("whole number"),
            "cell": pgettext("a kind of thing", "cell"),
            "direction": pgettext("a kind of thing", "direction"),
            "seat": _("seat"),
        }
        noun = built_in.get(kind.name) or self._called(kind.name)
        problem = _("`{word}` is no {thing} in this game.").format(word=_brief(word), thing=noun)
        hint = self._nearest(word, kind.labels or ()) or self._how_to_write(action)
        return MalformedMove(paragraph([problem, hint]))

    def records(self, events: Sequence[int]) -> Iterator[tuple[Event, Sequence[int]]]:
        """Each event in a run of event words, with its own words."""
        at = 0
        while at < len(events):
            event = self.program.events[events[at]]
            yield event, events[at : at + 2 + event.words]
            at += 2 + event.words

    def reports(self, events: Sequence[int]) -> list[Report]:
        return [self._report(event, words) for event, words in self.records(events) if event.kind != "chance"]

    def outcomes(self, events: Sequence[int]) -> tuple[str, ...]:
        return tuple(event.types[0].show(words[2]) for event, words in self.records(events) if event.kind == "chance")

    def _report(self, event: Event, words: Sequence[int]) -> Report:
        values = []
        at = 2
        for kind in event.types:
            values.append(read_value(words, at, kind))
            at += words_of(kind)
        shown = tuple(kind.show(value) for kind, value in zip(event.types, values, strict=True))
        audience = tuple(ones(words[1]))
        name, arguments = (event.name, shown) if event.kind == "report" else ("reveal", (event.name, *shown))
        return Report(name, arguments, len(audience) == self.program.seats, audience, event, tuple(values))


def split_words(text: str) -> list[str]:
    """Of a move or a report."""
    return _WORD.findall(normalised(text))


def usage(action: Action, called: Callable[[str], str] = str) -> str:
    """How a move is written, such as `fire TARGET` or `pay {COINS,…}`."""
    names = (f"{{{called(a.name)},…}}" if isinstance(a.type, Subsets) else called(a.name) for a in action.arguments)
    return " ".join((called(action.name), *map(str.upper, names)))


def _refuse_rivals(word: str, names: list[str]) -> None:
    if len(names) > 1:
        problem = _("`{word}` is another name for both `{one}` and `{other}`. Write one of those.")
        raise MalformedMove(problem.format(word=_brief(word), one=names[0], other=names[1]))


def _brief(text: object) -> str:
    return printable(str(text)[:80])
