"""Examples, drawn from scenarios. Each is played under the rules of the variant, and left out unless it holds there."""

from collections.abc import Container, Iterator
from pathlib import PurePath
from typing import Literal, NamedTuple

from attrs import evolve

from rulekit.errors import RulekitError
from rulekit.i18n import _, listed, paragraph
from rulekit.language import syntax as s
from rulekit.language.rules import Origin
from rulekit.play import Game, State, load
from rulekit.play.notation import split_words
from rulekit.play.scenarios import Trial
from rulekit.play.wording.lessons import Lessons
from rulekit.play.wording.vocabulary import Vocabulary
from rulekit.present.rulebook.book import Book
from rulekit.present.rulebook.document import Block, Bullets, Heading, Item, Paragraph
from rulekit.present.rulebook.pictures import picture

_USUAL = {"game": 2, "rule": 1}  # examples from a file that picks none
_MOST_LINES = 6


class _Event(NamedTuple):
    kind: Literal["run", "move", "refusal", "check", "edit"]
    before: State
    words: str = ""
    after: State | None = None  # of a move whose words do not tell what came of it


def chosen(game: Game) -> list[tuple[s.Scenario, Origin]]:
    """Those that each file picks with `teach examples about …`, or else its first that make moves."""
    found = []
    for file in game.rules.files:
        own = _scenarios(game, file)
        if (names := Lessons.of(game).examples(file)) is not None:
            picked = [scenario for name in names for scenario in own if scenario.path == name]
        else:
            playing = [each for each in own if not each.uses and any(isinstance(line, s.Play) for line in each.body)]
            picked = sorted(playing, key=lambda each: bool(each.params))[: _USUAL.get(file.kind, 0)]
        found += [(scenario, file) for scenario in picked]
    return found


def _scenarios(game: Game, origin: Origin) -> list[s.Scenario]:
    homes = [file.source for file in game.rules.written if file.header.name == origin.name]
    return [scenario for scenario in game.rules.scenarios if scenario.home in homes]


def examples(book: Book) -> Iterator[Block]:
    games: dict[tuple[tuple[str, str], ...], Game] = {}
    number = 0
    for scenario, file in chosen(book.game):
        params = tuple(_params(book, scenario))
        try:
            if params not in games:
                games[params] = _game_with(book.game, dict(params))
            events = _episode(_played(games[params], scenario, file))
        except RulekitError:
            continue
        if not events:
            continue
        number += 1
        marks = [evolve(book.mark("added", file), rule=None)] if file in book.house_rules else []
        yield Heading(3, [_("Example {number}").format(number=number), *marks])
        yield Paragraph(
            [games[params].program.fill_in(scenario.sentence), *_provisos(book, games[params], dict(params))]
        )
        secrets = book.program.has_secrets
        yield picture(events[0].before, _("The position, with nothing hidden") if secrets else _("The position"))
        yield Bullets([Item([event.words]) for event in events])
        if events[-1].after:
            yield picture(events[-1].after, _("Afterwards"))


def _params(book: Book, scenario: s.Scenario) -> Iterator[tuple[str, str]]:
    folder = next(file.location.parent for file in book.rules.written if file.source is scenario.home)
    for param in scenario.params:
        assert param.value
        name = param.path.removeprefix("seat.")
        text = param.value.value if isinstance(param.value, s.Text) else param.value.span.text
        yield name, str(folder / text) if name in book.rules.maps and (folder / text).is_file() else text


def _game_with(game: Game, params: dict[str, str]) -> Game:
    if not params:
        return Game(game.variant, game.rules, "interpreter", editable=True)
    kept = {name: value for name, value in game.variant.params.items() if name.partition("@")[0] not in params}
    return load(evolve(game.variant, params={**kept, **params}), engine="interpreter", editable=True)


def _provisos(book: Book, game: Game, given: Container[str]) -> Iterator[str]:
    """Where the example's params are not the book's."""
    usual = {param.name: param.values for param in book.program.params}
    for param in (param for param in game.program.params if param.name in given):
        values = [PurePath(text).stem for text in param.values]
        if values != [PurePath(text).stem for text in usual.get(param.name, ())]:
            plain = {"true": _("on"), "false": _("off")}
            shown = " / ".join(dict.fromkeys(plain.get(text) or book.words.word(text) for text in values))
            yield _("Here the setting “{name}” is {value}.").format(name=book.words.word(param.name), value=shown)


