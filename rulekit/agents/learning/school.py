"""A *school* is one training of one variant: its networks, and how each level of player uses them."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any, Final, Literal

import attrs
import cattrs
import numpy as np
from attrs import field, frozen
from attrs.validators import and_, ge, le

from rulekit.agents.learning.survey import Survey
from rulekit.agents.learning.weights import Weights
from rulekit.errors import LoadError, fault
from rulekit.play import Game

FORMAT: Final = 1
LEARNER: Final = 2  # raise it with any change to the features, the training or the searches
LEVELS: Final = ("novice", "regular", "expert")
USUAL_TRAINING: Final = 100
MOST_BYTES: Final = 500_000_000

Method = Literal["tree", "worlds", "actor", "greedy", "monte-carlo", "mcts", "perfect", "strategy"]


def _within(low: float, high: float) -> Any:
    return and_(ge(low), le(high))


@frozen
class Enrolment:
    """Which of a variant's schools is meant."""

    number: int = 0
    training: int = USUAL_TRAINING  # per cent of the usual work


@frozen
class Style:
    """A way to choose moves."""

    method: Method
    critic: str = ""  # the names of its networks
    actor: str = ""
    effort: int = field(default=0, validator=_within(0, 1 << 40))  # for a decision: ticks, or simulated moves
    usual_length: int = field(default=1, validator=ge(1))  # moves in a game, past which the effort falls
    worlds: int = field(default=1, validator=_within(1, 4096))
    temperature: float = field(default=1.0, validator=_within(1e-6, 1e6))
    trust: float = field(default=0.0, validator=_within(0, 1e6))  # in the actor, when it advises the critic
    score: str = ""
    strategy: str = ""
    blur: float = field(default=0.0, validator=_within(0, 1e6))  # how far it misjudges a move, in the critic's values

    def __str__(self) -> str:
        if self.method == "tree":
            return "searches ahead with a learned value" if self.effort else "looks one move ahead with a learned value"
        if self.method == "worlds":
            where = f" in {self.worlds} imagined worlds" if self.worlds > 1 else ""
            return f"looks one move ahead{where} with a learned value{' and a learned policy' if self.actor else ''}"
        if self.method == "actor":
            return "plays a learned policy"
        if self.method == "strategy":
            return f"plays the strategy `{self.strategy}`, which beat all that it learned"
        return f"plays as `{self.method}`{', and hides by a learned policy' if self.actor else ''}"


@frozen
class Duel:
    """A short match that decided something in training."""

    challenger: str
    holder: str
    games: int
    score: float  # the challenger's: a half is level
    is_won: bool


@frozen
class Description:
    """All but the weights."""

    fingerprint: str
    layout: str  # see `layout_of`
    enrolment: Enrolment
    survey: Survey
    styles: Mapping[str, Style]  # by level
    duels: tuple[Duel, ...]
    practice_games: int
    sizes: Mapping[str, int]  # of the networks
    learner: int = LEARNER
    format: int = FORMAT


def layout_of(game: Game) -> str:
    """An editable game has the same fingerprint, but keeps room in a position for more vars."""
    return f"{game.program.state_words}-{game.program.observation_words}"


@frozen(eq=False, repr=False)
class School:
    description: Description
    networks: Mapping[str, Weights]

    def suits(self, game: Game) -> bool:
        return (self.description.fingerprint, self.description.layout) == (game.fingerprint, layout_of(game))

    def to_bytes(self) -> bytes:
        """A NumPy archive: the description as JSON, and three arrays for each network."""
        arrays: dict[str, Any] = {
            "description": np.frombuffer(json.dumps(attrs.asdict(self.description)).encode(), np.uint8)
        }
        for name, weights in self.networks.items():
            arrays |= {f"{name}.indices": weights.indices, f"{name}.rows": weights.rows, f"{name}.heads": weights.heads}
        file = io.BytesIO()
        np.savez(file, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, source: str) -> "School":
        """Raises `LoadError`, which names the source. Nothing is ever unpickled."""
        try:
            return cls._read(data, source)
        except LoadError:
            raise
        except Exception as error:  # zipfile, NumPy, json and cattrs each have their own
            raise fault(f"`{source}` is damaged, or holds no trained players.") from error

    @classmethod
    def _read(cls, data: bytes, source: str) -> "School":
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise ValueError("too large")
        if archive.testzip():  # if a header is damaged, NumPy may stop short of the place where a checksum is tested
            raise ValueError("wrong checksum")
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            table = json.loads(arrays["description"].tobytes())
            if table["format"] > FORMAT or table["learner"] > LEARNER:
                raise fault(
                    f"`{source}` holds players that a later release trained.", hint="Upgrade rulekit to use it."
                )
            description = cattrs.structure(table, Description)
            networks = {
                name: Weights(size, arrays[f"{name}.indices"], arrays[f"{name}.rows"], arrays[f"{name}.heads"])
                for name, size in description.sizes.items()
            }
        named = {
            name for level in LEVELS for name in (description.styles[level].critic, description.styles[level].actor)
        }
        if not all(weights.is_sound() for weights in networks.values()) or not named <= {"", *networks}:
            raise ValueError("unsound weights")
        return cls(description, networks)

    def __repr__(self) -> str:
        return f"<School {self.description.enrolment.number} of {self.description.fingerprint}>"
