"""What the results of every command have, and how their games are shown again."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import attrs
from attrs import field, frozen

from rulekit import hooks
from rulekit.agents.batch import replay_game, resolve_agents
from rulekit.agents.enrolling import enrolments_of
from rulekit.agents.spec import with_replay_sampler
from rulekit.errors import fault
from rulekit.i18n import _
from rulekit.lab.statistics.measures import MOVES, Measure
from rulekit.lab.storage.digests import StoredGame
from rulekit.lab.storage.shelf import Shelf
from rulekit.language import Variant
from rulekit.play import Game, State
from rulekit.play.saved import saved_game
from rulekit.source import printable, suggest

FORMAT = 2  # format 1 lacks the keys that have defaults, and its players had no sampler but `replay`
Command = Literal["simulate", "compare", "sweep", "tune", "balance", "tournament"]
Setting = bool | int | str  # the value of a param


@frozen
class Figure:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


@frozen(kw_only=True)
class Summary:
    """One variant, under one set of players."""

    name: str
    fingerprint: str
    agents: tuple[str, ...]  # by seat
    seed: int
    games: int
    schools: int = 0  # whose spread the intervals count
    wins: tuple[int, ...]  # by seat
    draws: int
    defeats: int  # games that every seat lost
    unfinished: int
    cooperative: bool = False  # the seats always fared alike
    weak_players: tuple[str, ...] = ()  # those of its agents that did not beat `random`
    sampled_decisions: int
    sampler_failures: int
    typical_game: int
    longest_game: int
    skill_agents: tuple[str, ...] = ()  # the stronger and the weaker
    skill_games: int = 0
    metrics: Mapping[str, Figure]  # by the name of the measure
    length_quantiles: Mapping[str, Figure]
    lengths: Mapping[str, int]  # how many games took each number of moves
    cell_uses: Mapping[str, Mapping[str, int]]  # by action and cell

    @property
    def mean_moves(self) -> float:
        return self.metrics[MOVES.name].value


@frozen
class Caution:
    """A reason to doubt a figure, or to look at a rule again."""

    kind: str
    variants: tuple[str, ...]
    text: str


@frozen
class Paragraph:
    """A part of the verdict."""

    title: str
    sentences: tuple[str, ...]
    more: tuple[str, ...] = ()  # what matters less, and is folded away


@frozen
class Level:
    """The main figures of one variant at one level of skill."""

    player: str
    variant: str
    games: int
    metrics: Mapping[str, Figure]


@frozen
class Kill:
    """A variant whose games nearly all end one way under the run's players, but not under weaker ones."""

    variant: str
    how: Literal["drawn", "unfinished", "foregone"]
    share: float  # of the games
    game: int  # the number of such a game
    story: str  # how that one went
    lives_under: str  # a player of `levels`


@frozen(kw_only=True, repr=False)
class Results:
    """What every command finds."""

    format: int = FORMAT
    rulekit: str  # the release that played the games
    command: Command
    settings: Mapping[str, str]  # all that decides the results, by which a folder knows its experiment
    verdict: tuple[Paragraph, ...] = ()
    cautions: tuple[Caution, ...] = ()
    measures: tuple[Measure, ...]
    variants: tuple[Summary, ...]
    levels: tuple[Level, ...] = ()  # the weakest first
    kills: tuple[Kill, ...] = ()
    rules: dict[str, Game | Variant] = field(factory=dict, init=False, eq=False)  # by variant: loaded, or where to find
    shelves: list[Shelf] = field(factory=list, init=False, eq=False)  # the trained players, if a folder keeps them
    folders: list[Path] = field(factory=list, init=False, eq=False)  # the one that they were read from, if any

    def __getitem__(self, variant: str | int) -> Summary:
        """A variant, by its name or its place."""
        names = [summary.name for summary in self.variants]
        if isinstance(variant, int) and -len(names) <= variant < len(names):
            return self.variants[variant]
        if variant not in names:
            raise fault(f"These results have no variant `{variant}`.", hint=suggest(str(variant), names, "They have"))
        return self.variants[names.index(variant)]

    def __iter__(self) -> Iterator[Summary]:
        return iter(self.variants)

    def measure(self, name: str) -> Measure:
        return next(measure for measure in self.measures if measure.name == name)

    def game(self, variant: str | int = 0) -> Game:
        """The rules that a variant was played by."""
        summary = self[variant]
        game = self.rules.get(summary.name)
        if isinstance(game, Variant):
            game = saved_game(game, summary.fingerprint, release_1=self.format == 1)
            self.rules[summary.name] = game
        if game is None or game.fingerprint != summary.fingerprint:
            raise fault(f"The rules of {summary.name} have changed since these games were played.")
        return game

    def replay(self, number: int, variant: str | int = 0) -> State:
        """The game with this number, played again, with its history. It is an error if a folder stored another."""
        return self.recall(number, variant)[0]

    def recall(self, number: int, variant: str | int = 0) -> tuple[State, str | None]:
        """As `replay`, and also why this cannot be proved to be the stored game, if it cannot."""
        summary = self[variant]
        if not isinstance(number, int) or number not in range(summary.games):
            raise fault(f"There is no game {number!r}. The games of {summary.name} are 0 to {summary.games - 1}.")
        agents = with_replay_sampler(summary.agents) if self.format == 1 else summary.agents
        state = self.play(summary.name, agents, summary.seed, number)
        if not self.folders:
            return state, "these results were not read from a folder"
        return state, StoredGame(self.folders[0], summary.name, summary.agents, summary.seed, number).check(state)

    def play(self, variant: str | int, agents: str | Sequence[str], seed: int, number: int) -> State:
        """Any game of a variant, with the run's own trained players where it has them."""
        game = self.game(variant)
        needed = enrolments_of(resolve_agents(game, agents), number, 1)
        for shelf in self.shelves:
            shelf.restore(game, needed)
        return replay_game(game, agents, seed, number)

    def to_dict(self) -> dict[str, Any]:
        return attrs.asdict(self, filter=lambda attribute, value: attribute.init and value is not None)

    def to_json(self) -> str:
        """An interval's bound is null where there were too few games to find one."""
        return json.dumps(_finite(self.to_dict()), indent=2, allow_nan=False)

    def __str__(self) -> str:
        paragraphs = [(part.title, *(f"  {sentence}" for sentence in part.sentences)) for part in self.verdict]
        paragraphs += [(_("Caution: {caution}").format(caution=caution.text),) for caution in self.cautions]
        return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs)

    def __repr__(self) -> str:
        noun = "variant" if len(self.variants) == 1 else "variants"
        return f"<{type(self).__name__} of {len(self.variants)} {noun}>"

    def _repr_html_(self) -> str:
        return hooks.results_html(self)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