def _played(game: Game, scenario: s.Scenario, file: Origin) -> list[_Event]:
    own = next((each for each in _scenarios(game, file) if each.path == scenario.path), None)
    if own is None or not {name.text for name in own.uses} <= {origin.name for origin in game.rules.files}:
        return []
    trial = _Recorder(game, own)
    for statement in trial.statements:
        trial.run(statement)
    return trial.events


def _episode(events: list[_Event]) -> list[_Event]:
    """The first stretch with no edit in it that makes a move and checks something, up to its last check."""
    stretches: list[list[_Event]] = [[]]
    for event in events:
        if event.kind == "edit":
            stretches.append([])
        else:
            stretches[-1].append(event)
    for stretch in stretches:
        checks = [n for n, event in enumerate(stretch) if event.kind == "check"]
        moves = [n for n, event in enumerate(stretch) if event.kind == "move"]
        if checks and moves and moves[0] < checks[-1]:
            # The moves that lead to a first refusal only set the scene, which the picture shows.
            opening = "refusal" if stretch[checks[0] - 1].kind == "refusal" else "run"
            starts = [n for n, event in enumerate(stretch[: checks[0]]) if event.kind == opening] or [0]
            start = starts[0 if opening == "refusal" else -1]
            return [event for event in stretch[start : checks[-1]] if event.words][-_MOST_LINES:]
    return []


class _Recorder(Trial):
    def __init__(self, game: Game, scenario: s.Scenario) -> None:
        super().__init__(game, scenario)
        self.words = Vocabulary.of(game)
        self.events: list[_Event] = []

    def run(self, statement: s.Statement) -> None:
        if isinstance(statement, s.Play):
            self.events.append(_Event("run", self.state.copy()))
        super().run(statement)
        if not isinstance(statement, s.Play | s.Chance | s.Let):
            self.events.append(_Event("check" if isinstance(statement, s.Expect) else "edit", self.state.copy()))

    def play(self, text: s.Text) -> None:
        before = self.state.copy()
        super().play(text)
        last = self.state.last
        said = [_("Seat {seat} plays “{move}”.").format(seat=before.player, move=self._spoken(str(last.move)))]
        heard = [report for report in last.reports if report.audience and report.event.kind == "report"]
        if 0 < len(last.chance) <= 2 and not any(variable.zone for variable in before.game.program.variables):
            said.append(_("Chance gives {outcomes}.").format(outcomes=listed([self._spoken(it) for it in last.chance])))
        if heard:
            reports = [_("“{name}”").format(name=self._spoken(str(report))) for report in heard]
            said.append(_("Announced: {reports}.").format(reports=listed(reports)))
        after = None if heard or self.state.is_over else self.state.copy()
        self.events.append(_Event("move", before, paragraph([*said, *self._result()]), after))

    def refused(self, move: str, clause: str | None) -> bool:
        is_refused = super().refused(move, clause)
        if is_refused and self.state.player is not None and (refusal := self.state.why_not(move)):
            is_untimely = refusal.clause is None or "." not in refusal.clause
            said = _("Seat {seat} may not play “{move}”.").format(seat=self.state.player, move=self._spoken(move))
            reason = _("This is not the time for it.") if is_untimely else refusal.reason
            self.events.append(_Event("refusal", self.state.copy(), paragraph([said, reason])))
        return is_refused

    def _result(self) -> list[str]:
        if not (ending := self.state.ending):
            return []
        seats = listed([_("seat {seat}").format(seat=seat) for seat in self.state.winners])
        return [ending.sentence or "", _("The game is won by {seats}.").format(seats=seats) if seats else ""]

    def _spoken(self, text: str) -> str:
        members = (word.strip("{}").replace(" ", "").split(",") for word in split_words(text))
        return " ".join(listed([self.words.word(name) for name in names if name]) or _("nothing") for names in members)
