"""A number for every move that a game could ever have, counted from 0 with no gaps between actions."""

from bisect import bisect_right
from itertools import accumulate
from math import prod
from operator import index

from rulekit.errors import IllegalMove, MalformedMove, fault
from rulekit.play import Game, Move
from rulekit.program import abi
from rulekit.program.model import Action, Argument
from rulekit.program.subsets import Subsets

MOST_MOVES = 1 << 20  # a mask has an entry for each, at every step


class Numbering:
    """The actions come in order. Within one, the arguments are the digits of a number, the first the highest."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._actions = game.program.actions
        self._starts = [0, *accumulate(map(_count, self._actions))]
        self.size = max(1, self._starts[-1])
        if self.size > MOST_MOVES:
            raise _too_many(max(self._actions, key=_count), self.size)

    def of_code(self, code: int) -> int:
        number = 0
        for argument in self._actions[code & abi.ACTION_MASK].arguments:
            number = number * _size(argument) + argument.value(code) - argument.low
        return self._starts[code & abi.ACTION_MASK] + number

    def number(self, move: Move | str) -> int:
        codes = [move.code] if isinstance(move, Move) and move.code >= 0 else self._game.notation.codes(move)
        if len(codes) != 1:
            raise MalformedMove(f"`{move}` is not exactly one move of this game. Take it from `legal_moves()`.")
        return self.of_code(codes[0])

    def move(self, number: int) -> Move:
        if not 0 <= index(number) < self._starts[-1]:
            raise IllegalMove(f"There is no move {number}. They run from 0 to {self.size - 1}.")
        code = bisect_right(self._starts, number) - 1
        rest = index(number) - self._starts[code]
        for argument in reversed(self._actions[code].arguments):
            rest, digit = divmod(rest, _size(argument))
            code += argument.encoded(argument.low + digit)
        return self._game.notation.move(code)


def _size(argument: Argument) -> int:
    return max(1, argument.high - argument.low + 1)


def _count(action: Action) -> int:
    return prod(map(_size, action.arguments))


def _too_many(action: Action, total: int) -> Exception:
    sizes = " and ".join(f"{_size(argument):,} values of `{argument.name}`" for argument in action.arguments)
    message = (
        f"This game's moves are too many to number: {total:,}, where the limit is {MOST_MOVES:,}. "
        f"`{action.name}` has {sizes}."
    )
    has_sets = any(isinstance(argument.type, Subsets) for argument in action.arguments)
    hint = "Give `subsets` a smaller size, or " if has_sets else "Narrow an argument's range, or "
    return fault(message, action.span, f"{hint}let the move be chosen in several `ask`s.")
