"""What both adapters need before they start: their library, and a game."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from rulekit.errors import RulekitError
from rulekit.language import Variant
from rulekit.play import Game, load

AnyGame = Game | Variant | str | os.PathLike[str]


class MissingExtra(RulekitError, ImportError):
    """An adapter's library is not installed."""


@contextmanager
def importing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(f'This needs `{error.name}`. In rulekit\'s folder, run: pip install ".[{extra}]"') from None


def loaded(game: AnyGame) -> Game:
    return game if isinstance(game, Game) else load(game)
