"""A game as OpenSpiel thinks of one: a tree of numbered actions, in which chance is a player."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from rulekit import limits
from rulekit.adapters.draws import Option, next_draw
from rulekit.adapters.extras import loaded
from rulekit.adapters.numbering import Numbering
from rulekit.adapters.tensors import Encoder
from rulekit.errors import IllegalMove
from rulekit.play import Game, Move, State, Step
from rulekit.play.steps import advance, first_step
from rulekit.program import abi
from rulekit.program.abi import Entry

CHANCE, TERMINAL = -1, -4  # OpenSpiel's numbers for those players
Played = tuple[Move | None, tuple[str, ...]]  # with its chance
_TRIAL_GAMES = 200
_TRIAL_MOVES = 2000
trees: dict[str, "Tree"] = {}  # by variant, so that OpenSpiel can make a game again from its name


def tree_of(variant: str) -> "Tree":
    if variant not in trees:
        trees[variant] = Tree(loaded(variant), None)
    return trees[variant]


class Tree:
    def __init__(self, game: Game, zero_sum: bool | None) -> None:
        self.game = game
        self.moves = Numbering(game)
        self.encoder = Encoder(game.program)
        self.is_zero_sum = _seems_zero_sum(game) if zero_sum is None else zero_sum
        self.root = Node(self, first_step(game, 0), is_pending=True).settled()


def _seems_zero_sum(game: Game) -> bool:
    sums = set()
    for number in range(_TRIAL_GAMES):
        words = game.start(0, number=number).words
        game.machine.work[abi.RECORDING] = 0
        game.machine.run(Entry.PLAYOUT, words, number, _TRIAL_MOVES)
        if payoffs := game.state_from(words).payoffs:
            sums.add(sum(payoffs))
    return sums == {0} and game.seats > 1


class Node:
    """A point of the game. It never changes, so a clone of a state shares it.

    While a move or the set-up is pending, `last` is the step before it, and `drawn` is its chance so far.
    """

    def __init__(
        self, tree: Tree, last: Step, move: Move | None = None, drawn: Sequence[Option] = (), *, is_pending: bool
    ) -> None:
        self.tree = tree
        self.last = last
        self.move = move
        self.drawn = drawn
        self.is_pending = is_pending
        self.options: dict[int, Option] = {}
        self.texts: dict[tuple[int, bool], str] = {}  # what each seat is told here. CFR asks again and again

    def settled(self) -> "Node":
        """This node with the options of its draw or, if it needs no more chance, the one that follows."""
        if self.tree.game.program.chance_types:
            self.options = next_draw(self.last, self.move, self.drawn)
        if self.options:
            return self
        return Node(self.tree, advance(self.last, self.move, [option.text for option in self.drawn]), is_pending=False)

    def child(self, action: int) -> "Node":
        if self.is_pending:
            if action not in self.options:
                raise IllegalMove(f"Chance has no outcome {action} here.")
            drawn = (*self.drawn, self.options[action])
            return Node(self.tree, self.last, self.move, drawn, is_pending=True).settled()
        move = self.tree.moves.move(action)
        if action not in self.legal:
            raise IllegalMove(f"`{move}` is not legal: {State(self.last).why_not(move)}")
        return Node(self.tree, self.last, move, is_pending=True).settled()

    @property
    def is_dealing(self) -> bool:
        return self.is_pending and self.move is None

    @property
    def player(self) -> int:
        if self.is_pending:
            return CHANCE
        seat = self.last.words[abi.PLAYER]
        return TERMINAL if seat < 0 or self.last.number >= limits.GAME_MOVES else seat

    @cached_property
    def legal(self) -> list[int]:
        return sorted(map(self.tree.moves.of_code, self.tree.game.machine.legal_codes(self.last.words)))

    def __deepcopy__(self, memo: object) -> "Node":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        steps = [] if self.is_dealing else [(step.move, step.chance) for step in State(self.last).history]
        return _restored, (self.tree.game.name, steps, self.move, self.drawn, self.is_pending)


def _restored(
    variant: str,
    steps: Sequence[Played],
    move: Move | None,
    drawn: Sequence[Option],
    is_pending: bool,
) -> Node:
    tree = tree_of(variant)
    last = first_step(tree.game, 0)
    for played, chance in steps:
        last = advance(last, played, chance)
    node = Node(tree, last, move, drawn, is_pending=is_pending)
    return node.settled() if is_pending else node
