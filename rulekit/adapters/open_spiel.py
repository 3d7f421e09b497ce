"""A game as a `pyspiel.Game`, with a chance node for each draw."""

from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from rulekit import limits
from rulekit.adapters.draws import MOST_NUMBERS
from rulekit.adapters.extras import AnyGame, importing, loaded
from rulekit.adapters.tree import TERMINAL, Tree, tree_of, trees
from rulekit.errors import RulekitError
from rulekit.play import Position, State

with importing("open-spiel"):
    import pyspiel


def game(variant: AnyGame, *, zero_sum: bool | None = None) -> "SpielGame":
    """Unless `zero_sum` says, the game is declared so if the payoffs of some random games all add up to 0."""
    tree = Tree(loaded(variant), zero_sum)
    trees[tree.game.name] = tree
    return SpielGame({"variant": quote(tree.game.name, safe="+")})


def _game_type(*, seats: range, has_chance: bool, has_secrets: bool, is_zero_sum: bool) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name="rulekit",
        long_name="A rulekit variant",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC if has_chance else kinds.ChanceMode.DETERMINISTIC,
        information=kinds.Information.IMPERFECT_INFORMATION if has_secrets else kinds.Information.PERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if is_zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=seats[-1],
        min_num_players=seats[0],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={"variant": "tic-tac-toe"},
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, params: dict[str, str] | None = None) -> None:
        params = {"variant": "tic-tac-toe", **(params or {})}
        self.tree = tree = tree_of(unquote(params["variant"]))
        self.moves = tree.moves
        program = tree.game.program
        low, high = program.payoff_bounds
        kind = _game_type(
            seats=range(program.seats, program.seats + 1),
            has_chance=bool(program.chance_types),
            has_secrets=program.has_secrets,
            is_zero_sum=tree.is_zero_sum,
        )
        outcomes = (MOST_NUMBERS if each.labels is None else each.size for each in program.chance_types)
        info = pyspiel.GameInfo(
            num_distinct_actions=tree.moves.size,
            max_chance_outcomes=max(outcomes, default=0),
            num_players=program.seats,
            min_utility=float(min(low, 0)),  # a game that is cut off pays 0
            max_utility=float(max(high, 0)),
            utility_sum=0.0 if tree.is_zero_sum else None,
            max_game_length=limits.GAME_MOVES,
        )
        super().__init__(kind, info, params)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 100 * limits.GAME_MOVES if self.tree.game.program.chance_types else 0

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        if params:
            raise RulekitError(f"An observer of this game takes no parameters, and is given {params}.")
        wanted = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        is_a_seats = wanted.public_info and wanted.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if not is_a_seats and self.tree.game.program.has_secrets:
            raise RulekitError("This game can be observed only as one seat sees it.")
        return _Observer(self.tree, remembers=wanted.perfect_recall)


class SpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.node = game.tree.root

    @property
    def rulekit_state(self) -> State:
        """As it stood after the last whole move. `.view(seat)` is what one of rulekit's own players takes."""
        if self.node.is_dealing:
            raise RulekitError("The set-up still waits for chance.")
        return State(self.node.last)

    def current_player(self) -> int:
        return self.node.player

    def is_terminal(self) -> bool:
        return self.node.player == TERMINAL

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.legal

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(action, option.probability) for action, option in self.node.options.items()]

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return str(self.node.tree.moves.move(action))
        return self.node.options[action].text if action in self.node.options else f"outcome {action}"

    def returns(self) -> list[float]:
        tree = self.node.tree
        payoffs = None if self.node.is_pending else self.rulekit_state.payoffs
        if payoffs is None:
            return [0.0] * tree.game.seats
        if tree.is_zero_sum and sum(payoffs) != 0:
            raise RulekitError(f"This game is declared zero-sum, but has just paid {payoffs}. Pass zero_sum=False.")
        return list(map(float, payoffs))

    def __str__(self) -> str:
        node = self.node
        pending = [" ".join([str(node.move or "set-up"), *(it.text for it in node.drawn), "…"])] * node.is_pending
        return "\n".join(pending if node.is_dealing else [*_position(self.rulekit_state), *pending])


def _position(position: Position) -> list[str]:
    """What is hidden is a `?`, or one for each piece of a zone."""
    return [f"{it.name}: {it.value or '?' * (1 if it.size is None else it.size)}" for it in position.readings()]


class _Observer:
    def __init__(self, tree: Tree, *, remembers: bool) -> None:
        self._tree = tree
        self._remembers = remembers
        self.tensor = None if remembers else np.zeros(tree.encoder.size, np.float32)
        self.dict = {} if remembers else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            log = [] if state.node.is_dealing else state.node.last.since_move_of(player)
            self.tensor[:] = self._tree.encoder.encode(player, log)

    def string_from(self, state: SpielState, player: int) -> str:
        key = player, self._remembers
        if key not in state.node.texts:
            state.node.texts[key] = self._text(state, player)
        return state.node.texts[key]

    def _text(self, state: SpielState, player: int) -> str:
        if state.node.is_dealing:
            return f"seat {player}"
        view = state.rulekit_state.view(player)
        lines = [f"seat {player}", *_position(view)]
        if self._remembers:
            # The key stands for all that the seat has seen on the way, such as a card that has since left its hand.
            told = ("; ".join(map(str, filter(None, [entry.move, *entry.reports]))) for entry in view.log)
            lines += [*filter(None, told), f"key {view.key % 2**64:016x}"]
        return "\n".join(lines)


_ANY = _game_type(seats=range(1, limits.SEATS + 1), has_chance=True, has_secrets=True, is_zero_sum=False)
pyspiel.register_game(_ANY, SpielGame)
